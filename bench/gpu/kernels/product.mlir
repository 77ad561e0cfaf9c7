!a = tensor<${M}x${K}x${T}>
!b = tensor<${K}x${N}x${T}>
!c = tensor<${M}x${N}x${T}>
!sums = tensor<${M}x${N}xf32>

func.func @product(%a: !a, %b: !b) -> !c {
  %zero = arith.constant 0.0 : f32
  %none = tensor.empty() : !sums
  %zeros = linalg.fill ins(%zero : f32) outs(%none : !sums) -> !sums
  %sums = linalg.matmul ins(%a, %b : !a, !b) outs(%zeros : !sums) -> !sums
  %empty = tensor.empty() : !c
  %c = linalg.copy ins(%sums : !sums) outs(%empty : !c) -> !c
  return %c : !c
}
