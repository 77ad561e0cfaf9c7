// RUN: tile-opt %s --tile-import --transform-interpreter --split-input-file --verify-diagnostics

func.func @f(%A: memref<9xi32>) {
  affine.for %i = 0 to 8 {
    // expected-note @+1 {{memref.load}}
    %a = affine.load %A[%i] : memref<9xi32>
    // expected-note @+1 {{memref.store}}
    affine.store %a, %A[%i + 1] : memref<9xi32>
  } {tile.name = "i"}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    // expected-error @+1 {{one iteration depends on another}}
    transform.tile.lift %i
    transform.yield
  }
}

// -----

func.func @f(%A: memref<9xf32> {llvm.noalias}, %S: memref<f32>) {
  affine.for %i = 0 to 9 {
    // expected-note @+1 {{memref.load}}
    %s = affine.load %S[] : memref<f32>
    %a = affine.load %A[%i] : memref<9xf32>
    %t = arith.addf %s, %a : f32
    // expected-note @+1 {{memref.store}}
    affine.store %t, %S[] : memref<f32>
  } {tile.name = "i"}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    // expected-error @+1 {{needs reassoc or --fast-math}}
    transform.tile.lift %i
    transform.yield
  }
}

// -----

func.func @f(%A: memref<9xi32>, %a: i32, %n: index) {
  // expected-note @+1 {{tile.for}}
  affine.for %i = 0 to %n {
    affine.store %a, %A[%i] : memref<9xi32>
  } {tile.name = "i"}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    // expected-error @+1 {{the extent is not a constant}}
    transform.tile.lift %i
    transform.yield
  }
}

// -----

func.func @f(%A: memref<9xi32>, %a: i32) {
  affine.for %i = 0 to 4 {
    // expected-note @+1 {{memref.store}}
    affine.store %a, %A[2 * %i] : memref<9xi32>
  } {tile.name = "i"}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    // expected-error @+1 {{must step by 1}}
    transform.tile.lift %i
    transform.yield
  }
}

// -----

func.func @f(%A: memref<9xi32>, %n: i32) {
  affine.for %i = 0 to 9 {
    %a = affine.load %A[%i] : memref<9xi32>
    // expected-note @+1 {{arith.divsi}}
    %q = arith.divsi %n, %a : i32
    affine.store %q, %A[%i] : memref<9xi32>
  } {tile.name = "i"}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    // expected-error @+1 {{could trap on elements that are masked}}
    transform.tile.lift %i
    transform.yield
  }
}

// -----

func.func @f(%A: memref<9xi32>, %a: i32, %c: i1) {
  affine.for %i = 0 to 9 {
    // expected-note @+1 {{scf.if}}
    scf.if %c {
      affine.store %a, %A[%i] : memref<9xi32>
    }
  } {tile.name = "i"}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    // expected-error @+1 {{only loops, guards, loads, stores and arithmetic}}
    transform.tile.lift %i
    transform.yield
  }
}

// -----

func.func @f(%A: memref<2000x1000xi32>, %a: i32) {
  affine.for %i = 0 to 2000 {
    affine.for %j = 0 to 1000 {
      // expected-note @+1 {{memref.store}}
      affine.store %a, %A[%i, %j] : memref<2000x1000xi32>
    } {tile.name = "j"}
  } {tile.name = "i"}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    %j = transform.tile.loop "j" in %root
    // expected-error @+1 {{more than 2^20 elements}}
    transform.tile.lift %i, %j
    transform.yield
  }
}

// -----

func.func @f(%A: memref<9x9xi32>, %a: i32) {
  // expected-note @+1 {{tile.for}}
  affine.for %i = 0 to 9 {
    affine.for %j = 0 to 9 {
      affine.store %a, %A[%i, %j] : memref<9x9xi32>
    } {tile.name = "j"}
  } {tile.name = "i"}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %j = transform.tile.loop "j" in %root
    %i = transform.tile.loop "i" in %root
    // expected-error @+1 {{the first must hold the others}}
    transform.tile.lift %j, %i
    transform.yield
  }
}

// -----

func.func @f(%A: memref<9xi32>, %a: i32) {
  // expected-note @+1 {{tile.for}}
  affine.for %i = 0 to 9 {
    affine.store %a, %A[%i] : memref<9xi32>
  } {tile.name = "i"}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    transform.tile.warps %i 4
    // expected-error @+1 {{hints would be lost}}
    transform.tile.lift %i
    transform.yield
  }
}

// -----

func.func @f(%A: memref<9xi32>, %a: i32) {
  // expected-note @+1 {{tile.for}}
  affine.for %i = 0 to 9 {
    affine.store %a, %A[%i] : memref<9xi32>
  } {tile.name = "i"}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    transform.tile.pipeline %i stages 2
    // expected-error @+1 {{pipelined must stay serial}}
    transform.tile.bind %i to block_x
    transform.yield
  }
}

// -----

func.func @f(%A: memref<9xi32>, %a: i32) {
  // expected-note @+1 {{tile.for}}
  affine.for %i = 0 to 9 {
    affine.store %a, %A[%i] : memref<9xi32>
  } {tile.name = "i"}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    // expected-error @+1 {{must be a power of two}}
    transform.tile.warps %i 6
    transform.yield
  }
}
