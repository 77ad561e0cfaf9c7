// Moves the channels of a batch of images last.
func.func @nchw_to_nhwc(
    %X: memref<16x96x55x55xf32> {llvm.noalias},
    %Y: memref<16x55x55x96xf32> {llvm.noalias}) {
  linalg.transpose ins(%X : memref<16x96x55x55xf32>)
      outs(%Y : memref<16x55x55x96xf32>) permutation = [0, 2, 3, 1]
  return
}
