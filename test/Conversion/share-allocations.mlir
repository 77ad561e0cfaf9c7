// RUN: tile-opt %s --tile-place-buffers | FileCheck %s
// RUN: tile-run %s --size=3 --check --schedule=%S/Inputs/no-schedule.mlir

// Two of the three are live at a time.
// CHECK: memref.alloc({{.*}}) {{.*}} : memref<?x8192xi8>
// CHECK-NOT: memref.alloc
// CHECK: memref.dealloc
// CHECK-NEXT: return
!rows = memref<?x1024xf32>
func.func @chain(%x: !rows, %y: !rows) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : !rows
  %a = memref.alloc(%n) : !rows
  linalg.square ins(%x : !rows) outs(%a : !rows)
  %b = memref.alloc(%n) : !rows
  linalg.negf ins(%x : !rows) outs(%b : !rows)
  linalg.add ins(%a, %b : !rows, !rows) outs(%b : !rows)
  memref.dealloc %a : !rows
  %c = memref.alloc(%n) : !rows
  linalg.abs ins(%x : !rows) outs(%c : !rows)
  linalg.mul ins(%b, %c : !rows, !rows) outs(%y : !rows)
  memref.dealloc %b : !rows
  memref.dealloc %c : !rows
  return
}
