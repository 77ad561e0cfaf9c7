// The largest index is a usual way to say "no limit".
// RUN: tile-run %s --check --input=9223372036854775807 | FileCheck %s
// CHECK: check passed
func.func @f(%last: index, %A: memref<8xf32>) {
  %zero = arith.constant 0.0 : f32
  %largest = arith.constant 9223372036854775807 : index
  affine.for %i = 0 to 8 {
    %isWanted = arith.cmpi sle, %i, %last : index
    %isAny = arith.cmpi sle, %i, %largest : index
    scf.if %isWanted {
      scf.if %isAny {
        memref.store %zero, %A[%i] : memref<8xf32>
      }
    }
  }
  return
}
