// Y = X transposed. The load and the store each get a layout that is coalesced,
// and the tile goes from one to the other through swizzled shared memory.

!matrix = memref<?x?xf32>
!square = !tile.frag<64x64xf32>

func.func @transpose(%X: !matrix {llvm.noalias}, %Y: !matrix {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %m = memref.dim %X, %c0 : !matrix
  %n = memref.dim %X, %c1 : !matrix
  %rows = arith.ceildivsi %m, %c64 : index
  %columns = arith.ceildivsi %n, %c64 : index

  tile.for %i to %rows block_y warps 8 {
    tile.for %j to %columns block_x {
      %row = arith.muli %i, %c64 : index
      %column = arith.muli %j, %c64 : index
      %x = tile.load %X[%row, %column] : !matrix, !square
      %y = tile.transpose %x [1, 0] : !square to !square
      tile.store %y, %Y[%column, %row] : !matrix, !square
    }
  }
  return
}
