// 3x3 convolution with a stride of 2, in NCHW layout.
func.func @strided_conv(
    %X: memref<4x64x57x57xf32> {llvm.noalias},
    %W: memref<128x64x3x3xf32> {llvm.noalias},
    %Y: memref<4x128x28x28xf32> {llvm.noalias}) {
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%Y : memref<4x128x28x28xf32>)
  linalg.conv_2d_nchw_fchw {strides = dense<2> : tensor<2xi64>}
      ins(%X, %W : memref<4x64x57x57xf32>, memref<128x64x3x3xf32>)
      outs(%Y : memref<4x128x28x28xf32>)
  return
}
