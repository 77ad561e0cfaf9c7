// Tensor ops that upstream bufferizes wrongly, or not at all.
// RUN: rm -rf %t && split-file %s %t && cd %t
// RUN: tile-run kept.mlir | FileCheck kept.mlir
// RUN: tile-run control.mlir --input=1 --input=-3 | FileCheck control.mlir
// RUN: tile-run shapes.mlir | FileCheck shapes.mlir

//--- kept.mlir
// Elements that an op does not write keep their values.
func.func @f() -> (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2x2xi32>, tensor<1x2xi32>) {
  %c0 = arith.constant 0 : index
  %row = arith.constant dense<[1, 2]> : tensor<2xi32>
  // CHECK: result 0 (2): 1 2
  %none = tensor.empty() : tensor<2x0xi32>
  %reduced = linalg.reduce ins(%none : tensor<2x0xi32>) outs(%row : tensor<2xi32>) dimensions = [1]
      (%x: i32, %total: i32) { linalg.yield %x : i32 }

  %v = arith.constant dense<[8, 9]> : vector<2xi32>
  %first = vector.constant_mask [1] : vector<2xi1>
  // CHECK: result 1 (2): 8 2
  %masked = vector.transfer_write %v, %row[%c0], %first : vector<2xi32>, tensor<2xi32>
  // CHECK: result 2 (2): 8 2
  %wrapped = vector.mask %first {
    vector.transfer_write %v, %row[%c0] : vector<2xi32>, tensor<2xi32>
  } : vector<2xi1> -> tensor<2xi32>
  // CHECK: result 3 (2x2): 8 9 3 4
  %square = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %top = vector.transfer_write %v, %square[%c0, %c0] : vector<2xi32>, tensor<2x2xi32>
  // CHECK: result 4 (1x2): 8 2
  %flat = arith.constant dense<[[1, 2]]> : tensor<1x2xi32>
  %w = arith.constant dense<[[8, 9]]> : vector<1x2xi32>
  %turned = vector.transfer_write %w, %flat[%c0, %c0] {permutation_map = affine_map<(i, j) -> (j, i)>}
      : vector<1x2xi32>, tensor<1x2xi32>
  return %reduced, %masked, %wrapped, %top, %turned
      : tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2x2xi32>, tensor<1x2xi32>
}

//--- control.mlir
!T = tensor<2xi32>
func.func private @twice(%a: !T) -> !T {
  %sum = arith.addi %a, %a : !T
  return %sum : !T
}

func.func private @dead_end(%key: i32, %a: !T) -> !T {
  cf.switch %key : i32, [default: ^exit(%a : !T), -3: ^double, 1: ^never]
^double:
  %double = call @twice(%a) : (!T) -> !T
  cf.br ^exit(%double : !T)
^exit(%result: !T):
  return %result : !T
^never:
  ub.unreachable
}

func.func @f(%true: i1, %key: i32) -> (!T, !T, !T, !T) {
  %a = arith.constant dense<[1, 2]> : !T
  // CHECK: result 0 (2): 2 4
  %switched = call @dead_end(%key, %a) : (i32, !T) -> !T
  // CHECK: result 1 (2): 1 4
  %chosen = scf.execute_region -> !T {
    cf.cond_br %true, ^square, ^same
  ^square:
    %square = arith.muli %a, %a : !T
    scf.yield %square : !T
  ^same:
    scf.yield %a : !T
  }
  // CHECK: result 2 (2): 2 8
  %callee = func.constant @twice : (!T) -> !T
  %called = func.call_indirect %callee(%chosen) : (!T) -> !T
  // CHECK: result 3 (2): 4 14
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %total = scf.parallel (%i) = (%c0) to (%c3) step (%c1) init (%a) -> !T {
    scf.reduce(%chosen : !T) {
    ^bb0(%x: !T, %y: !T):
      %sum = arith.addi %x, %y : !T
      scf.reduce.return %sum : !T
    }
  }
  return %switched, %chosen, %called, %total : !T, !T, !T, !T
}

//--- shapes.mlir
!Tiled = memref<2x4xi32, #layout.memory<2x4, S[(2,2,2):(2,4,1)]>>
memref.global "private" constant @rows : memref<2x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7]]>

func.func @f() -> (tensor<?xi32>, tensor<2xui8>, tensor<1x2xi32>, tensor<4x1x1x1xf32>) {
  // CHECK: result 0 (3): 7 1 2
  %c1 = arith.constant 1 : index
  %seven = arith.constant 7 : i32
  %row = arith.constant dense<[1, 2]> : tensor<2xi32>
  %padded = tensor.pad %row low[%c1] high[0] {
  ^bb0(%i: index):
    tensor.yield %seven : i32
  } : tensor<2xi32> to tensor<?xi32>

  // CHECK: result 1 (2): 255 2
  %bytes = arith.constant dense<[-1, 2]> : tensor<2xi8>
  %unsigned = tensor.bitcast %bytes : tensor<2xi8> to tensor<2xui8>

  // CHECK: result 2 (1x2): 5 6
  %rows = memref.get_global @rows : memref<2x4xi32>
  %tiled = memref.alloca() : !Tiled
  memref.copy %rows, %tiled : memref<2x4xi32> to !Tiled
  %whole = bufferization.to_tensor %tiled restrict : !Tiled to tensor<2x4xi32>
  %slice = tensor.extract_slice %whole[1, 1] [1, 2] [1, 1] : tensor<2x4xi32> to tensor<1x2xi32>

  // CHECK: result 3 (4x1x1x1): {{-?}}2 {{-?}}3 {{-?}}7 8
  %filter = arith.constant dense<[[[[2.0]], [[4.0]], [[8.0]]]]> : tensor<1x3x1x1xf32>
  %empty = tensor.empty() : tensor<4x1x1x1xf32>
  %winograd = linalg.winograd_filter_transform fmr(F_2_3) ins(%filter : tensor<1x3x1x1xf32>)
      outs(%empty : tensor<4x1x1x1xf32>) -> tensor<4x1x1x1xf32>
  return %padded, %unsigned, %slice, %winograd : tensor<?xi32>, tensor<2xui8>, tensor<1x2xi32>, tensor<4x1x1x1xf32>
}
