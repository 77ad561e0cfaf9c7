!x = tensor<${M}x${N}xf32>
!y = tensor<${N}xf32>

func.func @column_sum(%x: !x) -> !y {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !y
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !y) -> !y
  %y = linalg.reduce { arith.addf } ins(%x : !x) outs(%zeros : !y) dimensions = [0]
  return %y : !y
}
