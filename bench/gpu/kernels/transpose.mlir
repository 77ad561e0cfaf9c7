!x = tensor<${M}x${N}xf32>
!y = tensor<${N}x${M}xf32>

func.func @transpose(%x: !x) -> !y {
  %empty = tensor.empty() : !y
  %y = linalg.transpose ins(%x : !x) outs(%empty : !y) permutation = [1, 0]
  return %y : !y
}
