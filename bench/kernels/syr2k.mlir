// Symmetric rank-2k update of the lower triangle.
func.func @syr2k(
    %A: memref<800x700xf64> {llvm.noalias},
    %B: memref<800x700xf64> {llvm.noalias},
    %C: memref<800x800xf64> {llvm.noalias}) {
  %k1_2 = arith.constant 1.2 : f64
  %k1_5 = arith.constant 1.5 : f64
  affine.for %i = 0 to 800 {
    affine.for %j = 0 to affine_map<(i) -> (i + 1)>(%i) {
      %c_val = affine.load %C[%i, %j] : memref<800x800xf64>
      %mul = arith.mulf %c_val, %k1_2 : f64
      affine.store %mul, %C[%i, %j] : memref<800x800xf64>
    }
    affine.for %k = 0 to 700 {
      affine.for %j = 0 to affine_map<(i) -> (i + 1)>(%i) {
        %c_val_2 = affine.load %C[%i, %j] : memref<800x800xf64>
        %a_val = affine.load %A[%j, %k] : memref<800x700xf64>
        %mul_2 = arith.mulf %a_val, %k1_5 : f64
        %b_val = affine.load %B[%i, %k] : memref<800x700xf64>
        %mul_3 = arith.mulf %mul_2, %b_val : f64
        %b_val_2 = affine.load %B[%j, %k] : memref<800x700xf64>
        %mul_4 = arith.mulf %b_val_2, %k1_5 : f64
        %a_val_2 = affine.load %A[%i, %k] : memref<800x700xf64>
        %mul_5 = arith.mulf %mul_4, %a_val_2 : f64
        %add = arith.addf %mul_3, %mul_5 : f64
        %add_2 = arith.addf %c_val_2, %add : f64
        affine.store %add_2, %C[%i, %j] : memref<800x800xf64>
      }
    }
  }
  return
}
