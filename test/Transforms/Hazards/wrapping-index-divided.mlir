// Index arithmetic that is only data is not simplified as if it could not wrap.
// RUN: tile-run %s --check | FileCheck %s
// CHECK: check passed
func.func @f(%A: memref<64xi64>, %seed: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  %k = arith.constant 0x0400000000000004 : index
  scf.for %i = %c0 to %c64 step %c1 {
      %h = arith.muli %i, %k : index
      %g = arith.floordivsi %h, %c4 : index
      %v = arith.index_cast %g : index to i64
      memref.store %v, %A[%i] : memref<64xi64>
  }
  return
}
