// 3x3 convolution in 16 groups of 8 channels, in NCHW layout.
func.func @grouped_conv(
    %X: memref<8x128x30x30xf32> {llvm.noalias},
    %W: memref<128x8x3x3xf32> {llvm.noalias},
    %Y: memref<8x128x28x28xf32> {llvm.noalias}) {
  affine.for %n = 0 to 8 {
    affine.for %g = 0 to 16 {
      affine.for %f = 0 to 8 {
        affine.for %c = 0 to 8 {
          affine.for %ky = 0 to 3 {
            affine.for %kx = 0 to 3 {
              affine.for %y = 0 to 28 {
                affine.for %x = 0 to 28 {
                  %y_val = affine.load %Y[%n, %g * 8 + %f, %y, %x] : memref<8x128x28x28xf32>
                  %x_val = affine.load %X[%n, %g * 8 + %c, %y + %ky, %x + %kx] : memref<8x128x30x30xf32>
                  %w_val = affine.load %W[%g * 8 + %f, %c, %ky, %kx] : memref<128x8x3x3xf32>
                  %mul = arith.mulf %x_val, %w_val : f32
                  %add = arith.addf %y_val, %mul : f32
                  affine.store %add, %Y[%n, %g * 8 + %f, %y, %x] : memref<8x128x28x28xf32>
                }
              }
            }
          }
        }
      }
    }
  }
  return
}
