!x = tensor<${M}x${N}xf32>

func.func @softmax(%x: !x) -> !x {
  %empty = tensor.empty() : !x
  %y = linalg.softmax dimension(1) ins(%x : !x) outs(%empty : !x) -> !x
  return %y : !x
}
