// The two products of a BiCG step, S = A^T R and Q = A P.
func.func @bicg(
    %A: memref<2100x1900xf64> {llvm.noalias},
    %P: memref<1900xf64> {llvm.noalias},
    %R: memref<2100xf64> {llvm.noalias},
    %S: memref<1900xf64> {llvm.noalias},
    %Q: memref<2100xf64> {llvm.noalias}) {
  %zero = arith.constant 0.0 : f64
  affine.for %j = 0 to 1900 {
    affine.store %zero, %S[%j] : memref<1900xf64>
  }
  affine.for %i = 0 to 2100 {
    affine.store %zero, %Q[%i] : memref<2100xf64>
    affine.for %j = 0 to 1900 {
      %s_val = affine.load %S[%j] : memref<1900xf64>
      %r_val = affine.load %R[%i] : memref<2100xf64>
      %a_val = affine.load %A[%i, %j] : memref<2100x1900xf64>
      %mul = arith.mulf %r_val, %a_val : f64
      %add = arith.addf %s_val, %mul : f64
      affine.store %add, %S[%j] : memref<1900xf64>
      %q_val = affine.load %Q[%i] : memref<2100xf64>
      %a_val_2 = affine.load %A[%i, %j] : memref<2100x1900xf64>
      %p_val = affine.load %P[%j] : memref<1900xf64>
      %mul_2 = arith.mulf %a_val_2, %p_val : f64
      %add_2 = arith.addf %q_val, %mul_2 : f64
      affine.store %add_2, %Q[%i] : memref<2100xf64>
    }
  }
  return
}
