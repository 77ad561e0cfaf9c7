// Twenty steps of a finite-difference time-domain solver, driven along one
// edge.
func.func @fdtd_2d(
    %F: memref<20xf64> {llvm.noalias},
    %EX: memref<600x800xf64> {llvm.noalias},
    %EY: memref<600x800xf64> {llvm.noalias},
    %HZ: memref<600x800xf64> {llvm.noalias}) {
  %k0_5 = arith.constant 0.5 : f64
  %k0_7 = arith.constant 0.7 : f64
  affine.for %t = 0 to 20 {
    affine.for %j = 0 to 800 {
      %f_val = affine.load %F[%t] : memref<20xf64>
      affine.store %f_val, %EY[0, %j] : memref<600x800xf64>
    }
    affine.for %i = 1 to 600 {
      affine.for %j = 0 to 800 {
        %ey_val = affine.load %EY[%i, %j] : memref<600x800xf64>
        %hz_val = affine.load %HZ[%i, %j] : memref<600x800xf64>
        %hz_val_2 = affine.load %HZ[%i - 1, %j] : memref<600x800xf64>
        %sub = arith.subf %hz_val, %hz_val_2 : f64
        %mul = arith.mulf %k0_5, %sub : f64
        %sub_2 = arith.subf %ey_val, %mul : f64
        affine.store %sub_2, %EY[%i, %j] : memref<600x800xf64>
      }
    }
    affine.for %i = 0 to 600 {
      affine.for %j = 1 to 800 {
        %ex_val = affine.load %EX[%i, %j] : memref<600x800xf64>
        %hz_val_3 = affine.load %HZ[%i, %j] : memref<600x800xf64>
        %hz_val_4 = affine.load %HZ[%i, %j - 1] : memref<600x800xf64>
        %sub_3 = arith.subf %hz_val_3, %hz_val_4 : f64
        %mul_2 = arith.mulf %k0_5, %sub_3 : f64
        %sub_4 = arith.subf %ex_val, %mul_2 : f64
        affine.store %sub_4, %EX[%i, %j] : memref<600x800xf64>
      }
    }
    affine.for %i = 0 to 599 {
      affine.for %j = 0 to 799 {
        %hz_val_5 = affine.load %HZ[%i, %j] : memref<600x800xf64>
        %ex_val_2 = affine.load %EX[%i, %j + 1] : memref<600x800xf64>
        %ex_val_3 = affine.load %EX[%i, %j] : memref<600x800xf64>
        %sub_5 = arith.subf %ex_val_2, %ex_val_3 : f64
        %ey_val_2 = affine.load %EY[%i + 1, %j] : memref<600x800xf64>
        %add = arith.addf %sub_5, %ey_val_2 : f64
        %ey_val_3 = affine.load %EY[%i, %j] : memref<600x800xf64>
        %sub_6 = arith.subf %add, %ey_val_3 : f64
        %mul_3 = arith.mulf %k0_7, %sub_6 : f64
        %sub_7 = arith.subf %hz_val_5, %mul_3 : f64
        affine.store %sub_7, %HZ[%i, %j] : memref<600x800xf64>
      }
    }
  }
  return
}
