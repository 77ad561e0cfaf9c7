// Groups of four channels move from before the pixels to after them.
!x = tensor<${M}x4x${N}xf16>
!y = tensor<${M}x${N}x4xf16>

func.func @layout_change(%x: !x) -> !y {
  %empty = tensor.empty() : !y
  %y = linalg.transpose ins(%x : !x) outs(%empty : !y) permutation = [0, 2, 1]
  return %y : !y
}
