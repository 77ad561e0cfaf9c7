// C = A * B on tensor cores, for any shapes. A block computes 128x128 of C, and
// loads A and B three steps ahead of the product.

!matrix = memref<?x?xf16>
!left = !tile.frag<128x64xf16>
!right = !tile.frag<64x128xf16>
!sums = !tile.frag<128x128xf32>
!result = !tile.frag<128x128xf16>

func.func @matmul(%A: !matrix {llvm.noalias}, %B: !matrix {llvm.noalias},
                  %C: !matrix {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %c128 = arith.constant 128 : index
  %zero = arith.constant 0.0 : f32
  %m = memref.dim %C, %c0 : !matrix
  %n = memref.dim %C, %c1 : !matrix
  %k = memref.dim %A, %c1 : !matrix
  %rows = arith.ceildivsi %m, %c128 : index
  %columns = arith.ceildivsi %n, %c128 : index
  %steps = arith.ceildivsi %k, %c64 : index

  tile.for %i to %rows block_y warps 8 persistent 8 {
    tile.for %j to %columns block_x {
      %row = arith.muli %i, %c128 : index
      %column = arith.muli %j, %c128 : index
      %zeros = tile.splat %zero : !sums
      %sums = tile.for %step to %steps stages 4 iter_args(%sum = %zeros) -> (!sums) {
        // What lies outside A or B is loaded as zero.
        %depth = arith.muli %step, %c64 : index
        %a = tile.load %A[%row, %depth] : !matrix, !left
        %b = tile.load %B[%depth, %column] : !matrix, !right
        %next = tile.dot %a, %b, %sum : !left, !right, !sums
        tile.yield %next : !sums
      }
      %c = tile.map (%sum = %sums : !sums) -> !result {
        %half = arith.truncf %sum : f32 to f16
        tile.yield %half : f16
      }
      tile.store %c, %C[%row, %column] : !matrix, !result
    }
  }
  return
}
