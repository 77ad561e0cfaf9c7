// RUN: tile-opt %s | tile-opt | FileCheck %s
// RUN: tile-opt %s --mlir-print-op-generic | tile-opt | FileCheck %s
// RUN: tile-opt %s --emit-bytecode | tile-opt | FileCheck %s

#lanes = #layout.map<S[32:1@laneid]>

func.func private @all(%m: memref<?x?xf32>, %b: memref<8x8xf32>, %i: index, %f: f32, %p: !tile.frag<4x8xi1>) {
  // CHECK: tile.splat %{{.+}} : !tile.frag<4x8xf32>
  %splat = tile.splat %f : !tile.frag<4x8xf32>
  // CHECK: tile.iota 1 : !tile.frag<4x8xindex>
  %iota = tile.iota 1 : !tile.frag<4x8xindex>
  // CHECK: tile.load %{{.+}}[%{{.+}}, %{{.+}}] : memref<?x?xf32>, !tile.frag<4x8xf32>
  %load = tile.load %m[%i, %i] : memref<?x?xf32>, !tile.frag<4x8xf32>
  // CHECK: tile.load %{{.+}}[%{{.+}}, %{{.+}}] along [1, 0] until [%{{.+}}, %{{.+}}] mask(%{{.+}} : !tile.frag<4x8xi1>) fill %{{.+}} : memref<?x?xf32>, !tile.frag<4x8xf32>
  %window = tile.load %m[%i, %i] along [1, 0] until [%i, %i] mask(%p : !tile.frag<4x8xi1>) fill %f : memref<?x?xf32>, !tile.frag<4x8xf32>
  // CHECK: tile.gather %{{.+}}[%{{.+}}, %{{.+}} : !tile.frag<4x8xindex>, !tile.frag<4x8xindex>] mask(%{{.+}} : !tile.frag<4x8xi1>) fill %{{.+}} : memref<?x?xf32>, !tile.frag<4x8xf32>
  %gather = tile.gather %m[%iota, %iota : !tile.frag<4x8xindex>, !tile.frag<4x8xindex>] mask(%p : !tile.frag<4x8xi1>) fill %f : memref<?x?xf32>, !tile.frag<4x8xf32>
  // CHECK: tile.store %{{.+}}, %{{.+}}[%{{.+}}, %{{.+}}] until [%{{.+}}, %{{.+}}] : memref<?x?xf32>, !tile.frag<4x8xf32>
  tile.store %load, %m[%i, %i] until [%i, %i] : memref<?x?xf32>, !tile.frag<4x8xf32>
  // CHECK: tile.atomic_add %{{.+}}, %{{.+}}[%{{.+}}, %{{.+}}] mask(%{{.+}} : !tile.frag<4x8xi1>) : memref<?x?xf32>, !tile.frag<4x8xf32>
  tile.atomic_add %load, %m[%i, %i] mask(%p : !tile.frag<4x8xi1>) : memref<?x?xf32>, !tile.frag<4x8xf32>
  // CHECK: tile.copy %{{.+}}[%{{.+}}, %{{.+}}] into %{{.+}} : memref<?x?xf32>, memref<8x8xf32>
  tile.copy %m[%i, %i] into %b : memref<?x?xf32>, memref<8x8xf32>
  // CHECK: tile.reduce <maxnumf> %{{.+}} : !tile.frag<4x8xf32> to !tile.frag<4x1xf32>
  %reduce = tile.reduce <maxnumf> %load : !tile.frag<4x8xf32> to !tile.frag<4x1xf32>
  // CHECK: tile.broadcast %{{.+}} : !tile.frag<4x1xf32> to !tile.frag<4x8xf32>
  %broadcast = tile.broadcast %reduce : !tile.frag<4x1xf32> to !tile.frag<4x8xf32>
  // CHECK: tile.transpose %{{.+}} [1, 0] : !tile.frag<4x8xf32> to !tile.frag<8x4xf32>
  %transpose = tile.transpose %load [1, 0] : !tile.frag<4x8xf32> to !tile.frag<8x4xf32>
  // CHECK: tile.shape_cast %{{.+}} : !tile.frag<4x8xf32> to !tile.frag<32xf32>
  %cast = tile.shape_cast %load : !tile.frag<4x8xf32> to !tile.frag<32xf32>
  // CHECK: tile.extract %{{.+}}[2, 4] : !tile.frag<4x8xf32> to !tile.frag<2x4xf32>
  %extract = tile.extract %load[2, 4] : !tile.frag<4x8xf32> to !tile.frag<2x4xf32>
  // CHECK: tile.convert %{{.+}} : !tile.frag<32xf32> to !tile.frag<32xf32, #{{.+}}>
  %convert = tile.convert %cast : !tile.frag<32xf32> to !tile.frag<32xf32, #lanes>
  // CHECK: tile.dot tf32 %{{.+}} transposed, %{{.+}} transposed, %{{.+}} : !tile.frag<8x4xf32>, memref<8x8xf32>, !tile.frag<4x8xf32>
  %dot = tile.dot tf32 %transpose transposed, %b transposed, %load : !tile.frag<8x4xf32>, memref<8x8xf32>, !tile.frag<4x8xf32>
  // CHECK: tile.map (%{{.+}} = %{{.+}} : !tile.frag<4x8xf32>) -> !tile.frag<4x8xf32> {
  %map = tile.map (%x = %load : !tile.frag<4x8xf32>) -> !tile.frag<4x8xf32> {
  // CHECK: tile.yield %{{.+}} : f32
    tile.yield %x : f32
  }
  // CHECK: tile.for %{{.+}} to %{{.+}} block_x warps 8 persistent 4 {
  tile.for %j to %i block_x warps 8 persistent 4 {
  }
  // CHECK: tile.for %{{.+}} to %{{.+}} stages 3 {
  tile.for %j to %i stages 3 {
  }
  return
}
