// Index arithmetic that is only data may wrap.
// RUN: tile-run %s --check | FileCheck %s
// CHECK: check passed
func.func @f(%A: memref<4x64xi64> {llvm.noalias}, %B: memref<4xi64> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  %k = arith.constant 0x61C8864680B583EB : index
  scf.for %i = %c0 to %c4 step %c1 {
    scf.for %j = %c0 to %c64 step %c1 {
      %h = arith.muli %i, %k : index
      %v = arith.index_cast %h : index to i64
      %x = memref.load %A[%i, %j] : memref<4x64xi64>
      %y = arith.xori %x, %v : i64
      %s = memref.load %B[%i] : memref<4xi64>
      %t = arith.addi %s, %y : i64
      memref.store %t, %B[%i] : memref<4xi64>
    }
  }
  return
}
