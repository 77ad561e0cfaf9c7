!a = tensor<${M}x${K}xf16>
!b = tensor<${K}x${N}xf16>
!c = tensor<${M}x${N}xf16>
!sums = tensor<${M}x${N}xf32>
#each = affine_map<(i, j) -> (i, j)>

func.func @gelu(%a: !a, %b: !b, %bias: tensor<${N}xf16>) -> !c {
  %zero = arith.constant 0.0 : f32
  %none = tensor.empty() : !sums
  %zeros = linalg.fill ins(%zero : f32) outs(%none : !sums) -> !sums
  %sums = linalg.matmul ins(%a, %b : !a, !b) outs(%zeros : !sums) -> !sums
  %half = arith.constant 0.5 : f32
  %linear = arith.constant 0.7978845608 : f32
  %cubic = arith.constant 0.0356774081 : f32
  %empty = tensor.empty() : !c
  %c = linalg.generic {indexing_maps = [#each, affine_map<(i, j) -> (j)>, #each], iterator_types = ["parallel", "parallel"]}
      ins(%sums, %bias : !sums, tensor<${N}xf16>) outs(%empty : !c) {
  ^bb0(%sum: f32, %narrow: f16, %unused: f16):
    %shift = arith.extf %narrow : f16 to f32
    %x = arith.addf %sum, %shift : f32
    %square = arith.mulf %x, %x : f32
    %factor = math.fma %square, %cubic, %linear : f32
    %inner = arith.mulf %x, %factor : f32
    %tanh = math.tanh %inner : f32
    %halved = arith.mulf %x, %half : f32
    %y = math.fma %halved, %tanh, %halved : f32
    %result = arith.truncf %y : f32 to f16
    linalg.yield %result : f16
  } -> !c
  return %c : !c
}
