// RUN: tile-opt %s --tile-lower-layouts --canonicalize --mlir-print-local-scope | FileCheck %s
// RUN: tile-opt %s --tile-lower-layouts=tile-loops | FileCheck %s --check-prefix=TILE
// RUN: tile-opt %s --tile-lower-layouts --tile-lower-loops --buffer-deallocation-pipeline \
// RUN:   | FileCheck %s --check-prefix=FREE

!tiles = memref<8x8xf32, #layout.memory<8x8, S[(2,4,2,4):(32,4,16,1)]>>
!tile = memref<4x4xf32, #layout.memory<4x4, S[16:1] + 16*?offset>>
!shared = memref<16x64xf16, #layout.memory<16x64, swizzle(3,3,3)>>
!rows = memref<2x64xf16, #layout.memory<2x64, compose(swizzle(3,3,3), S[128:1] + 128*?offset)>>
!nibbles = memref<4x6xi4, #layout.memory<4x6, S[(4,6):(1,4)]>>

// CHECK-LABEL: func private @signature
// CHECK-SAME: (memref<64xf32> {llvm.noalias}, memref<12xi8>) -> memref<?xf32, strided<[1], offset: ?>>
func.func private @signature(!tiles {llvm.noalias}, !nibbles) -> !tile

// A leading digit needs no modulus, and a dimension with one iter no division.
// CHECK-LABEL: func @least_arithmetic
// CHECK-NEXT: affine.apply affine_map<()[s0, s1] -> (s0 * 10 + s1)>
// CHECK-NEXT: affine.apply affine_map<()[s0, s1] -> (s0 * 4 - (s0 floordiv 8) * 32 + s1 floordiv 2)>
// CHECK-NEXT: return
func.func @least_arithmetic(%i: index, %j: index) -> (index, index) {
  %0 = layout.apply #layout.map<S[(2,4,4,2):(40,10,2,1)]>[%i, %j] in [8, 8]
  %1 = layout.apply #layout.map<S[(2,8,4,2):(2,4@laneid,1@laneid,1)]>[%i, %j] in [16, 8] on "laneid"
  return %0, %1 : index, index
}

// CHECK-LABEL: func @digits_share_divisions
// CHECK-COUNT-3: floordiv
// CHECK-NOT: {{mod|floordiv}}
// CHECK: return
func.func @digits_share_divisions(%i: index) -> index {
  %0 = layout.apply #layout.map<S[(4,3,2,5):(1,4,100,12)]>[%i] in [120]
  return %0 : index
}

// CHECK-LABEL: func @aligned_tile
// CHECK-NOT: {{mod|floordiv}}
// CHECK: memref.load %arg0[%{{.*}}] : memref<64xf32>
func.func @aligned_tile(%a: !tiles, %t: index, %i: index, %j: index) -> f32 {
  %tile = tile.slice %a[4 * %t, 4] : !tiles to !tile
  %x = memref.load %tile[%i, %j] : !tile
  return %x : f32
}

// CHECK-LABEL: func @offset_inside_swizzle
// CHECK: %[[SUM:.*]] = affine.apply {{.*}} * 128
// CHECK-NEXT: %[[FIELD:.*]] = arith.andi %[[SUM]], %c448
// CHECK-NEXT: %[[MOVED:.*]] = arith.shrui %[[FIELD]], %c3
// CHECK-NEXT: %[[ADDRESS:.*]] = arith.xori %[[SUM]], %[[MOVED]]
// CHECK-NEXT: memref.load %arg0[%[[ADDRESS]]]
func.func @offset_inside_swizzle(%a: !shared, %t: index, %i: index, %j: index) -> f16 {
  %rows = tile.slice %a[2 * %t, 0] : !shared to !rows
  %x = memref.load %rows[%i, %j] : !rows
  return %x : f16
}

!by66 = memref<16x64xf16, #layout.memory<16x64, S[(16,64):(66,1)]>>
!columns = memref<16x64xf16, #layout.memory<16x64, S[(16,64):(1,16)]>>
!padded_columns = memref<16x64xf16, #layout.memory<16x64, S[(16,64):(1,20)]>>
!fine = memref<16x64xf16, #layout.memory<16x64, swizzle(0,3,3)>>

// CHECK-LABEL: func @copies
// CHECK-NOT: {{mod|floordiv}}
// CHECK: vector.load {{.*}} : memref<16x64xf16>, vector<8xf16>
// CHECK: vector.store {{.*}} : memref<1054xf16>, vector<2xf16>
// CHECK: vector.store {{.*}} : memref<1276xf16>, vector<4xf16>
// CHECK: memref.store {{.*}} : memref<1024xf16>
// CHECK: vector.store {{.*}} : memref<1024xf16>, vector<8xf16>
// TILE-LABEL: func @copies
// TILE: tile.for
// TILE-NOT: scf.for
func.func @copies(%plain: memref<16x64xf16>, %a: !shared, %b: !by66, %c: !columns,
                  %d: !padded_columns, %e: !fine, %f: !fine) {
  memref.copy %plain, %a : memref<16x64xf16> to !shared
  memref.copy %a, %b : !shared to !by66
  memref.copy %c, %d : !columns to !padded_columns
  memref.copy %a, %c : !shared to !columns
  memref.copy %e, %f : !fine to !fine
  return
}

// Threads may share a byte, also through a call.
// CHECK-LABEL: func private @set
// CHECK: memref.atomic_rmw andi
// CHECK: memref.atomic_rmw ori
func.func private @set(%a: !nibbles, %i: index, %x: i4) {
  memref.store %x, %a[%i, %i] : !nibbles
  return
}

// CHECK-LABEL: func @threads
// CHECK-NOT: atomic
// CHECK: memref.store
func.func @threads(%a: !nibbles, %n: index, %x: i4) {
  tile.for %i to %n parallel {
    func.call @set(%a, %i, %x) : (!nibbles, index, i4) -> ()
  }
  tile.for %i to %n {
    memref.store %x, %a[%i, %i] : !nibbles
  }
  return
}

// FREE-LABEL: func @temporary
// FREE: %[[BUFFER:.*]] = memref.alloc() : memref<64xf32>
// FREE: memref.dealloc %[[BUFFER]]
func.func @temporary(%a: memref<8x8xf32>) {
  %t = memref.alloc() : !tiles
  memref.copy %a, %t : memref<8x8xf32> to !tiles
  memref.copy %t, %a : !tiles to memref<8x8xf32>
  return
}
