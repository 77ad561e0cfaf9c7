// Triangular product in place, B = 1.5 A^T B, with A unit lower triangular.
func.func @trmm(
    %A: memref<800x800xf64> {llvm.noalias},
    %B: memref<800x900xf64> {llvm.noalias}) {
  %k1_5 = arith.constant 1.5 : f64
  affine.for %i = 0 to 800 {
    affine.for %j = 0 to 900 {
      affine.for %k = affine_map<(i) -> (i + 1)>(%i) to 800 {
        %b_val = affine.load %B[%i, %j] : memref<800x900xf64>
        %a_val = affine.load %A[%k, %i] : memref<800x800xf64>
        %b_val_2 = affine.load %B[%k, %j] : memref<800x900xf64>
        %mul = arith.mulf %a_val, %b_val_2 : f64
        %add = arith.addf %b_val, %mul : f64
        affine.store %add, %B[%i, %j] : memref<800x900xf64>
      }
      %b_val_3 = affine.load %B[%i, %j] : memref<800x900xf64>
      %mul_2 = arith.mulf %b_val_3, %k1_5 : f64
      affine.store %mul_2, %B[%i, %j] : memref<800x900xf64>
    }
  }
  return
}
