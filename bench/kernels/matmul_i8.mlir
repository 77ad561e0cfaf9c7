// A product of bytes, summed in 32 bits.
func.func @matmul_i8(
    %A: memref<768x1024xi8> {llvm.noalias},
    %B: memref<1024x960xi8> {llvm.noalias},
    %C: memref<768x960xi32> {llvm.noalias}) {
  linalg.matmul ins(%A, %B : memref<768x1024xi8>, memref<1024x960xi8>)
      outs(%C : memref<768x960xi32>)
  return
}
