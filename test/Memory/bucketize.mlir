// RUN: tile-opt %s --verify-roundtrip --tile-print-bounds --tile-print-dependences | FileCheck %s
// RUN: tile-opt %s --int-range-optimizations | FileCheck %s --check-prefix=RANGE

// CHECK: "scope":"@plain","accesses":[{"boxes":{{\[\[\[}}"0","3"]]],"buffer":"arg0","exact":false,"kind":"read"}]
// CHECK: "func":"plain","reads":["arg0"],"writes":[]
// RANGE-LABEL: @plain
// RANGE: arith.constant true
func.func @plain(%edges: memref<4xf32>, %x: f32) -> i1 {
  %k = tile.bucketize %x in %edges : memref<4xf32> -> index
  %c4 = arith.constant 4 : index
  %fits = arith.cmpi ule, %k, %c4 : index
  return %fits : i1
}

// CHECK: "func":"sorted","reads":["arg0","arg1"],"writes":[]
func.func @sorted(%edges: memref<?xi8, strided<[2]>>, %order: memref<?xi32>, %x: i8) -> i32 {
  %k = tile.bucketize %x in %edges sorter(%order : memref<?xi32>) right
      : memref<?xi8, strided<[2]>> -> i32
  return %k : i32
}
