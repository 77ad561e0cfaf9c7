// RUN: tile-opt %s --tile-import --tile-schedule=chip=sm_80 | FileCheck %s
// RUN: tile-run %s --target=sm_80 --simulate --check
// RUN: tile-run %s --target=sm_80 --simulate --check --overlap=0:1:3

// Of the loops around tile ops, the independent ones go to blocks.
// CHECK: tile.for %{{.*}} to %{{[a-z0-9_]+}} {
// CHECK: block_y
// CHECK-NEXT: block_x
// CHECK: tile.load
// CHECK: thread_x
func.func @sweeps(%X: memref<5x100xi32>, %Y: memref<5x100xi32>) {
  affine.for %sweep = 0 to 3 {
    affine.for %i = 0 to 5 {
      affine.for %j = 0 to 100 step 64 {
        %x = tile.load %X[%i, %j] : memref<5x100xi32>, !tile.frag<64xi32>
        %y = tile.load %Y[%i, %j] : memref<5x100xi32>, !tile.frag<64xi32>
        %next = tile.map (%a = %x : !tile.frag<64xi32>, %b = %y : !tile.frag<64xi32>) -> !tile.frag<64xi32> {
          %difference = arith.subi %a, %b : i32
          tile.yield %difference : i32
        }
        tile.store %next, %Y[%i, %j] : memref<5x100xi32>, !tile.frag<64xi32>
      }
    }
  }
  affine.for %i = 0 to 5 {
    %y = affine.load %Y[%i, 0] : memref<5x100xi32>
    affine.store %y, %X[%i, 1] : memref<5x100xi32>
  }
  return
}
