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

// -----

// CHECK-LABEL: @product_that_overwrites_an_operand
// CHECK: tile.cache_read
// CHECK: tile.cache_write
// CHECK: check passed, bit for bit
func.func @product_that_overwrites_an_operand(%A: memref<131x131xf32>, %B: memref<131x301xf32>) {
  affine.for %i = 0 to 131 {
    affine.for %j = 0 to 301 {
      affine.for %k = affine_map<(i) -> (i + 1)>(%i) to 131 {
        %a = affine.load %A[%k, %i] : memref<131x131xf32>
        %b = affine.load %B[%k, %j] : memref<131x301xf32>
        %sum = affine.load %B[%i, %j] : memref<131x301xf32>
        %term = arith.mulf %a, %b : f32
        %next = arith.addf %sum, %term : f32
        affine.store %next, %B[%i, %j] : memref<131x301xf32>
      }
    }
  }
  return
}

// -----

// Each row needs the new values of those before it, so a copy would be stale.
// CHECK-LABEL: @triangular_solve
// CHECK-NOT: tile.cache_read
// CHECK: tile.cache_write
// CHECK-NOT: tile.cache_read
// CHECK: check passed, bit for bit
func.func @triangular_solve(%A: memref<131x131xi32>, %B: memref<131x301xi32>) {
  affine.for %i = 0 to 131 {
    affine.for %j = 0 to 301 {
      affine.for %k = 0 to affine_map<(i) -> (i)>(%i) {
        %a = affine.load %A[%i, %k] : memref<131x131xi32>
        %b = affine.load %B[%k, %j] : memref<131x301xi32>
        %sum = affine.load %B[%i, %j] : memref<131x301xi32>
        %term = arith.muli %a, %b : i32
        %next = arith.subi %sum, %term : i32
        affine.store %next, %B[%i, %j] : memref<131x301xi32>
      }
      %sum = affine.load %B[%i, %j] : memref<131x301xi32>
      %diagonal = affine.load %A[%i, %i] : memref<131x131xi32>
      %solved = arith.xori %sum, %diagonal : i32
      affine.store %solved, %B[%i, %j] : memref<131x301xi32>
    }
  }
  return
}

// -----

// CHECK-LABEL: @sweep_in_place
// CHECK: tile.skew
// CHECK: tile.interleave
// CHECK: check passed, bit for bit
func.func @sweep_in_place(%A: memref<43x131xf64>) {
  affine.for %i = 1 to 42 {
    affine.for %j = 1 to 129 {
      %left = affine.load %A[%i, %j - 1] : memref<43x131xf64>
      %above = affine.load %A[%i - 1, %j + 2] : memref<43x131xf64>
      %below = affine.load %A[%i + 1, %j - 1] : memref<43x131xf64>
      %sum = arith.addf %left, %above : f64
      %next = arith.subf %sum, %below : f64
      affine.store %next, %A[%i, %j] : memref<43x131xf64>
    }
  }
  return
}

// -----

// The last lane of each stride reads the last element of the buffer.
// CHECK-LABEL: @short_strides
// CHECK: tile.vectorize
// CHECK: check passed, bit for bit
func.func @short_strides(%X: memref<127xi16>, %Y: memref<64x3xi16>, %Z: memref<253xi16>, %R: memref<64xi16>) {
  affine.for %i = 0 to 64 {
    %x = affine.load %X[2 * %i] : memref<127xi16>
    %y = affine.load %Y[%i, 2] : memref<64x3xi16>
    %z = affine.load %Z[4 * %i] : memref<253xi16>
    %sum = arith.addi %x, %y : i16
    %result = arith.subi %sum, %z : i16
    affine.store %result, %R[%i] : memref<64xi16>
  }
  return
}
