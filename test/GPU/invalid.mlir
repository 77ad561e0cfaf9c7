// RUN: tile-opt %s --tile-gpu-pipeline --split-input-file --verify-diagnostics

func.func @statement_beside(%A: memref<64x64xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  tile.for %i to %c64 block_y {
    // expected-note @below {{the statement}}
    memref.store %x, %A[%i, %c0] : memref<64x64xf32>
    // expected-error @below {{can't be bound to block_x: blocks cannot wait for a statement beside it}}
    tile.for %j to %c64 block_x {
      memref.store %x, %A[%i, %j] : memref<64x64xf32>
    }
  }
  return
}

// -----

func.func @steps_between(%A: memref<64x64xf32>, %x: f32) {
  %c64 = arith.constant 64 : index
  %c32 = arith.constant 32 : index
  tile.for %i to %c64 block_y {
    tile.for %t to %c32 {
      // expected-error @below {{its blocks would need a barrier}}
      tile.for %k to %c32 block_x {
        %j = arith.addi %t, %k : index
        // expected-note @below {{between this access}}
        // expected-note @below {{and this one by another block}}
        memref.store %x, %A[%i, %j] : memref<64x64xf32>
      }
    }
  }
  return
}

// -----

// Each row of threads takes another number of steps, with a barrier in each.
func.func @divergent_barrier(%A: memref<8x64xf32>, %x: f32) {
  %c8 = arith.constant 8 : index
  %c32 = arith.constant 32 : index
  tile.for %i to %c8 thread_y {
    // expected-note @below {{because of this}}
    tile.for %t to %i {
      // expected-error @below {{need a barrier here, but not all of them may reach it}}
      tile.for %k to %c32 thread_x {
        %j = arith.addi %t, %k : index
        memref.store %x, %A[%i, %j] : memref<8x64xf32>
      }
    }
  }
  return
}

// -----

func.func @shared_of_unknown_size(%A: memref<64xf32>, %x: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  tile.for %i to %c1 block_x {
    // expected-error @below {{a block's threads share this buffer, so it needs a static shape}}
    %row = memref.alloc(%n) : memref<?xf32>
    tile.for %j to %c64 thread_x {
      memref.store %x, %row[%j] : memref<?xf32>
    }
    %y = memref.load %row[%c0] : memref<?xf32>
    memref.store %y, %A[%c0] : memref<64xf32>
    memref.dealloc %row : memref<?xf32>
  }
  return
}

// -----

func.func @too_much_shared(%A: memref<256x256xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-error @below {{needs 262144 bytes of shared memory, and sm_80 allows 166912}}
  tile.for %i to %c1 block_x {
    // expected-note @below {{262144 bytes are for this}}
    %all = memref.alloca() : memref<256x256xf32>
    tile.copy %A[%c0, %c0] into %all : memref<256x256xf32>, memref<256x256xf32>
    %x = tile.load %all[%c1, %c0] : memref<256x256xf32>, !tile.frag<64xf32>
    tile.store %x, %A[%c0, %c0] : memref<256x256xf32>, !tile.frag<64xf32>
  }
  return
}

// -----

func.func @too_many_registers(%A: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.for %i to %c1 block_x warps 1 {
    // expected-error @below {{each thread would hold 2048 elements of this tile}}
    %x = tile.load %A[%c1, %c0] : memref<?x?xf32>, !tile.frag<256x256xf32>
    tile.store %x, %A[%c0, %c0] : memref<?x?xf32>, !tile.frag<256x256xf32>
  }
  return
}

// -----

!wide = !tile.frag<64xf32, #layout.map<S[64:1@tx]>>
func.func @layout_too_wide(%A: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.for %i to %c1 block_x warps 1 {
    // expected-error @below {{layout needs more than the 32 threads of its block}}
    %x = tile.load %A[%c1] : memref<?xf32>, !wide
    tile.store %x, %A[%c0] : memref<?xf32>, !wide
  }
  return
}

// -----

!odd = !tile.frag<8xf32, #layout.map<S[8:3@laneid]>>
func.func @layout_not_of_bits(%A: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.for %i to %c1 block_x {
    // expected-error @below {{a tile's layout must give each bit of a thread's number}}
    %x = tile.load %A[%c1] : memref<?xf32>, !odd
    tile.store %x, %A[%c0] : memref<?xf32>, !odd
  }
  return
}

// -----

func.func @tile_from_outside(%A: memref<?xf32> {llvm.noalias}, %B: memref<?x8xf32> {llvm.noalias},
                             %n: index) {
  %c0 = arith.constant 0 : index
  // expected-note @below {{the tile is made here}}
  %x = tile.load %A[%c0] : memref<?xf32>, !tile.frag<8xf32>
  tile.for %i to %n block_x {
    // expected-error @below {{a tile cannot enter a loop on block_x}}
    tile.store %x, %B[%i, %c0] : memref<?x8xf32>, !tile.frag<8xf32>
  }
  return
}

// -----

func.func @persistent_triangle(%A: memref<64x64xf32>, %x: f32) {
  %c64 = arith.constant 64 : index
  tile.for %i to %c64 block_y persistent 4 {
    // expected-error @below {{for persistent blocks, the loops on blocks must be outermost}}
    tile.for %j to %i block_x {
      memref.store %x, %A[%i, %j] : memref<64x64xf32>
    }
  }
  return
}

// -----

func.func @large_cluster(%A: memref<64xf32>, %x: f32) {
  %c64 = arith.constant 64 : index
  // expected-error @below {{its extent must be a constant from 1 to 8}}
  tile.for %i to %c64 cluster {
    memref.store %x, %A[%i] : memref<64xf32>
  }
  return
}

// -----

func.func @axis_twice(%A: memref<64x64xf32>, %x: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  // expected-note @below {{by this loop}}
  tile.for %i to %c64 block_x {
    // expected-error @below {{can't be bound to block_x: the axis is taken}}
    tile.for %j to %c64 block_x {
      memref.store %x, %A[%i, %j] : memref<64x64xf32>
    }
  }
  return
}

// -----

func.func @blocks_in_threads(%A: memref<64x64xf32>, %x: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  // expected-note @below {{that loop}}
  tile.for %i to %c64 thread_x {
    // expected-error @below {{it is inside a loop on threads}}
    tile.for %j to %c64 block_x {
      memref.store %x, %A[%i, %j] : memref<64x64xf32>
    }
  }
  return
}

// -----

func.func @too_many_threads(%A: memref<64x64xf32>, %x: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  tile.for %i to %c64 thread_y {
    // expected-error @below {{it has 64 iterations, and the block has room for 16 on that axis}}
    tile.for %j to %c64 thread_x {
      memref.store %x, %A[%i, %j] : memref<64x64xf32>
    }
  }
  return
}

// -----

func.func @unknown_threads(%A: memref<64x64xf32>, %x: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  // expected-error @below {{its extent is not a constant}}
  tile.for %j to %n thread_x {
    memref.store %x, %A[%c0, %j] : memref<64x64xf32>
  }
  return
}

// -----

func.func @private_of_unknown_size(%A: memref<64x64xf32>, %x: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  tile.for %j to %c64 thread_x {
    // expected-error @below {{has a run-time size; expand it out of the bound loops}}
    %row = memref.alloc(%n) : memref<?xf32>
    memref.store %x, %row[%j] : memref<?xf32>
    %y = memref.load %row[%c0] : memref<?xf32>
    memref.store %y, %A[%c0, %j] : memref<64x64xf32>
    memref.dealloc %row : memref<?xf32>
  }
  return
}

// -----

func.func private @cbrtf(f32) -> f32
func.func @external(%A: memref<f32>, %x: f32) {
  // expected-error @below {{a GPU cannot use 'cbrtf', which this module does not define}}
  %y = func.call @cbrtf(%x) : (f32) -> f32
  memref.store %y, %A[] : memref<f32>
  return
}

// -----

func.func @quadruple(%A: memref<f128>, %x: f128) {
  // expected-error @below {{a GPU has no floats wider than 64 bits}}
  %y = arith.mulf %x, %x : f128
  memref.store %y, %A[] : memref<f128>
  return
}

// -----

func.func @memory_space(%A: memref<f32, 3>, %x: f32) {
  // expected-error @below {{only the default memory space}}
  memref.store %x, %A[] : memref<f32, 3>
  return
}

// -----

// expected-error @below {{a GPU kernel cannot be given 'memref<memref<f32>>'}}
func.func @nested(%A: memref<memref<f32>>, %x: f32) {
  %B = memref.load %A[] : memref<memref<f32>>
  memref.store %x, %B[] : memref<f32>
  return
}

// -----

memref.global "private" @state : memref<f32> = dense<0.0>
func.func @global_on_host() -> memref<f32> {
  // expected-error @below {{only kernels can use a global}}
  %state = memref.get_global @state : memref<f32>
  return %state : memref<f32>
}

// -----

func.func @left_on_host() -> index {
  // expected-error @below {{cannot compile 'gpu.thread_id'}}
  %id = gpu.thread_id x
  return %id : index
}

// -----

func.func @printing(%x: f32) {
  // expected-error @below {{a GPU kernel cannot print}}
  vector.print %x : f32
  return
}

// -----

func.func @placed(%bytes: memref<64xi8>, %x: f32) {
  %c0 = arith.constant 0 : index
  // expected-error @below {{only the compiler may use 'tile.place'}}
  %floats = tile.place %bytes[%c0] : memref<64xi8> to memref<16xf32>
  memref.store %x, %floats[%c0] : memref<16xf32>
  return
}
