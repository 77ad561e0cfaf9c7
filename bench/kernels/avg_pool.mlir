// 2x2 average pooling in NHWC layout.
func.func @avg_pool(
    %X: memref<8x112x112x48xf32> {llvm.noalias},
    %Y: memref<8x56x56x48xf32> {llvm.noalias}) {
  %zero = arith.constant 0.0 : f32
  %quarter = arith.constant 0.25 : f32
  %window = memref.alloca() : memref<2x2xf32>
  linalg.fill ins(%zero : f32) outs(%Y : memref<8x56x56x48xf32>)
  linalg.pooling_nhwc_sum {strides = dense<2> : tensor<2xi64>}
      ins(%X, %window : memref<8x112x112x48xf32>, memref<2x2xf32>)
      outs(%Y : memref<8x56x56x48xf32>)
  linalg.generic {
      indexing_maps = [affine_map<(n, y, x, c) -> (n, y, x, c)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      outs(%Y : memref<8x56x56x48xf32>) {
  ^bb0(%sum: f32):
    %mean = arith.mulf %sum, %quarter : f32
    linalg.yield %mean : f32
  }
  return
}
