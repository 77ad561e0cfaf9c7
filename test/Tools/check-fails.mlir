// The function is off by its argument on the first call only, so that the
// reference, which runs later, sees a wrong result.

// RUN: not tile-run %s --check --input=random --input=1e-4 --fast-math 2>&1 | FileCheck %s
// CHECK: error: argument 0[1, 2] is 1.000{{[0-9]+}}, but the loops as written give 1

// One unit in the last place counts only without fast math.
// RUN: not tile-run %s --check --input=random --input=1e-7 2>&1 | FileCheck %s
// RUN: tile-run %s --check --input=random --input=1e-7 --fast-math

// Returns zero unless it has been called before.
func.func private @alarm(i32) -> i32

func.func @wrong_once(%a: memref<2x3xf32>, %error: f32) {
  %zero = arith.constant 0 : i32
  %seconds = arith.constant 1000 : i32
  %pending = call @alarm(%seconds) : (i32) -> i32
  %isFirst = arith.cmpi eq, %pending, %zero : i32
  %right = arith.constant 1.0 : f32
  %wrong = arith.addf %right, %error : f32
  %value = arith.select %isFirst, %wrong, %right : f32
  affine.store %value, %a[1, 2] : memref<2x3xf32>
  return
}
