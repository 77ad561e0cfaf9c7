// A load between the loops of a product keeps it from being tiled whole.
// RUN: tile-run %s --check | FileCheck %s
// CHECK: check passed
func.func @f(%A: memref<37x5000xf32> {llvm.noalias}, %B: memref<5000x70xf32> {llvm.noalias}, %C: memref<37x70xf32> {llvm.noalias}) {
  affine.for %j = 0 to 70 {
    %x = affine.load %C[0, %j] : memref<37x70xf32>
    affine.for %i = 0 to 37 {
      affine.for %k = 0 to 5000 {
        %a = affine.load %A[%i, %k] : memref<37x5000xf32>
        %b = affine.load %B[%k, %j] : memref<5000x70xf32>
        %t = affine.load %C[%i, %j] : memref<37x70xf32>
        %p = arith.mulf %a, %b : f32
        %y = arith.mulf %p, %x : f32
        %u = arith.addf %t, %y : f32
        affine.store %u, %C[%i, %j] : memref<37x70xf32>
      }
    }
  }
  return
}
