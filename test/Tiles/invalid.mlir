// RUN: tile-opt %s --split-input-file --tile-normalize-input --tile-verify-marks --verify-diagnostics

// expected-error @+1 {{a public function cannot take or return tiles}}
func.func @public(%x: !tile.frag<4xf32>) {
  return
}

// -----

// expected-error @+1 {{needs a body of one block}}
func.func private @external(!tile.frag<4xf32>)

// -----

func.func private @even(%x: !tile.frag<4xf32>) {
  call @odd(%x) : (!tile.frag<4xf32>) -> ()
  return
}

func.func private @odd(%x: !tile.frag<4xf32>) {
  // expected-error @+1 {{cannot be recursive}}
  call @even(%x) : (!tile.frag<4xf32>) -> ()
  return
}

// -----

func.func @select(%c: i1) {
  %x = tile.iota 0 : !tile.frag<4xi32>
  // expected-error @+1 {{'arith.select' cannot work on tiles}}
  %y = arith.select %c, %x, %x : !tile.frag<4xi32>
  return
}

// -----

func.func private @helper(%x: !tile.frag<4xf32>) {
  return
}

func.func @pointer() {
  // expected-error @+1 {{'func.constant' cannot work on tiles}}
  %f = func.constant @helper : (!tile.frag<4xf32>) -> ()
  return
}

// -----

func.func @branch(%Y: memref<4xi32>, %i: index) {
  %x = tile.iota 0 : !tile.frag<4xi32>
  cf.br ^next
^next:
  // expected-error @+1 {{a tile cannot be used across a branch}}
  tile.store %x, %Y[%i] : memref<4xi32>, !tile.frag<4xi32>
  return
}

// -----

func.func @overlapping_windows(%Y: memref<?xi32>, %n: index) {
  %c3 = arith.constant 3 : index
  // expected-error @+1 {{one iteration depends on another}}
  tile.for %block to %n block_x {
    %x = tile.iota 0 : !tile.frag<4xi32>
    %start = arith.muli %block, %c3 : index
    // expected-note @+2 {{this tile.store, in iteration (0)}}
    // expected-note @+1 {{this tile.store, in iteration (1)}}
    tile.store %x, %Y[%start] : memref<?xi32>, !tile.frag<4xi32>
  }
  tile.for %block to %n block_x {
    %x = tile.iota 0 : !tile.frag<4xi32>
    %start = arith.muli %block, %c3 : index
    %end = arith.addi %start, %c3 : index
    tile.store %x, %Y[%start] until [%end] : memref<?xi32>, !tile.frag<4xi32>
  }
  return
}

// -----

func.func @reads_a_sum(%Y: memref<4xi32>, %i: index, %n: index) {
  // expected-error @+1 {{one iteration depends on another}}
  tile.for %block to %n block_x {
    // expected-note @+1 {{this tile.load}}
    %x = tile.load %Y[%i] : memref<4xi32>, !tile.frag<4xi32>
    // expected-note @+1 {{this tile.atomic_add}}
    tile.atomic_add %x, %Y[%i] : memref<4xi32>, !tile.frag<4xi32>
  }
  return
}
