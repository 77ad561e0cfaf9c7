!a = tensor<${M}x${K}xf16>
!b = tensor<${K}x${N}xf16>
!c = tensor<${M}x${N}xf16>
!sums = tensor<${M}x${N}xf32>

func.func @swiglu(%a: !a, %gate: !b, %up: !b) -> !c {
  %zero = arith.constant 0.0 : f32
  %none = tensor.empty() : !sums
  %zeros = linalg.fill ins(%zero : f32) outs(%none : !sums) -> !sums
  %gates = linalg.matmul ins(%a, %gate : !a, !b) outs(%zeros : !sums) -> !sums
  %ups = linalg.matmul ins(%a, %up : !a, !b) outs(%zeros : !sums) -> !sums
  %one = arith.constant 1.0 : f32
  %empty = tensor.empty() : !c
  %c = linalg.map ins(%gates, %ups : !sums, !sums) outs(%empty : !c) (%x: f32, %y: f32, %unused: f16) {
    %negated = arith.negf %x : f32
    %exp = math.exp %negated : f32
    %divisor = arith.addf %one, %exp : f32
    %silu = arith.divf %x, %divisor : f32
    %product = arith.mulf %silu, %y : f32
    %result = arith.truncf %product : f32 to f16
    linalg.yield %result : f16
  }
  return %c : !c
}
