// RUN: tile-opt %s --split-input-file --verify-diagnostics

func.func private @f(%x: f32) {
  // expected-error @+1 {{must be a power of two}}
  %t = tile.splat %x : !tile.frag<3xf32>
  return
}

// -----

func.func private @f(%x: f32) {
  // expected-error @+1 {{at most 1048576 elements}}
  %t = tile.splat %x : !tile.frag<2048x1024xf32>
  return
}

// -----

func.func private @f(%x: ui8) {
  // expected-error @+1 {{signless integers}}
  %t = tile.splat %x : !tile.frag<4xui8>
  return
}

// -----

func.func private @f(%x: f32) {
  // expected-error @+1 {{and its layout 8}}
  %t = tile.splat %x : !tile.frag<4xf32, #layout.map<S[8:1@laneid]>>
  return
}

// -----

func.func private @f() {
  // expected-error @+1 {{needs one of the tile's dimensions}}
  %t = tile.iota 1 : !tile.frag<4xindex>
  return
}

// -----

func.func private @f() {
  // expected-error @+1 {{gives integers or indices}}
  %t = tile.iota 0 : !tile.frag<4xf32>
  return
}

// -----

func.func private @f(%x: !tile.frag<4x8xf32>) {
  // expected-error @+1 {{cannot repeat}}
  %t = tile.map (%a = %x : !tile.frag<4x8xf32>) -> !tile.frag<4x16xf32> {
    tile.yield %a : f32
  }
  return
}

// -----

func.func private @f(%x: !tile.frag<4x8xf32>) {
  // expected-error @+1 {{must yield one 'f16'}}
  %t = tile.map (%a = %x : !tile.frag<4x8xf32>) -> !tile.frag<4x8xf16> {
    tile.yield %a : f32
  }
  return
}

// -----

func.func private @f(%m: memref<9x9xf32>, %i: index) {
  // expected-error @+1 {{only computes with numbers}}
  %t = tile.map () -> !tile.frag<4xf32> { %a = memref.load %m[%i, %i] : memref<9x9xf32>
    tile.yield %a : f32
  }
  return
}

// -----

func.func private @f(%x: !tile.frag<4x8xf32>) {
  // expected-error @+1 {{changes only extents of 1}}
  %t = tile.broadcast %x : !tile.frag<4x8xf32> to !tile.frag<8x8xf32>
  return
}

// -----

func.func private @f(%x: !tile.frag<4x8xf32>) {
  // expected-error @+1 {{cannot change the element type}}
  %t = tile.convert %x : !tile.frag<4x8xf32> to !tile.frag<4x8xf16>
  return
}

// -----

func.func private @f(%x: !tile.frag<4x8xf32>) {
  // expected-error @+1 {{must keep the shape}}
  %t = tile.convert %x : !tile.frag<4x8xf32> to !tile.frag<8x4xf32>
  return
}

// -----

func.func private @f(%x: !tile.frag<4x8xf32>) {
  // expected-error @+1 {{needs a permutation}}
  %t = tile.transpose %x [1, 1] : !tile.frag<4x8xf32> to !tile.frag<8x4xf32>
  return
}

// -----

func.func private @f(%x: !tile.frag<4x8xf32>) {
  // expected-error @+1 {{must give the permuted shape}}
  %t = tile.transpose %x [1, 0] : !tile.frag<4x8xf32> to !tile.frag<4x8xf32>
  return
}

// -----

func.func private @f(%x: !tile.frag<4x8xf32>) {
  // expected-error @+1 {{must keep the number of elements}}
  %t = tile.shape_cast %x : !tile.frag<4x8xf32> to !tile.frag<16xf32>
  return
}

// -----

func.func private @f(%x: !tile.frag<4x8xf32>) {
  // expected-error @+1 {{an offset that is a multiple}}
  %t = tile.extract %x[0, 2] : !tile.frag<4x8xf32> to !tile.frag<4x4xf32>
  return
}

// -----

func.func private @f(%x: !tile.frag<4x8xf32>) {
  // expected-error @+1 {{keeps it inside the source}}
  %t = tile.extract %x[0, 8] : !tile.frag<4x8xf32> to !tile.frag<4x4xf32>
  return
}

// -----

func.func private @f(%x: !tile.frag<4x8xf32>) {
  // expected-error @+1 {{of kind 'xor' cannot combine}}
  %t = tile.reduce <xor> %x : !tile.frag<4x8xf32> to !tile.frag<4x1xf32>
  return
}

// -----

func.func private @f(%x: !tile.frag<4x8xf32>) {
  // expected-error @+1 {{sets some extents to 1}}
  %t = tile.reduce <add> %x : !tile.frag<4x8xf32> to !tile.frag<4xf32>
  return
}

// -----

func.func private @f(%x: !tile.frag<4xf32>) {
  // expected-error @+1 {{needs operands of rank 2}}
  %t = tile.dot %x, %x, %x : !tile.frag<4xf32>, !tile.frag<4xf32>, !tile.frag<4xf32>
  return
}

// -----

func.func private @f(%x: !tile.frag<4x8xf32>) {
  // expected-error @+1 {{cannot add a product of 4x8 and 4x8}}
  %t = tile.dot %x, %x, %x : !tile.frag<4x8xf32>, !tile.frag<4x8xf32>, !tile.frag<4x8xf32>
  return
}

// -----

func.func private @f(%x: !tile.frag<4x8xf32>, %m: memref<9x9xf32>) {
  // expected-error @+1 {{must be a power of two}}
  %t = tile.dot %x, %m, %x : !tile.frag<4x8xf32>, memref<9x9xf32>, !tile.frag<4x8xf32>
  return
}

// -----

func.func private @f(%x: !tile.frag<4x8xf32>, %y: !tile.frag<8x8xf16>) {
  // expected-error @+1 {{factors of one element type}}
  %t = tile.dot %x, %y, %x : !tile.frag<4x8xf32>, !tile.frag<8x8xf16>, !tile.frag<4x8xf32>
  return
}

// -----

func.func private @f(%x: !tile.frag<4x4xi8>, %y: !tile.frag<4x4xf32>) {
  // expected-error @+1 {{cannot extend 'i8' to 'f32'}}
  %t = tile.dot %x, %x, %y : !tile.frag<4x4xi8>, !tile.frag<4x4xi8>, !tile.frag<4x4xf32>
  return
}

// -----

func.func private @f(%x: !tile.frag<4x4xf64>) {
  // expected-error @+1 {{with tf32 needs}}
  %t = tile.dot tf32 %x, %x, %x : !tile.frag<4x4xf64>, !tile.frag<4x4xf64>, !tile.frag<4x4xf64>
  return
}

// -----

func.func private @f(%m: memref<9x9xf32>, %i: index) {
  // expected-error @+1 {{needs 2 subscripts, and has 1}}
  %t = tile.load %m[%i] : memref<9x9xf32>, !tile.frag<4xf32>
  return
}

// -----

func.func private @f(%m: memref<9x9xf32>, %i: index) {
  // expected-error @+1 {{has a memref of 'f32' and a tile of 'f16'}}
  %t = tile.load %m[%i, %i] : memref<9x9xf32>, !tile.frag<4xf16>
  return
}

// -----

func.func private @f(%m: memref<9x9xf32>, %i: index) {
  // expected-error @+1 {{needs a dimension of the memref}}
  %t = tile.load %m[%i, %i] : memref<9x9xf32>, !tile.frag<4x4x4xf32>
  return
}

// -----

func.func private @f(%m: memref<9x9xf32>, %i: index, %x: !tile.frag<4x8xf32>) {
  // expected-error @+1 {{and none twice}}
  tile.store %x, %m[%i, %i] along [1, 1] : memref<9x9xf32>, !tile.frag<4x8xf32>
  return
}

// -----

func.func private @f(%m: memref<9x9xf32>, %i: index, %x: !tile.frag<4x8xf32>) {
  // expected-error @+1 {{needs an end for each dimension}}
  tile.atomic_add %x, %m[%i, %i] until [%i] : memref<9x9xf32>, !tile.frag<4x8xf32>
  return
}

// -----

func.func private @f(%m: memref<9x9xf32>, %i: index, %x: !tile.frag<4x8xf32>) {
  // expected-error @+1 {{needs a mask of i1}}
  tile.store %x, %m[%i, %i] mask(%x : !tile.frag<4x8xf32>) : memref<9x9xf32>, !tile.frag<4x8xf32>
  return
}

// -----

func.func private @f(%m: memref<9x9xf32>, %i: index) {
  // expected-error @+1 {{must be a power of two}}
  tile.copy %m[%i, %i] into %m : memref<9x9xf32>, memref<9x9xf32>
  return
}

// -----

func.func private @f(%m: memref<9x9xf32>, %i: index, %j: !tile.frag<4xi32>) {
  // expected-error @+1 {{needs subscripts of index}}
  %t = tile.gather %m[%j, %j : !tile.frag<4xi32>, !tile.frag<4xi32>] : memref<9x9xf32>, !tile.frag<4xf32>
  return
}

// -----

func.func private @f(%n: index) {
  // expected-error @+1 {{'warps' must be a power of two}}
  tile.for %i to %n block_x warps 3 {
  }
  return
}

// -----

func.func private @f(%n: index) {
  // expected-error @+1 {{'stages' must be from 1 to 16}}
  tile.for %i to %n stages 0 {
  }
  return
}

// -----

func.func private @f(%n: index) {
  // expected-error @+1 {{'stages' is for a serial loop}}
  tile.for %i to %n block_x stages 2 {
  }
  return
}

// -----

func.func @atomic_indices(%Y: memref<8xindex>, %x: !tile.frag<8xindex>, %i: index) {
  // expected-error @below {{adds integers of 8 to 64 bits, or floats of 16 to 64}}
  tile.atomic_add %x, %Y[%i] : memref<8xindex>, !tile.frag<8xindex>
  return
}
