// Columns are not loaded ahead past a loop whose range moves with them.
// RUN: tile-opt %s --tile-import --transform-interpreter --tile-resolve-guards --tile-vectorize | FileCheck %s
// CHECK-NOT: vector.load %arg0
// CHECK: vector.from_elements
func.func @f(%A: memref<8x?xf32> {llvm.noalias}, %B: memref<8xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %n = memref.dim %A, %c1 : memref<8x?xf32>
  scf.for %i = %c0 to %c8 step %c1 {
    scf.for %u = %c0 to %c8 step %c1 {
      scf.for %k = %u to %n step %c1 {
        %x = memref.load %A[%i, %k] : memref<8x?xf32>
        %s = memref.load %B[%i] : memref<8xf32>
        %t = arith.addf %s, %x : f32
        memref.store %t, %B[%i] : memref<8xf32>
      }
    } {tile.name = "u"}
  } {tile.name = "i"}
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    %u = transform.tile.loop "u" in %root
    transform.tile.unroll %u
    transform.tile.vectorize %i
    transform.yield
  }
}
