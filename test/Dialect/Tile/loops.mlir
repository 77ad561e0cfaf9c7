// RUN: tile-opt %s --verify-roundtrip --canonicalize | FileCheck %s
// RUN: mlir-opt %s --load-dialect-plugin=%plugin --canonicalize | FileCheck %s

// CHECK-LABEL: @row_sums
// CHECK: tile.for %row to %{{.*}} parallel {
// CHECK:   tile.for %{{.*}} iter_args(%{{.*}} = %{{.*}}) -> (f32) {
// CHECK:   tile.guard %row < %{{.*}} {
// CHECK: } {tile.name = "row"}
func.func @row_sums(%X: memref<?x?xf32>, %Y: memref<?xf32>, %n: index, %m: index) {
  %zero = arith.constant 0.0 : f32
  tile.for %i to %n parallel {
    %sum = tile.for %j to %m iter_args(%s = %zero) -> (f32) {
      %x = memref.load %X[%i, %j] : memref<?x?xf32>
      %next = arith.addf %s, %x : f32
      tile.yield %next : f32
    }
    tile.guard %i < %m {
      memref.store %sum, %Y[%i] : memref<?xf32>
    }
  } {tile.name = "row"}
  return
}

// CHECK-LABEL: @folds
// CHECK-NOT: tile.
// CHECK: memref.store
// CHECK-NEXT: return
func.func @folds(%Y: memref<?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.for %i to %c1 {
    tile.guard %i < %c1 { memref.store %x, %Y[%i] : memref<?xf32> }
    tile.guard %c1 < %i { memref.store %x, %Y[%c1] : memref<?xf32> }
  }
  tile.for %i to %c0 { memref.store %x, %Y[%i] : memref<?xf32> }
  return
}
