// Threads that share a block: shared buffers, barriers and the other axes. The
// simulator reports any race, so each case also shows that its barriers are there.
//
// RUN: %python %S/../Tiles/Inputs/drive.py %s %t --target=sm_80 --simulate
// RUN: env TILEIR_SIMULATOR_MAX_CLUSTERS=1 \
// RUN:   %python %S/../Tiles/Inputs/drive.py %s %t --target=sm_90a --simulate

#reversed = affine_map<(i) -> (47 - i)>

// -----

// Sibling nests on different axes, with a statement of the block between them.
// NUMPY: Y[:] = X[:, ::-1] + X[:, :1] + X[:, 1:2]
func.func @siblings(%X: memref<3x48xi32> {llvm.noalias}, %Y: memref<3x48xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c6 = arith.constant 6 : index
  %c8 = arith.constant 8 : index
  %c48 = arith.constant 48 : index
  tile.for %block to %c3 block_x {
    %row = memref.alloc() : memref<49xi32>
    tile.for %j to %c48 thread_x {
      %x = memref.load %X[%block, %j] : memref<3x48xi32>
      memref.store %x, %row[%j] : memref<49xi32>
    }
    %first = memref.load %row[%c0] : memref<49xi32>
    %second = memref.load %row[%c1] : memref<49xi32>
    %both = arith.addi %first, %second : i32
    memref.store %both, %row[%c48] : memref<49xi32>
    tile.for %z to %c6 thread_z {
      tile.for %k to %c8 {
        %j = affine.apply affine_map<(z, k) -> (z * 8 + k)>(%z, %k)
        %other = affine.apply #reversed(%j)
        %x = memref.load %row[%other] : memref<49xi32>
        %offset = memref.load %row[%c48] : memref<49xi32>
        %y = arith.addi %x, %offset : i32
        memref.store %y, %Y[%block, %j] : memref<3x48xi32>
      }
    }
    memref.dealloc %row : memref<49xi32>
  }
  return
}

// -----

// Steps of a serial loop depend on each other through global memory.
// NUMPY: X[:] = X + sum(np.eye(1, 48 + 4, t)[0].cumsum() - np.eye(1, 48 + 4, t + 48)[0].cumsum() for t in range(4)).astype(X.dtype)
func.func @steps(%X: memref<2x52xi32>) {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c48 = arith.constant 48 : index
  %one = arith.constant 1 : i32
  tile.for %block to %c2 block_x {
    tile.for %t to %c4 {
      tile.for %k to %c48 thread_x {
        %j = arith.addi %t, %k : index
        %x = memref.load %X[%block, %j] : memref<2x52xi32>
        %y = arith.addi %x, %one : i32
        memref.store %y, %X[%block, %j] : memref<2x52xi32>
      }
    }
  }
  return
}

// -----

// A product with shared caches of its factors, and its sums in registers.
// NUMPY: C[:] = A @ B
func.func @product(%A: memref<16x24xi32> {llvm.noalias}, %B: memref<24x8xi32> {llvm.noalias},
                   %C: memref<16x8xi32> {llvm.noalias}) {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0 : i32
  tile.for %block to %c2 block_x {
    %sums = memref.alloca() : memref<8x8xi32>
    tile.for %y to %c8 thread_y {
      tile.for %x to %c8 thread_x {
        memref.store %zero, %sums[%y, %x] : memref<8x8xi32>
      }
    }
    tile.for %step to %c3 {
      %left = memref.alloca() : memref<8x8xi32>
      %right = memref.alloca() : memref<8x8xi32>
      tile.for %y to %c8 thread_y {
        tile.for %x to %c8 thread_x {
          %i = affine.apply affine_map<(o, i) -> (o * 8 + i)>(%block, %y)
          %along = affine.apply affine_map<(o, i) -> (o * 8 + i)>(%step, %x)
          %down = affine.apply affine_map<(o, i) -> (o * 8 + i)>(%step, %y)
          %a = memref.load %A[%i, %along] : memref<16x24xi32>
          %b = memref.load %B[%down, %x] : memref<24x8xi32>
          memref.store %a, %left[%y, %x] : memref<8x8xi32>
          memref.store %b, %right[%y, %x] : memref<8x8xi32>
        }
      }
      tile.for %y to %c8 thread_y {
        tile.for %x to %c8 thread_x {
          tile.for %k to %c8 {
            %a = memref.load %left[%y, %k] : memref<8x8xi32>
            %b = memref.load %right[%k, %x] : memref<8x8xi32>
            %old = memref.load %sums[%y, %x] : memref<8x8xi32>
            %product = arith.muli %a, %b : i32
            %new = arith.addi %old, %product : i32
            memref.store %new, %sums[%y, %x] : memref<8x8xi32>
          }
        }
      }
    }
    tile.for %y to %c8 thread_y {
      tile.for %x to %c8 thread_x {
        %i = affine.apply affine_map<(o, i) -> (o * 8 + i)>(%block, %y)
        %sum = memref.load %sums[%y, %x] : memref<8x8xi32>
        memref.store %sum, %C[%i, %x] : memref<16x8xi32>
      }
    }
  }
  return
}

// -----

// Each warp has a buffer, and only some warps take the guard around the barrier.
// NUMPY: Y[:] = X[:, ::-1]
// WITH: X=7x20 Y=7x20
func.func @hoisted(%X: memref<?x20xi32> {llvm.noalias}, %Y: memref<?x20xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c20 = arith.constant 20 : index
  %rows = memref.dim %X, %c0 : memref<?x20xi32>
  %blocks = arith.ceildivsi %rows, %c4 : index
  tile.for %block to %blocks block_x {
    tile.for %warp to %c4 warp {
      %i = affine.apply affine_map<(b, w) -> (b * 4 + w)>(%block, %warp)
      tile.guard %i < %rows {
        %row = memref.alloca() : memref<20xi32>
        tile.for %j to %c20 thread_x {
          %x = memref.load %X[%i, %j] : memref<?x20xi32>
          memref.store %x, %row[%j] : memref<20xi32>
        }
        tile.for %j to %c20 thread_x {
          %other = affine.apply affine_map<(j) -> (19 - j)>(%j)
          %x = memref.load %row[%other] : memref<20xi32>
          memref.store %x, %Y[%i, %j] : memref<?x20xi32>
        }
      }
    }
  }
  return
}

// -----

func.func private @increment(%X: memref<1x48xi32>, %j: index) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %x = memref.load %X[%c0, %j] : memref<1x48xi32>
  %y = arith.addi %x, %one : i32
  memref.store %y, %X[%c0, %j] : memref<1x48xi32>
  return
}

// A call and an atomic are accesses, and one thread hands on the atomic's result.
// NUMPY: X[0, 5] += 1
// NUMPY: Y[:] = X[:, ::-1] + X[0, 0]
// NUMPY: X[0, 0] += 0
func.func @effects(%X: memref<1x48xi32> {llvm.noalias}, %Y: memref<1x48xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c48 = arith.constant 48 : index
  %zero = arith.constant 0 : i32
  tile.for %block to %c1 block_x {
    func.call @increment(%X, %c5) : (memref<1x48xi32>, index) -> ()
    %old = memref.atomic_rmw addi %zero, %X[%c0, %c0] : (i32, memref<1x48xi32>) -> i32
    tile.for %j to %c48 thread_x {
      %other = affine.apply #reversed(%j)
      %x = memref.load %X[%c0, %other] : memref<1x48xi32>
      %y = arith.addi %x, %old : i32
      memref.store %y, %Y[%c0, %j] : memref<1x48xi32>
    }
  }
  return
}

// -----

// Tiles and threads use one buffer, in the blocks of a cluster.
// NUMPY: Y[:] = X[:, ::-1]
func.func @mixed(%X: memref<6x48xf32> {llvm.noalias}, %Y: memref<6x48xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c48 = arith.constant 48 : index
  tile.for %cluster to %c3 block_x warps 4 {
    tile.for %rank to %c2 cluster {
      %i = affine.apply affine_map<(c, r) -> (c * 2 + r)>(%cluster, %rank)
      %row = memref.alloca() : memref<64xf32>
      tile.copy %X[%i, %c0] into %row : memref<6x48xf32>, memref<64xf32>
      tile.for %j to %c48 thread_x {
        %other = affine.apply #reversed(%j)
        %x = memref.load %row[%other] : memref<64xf32>
        memref.store %x, %Y[%i, %j] : memref<6x48xf32>
      }
    }
  }
  return
}
