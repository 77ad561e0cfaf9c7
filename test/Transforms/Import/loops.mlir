// The form that import gives. test/fuzz checks by running that it keeps results.
// RUN: tile-opt %s --tile-import --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @start_and_step
// CHECK: %[[N:.*]] = arith.constant 4 : index
// CHECK: tile.for %loop0 to %[[N]] {
// CHECK:   affine.apply affine_map<(d0) -> (d0 * 3 + 2)>(%loop0)
func.func @start_and_step(%A: memref<16xf32>, %x: f32) {
  affine.for %i = 2 to 13 step 3 {
    affine.store %x, %A[%i] : memref<16xf32>
  }
  return
}

// Nested loops that continue one value share one buffer.
// CHECK-LABEL: @carried
// CHECK: %[[CELL:.*]] = memref.alloca() {tile.name = "buffer0"} : memref<f32>
// CHECK-NOT: memref.alloca
// CHECK: tile.for %loop1
// CHECK:   memref.load %[[CELL]][]
// CHECK:   memref.store %{{.*}}, %[[CELL]][]
func.func @carried(%A: memref<4x4xf32>, %zero: f32) -> f32 {
  %all = affine.for %i = 0 to 4 iter_args(%outer = %zero) -> f32 {
    %row = affine.for %j = 0 to 4 iter_args(%inner = %outer) -> f32 {
      %a = affine.load %A[%i, %j] : memref<4x4xf32>
      %next = arith.addf %inner, %a : f32
      affine.yield %next : f32
    }
    affine.yield %row : f32
  }
  return %all : f32
}

// CHECK-LABEL: @triangle
// CHECK: tile.for %i to %[[N:.*]] {
// CHECK:   tile.for %j to %[[N]] {
// CHECK:     tile.guard %i < %
func.func @triangle(%A: memref<9x9xf32>, %x: f32) {
  affine.for %i = 0 to 9 {
    affine.for %j = affine_map<(i) -> (i)>(%i) to 9 {
      affine.store %x, %A[%i, %j] : memref<9x9xf32>
    } {tile.name = "j"}
  } {tile.name = "i"}
  return
}

// CHECK-LABEL: @tiled_by_hand
// CHECK: %[[TILE:.*]] = arith.constant 8 : index
// CHECK: tile.for %loop1 to %[[TILE]] {
// CHECK:   tile.guard
func.func @tiled_by_hand(%A: memref<?xf32>, %n: index, %x: f32) {
  affine.for %o = 0 to %n step 8 {
    affine.for %i = affine_map<(o) -> (o)>(%o) to min affine_map<(o)[n] -> (o + 8, n)>(%o)[%n] {
      affine.store %x, %A[%i] : memref<?xf32>
    }
  }
  return
}

// CHECK-LABEL: @named_linalg
// CHECK-NOT: subview
// CHECK: memref.store %{{.*}}, %arg0[
// CHECK: } {tile.name = "fill.1"}
// CHECK: } {tile.name = "fill.0"}
func.func @named_linalg(%A: memref<9x9xf32>, %x: f32) {
  %part = memref.subview %A[1, 2] [4, 3] [2, 1] : memref<9x9xf32> to memref<4x3xf32, strided<[18, 1], offset: 11>>
  linalg.fill {tile.name = "fill"} ins(%x : f32) outs(%part : memref<4x3xf32, strided<[18, 1], offset: 11>>)
  return
}
