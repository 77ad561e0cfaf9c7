// A loop that no lane enters is not run under a mask.
// RUN: tile-run %s --check --input=random --input=1000000000000 | FileCheck %s
// CHECK: check passed
func.func @f(%A: memref<64xf32> {llvm.noalias}, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %c100 = arith.constant 100 : index
  scf.for %i = %c0 to %c64 step %c1 {
    %x = memref.load %A[%i] : memref<64xf32>
    %small = arith.cmpi slt, %n, %c100 : index
    %r = scf.if %small -> f32 {
      %s = scf.for %k = %c0 to %n step %c1 iter_args(%t = %x) -> f32 {
        %u = arith.mulf %t, %x : f32
        scf.yield %u : f32
      }
      scf.yield %s : f32
    } else {
      %e = arith.addf %x, %x : f32
      scf.yield %e : f32
    }
    memref.store %r, %A[%i] : memref<64xf32>
  }
  return
}
