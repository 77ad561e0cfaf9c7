// A load between two loops keeps them from changing places.
// RUN: tile-run %s --check | FileCheck %s
// CHECK: check passed
func.func @f(%C: memref<1000x1000xf32>) {
  affine.for %j = 0 to 1000 {
    %x = affine.load %C[0, %j] : memref<1000x1000xf32>
    affine.for %i = 0 to 1000 {
        %t = affine.load %C[%i, %j] : memref<1000x1000xf32>
        %u = arith.divf %t, %x : f32
        affine.store %u, %C[%i, %j] : memref<1000x1000xf32>
    }
  }
  return
}
