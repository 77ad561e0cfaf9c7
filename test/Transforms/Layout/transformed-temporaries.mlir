// A transform of a temporary changes no result, wherever the buffer goes.

// RUN: %python %S/Inputs/same_numbers.py %s %t
// RUN: tile-opt %s --tile-apply-layout-transforms | FileCheck %s --implicit-check-not=tile.layout_transform

#blocks = affine_map<(i, j) -> (j floordiv 4, i, j mod 4)>
#columns = affine_map<(i, j) -> (j, i)>
!flat = memref<60xi32>
!matrix = memref<6x10xi32>
!any = memref<?x?xi32>

func.func private @read(%from: !flat, %to: !matrix) {
  %rows = memref.expand_shape %from [[0, 1]] output_shape [6, 10] : !flat into !matrix
  memref.copy %rows, %to : !matrix to !matrix
  return
}

func.func private @write(%from: !matrix, %to: !flat) {
  %all = memref.collapse_shape %from [[0, 1]] : !matrix into !flat
  linalg.copy ins(%all : !flat) outs(%to : !flat)
  return
}

// One version for each layout that is passed, and none that is not.
// CHECK: func.func private @add_row_{{.*}}({{.*}}: memref<10x6xi32>, {{.*}}: index)
// CHECK: func.func private @add_row({{.*}}: memref<3x6x4xi32>, {{.*}}: index)
// CHECK-NOT: func.func private @add_row
func.func private @add_row(%a: !any, %row: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c1 : !any
  %done = arith.cmpi eq, %row, %c0 : index
  cf.cond_br %done, ^end, ^more
^more:
  %above = arith.subi %row, %c1 : index
  func.call @add_row(%a, %above) : (!any, index) -> ()
  scf.for %j = %c0 to %n step %c1 {
    %x = memref.load %a[%above, %j] : !any
    %old = memref.atomic_rmw addi %x, %a[%row, %j] : (i32, !any) -> i32
  }
  cf.br ^end
^end:
  return
}

// CHECK-LABEL: @calls(
func.func @calls(%in: !flat, %out: !flat) {
  %c5 = arith.constant 5 : index
  %a = memref.alloca() {tile.layout_transform = #blocks, tile.pad_value = 0 : i32} : !matrix
  %b = memref.alloca() {tile.layout_transform = #columns} : !matrix
  func.call @read(%in, %a) : (!flat, !matrix) -> ()
  %any_a = memref.cast %a : !matrix to !any
  func.call @add_row(%any_a, %c5) : (!any, index) -> ()
  memref.copy %a, %b : !matrix to !matrix
  %any_b = memref.cast %b : !matrix to !any
  func.call @add_row(%any_b, %c5) : (!any, index) -> ()
  func.call @write(%b, %out) : (!matrix, !flat) -> ()
  return
}

// CHECK: func.func private @make({{.*}}) -> memref<?x4xi32>
func.func private @make(%rows: index) -> memref<?x10xi32> {
  %a = memref.alloc(%rows) {tile.layout_transform = #blocks, tile.pad_value = 0 : i32,
                            tile.axis_separators = array<i64: 2>} : memref<?x10xi32>
  return %a : memref<?x10xi32>
}

// Two buffers change places in a loop.
func.func @returned_and_carried(%in: !flat, %out: !flat) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c6 = arith.constant 6 : index
  %a = func.call @make(%c6) : (index) -> memref<?x10xi32>
  %b = func.call @make(%c6) : (index) -> memref<?x10xi32>
  %first = memref.cast %a : memref<?x10xi32> to !matrix
  func.call @read(%in, %first) : (!flat, !matrix) -> ()
  %ends:2 = scf.for %t = %c0 to %c3 step %c1 iter_args(%from = %a, %to = %b)
      -> (memref<?x10xi32>, memref<?x10xi32>) {
    linalg.add ins(%from, %from : memref<?x10xi32>, memref<?x10xi32>) outs(%to : memref<?x10xi32>)
    scf.yield %to, %from : memref<?x10xi32>, memref<?x10xi32>
  }
  %last = memref.cast %ends#0 : memref<?x10xi32> to !matrix
  func.call @write(%last, %out) : (!matrix, !flat) -> ()
  memref.dealloc %a : memref<?x10xi32>
  memref.dealloc %b : memref<?x10xi32>
  return
}

func.func private @reverse(%in: !flat, %a: !flat {tile.layout_transform = affine_map<(i) -> (i mod 7, i floordiv 7)>,
                                                  tile.pad_value = 0 : i32}) {
  affine.for %i = 0 to 60 {
    %x = affine.load %in[%i] : !flat
    affine.store %x, %a[59 - %i] : !flat
  }
  return
}

// A temporary takes its callee's layout. An argument keeps its own.
// CHECK-LABEL: @callee_has_a_layout(
// CHECK-SAME: memref<60xi32>, %{{.*}}: memref<60xi32>)
// CHECK: memref.alloca() : memref<7x9xi32>
func.func @callee_has_a_layout(%in: !flat, %out: !flat) {
  %a = memref.alloca() : !flat
  func.call @reverse(%in, %a) : (!flat, !flat) -> ()
  func.call @reverse(%in, %out) : (!flat, !flat) -> ()
  affine.for %i = 0 to 30 {
    %x = affine.load %a[%i * 2] : !flat
    affine.store %x, %out[%i] : !flat
  }
  return
}

func.func @views_and_vectors(%in: !flat, %out: !flat) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  %seven = arith.constant 7 : i32
  %a = memref.alloca() {tile.layout_transform = #layout.memory<6x10, compose(swizzle(1,2,2), S[(6,10):(11,1)])>,
                        tile.pad_value = 0 : i32} : !matrix
  func.call @read(%in, %a) : (!flat, !matrix) -> ()
  %window = memref.subview %a[1, %c1] [%c2, 4] [%c2, 2] : !matrix to memref<?x4xi32, strided<[?, 2], offset: ?>>
  linalg.fill ins(%seven : i32) outs(%window : memref<?x4xi32, strided<[?, 2], offset: ?>>)
  %corner = vector.transfer_read %a[%c2, %c7], %seven : !matrix, vector<2x5xi32>
  vector.transfer_write %corner, %a[%c0, %c0] : vector<2x5xi32>, !matrix
  %run = vector.load %a[%c1, %c2] : !matrix, vector<6xi32>
  vector.store %run, %a[%c2, %c1] : !matrix, vector<6xi32>
  func.call @write(%a, %out) : (!matrix, !flat) -> ()
  return
}
