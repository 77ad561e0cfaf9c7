// Tile programs at the edges of what the fast paths may assume.
//
// RUN: %python %S/../Tiles/Inputs/drive.py %s %t --target=sm_80 --simulate
// RUN: %python %S/../Tiles/Inputs/drive.py %s %t --target=sm_90a --simulate

!square = memref<128x128xf16>
!totals = memref<128x128xf32>
!left = !tile.frag<128x64xf16>
!right = !tile.frag<64x128xf16>
!sums = !tile.frag<128x128xf32>
!halves = !tile.frag<128x128xf16>

func.func private @step(%A: !square, %B: !square, %step: index, %sums: !sums) -> !sums {
  %c0 = arith.constant 0 : index
  %k = affine.apply affine_map<(s) -> (s * 64)>(%step)
  %a = tile.load %A[%c0, %k] : !square, !left
  %b = tile.load %B[%k, %c0] : !square, !right
  %next = tile.dot %a, %b, %sums : !left, !right, !sums
  return %next : !sums
}

func.func private @narrow(%sums: !sums) -> !halves {
  %halves = tile.map (%sum = %sums : !sums) -> !halves {
    %half = arith.truncf %sum : f32 to f16
    tile.yield %half : f16
  }
  return %halves : !halves
}

// -----

// NUMPY: Y[:] = np.arange(64)
func.func @positions(%Y: memref<64xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.for %block to %c1 block_x {
    %positions = tile.iota 0 : !tile.frag<64xindex>
    tile.store %positions, %Y[%c0] : memref<64xindex>, !tile.frag<64xindex>
  }
  return
}

// -----

// TMA overwrites stages that threads have read with ordinary loads.
// NUMPY: Y[:] = X.reshape(7, 32, 32).sum(0)
func.func @streamed(%X: memref<224x32xf32> {llvm.noalias}, %Y: memref<32x32xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %zero = arith.constant 0.0 : f32
  tile.for %block to %c1 block_x warps 4 {
    %zeros = tile.splat %zero : !tile.frag<32x32xf32>
    %sum = tile.for %step to %c7 stages 3 iter_args(%sofar = %zeros) -> (!tile.frag<32x32xf32>) {
      %row = affine.apply affine_map<(s) -> (s * 32)>(%step)
      %x = tile.load %X[%row, %c0] : memref<224x32xf32>, !tile.frag<32x32xf32>
      %next = tile.map (%old = %sofar : !tile.frag<32x32xf32>, %term = %x : !tile.frag<32x32xf32>)
          -> !tile.frag<32x32xf32> {
        %new = arith.addf %old, %term : f32
        tile.yield %new : f32
      }
      tile.yield %next : !tile.frag<32x32xf32>
    }
    tile.store %sum, %Y[%c0, %c0] : memref<32x32xf32>, !tile.frag<32x32xf32>
  }
  return
}

// -----

// Shared memory has room for the transpose, or for a store by TMA, but not both.
// NUMPY: C[:] = A @ B
// NUMPY: D[:] = (A @ B).astype(D.dtype) + (A @ B).T
func.func @crowded(%A: memref<128x128xf16> {llvm.noalias}, %B: memref<128x128xf16> {llvm.noalias},
                   %C: memref<128x128xf16> {llvm.noalias}, %D: memref<128x128xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0.0 : f32
  tile.for %block to %c1 block_x warps 8 {
    %zeros = tile.splat %zero : !sums
    %sums = tile.for %step to %c2 stages 5 iter_args(%sofar = %zeros) -> (!sums) {
      %next = func.call @step(%A, %B, %step, %sofar) : (!square, !square, index, !sums) -> !sums
      tile.yield %next : !sums
    }
    %halves = func.call @narrow(%sums) : (!sums) -> !halves
    tile.store %halves, %C[%c0, %c0] : !square, !halves
    %turned = tile.transpose %sums [1, 0] : !sums to !sums
    %both = tile.map (%x = %sums : !sums, %y = %turned : !sums) -> !sums {
      %sum = arith.addf %x, %y : f32
      tile.yield %sum : f32
    }
    tile.store %both, %D[%c0, %c0] : !totals, !sums
  }
  return
}

// -----

// The stages of two loops fit only if they take turns.
// NUMPY: D[:] = (A @ B).astype(D.dtype) + B @ A
func.func @siblings(%A: memref<128x128xf16> {llvm.noalias}, %B: memref<128x128xf16> {llvm.noalias},
                    %D: memref<128x128xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0.0 : f32
  tile.for %block to %c1 block_x warps 8 {
    %zeros = tile.splat %zero : !sums
    %first = tile.for %step to %c2 stages 4 iter_args(%sofar = %zeros) -> (!sums) {
      %next = func.call @step(%A, %B, %step, %sofar) : (!square, !square, index, !sums) -> !sums
      tile.yield %next : !sums
    }
    %both = tile.for %step to %c2 stages 4 iter_args(%sofar = %first) -> (!sums) {
      %next = func.call @step(%B, %A, %step, %sofar) : (!square, !square, index, !sums) -> !sums
      tile.yield %next : !sums
    }
    tile.store %both, %D[%c0, %c0] : !totals, !sums
  }
  return
}

// -----

// Rows overlap, so a step of two elements is two rows and no part of a vector.
// NUMPY: Y[:] = 0
// NUMPY: Y[:2] = [X[:2], X[1:]]
!rows = memref<2x2xf32, strided<[1, 1]>>
func.func @overlapping_rows(%X: memref<3xf32> {llvm.noalias}, %Y: memref<256x2xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.reinterpret_cast %X to offset: [0], sizes: [2, 2], strides: [1, 1] : memref<3xf32> to !rows
  tile.for %block to %c1 block_x warps 1 {
    %x = tile.load %rows[%c0, %c0] : !rows, !tile.frag<256x2xf32>
    tile.store %x, %Y[%c0, %c0] : memref<256x2xf32>, !tile.frag<256x2xf32>
  }
  return
}
