!x = memref<${M}x${N}xf32>
!row = memref<${N}xf32>

func.func @layer_norm(%X: !x {llvm.noalias}, %W: !row {llvm.noalias}, %B: !row {llvm.noalias}, %Y: !x {llvm.noalias}) {
  %zero = arith.constant 0.0 : f32
  %count = arith.constant ${N}.0 : f32
  %epsilon = arith.constant 1.0e-5 : f32
  affine.for %i = 0 to ${M} {
    %sum = affine.for %j = 0 to ${N} iter_args(%before = %zero) -> f32 {
      %x = affine.load %X[%i, %j] : !x
      %after = arith.addf %before, %x : f32
      affine.yield %after : f32
    }
    %mean = arith.divf %sum, %count : f32
    %squares = affine.for %j = 0 to ${N} iter_args(%before = %zero) -> f32 {
      %x = affine.load %X[%i, %j] : !x
      %centred = arith.subf %x, %mean : f32
      %square = arith.mulf %centred, %centred : f32
      %after = arith.addf %before, %square : f32
      affine.yield %after : f32
    }
    %variance = arith.divf %squares, %count : f32
    %padded = arith.addf %variance, %epsilon : f32
    %scale = math.rsqrt %padded : f32
    affine.for %j = 0 to ${N} {
      %x = affine.load %X[%i, %j] : !x
      %weight = affine.load %W[%j] : !row
      %bias = affine.load %B[%j] : !row
      %centred = arith.subf %x, %mean : f32
      %normal = arith.mulf %centred, %scale : f32
      %y = math.fma %normal, %weight, %bias : f32
      affine.store %y, %Y[%i, %j] : !x
    }
  }
  return
}
