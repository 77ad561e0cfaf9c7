// A reduction that never updates its element leaves it as it was.
// RUN: tile-run %s --check | FileCheck %s
// CHECK: check passed
func.func @f(%A: memref<1000xf32>) -> f32 {
  %z = arith.constant 0xFF800000 : f32
  %big = arith.constant 1.0e30 : f32
  %m = memref.alloca() : memref<f32>
  memref.store %z, %m[] : memref<f32>
  affine.for %k = 0 to 1000 {
    %a = affine.load %A[%k] : memref<1000xf32>
    %c = arith.cmpf ogt, %a, %big : f32
    scf.if %c {
      %t = memref.load %m[] : memref<f32>
      %u = arith.maximumf %t, %a fastmath<ninf> : f32
      memref.store %u, %m[] : memref<f32>
    }
  }
  %r = memref.load %m[] : memref<f32>
  return %r : f32
}
