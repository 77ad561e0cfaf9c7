// RUN: %python %S/Inputs/drive.py %s %t --check

// -----

// NUMPY: Y[:] = np.pad(X, (0, 99), constant_values=7)[: len(Y), : Y.shape[1]]
// WITH: X=37x29 Y=41x31
// WITH: X=0x0 Y=1x1
// WITH: X=48x32 Y=48x32
func.func @ragged(%X: memref<?x?xf32> {llvm.noalias}, %Y: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c16 = arith.constant 16 : index
  tile.for %block to %c3 block_x {
    %seven = arith.constant 7.0 : f32
    %row = arith.muli %block, %c16 : index
    %x = tile.load %X[%row, %c0] fill %seven : memref<?x?xf32>, !tile.frag<16x32xf32>
    tile.store %x, %Y[%row, %c0] : memref<?x?xf32>, !tile.frag<16x32xf32>
  }
  return
}

// -----

// NUMPY: Y[:61] = np.pad(X, (5, 19))[3:]
// WITH: low=-5 to=-3
func.func @before_the_start(%X: memref<40xi32>, %Y: memref<80xi32>, %low: index, %to: index) {
  %c1 = arith.constant 1 : index
  tile.for %block to %c1 block_x {
    %x = tile.load %X[%low] : memref<40xi32>, !tile.frag<64xi32>
    tile.store %x, %Y[%to] : memref<80xi32>, !tile.frag<64xi32>
  }
  return
}

// -----

// NUMPY: x = X * (np.arange(40) < m)[:, None, None] * (np.arange(24) < n)
// NUMPY: Y[:, :13, :30] = x[4:34, :, 2:15].transpose(1, 2, 0)
// WITH: m=21 n=9
// WITH: m=9223372036854775807 n=99
// WITH: m=-1 n=5
func.func @along_until(%X: memref<40x3x24xf16> {llvm.noalias}, %Y: memref<3x16x32xf16>, %m: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c13 = arith.constant 13 : index
  %c30 = arith.constant 30 : index
  tile.for %block to %c3 block_x {
    %x = tile.load %X[%c4, %block, %c2] along [2, 0] until [%n, %m] : memref<40x3x24xf16>, !tile.frag<16x32xf16>
    tile.store %x, %Y[%block, %c0, %c0] until [%c13, %c30] : memref<3x16x32xf16>, !tile.frag<16x32xf16>
  }
  return
}

// -----

// NUMPY: Y[Q] = (X * P)[Q]
func.func @masks(%X: memref<8x32xi8>, %P: memref<8x32xi1>, %Q: memref<8x32xi1>, %Y: memref<8x32xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.for %block to %c1 block_x {
    %p = tile.load %P[%c0, %c0] : memref<8x32xi1>, !tile.frag<8x32xi1>
    %q = tile.load %Q[%c0, %c0] : memref<8x32xi1>, !tile.frag<8x32xi1>
    %x = tile.load %X[%c0, %c0] mask(%p : !tile.frag<8x32xi1>) : memref<8x32xi8>, !tile.frag<8x32xi8>
    tile.store %x, %Y[%c0, %c0] mask(%q : !tile.frag<8x32xi1>) : memref<8x32xi8>, !tile.frag<8x32xi8>
  }
  return
}

// -----

// NUMPY: Y[:] = np.where(P, np.pad(X, 4, constant_values=9)[I + 4, J + 4], 9)
func.func @gather(%X: memref<3x4xf64>, %I: memref<64xindex>, %J: memref<64xindex>, %P: memref<64xi1>, %Y: memref<64xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.for %block to %c1 block_x {
    %nine = arith.constant 9.0 : f64
    %i = tile.load %I[%c0] : memref<64xindex>, !tile.frag<64xindex>
    %j = tile.load %J[%c0] : memref<64xindex>, !tile.frag<64xindex>
    %p = tile.load %P[%c0] : memref<64xi1>, !tile.frag<64xi1>
    %x = tile.gather %X[%i, %j : !tile.frag<64xindex>, !tile.frag<64xindex>] mask(%p : !tile.frag<64xi1>) fill %nine : memref<3x4xf64>, !tile.frag<64xf64>
    tile.store %x, %Y[%c0] : memref<64xf64>, !tile.frag<64xf64>
  }
  return
}

// -----

// NUMPY: Y[:] += X.sum(0)
func.func @atomic_f32(%X: memref<5x50xf32> {llvm.noalias}, %Y: memref<50xf32>) {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  tile.for %block to %c5 block_x {
    %x = tile.load %X[%block, %c0] : memref<5x50xf32>, !tile.frag<64xf32>
    tile.atomic_add %x, %Y[%c0] : memref<50xf32>, !tile.frag<64xf32>
  }
  return
}

// -----

// NUMPY: Y[:] += X.sum(0)
func.func @atomic_i32(%X: memref<5x50xi32> {llvm.noalias}, %Y: memref<50xi32>) {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  tile.for %block to %c5 block_x {
    %x = tile.load %X[%block, %c0] : memref<5x50xi32>, !tile.frag<64xi32>
    tile.atomic_add %x, %Y[%c0] : memref<50xi32>, !tile.frag<64xi32>
  }
  return
}

// -----

// NUMPY: Y[:] = np.pad(X, (0, 32))[2:18, :32]
// WITH: X=11x24
func.func @copy(%X: memref<?x24xf16>, %Y: memref<16x32xf16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  tile.for %block to %c1 block_x {
    %buffer = memref.alloc() : memref<16x32xf16>
    tile.copy %X[%c2, %c0] into %buffer : memref<?x24xf16>, memref<16x32xf16>
    %x = tile.load %buffer[%c0, %c0] : memref<16x32xf16>, !tile.frag<16x32xf16>
    tile.store %x, %Y[%c0, %c0] : memref<16x32xf16>, !tile.frag<16x32xf16>
    memref.dealloc %buffer : memref<16x32xf16>
  }
  return
}

// -----

// NUMPY: Y[:] = X.T
func.func @laid_out(%X: memref<16x16xf32>, %Y: memref<16x16xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.for %block to %c1 block_x {
    %buffer = memref.alloc() : memref<16x16xf32, #layout.memory<16x16, S[(4,4,4,4):(64,4,16,1)]>>
    tile.copy %X[%c0, %c0] into %buffer : memref<16x16xf32>, memref<16x16xf32, #layout.memory<16x16, S[(4,4,4,4):(64,4,16,1)]>>
    %x = tile.load %buffer[%c0, %c0] along [1, 0] : memref<16x16xf32, #layout.memory<16x16, S[(4,4,4,4):(64,4,16,1)]>>, !tile.frag<16x16xf32>
    tile.store %x, %Y[%c0, %c0] : memref<16x16xf32>, !tile.frag<16x16xf32>
    memref.dealloc %buffer : memref<16x16xf32, #layout.memory<16x16, S[(4,4,4,4):(64,4,16,1)]>>
  }
  return
}

// -----

// All of a tile is read before any of it is written.
// NUMPY: X[1:] = X[:-1].copy()
func.func @in_place(%X: memref<65xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.for %block to %c1 block_x {
    %x = tile.load %X[%c0] : memref<65xf32>, !tile.frag<64xf32>
    tile.store %x, %X[%c1] : memref<65xf32>, !tile.frag<64xf32>
  }
  return
}
