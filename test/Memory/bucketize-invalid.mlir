// RUN: tile-opt %s --verify-diagnostics

func.func @short_sorter(%edges: memref<4xf32>, %order: memref<3xi64>, %x: f32) {
  // expected-error @below {{needs a sorter as long as 'memref<4xf32>'}}
  %k = tile.bucketize %x in %edges sorter(%order : memref<3xi64>) : memref<4xf32> -> index
  return
}
