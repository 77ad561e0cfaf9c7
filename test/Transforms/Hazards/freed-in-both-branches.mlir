// A buffer that either branch frees is freed once.
// RUN: tile-run %s --check | FileCheck %s
// CHECK: check passed
func.func @f(%A: memref<64xf32> {llvm.noalias}, %B: memref<64xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  %c64 = arith.constant 64 : index
  %c100 = arith.constant 100 : index
  %c1024 = arith.constant 1024 : index
  %z = arith.constant 0.0 : f32
  scf.for %i = %c0 to %c64 step %c1 {
    %t = memref.alloc() : memref<1024xf32>
    %x = memref.load %A[%i] : memref<64xf32>
    memref.store %x, %t[%c0] : memref<1024xf32>
    scf.for %k = %c1 to %c1024 step %c1 {
      %p = arith.divui %k, %c2 : index
      %u = memref.load %t[%p] : memref<1024xf32>
      %w = arith.mulf %u, %x : f32
      %q = arith.addf %w, %x : f32
      memref.store %q, %t[%k] : memref<1024xf32>
    }
    %y = memref.load %t[%c64] : memref<1024xf32>
    %c = arith.cmpf ogt, %y, %z : f32
    scf.if %c {
      %v = memref.load %t[%c100] : memref<1024xf32>
      memref.store %v, %B[%i] : memref<64xf32>
      memref.dealloc %t : memref<1024xf32>
    } else {
      %v = memref.load %t[%c7] : memref<1024xf32>
      memref.store %v, %B[%i] : memref<64xf32>
      memref.dealloc %t : memref<1024xf32>
    }
  }
  return
}
