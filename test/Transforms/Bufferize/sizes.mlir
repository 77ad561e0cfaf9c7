// RUN: tile-opt %s --tile-bufferize | FileCheck %s
// RUN: tile-run %s --entry=broadcast --input=1x4 --input=3x4 | FileCheck %s --check-prefix=SHAPE

// CHECK-LABEL: @known
// CHECK-NOT: cf.assert
// CHECK: return
func.func @known(%x: tensor<?x8xf32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %n = tensor.dim %x, %c0 : tensor<?x8xf32>
  %all = arith.muli %n, %c8 : index
  %back = arith.divsi %all, %c8 : index
  %same = arith.cmpi eq, %n, %back : index
  cf.assert %same, "always holds"
  return
}

// An empty tensor's other size may be so large that the product wraps.
// CHECK-LABEL: @wraps
// CHECK: cf.assert
func.func @wraps(%x: tensor<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %n = tensor.dim %x, %c0 : tensor<?x?xf32>
  %all = arith.muli %n, %c8 : index
  %positive = arith.cmpi sge, %all, %c0 : index
  cf.assert %positive, "may fail"
  return
}

// The size of one argument says nothing of another's.
// CHECK-LABEL: @broadcast
// CHECK: arith.select
// SHAPE: 3x4
func.func @broadcast(%x: tensor<?x4xf32>, %like: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c0 : tensor<?x4xf32>
  %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      outs(%like : tensor<?x4xf32>) {
  ^bb0(%unused: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %single = arith.cmpi eq, %n, %c1 : index
    %row = arith.select %single, %c0, %i : index
    %v = tensor.extract %x[%row, %j] : tensor<?x4xf32>
    linalg.yield %v : f32
  } -> tensor<?x4xf32>
  return %y : tensor<?x4xf32>
}
