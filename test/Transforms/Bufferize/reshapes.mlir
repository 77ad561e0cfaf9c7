// RUN: tile-run %s --entry=two_sizes | FileCheck %s --check-prefix=TWO
// RUN: tile-run %s --entry=strided --input=2 --input=3 | FileCheck %s --check-prefix=STRIDED
// RUN: tile-run %s --entry=scale --input=12 --input=3x4 --check
// RUN: not tile-run %s --entry=scale --input=12 --input=4x3 2>&1 | grep "bad size"
// RUN: tile-run %s --entry=rows --input=8 --input=2x4 --check
// RUN: not tile-run %s --entry=rows --input=8 --input=3x4 2>&1 | grep "bad size"

// One dimension expands to two of run-time size.
// TWO: result 0 (2x3): 2 8 18 32 50 72
func.func private @square(%x: tensor<?xi32>, %y: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = tensor.dim %y, %c0 : tensor<?x?xi32>
  %n = tensor.dim %y, %c1 : tensor<?x?xi32>
  %twice = arith.addi %x, %x : tensor<?xi32>
  %rows = tensor.expand_shape %twice [[0, 1]] output_shape [%m, %n] : tensor<?xi32> into tensor<?x?xi32>
  %product = arith.muli %rows, %y : tensor<?x?xi32>
  return %product : tensor<?x?xi32>
}

func.func @two_sizes() -> tensor<?x?xi32> {
  %flat = arith.constant dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32>
  %rows = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %x = tensor.cast %flat : tensor<6xi32> to tensor<?xi32>
  %y = tensor.cast %rows : tensor<2x3xi32> to tensor<?x?xi32>
  %z = call @square(%x, %y) : (tensor<?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  return %z : tensor<?x?xi32>
}

// STRIDED: result 0 (2x3): 1 3 5 7 9 11
memref.global "private" constant @count : memref<12xi32> = dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]>
!odd = memref<?xi32, strided<[2], offset: 1>>
!grid = memref<?x?xi32, strided<[?, 2], offset: 1>>
func.func @strided(%m: index, %n: index) -> !grid {
  %all = memref.get_global @count : memref<12xi32>
  %size = arith.muli %m, %n : index
  %odd = memref.subview %all[1] [%size] [2] : memref<12xi32> to !odd
  %grid = memref.expand_shape %odd [[0, 1]] output_shape [%m, %n] : !odd into !grid
  return %grid : !grid
}

// Sizes are compared even where the reshape is folded away.
func.func @scale(%x: tensor<12xf32>, %y: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %twice = arith.addf %x, %x : tensor<12xf32>
  %rows = tensor.expand_shape %twice [[0, 1]] output_shape [3, 4] : tensor<12xf32> into tensor<3x4xf32>
  %z = linalg.mul ins(%rows, %y : tensor<3x4xf32>, tensor<?x?xf32>) outs(%y : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %z : tensor<?x?xf32>
}

func.func @rows(%x: tensor<?xf32>, %y: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %y, %c0 : tensor<?x4xf32>
  %twice = arith.addf %x, %x : tensor<?xf32>
  %rows = tensor.expand_shape %twice [[0, 1]] output_shape [%n, 4] : tensor<?xf32> into tensor<?x4xf32>
  %z = arith.mulf %rows, %y : tensor<?x4xf32>
  return %z : tensor<?x4xf32>
}
