// Product with a symmetric matrix of which the lower triangle is stored.
func.func @symm(
    %A: memref<500x500xf64> {llvm.noalias},
    %B: memref<500x600xf64> {llvm.noalias},
    %C: memref<500x600xf64> {llvm.noalias}) {
  %zero = arith.constant 0.0 : f64
  %k1_5 = arith.constant 1.5 : f64
  %k1_2 = arith.constant 1.2 : f64
  %T = memref.alloc() : memref<1xf64>
  affine.for %i = 0 to 500 {
    affine.for %j = 0 to 600 {
      affine.store %zero, %T[0] : memref<1xf64>
      affine.for %k = 0 to affine_map<(i) -> (i)>(%i) {
        %c_val = affine.load %C[%k, %j] : memref<500x600xf64>
        %b_val = affine.load %B[%i, %j] : memref<500x600xf64>
        %mul = arith.mulf %k1_5, %b_val : f64
        %a_val = affine.load %A[%i, %k] : memref<500x500xf64>
        %mul_2 = arith.mulf %mul, %a_val : f64
        %add = arith.addf %c_val, %mul_2 : f64
        affine.store %add, %C[%k, %j] : memref<500x600xf64>
        %t_val = affine.load %T[0] : memref<1xf64>
        %b_val_2 = affine.load %B[%k, %j] : memref<500x600xf64>
        %a_val_2 = affine.load %A[%i, %k] : memref<500x500xf64>
        %mul_3 = arith.mulf %b_val_2, %a_val_2 : f64
        %add_2 = arith.addf %t_val, %mul_3 : f64
        affine.store %add_2, %T[0] : memref<1xf64>
      }
      %c_val_2 = affine.load %C[%i, %j] : memref<500x600xf64>
      %mul_4 = arith.mulf %k1_2, %c_val_2 : f64
      %b_val_3 = affine.load %B[%i, %j] : memref<500x600xf64>
      %mul_5 = arith.mulf %k1_5, %b_val_3 : f64
      %a_val_3 = affine.load %A[%i, %i] : memref<500x500xf64>
      %mul_6 = arith.mulf %mul_5, %a_val_3 : f64
      %add_3 = arith.addf %mul_4, %mul_6 : f64
      %t_val_2 = affine.load %T[0] : memref<1xf64>
      %mul_7 = arith.mulf %k1_5, %t_val_2 : f64
      %add_4 = arith.addf %add_3, %mul_7 : f64
      affine.store %add_4, %C[%i, %j] : memref<500x600xf64>
    }
  }
  memref.dealloc %T : memref<1xf64>
  return
}
