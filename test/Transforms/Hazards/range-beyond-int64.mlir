// The bounds of a loop may be further apart than the largest integer.
// RUN: tile-run %s --check --input=-9000000000000000000 --input=8000000000000000000 --input=1000000000000000000 | FileCheck %s
// RUN: tile-run %s --check --input=9223372036854775807 --input=-9223372036854775807 --input=1 | FileCheck %s
// CHECK: check passed
func.func @f(%lower: i64, %upper: i64, %step: i64) -> (i64, i64) {
  %all = scf.for %i = %lower to %upper step %step iter_args(%x = %lower) -> i64 : i64 {
    %next = arith.xori %x, %i : i64
    scf.yield %next : i64
  }
  // These bounds are the wrong way round, so the loop is empty.
  %one = arith.constant 1 : i64
  %high = arith.maxsi %lower, %upper : i64
  %low = arith.minsi %lower, %upper : i64
  %none = scf.for %i = %high to %low step %one iter_args(%x = %one) -> i64 : i64 {
    scf.yield %i : i64
  }
  return %all, %none : i64, i64
}
