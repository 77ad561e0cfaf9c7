// Tools and passes see physical shapes, also in stock mlir-opt.

// RUN: tile-compile %s --emit=header -o - | FileCheck %s --check-prefix=HEADER
// HEADER: arg0: memref<?x168xi32> that holds memref<?x5x6x7xi32> by affine_map<
// HEADER: arg1: memref<?x2x6x7x4xi32> that holds {{.*}}, padded with -1 : i32
// HEADER: arg0: memref<8xi8> that holds memref<3x5xi4> by #layout.memory<3x5

// RUN: tile-run %s --entry=blocked --input=6x168 --input=3x2x6x7x4 | grep "(3x2x6x7x4)"
// RUN: tile-run %s --entry=blocked --input=6x168 --input=3x2x6x7x4 --check
// RUN: tile-run %s --entry=nibbles --check

// The automatic schedule starts from physical shapes, and replays.
// RUN: tile-compile %s --emit=schedule -o %t.mlir
// RUN: grep transform.tile.apply_layouts %t.mlir
// RUN: tile-compile %s --emit=llvm -o %t.auto.ll
// RUN: tile-compile %s --emit=llvm --schedule=%t.mlir -o %t.replayed.ll
// RUN: diff %t.auto.ll %t.replayed.ll

// RUN: mlir-opt %s --load-dialect-plugin=%plugin --pass-pipeline='builtin.module( \
// RUN:   tile-import, tile-loops-to-layouts, tile-apply-layout-transforms, tile-lower-layouts, cse)' \
// RUN:   --mlir-print-local-scope | FileCheck %s

#nchw4c = affine_map<(n, c, h, w) -> (n, c floordiv 4, h, w, c mod 4)>

// CHECK-LABEL: @blocked
// CHECK: tile.for %[[N:.*]] to
// CHECK: tile.for %[[C:.*]] to %c2
// CHECK: tile.for %[[H:.*]] to %c6
// CHECK: tile.for %[[W:.*]] to %c7
// CHECK: tile.for %[[D:.*]] to %c4
// CHECK: tile.guard
// CHECK: memref.store %{{.*}}, %arg1[%[[N]], %[[C]], %[[H]], %[[W]], %[[D]]]
func.func @blocked(
    %a: memref<?x5x6x7xi32> {llvm.noalias, tile.layout_transform = #nchw4c, tile.pad_value = 0 : i32,
                             tile.axis_separators = array<i64: 2>},
    %b: memref<?x5x6x7xi32> {llvm.noalias, tile.layout_transform = #nchw4c, tile.pad_value = -1 : i32}) {
  linalg.mul ins(%a, %a : memref<?x5x6x7xi32>, memref<?x5x6x7xi32>) outs(%b : memref<?x5x6x7xi32>)
  return
}

// CHECK-LABEL: @nibbles
func.func @nibbles(%a: memref<3x5xi4> {llvm.noalias, tile.layout_transform = #layout.memory<3x5, S[(3,5):(1,3)]>},
                   %b: memref<3x5xi4> {llvm.noalias}) {
  memref.copy %a, %b : memref<3x5xi4> to memref<3x5xi4>
  return
}

// A layout in the type is followed too.
// CHECK-LABEL: @typed
// CHECK-COUNT-2: tile.for %{{.*}} to %c2
// CHECK-COUNT-2: tile.for %{{.*}} to %c4
// CHECK-NOT: floordiv
// CHECK: memref.store
func.func @typed(%a: memref<8x8xf32, #layout.memory<8x8, S[(2,4,2,4):(32,4,16,1)]>>, %x: f32) {
  linalg.fill ins(%x : f32) outs(%a : memref<8x8xf32, #layout.memory<8x8, S[(2,4,2,4):(32,4,16,1)]>>)
  return
}
