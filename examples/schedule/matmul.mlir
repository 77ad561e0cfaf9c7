// C += A B, with names for a schedule to refer to.
func.func @matmul(%A: memref<1000x1000xf32> {llvm.noalias},
                  %B: memref<1000x1000xf32> {llvm.noalias, tile.name = "B"},
                  %C: memref<1000x1000xf32> {llvm.noalias, tile.name = "C"}) {
  affine.for %i = 0 to 1000 {
    affine.for %j = 0 to 1000 {
      affine.for %k = 0 to 1000 {
        %a = affine.load %A[%i, %k] : memref<1000x1000xf32>
        %b = affine.load %B[%k, %j] : memref<1000x1000xf32>
        %c = affine.load %C[%i, %j] : memref<1000x1000xf32>
        %product = arith.mulf %a, %b : f32
        %sum = arith.addf %c, %product : f32
        affine.store %sum, %C[%i, %j] : memref<1000x1000xf32>
      } {tile.name = "k"}
    } {tile.name = "j"}
  } {tile.name = "i"}
  return
}
