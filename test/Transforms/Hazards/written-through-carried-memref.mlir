// An argument counts as written if a loop passes it on to a store.
// RUN: tile-run %s --check --overlap=0:1 | FileCheck %s
// CHECK: check passed
func.func @f(%A: memref<64xf32>, %B: memref<64xf32>, %C: memref<64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c64 = arith.constant 64 : index
  %one = arith.constant 1.0 : f32
  %r = scf.for %t = %c0 to %c1 step %c1 iter_args(%p = %A) -> memref<64xf32> {
    scf.for %i = %c0 to %c64 step %c1 {
      %x = memref.load %B[%c3] : memref<64xf32>
      %w = memref.load %A[%i] : memref<64xf32>
      %y = arith.addf %x, %w : f32
      memref.store %y, %p[%i] : memref<64xf32>
      memref.store %y, %C[%i] : memref<64xf32>
    }
    scf.yield %B : memref<64xf32>
  } {tile.name = "t"}
  return
}
