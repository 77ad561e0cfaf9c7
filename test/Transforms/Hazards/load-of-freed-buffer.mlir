// A load under a condition may be in bounds and still not be readable.
// RUN: tile-run %s --check --input=random --input=1 | FileCheck %s
// CHECK: check passed
func.func @f(%A: memref<64xf32> {llvm.noalias}, %flag: i1) {
  %t = memref.alloc() : memref<10000000xf32>
  affine.for %i = 0 to 10000000 {
    %x = affine.load %A[%i mod 64] : memref<64xf32>
    affine.store %x, %t[%i] : memref<10000000xf32>
  }
  scf.if %flag { memref.dealloc %t : memref<10000000xf32> }
  affine.for %i = 0 to 64 {
    %x = affine.load %A[%i] : memref<64xf32>
    %r = scf.if %flag -> f32 { scf.yield %x : f32 } else {
      %y = affine.load %t[%i + 9000] : memref<10000000xf32>
      %s = arith.addf %x, %y : f32
      scf.yield %s : f32
    }
    %q = arith.mulf %r, %r : f32
    affine.store %q, %A[%i] : memref<64xf32>
  }
  scf.if %flag {} else { memref.dealloc %t : memref<10000000xf32> }
  return
}
