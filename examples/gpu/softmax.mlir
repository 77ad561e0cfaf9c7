// The softmax of each row of X, for rows of up to 4096 elements. A block keeps
// its row in registers, so memory is read once and written once.

!matrix = memref<?x?xf32>
!row = !tile.frag<4096xf32>
!number = !tile.frag<1xf32>

func.func @softmax(%X: !matrix {llvm.noalias}, %Y: !matrix {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4096 = arith.constant 4096 : index
  %lowest = arith.constant 0xFF800000 : f32
  %rows = memref.dim %X, %c0 : !matrix
  %columns = memref.dim %X, %c1 : !matrix
  %fits = arith.cmpi sle, %columns, %c4096 : index
  cf.assert %fits, "a row has at most 4096 elements"

  tile.for %i to %rows block_x warps 8 {
    // Past the end of the row, minus infinity gets a weight of zero.
    %x = tile.load %X[%i, %c0] fill %lowest : !matrix, !row
    %top = tile.reduce <maxnumf> %x : !row to !number
    %weights = tile.map (%value = %x : !row, %most = %top : !number) -> !row {
      %below = arith.subf %value, %most : f32
      %weight = math.exp %below fastmath<afn> : f32
      tile.yield %weight : f32
    }
    %sum = tile.reduce <add> %weights : !row to !number
    %y = tile.map (%weight = %weights : !row, %total = %sum : !number) -> !row {
      %share = arith.divf %weight, %total fastmath<arcp, afn> : f32
      tile.yield %share : f32
    }
    tile.store %y, %Y[%i, %c0] : !matrix, !row
  }
  return
}
