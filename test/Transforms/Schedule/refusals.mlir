// RUN: tile-opt %s --tile-import --transform-interpreter --split-input-file --verify-diagnostics

// A dependence that goes down and to the left.
func.func @f(%A: memref<8x8xf32>) {
  affine.for %i = 1 to 8 {
    affine.for %j = 0 to 7 {
      // expected-note @+1 {{same element as this memref.load, in iteration (1, 0)}}
      %a = affine.load %A[%i - 1, %j + 1] : memref<8x8xf32>
      // expected-note @+1 {{this memref.store, in iteration (0, 1)}}
      affine.store %a, %A[%i, %j] : memref<8x8xf32>
    } {tile.name = "j"}
  } {tile.name = "i"}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    %j = transform.tile.loop "j" in %root
    // expected-error @+1 {{two accesses would change order}}
    transform.tile.reorder %j, %i
    transform.yield
  }
}

// -----

// Floats are summed in the order written.
func.func @f(%A: memref<8xf32> {llvm.noalias}, %S: memref<f32>) {
  affine.for %i = 0 to 8 {
    // expected-note @+1 {{this memref.load}}
    %s = affine.load %S[] : memref<f32>
    %a = affine.load %A[%i] : memref<8xf32>
    %t = arith.addf %s, %a : f32
    // expected-note @+1 {{same element}}
    affine.store %t, %S[] : memref<f32>
  } {tile.name = "i"}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    // expected-error @+1 {{needs reassoc or --fast-math}}
    transform.tile.vectorize %i
    transform.yield
  }
}

// -----

// Arguments that are not marked may overlap.
func.func @f(%A: memref<8xf32>, %B: memref<8xf32>) {
  affine.for %i = 0 to 8 {
    // expected-note @+1 {{this memref.load}}
    %a = affine.load %A[%i] : memref<8xf32>
    // expected-note @+1 {{same element}}
    affine.store %a, %B[%i] : memref<8xf32>
  } {tile.name = "i"}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    // expected-error @+1 {{the two buffers may overlap}}
    transform.tile.parallel %i
    transform.yield
  }
}

// -----

// What is not understood is not taken for safe.
func.func private @opaque(memref<?xf32>)
func.func @f(%A: memref<8xf32> {llvm.noalias}, %x: f32) {
  %any = memref.cast %A : memref<8xf32> to memref<?xf32>
  affine.for %i = 0 to 8 {
    // expected-note @+1 {{this memref.store}}
    affine.store %x, %A[%i] : memref<8xf32>
  } {tile.name = "i"}
  affine.for %j = 0 to 8 {
    // expected-note @+1 {{same element as this func.call}}
    func.call @opaque(%any) : (memref<?xf32>) -> ()
  } {tile.name = "j"}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    %j = transform.tile.loop "j" in %root
    // expected-error @+1 {{as far as can be told}}
    transform.tile.merge %j into %i
    transform.yield
  }
}

// -----

// The second loop would overwrite what the first has yet to read.
func.func @f(%A: memref<8xf32> {llvm.noalias}, %B: memref<8xf32>, %x: f32) {
  affine.for %i = 0 to 7 {
    // expected-note @+1 {{this memref.load, in iteration (1)}}
    %a = affine.load %A[%i] : memref<8xf32>
    affine.store %a, %B[%i] : memref<8xf32>
  } {tile.name = "i"}
  affine.for %j = 0 to 7 {
    // expected-note @+1 {{this memref.store, in iteration (0)}}
    affine.store %x, %A[%j + 1] : memref<8xf32>
  } {tile.name = "j"}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    %j = transform.tile.loop "j" in %root
    // expected-error @+1 {{two accesses would change order}}
    transform.tile.merge %j into %i
    transform.yield
  }
}

// -----

// A loaded value is not loaded again behind a store to its element.
func.func @f(%A: memref<8xf32> {llvm.noalias}, %B: memref<8xf32>, %x: f32) {
  affine.for %i = 0 to 8 {
    // expected-note @+1 {{this memref.load}}
    %old = affine.load %A[%i] : memref<8xf32>
    // expected-note @+1 {{same element}}
    affine.store %x, %A[%i] : memref<8xf32>
    affine.store %old, %B[%i] : memref<8xf32>
  } {tile.name = "i"}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    // expected-error @+1 {{a load would see a different value}}
    %rest = transform.tile.distribute %i at 1
    transform.yield
  }
}

// -----

// A scratch element that carries a value to the next iteration.
func.func @f(%A: memref<8xf32>) {
  %last = memref.alloca() {tile.name = "last"} : memref<f32>
  affine.for %i = 0 to 8 {
    // expected-note @+1 {{see this memref.load}}
    %before = affine.load %last[] : memref<f32>
    %a = affine.load %A[%i] : memref<8xf32>
    affine.store %a, %last[] : memref<f32>
    affine.store %before, %A[%i] : memref<8xf32>
  } {tile.name = "i"}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    %last = transform.tile.buffer "last" in %root
    // expected-error @+1 {{may read what another wrote}}
    %own = transform.tile.privatize %last in %i
    transform.yield
  }
}

// -----

// A copy would go stale.
func.func @f(%A: memref<8xf32>) {
  affine.for %i = 0 to 7 {
    // expected-note @+1 {{same element}}
    %a = affine.load %A[%i] : memref<8xf32>
    // expected-note @+1 {{this memref.store}}
    affine.store %a, %A[%i + 1] : memref<8xf32>
  } {tile.name = "i"}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    %A = transform.tile.buffer "arg0" in %root
    // expected-error @+1 {{the loop writes what would be cached}}
    %copy, %fill = transform.tile.cache_read %A for %i along %i
    transform.yield
  }
}

// -----

// Two places of a cache would stand for one element.
func.func @f(%A: memref<8xf32>, %x: f32) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 4 {
      // expected-note @+1 {{see this memref.store}}
      affine.store %x, %A[%i + %j] : memref<8xf32>
    } {tile.name = "j"}
  } {tile.name = "i"}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    %j = transform.tile.loop "j" in %root
    %A = transform.tile.buffer "arg0" in %root
    // expected-error @+1 {{may stand for one element}}
    %cache, %loops:4 = transform.tile.cache_write %A for %i along %i, %j
    transform.yield
  }
}

// -----

// An input changes between the temporary and its use.
func.func @f(%A: memref<8xf32>) {
  %T = memref.alloca() {tile.name = "T"} : memref<8xf32>
  affine.for %i = 0 to 8 {
    // expected-note @+1 {{this memref.load}}
    %a = affine.load %A[%i] : memref<8xf32>
    affine.store %a, %T[%i] : memref<8xf32>
  }
  affine.for %i = 0 to 8 {
    %t = affine.load %T[7 - %i] : memref<8xf32>
    // expected-note @+1 {{same element}}
    affine.store %t, %A[%i] : memref<8xf32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %T = transform.tile.buffer "T" in %root
    // expected-error @+1 {{an input changes before it is needed}}
    transform.tile.inline %T
    transform.yield
  }
}

// -----

// The handle of a loop that was split is spent, but not those inside it.
func.func @f(%A: memref<8x8xf32>, %x: f32) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      affine.store %x, %A[%i, %j] : memref<8x8xf32>
    } {tile.name = "j"}
  } {tile.name = "i"}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    %j = transform.tile.loop "j" in %root
    %outer, %inner = transform.tile.split %i factor 3
    transform.tile.vectorize %j
    // expected-error @+1 {{an earlier step replaced it}}
    transform.tile.parallel %i
    transform.yield
  }
}

// -----

// An unknown name gets the known ones.
// expected-note @+1 {{see this func.func}}
func.func @f(%A: memref<8xf32>, %x: f32) {
  affine.for %i = 0 to 8 {
    affine.store %x, %A[%i] : memref<8xf32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.tile.function "f" in %root
    // expected-error @+1 {{names include loop0}}
    %i = transform.tile.loop "i" in %f
    transform.yield
  }
}

// -----

// Unrolling has a limit.
func.func @f(%A: memref<?xf32>, %x: f32) {
  // expected-note @+1 {{see this tile.for}}
  affine.for %i = 0 to 1000000 {
    affine.store %x, %A[%i] : memref<?xf32>
  } {tile.name = "i"}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    // expected-error @+1 {{more than 100000 ops}}
    transform.tile.unroll %i
    transform.yield
  }
}
