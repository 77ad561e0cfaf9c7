// An affine map that divides by 0 stays in the loop that never runs.
// RUN: tile-run %s --check --input=random --input=random --input=5 --input=0 | FileCheck %s
// CHECK: check passed
func.func @f(%A: memref<64xi64>, %B: memref<64xi64>, %a: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %i = %c0 to %n step %c1 {
    %r = affine.apply affine_map<()[a,n]->(a mod n)>()[%a,%n]
    %v = arith.index_cast %r : index to i64
    memref.store %v, %A[%i] : memref<64xi64>
  }
  scf.for %i = %c0 to %n step %c2 {
    %r = affine.apply affine_map<()[a,n]->(a mod n)>()[%a,%n]
    %v = arith.index_cast %r : index to i64
    memref.store %v, %B[%i] : memref<64xi64>
  }
  return
}
