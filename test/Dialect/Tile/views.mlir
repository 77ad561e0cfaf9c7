// RUN: tile-opt %s --verify-roundtrip | FileCheck %s
// RUN: tile-opt %s --canonicalize | FileCheck %s --check-prefix=FOLD

!tiles = memref<8x8xf32, #layout.memory<8x8, S[(2,4,2,4):(32,4,16,1)]>>
!line = memref<64xf32, #layout.memory<64, S[(2,4,2,4):(32,4,16,1)]>>
!pair = memref<1x2xf32, #layout.memory<1x2, S[2:1] + ?offset>>
!turned = memref<8x8xf32, #layout.memory<8x8, S[(2,4,2,4):(16,1,32,4)]>>
!halves = memref<8x16xf16, #layout.memory<8x16, S[(2,4,2,8):(64,8,32,1)], storage = f32>>

// CHECK-LABEL: func @views
// CHECK-SAME: (%[[A:.*]]: memref<{{.*}}>, %[[I:.*]]: index)
// CHECK: tile.slice %[[A]][%[[I]], 4 * %[[I]] + 1] :
// CHECK: tile.slice %[[A]][0, 2] {tile.name = "pair"} :
// CHECK: tile.permute %[[A]] [1, 0] :
// CHECK: tile.reshape %[[A]] :
// CHECK: tile.reinterpret %[[A]] :
func.func @views(%a: !tiles, %i: index) {
  %0 = tile.slice %a[%i, 4 * %i + 1] : !tiles to !pair
  %1 = tile.slice %a[0, 2] {tile.name = "pair"} : !tiles to !pair
  %2 = tile.permute %a [1, 0] : !tiles to !turned
  %3 = tile.reshape %a : !tiles to !line
  %4 = tile.reinterpret %a : !tiles to !halves
  return
}

// FOLD-LABEL: func @nothing_moves
// FOLD-SAME: (%[[A:.*]]: memref
// FOLD-NEXT: return %[[A]]
func.func @nothing_moves(%a: !tiles) -> !tiles {
  %0 = tile.slice %a[0, 0] : !tiles to !tiles
  %1 = tile.permute %0 [0, 1] : !tiles to !tiles
  %2 = tile.reshape %1 : !tiles to !line
  %3 = tile.reshape %2 : !line to !tiles
  %4 = tile.reinterpret %3 : !tiles to !tiles
  return %4 : !tiles
}
