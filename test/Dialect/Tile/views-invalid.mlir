// RUN: tile-opt %s --split-input-file --verify-diagnostics

// expected-error @+3 {{gives a result with the layout #layout.memory<4x4, S[16:1] + 32*?offset + 16>}}
!source = memref<8x8xf32, #layout.memory<8x8, S[(2,4,2,4):(32,4,16,1)]>>
func.func @f(%a: !source, %i: index) {
  %r = tile.slice %a[4 * %i, 4] : !source to memref<4x4xf32, #layout.memory<4x4, S[16:1]>>
  return
}

// -----

// expected-error @+3 {{gives a result with the layout}}
!source = memref<8x8xf32, #layout.memory<8x8, S[(2,4,2,4):(32,4,16,1)]>>
func.func @f(%a: !source, %i: index) {
  %r = tile.slice %a[4 * %i, 4] : !source to memref<4x4xf32, #layout.memory<4x4, S[16:1] + 32*?offset>>
  return
}

// -----

// expected-error @+3 {{the box has no layout}}
!source = memref<8x8xf32, #layout.memory<8x8, S[(2,4,2,4):(32,4,16,1)]>>
func.func @f(%a: !source, %i: index) {
  %r = tile.slice %a[%i, 0] : !source to memref<4x4xf32, #layout.memory<4x4, S[16:1] + ?offset>>
  return
}

// -----

// expected-error @+3 {{4 elements from 6 on are not inside a dimension of 8}}
!source = memref<8x8xf32, #layout.memory<8x8, S[(2,4,2,4):(32,4,16,1)]>>
func.func @f(%a: !source, %i: index) {
  %r = tile.slice %a[6, 0] : !source to memref<4x4xf32, #layout.memory<4x4, S[16:1]>>
  return
}

// -----

// expected-error @+3 {{differ in rank}}
!source = memref<8x8xf32, #layout.memory<8x8, S[(2,4,2,4):(32,4,16,1)]>>
func.func @f(%a: !source, %i: index) {
  %r = tile.slice %a[0] : !source to memref<4x4xf32, #layout.memory<4x4, S[16:1]>>
  return
}

// -----

// expected-error @+3 {{a factor must be positive}}
!source = memref<8x8xf32, #layout.memory<8x8, S[(2,4,2,4):(32,4,16,1)]>>
func.func @f(%a: !source, %i: index) {
  %r = tile.slice %a[0 * %i, 0] : !source to memref<4x4xf32, #layout.memory<4x4, S[16:1]>>
  return
}

// -----

// expected-error @+3 {{cannot change the element type}}
!source = memref<8x8xf32, #layout.memory<8x8, S[(2,4,2,4):(32,4,16,1)]>>
func.func @f(%a: !source, %i: index) {
  %r = tile.slice %a[0, 0] : !source to memref<4x4xi32, #layout.memory<4x4, S[16:1]>>
  return
}

// -----

// expected-error @+3 {{expected a permutation of 0 to 1}}
!source = memref<8x8xf32, #layout.memory<8x8, S[(2,4,2,4):(32,4,16,1)]>>
func.func @f(%a: !source, %i: index) {
  %r = tile.permute %a [0, 0] : !source to !source
  return
}

// -----

// expected-error @+3 {{the number of elements changes}}
!source = memref<8x8xf32, #layout.memory<8x8, S[(2,4,2,4):(32,4,16,1)]>>
func.func @f(%a: !source, %i: index) {
  %r = tile.reshape %a : !source to memref<32xf32, #layout.memory<32, S[32:1]>>
  return
}

// -----

// expected-error @+3 {{the last dimension must keep its bits}}
!source = memref<8x8xf32, #layout.memory<8x8, S[(2,4,2,4):(32,4,16,1)]>>
func.func @f(%a: !source, %i: index) {
  %r = tile.reinterpret %a : !source to memref<8x8xf16, #layout.memory<8x8, S[64:1]>>
  return
}

// -----

// expected-error @+3 {{do not come in consecutive runs of 8}}
!source = memref<8x8xf32, #layout.memory<8x8, S[(2,4,2,4):(32,4,16,1)]>>
func.func @f(%a: !source, %i: index) {
  %r = tile.reinterpret %a : !source to memref<8x1xi256, #layout.memory<8x1, S[8:1]>>
  return
}

// -----

// expected-error @+3 {{storage = f32}}
!source = memref<8x8xf32, #layout.memory<8x8, S[(2,4,2,4):(32,4,16,1)]>>
func.func @f(%a: !source, %i: index) {
  %r = tile.reinterpret %a : !source to memref<8x8xi32, #layout.memory<8x8, S[(2,4,2,4):(32,4,16,1)]>>
  return
}

// -----

// expected-error @+3 {{must be memref with a #layout.memory}}
!source = memref<8x8xf32>
func.func @f(%a: !source, %i: index) {
  %r = tile.reshape %a : !source to memref<64xf32, #layout.memory<64, S[64:1]>>
  return
}
