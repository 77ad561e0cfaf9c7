// RUN: tile-opt %s --tile-gpu-pipeline --split-input-file --verify-diagnostics

func.func @statement_beside(%A: memref<64x64xf32>, %x: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  tile.for %i to %c64 block_x {
    // expected-note @below {{the statement}}
    memref.store %x, %A[%i, %c0] : memref<64x64xf32>
    // expected-error @below {{can't be bound to thread_x: a statement beside it would need a barrier}}
    tile.for %j to %c64 thread_x {
      memref.store %x, %A[%i, %j] : memref<64x64xf32>
    }
  }
  return
}

// -----

func.func @two_thread_loops(%A: memref<64x64xf32>, %x: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  tile.for %i to %c64 block_x {
    // expected-error @below {{a statement beside it would need a barrier}}
    tile.for %j to %c64 thread_x {
      memref.store %x, %A[%i, %j] : memref<64x64xf32>
    }
    // expected-note @below {{the statement}}
    tile.for %j to %c64 thread_y {
      memref.store %x, %A[%i, %j] : memref<64x64xf32>
    }
  }
  return
}

// -----

func.func @load_beside(%A: memref<64x64xf32>, %x: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  tile.for %i to %c64 block_x {
    // expected-note @below {{between this access}}
    %first = memref.load %A[%i, %c0] : memref<64x64xf32>
    // expected-error @below {{its threads would need a barrier}}
    tile.for %j to %c64 thread_x {
      %sum = arith.addf %first, %x : f32
      // expected-note @below {{and this one by another thread}}
      memref.store %sum, %A[%i, %j] : memref<64x64xf32>
    }
  }
  return
}

// -----

func.func @steps_between(%A: memref<64x64xf32>, %x: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %c32 = arith.constant 32 : index
  tile.for %i to %c64 block_x {
    tile.for %t to %c32 {
      // expected-error @below {{its threads would need a barrier}}
      tile.for %k to %c32 thread_x {
        %j = arith.addi %t, %k : index
        // expected-note @below {{between this access}}
        // expected-note @below {{and this one by another thread}}
        memref.store %x, %A[%i, %j] : memref<64x64xf32>
      }
    }
  }
  return
}

// -----

func.func @shared_buffer(%A: memref<64x64xf32>, %x: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  tile.for %i to %c64 block_x {
    // expected-note @below {{allocated outside the loop}}
    %row = memref.alloca() : memref<64xf32>
    // expected-error @below {{its threads would have to share a buffer}}
    tile.for %j to %c64 thread_x {
      memref.store %x, %row[%j] : memref<64xf32>
      %y = memref.load %row[%j] : memref<64xf32>
      memref.store %y, %A[%i, %j] : memref<64x64xf32>
    }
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
    // expected-error @below {{it has 64 iterations, and the block has room for 16 threads}}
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

func.func @sine(%A: memref<f32>, %x: f32) {
  // expected-error @below {{cannot compile 'math.sin' for a GPU}}
  %y = math.sin %x : f32
  memref.store %y, %A[] : memref<f32>
  return
}

// -----

func.func @remainder(%A: memref<f32>, %x: f32) {
  // expected-error @below {{cannot compile 'arith.remf' for a GPU}}
  %y = arith.remf %x, %x : f32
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
