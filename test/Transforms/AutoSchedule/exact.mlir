// Schedules that need no licence to reorder floats.
// RUN: %python %S/Inputs/check.py %s native:cores=2:l1=16:l2=64:l3=512 | FileCheck %s

// CHECK-LABEL: @sweeps_in_time_tiles
// CHECK: tile.shift
// CHECK: tile.skew
// CHECK: tile.parallel
// CHECK: check passed, bit for bit
func.func @sweeps_in_time_tiles(%A: memref<503x131xf32>, %B: memref<503x131xf32>) {
  affine.for %t = 0 to 7 {
    affine.for %i = 1 to 502 {
      affine.for %j = 1 to 131 {
        %up = affine.load %A[%i - 1, %j] : memref<503x131xf32>
        %down = affine.load %A[%i + 1, %j - 1] : memref<503x131xf32>
        %next = arith.subf %up, %down : f32
        affine.store %next, %B[%i, %j] : memref<503x131xf32>
      }
    }
    affine.for %i = 1 to 501 {
      affine.for %j = 0 to 130 {
        %up = affine.load %B[%i - 1, %j + 1] : memref<503x131xf32>
        %down = affine.load %B[%i + 2, %j] : memref<503x131xf32>
        %next = arith.addf %up, %down : f32
        affine.store %next, %A[%i, %j] : memref<503x131xf32>
      }
    }
  }
  return
}

// -----

// Each row is summed in order, in a lane of its own.
// CHECK-LABEL: @rows_less_their_sums
// CHECK-NOT: tile.rfactor
// CHECK: tile.expand
// CHECK: tile.unroll
// CHECK: check passed, bit for bit
func.func @rows_less_their_sums(%X: memref<203x101xf32>, %Y: memref<203x101xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 203 {
    %total = affine.for %j = 0 to 101 iter_args(%sum = %zero) -> f32 {
      %x = affine.load %X[%i, %j] : memref<203x101xf32>
      %next = arith.addf %sum, %x : f32
      affine.yield %next : f32
    }
    affine.for %j = 0 to 101 {
      %x = affine.load %X[%i, %j] : memref<203x101xf32>
      %y = arith.subf %x, %total : f32
      affine.store %y, %Y[%i, %j] : memref<203x101xf32>
    }
  }
  return
}

// -----

// CHECK-LABEL: @column_sums
// CHECK: tile.unroll
// CHECK: check passed, bit for bit
func.func @column_sums(%X: memref<203x1001xf64>, %Y: memref<1001xf64>) {
  linalg.reduce { arith.addf } ins(%X : memref<203x1001xf64>) outs(%Y : memref<1001xf64>) dimensions = [0]
  return
}

// -----

// CHECK-LABEL: @permutation
// CHECK: tile.interleave
// CHECK: check passed, bit for bit
func.func @permutation(%X: memref<3x37x75xi16>, %Y: memref<3x75x37xi16>) {
  linalg.transpose ins(%X : memref<3x37x75xi16>) outs(%Y : memref<3x75x37xi16>) permutation = [0, 2, 1]
  return
}

// -----

// CHECK-LABEL: @short_rows
// CHECK: tile.fuse
// CHECK: tile.vectorize
// CHECK: check passed, bit for bit
func.func @short_rows(%X: memref<11x13x3xf32>, %Y: memref<11x13x3xf32>) {
  linalg.mul ins(%X, %X : memref<11x13x3xf32>, memref<11x13x3xf32>) outs(%Y : memref<11x13x3xf32>)
  return
}
