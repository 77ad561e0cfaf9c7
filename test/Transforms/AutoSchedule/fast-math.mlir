// Each family of nests gets its schedule, on sizes that no tile divides.
// RUN: %python %S/Inputs/check.py %s native:cores=2:l1=16:l2=64:l3=512 --fast-math --size=131 | FileCheck %s

// CHECK-LABEL: @product_with_run_time_shapes
// CHECK: tile.version
// CHECK: tile.cache_write
// CHECK: tile.interleave
// CHECK: tile.cache_read
// CHECK: tile.parallel
// CHECK: check passed
func.func @product_with_run_time_shapes(%A: memref<?x?xf32>, %B: memref<?x?xf32>, %C: memref<?x?xf32>) {
  linalg.matmul ins(%A, %B : memref<?x?xf32>, memref<?x?xf32>) outs(%C : memref<?x?xf32>)
  return
}

// -----

// CHECK-LABEL: @triangle_of_long_dot_products
// CHECK: tile.expand
// CHECK: tile.cache_read
// CHECK: check passed
func.func @triangle_of_long_dot_products(%A: memref<67x3001xf64> {llvm.noalias}, %C: memref<67x67xf64>) {
  %zero = arith.constant 0.0 : f64
  affine.for %i = 0 to 67 {
    affine.for %j = affine_map<(i) -> (i)>(%i) to 67 {
      %dot = affine.for %k = 0 to 3001 iter_args(%sum = %zero) -> f64 {
        %a = affine.load %A[%i, %k] : memref<67x3001xf64>
        %b = affine.load %A[%j, %k] : memref<67x3001xf64>
        %product = arith.mulf %a, %b : f64
        %next = arith.addf %sum, %product : f64
        affine.yield %next : f64
      }
      affine.store %dot, %C[%i, %j] : memref<67x67xf64>
      affine.store %dot, %C[%j, %i] : memref<67x67xf64>
    }
  }
  return
}

// -----

// CHECK-LABEL: @strided_convolution
// CHECK: tile.cache_read
// CHECK: check passed, bit for bit
func.func @strided_convolution(%X: memref<2x5x39x43xi8>, %W: memref<19x5x3x3xi8>, %Y: memref<2x19x19x21xi32>) {
  linalg.conv_2d_nchw_fchw {strides = dense<2> : tensor<2xi64>}
      ins(%X, %W : memref<2x5x39x43xi8>, memref<19x5x3x3xi8>) outs(%Y : memref<2x19x19x21xi32>)
  return
}

// -----

// CHECK-LABEL: @two_products_in_strips
// CHECK: tile.privatize
// CHECK: tile.expand
// CHECK: check passed
func.func @two_products_in_strips(%A: tensor<701x9xf32>, %B: tensor<9x301xf32>, %C: tensor<301x11xf32>) -> tensor<701x11xf32> {
  %none = arith.constant dense<0.0> : tensor<701x11xf32>
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<701x301xf32>
  %start = linalg.fill ins(%zero : f32) outs(%empty : tensor<701x301xf32>) -> tensor<701x301xf32>
  %AB = linalg.matmul ins(%A, %B : tensor<701x9xf32>, tensor<9x301xf32>) outs(%start : tensor<701x301xf32>) -> tensor<701x301xf32>
  %ABC = linalg.matmul ins(%AB, %C : tensor<701x301xf32>, tensor<301x11xf32>) outs(%none : tensor<701x11xf32>) -> tensor<701x11xf32>
  return %ABC : tensor<701x11xf32>
}

// -----

// CHECK-LABEL: @one_pass_for_two_products
// CHECK: tile.merge
// CHECK: tile.rfactor
// CHECK: tile.parallel
// CHECK: check passed
func.func @one_pass_for_two_products(%A: memref<601x601xf32>, %x: memref<601xf32>, %y: memref<601xf32>, %z: memref<601xf32>) {
  linalg.matvec ins(%A, %x : memref<601x601xf32>, memref<601xf32>) outs(%y : memref<601xf32>)
  linalg.vecmat ins(%x, %A : memref<601xf32>, memref<601x601xf32>) outs(%z : memref<601xf32>)
  return
}

// -----

// CHECK-LABEL: @blur_in_strips
// CHECK: tile.compute_at
// CHECK: tile.stream
// CHECK: check passed
func.func @blur_in_strips(%X: memref<303x402xf32>, %Y: memref<301x400xf32>) {
  %T = memref.alloc() : memref<303x400xf32>
  affine.for %y = 0 to 303 {
    affine.for %x = 0 to 400 {
      %a = affine.load %X[%y, %x] : memref<303x402xf32>
      %b = affine.load %X[%y, %x + 1] : memref<303x402xf32>
      %c = affine.load %X[%y, %x + 2] : memref<303x402xf32>
      %ab = arith.addf %a, %b : f32
      %abc = arith.addf %ab, %c : f32
      affine.store %abc, %T[%y, %x] : memref<303x400xf32>
    }
  }
  affine.for %y = 0 to 301 {
    affine.for %x = 0 to 400 {
      %a = affine.load %T[%y, %x] : memref<303x400xf32>
      %b = affine.load %T[%y + 2, %x] : memref<303x400xf32>
      %ab = arith.addf %a, %b : f32
      affine.store %ab, %Y[%y, %x] : memref<301x400xf32>
    }
  }
  memref.dealloc %T : memref<303x400xf32>
  return
}

// -----

// One row has no room for several sums, but all of them have.
// CHECK-LABEL: @sum_over_short_rows
// CHECK: tile.fuse
// CHECK: tile.interleave
// CHECK: check passed
func.func @sum_over_short_rows(%X: memref<37x32xf32>, %Y: memref<f32>) {
  linalg.reduce { arith.addf } ins(%X : memref<37x32xf32>) outs(%Y : memref<f32>) dimensions = [0, 1]
  return
}
