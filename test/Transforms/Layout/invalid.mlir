// RUN: tile-opt %s --tile-lower-layouts --split-input-file --verify-diagnostics

// expected-error @+3 {{cannot work on}}
!a = memref<8x8xf32, #layout.memory<8x8, S[(2,4,2,4):(32,4,16,1)]>>
func.func @f(%a: !a) {
  %t = bufferization.to_tensor %a : !a to tensor<8x8xf32>
  return
}

// -----

// expected-error @+3 {{cannot work on}}
!a = memref<8x8xf32, #layout.memory<8x8, S[(2,4,2,4):(32,4,16,1)]>>
func.func @f(%a: !a) {
  %r = memref.reinterpret_cast %a to offset: [0], sizes: [64], strides: [1] : !a to memref<64xf32>
  return
}

// -----

// expected-error @+3 {{cannot work on}}
!a = memref<8xi4, #layout.memory<8, S[8:1]>>
func.func @f(%a: !a) {
  %r = memref.cast %a : !a to memref<8xi4>
  return
}

// -----

// expected-error @+3 {{cannot give a laid-out memref}}
!a = memref<8xf32, #layout.memory<8, S[8:1]>>
func.func @f(%b: memref<8xf32>) {
  %r = memref.cast %b : memref<8xf32> to !a
  return
}

// -----

// expected-error @+2 {{cannot pack elements of type 'f6E2M3FN'}}
!a = memref<8xf6E2M3FN, #layout.memory<8, S[8:1]>>
func.func @f(%a: !a) {
  %zero = arith.constant 0 : index
  return
}

// -----

// expected-error @+3 {{cannot be atomic on elements that are stored as 'i8'}}
!a = memref<8xi4, #layout.memory<8, S[8:1]>>
func.func @f(%a: !a, %x: i4, %i: index) {
  %r = memref.atomic_rmw addi %x, %a[%i] : (i4, !a) -> i4
  return
}

// -----

// expected-error @+3 {{cannot allocate a layout with a run-time offset}}
!a = memref<8xf32, #layout.memory<8, S[8:1] + ?offset>>
func.func @f(%i: index) {
  %r = memref.alloc()[%i] : !a
  return
}

// -----

// expected-error @+3 {{one of unknown rank}}
!a = memref<8x8xf32, #layout.memory<8x8, S[(2,4,2,4):(32,4,16,1)]>>
func.func @f(%a: !a, %b: memref<*xf32>) {
  memref.copy %a, %b : !a to memref<*xf32>
  return
}

// -----

// expected-error @+3 {{threads cannot each write part of an element of 'f32'}}
!a = memref<8xi8, #layout.memory<8, S[8:1], storage = f32>>
func.func @f(%a: !a, %x: i8) {
  scf.forall (%i) in (8) { memref.store %x, %a[%i] : !a }
  return
}

// -----

// expected-error @+1 {{cannot have the layout of a view}}
memref.global @g : memref<8xf32, #layout.memory<8, S[8:1] + ?offset>>
