// A rank-2 update, then products with the matrix and with its transpose.
func.func @gemver(
    %A: memref<2000x2000xf64> {llvm.noalias},
    %U: memref<2x2000xf64> {llvm.noalias},
    %V: memref<2x2000xf64> {llvm.noalias},
    %Y: memref<2000xf64> {llvm.noalias},
    %Z: memref<2000xf64> {llvm.noalias},
    %X: memref<2000xf64> {llvm.noalias},
    %W: memref<2000xf64> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c2000 = arith.constant 2000 : index
  %c1 = arith.constant 1 : index
  %k1_2 = arith.constant 1.2 : f64
  %k1_5 = arith.constant 1.5 : f64
  scf.for %i = %c0 to %c2000 step %c1 {
    scf.for %j = %c0 to %c2000 step %c1 {
      %a_val = memref.load %A[%i, %j] : memref<2000x2000xf64>
      %u_val = memref.load %U[%c0, %i] : memref<2x2000xf64>
      %v_val = memref.load %V[%c0, %j] : memref<2x2000xf64>
      %mul = arith.mulf %u_val, %v_val : f64
      %u_val_2 = memref.load %U[%c1, %i] : memref<2x2000xf64>
      %v_val_2 = memref.load %V[%c1, %j] : memref<2x2000xf64>
      %mul_2 = arith.mulf %u_val_2, %v_val_2 : f64
      %add = arith.addf %mul, %mul_2 : f64
      %add_2 = arith.addf %a_val, %add : f64
      memref.store %add_2, %A[%i, %j] : memref<2000x2000xf64>
    }
  }
  scf.for %i = %c0 to %c2000 step %c1 {
    scf.for %j = %c0 to %c2000 step %c1 {
      %x_val = memref.load %X[%i] : memref<2000xf64>
      %a_val_2 = memref.load %A[%j, %i] : memref<2000x2000xf64>
      %mul_3 = arith.mulf %k1_2, %a_val_2 : f64
      %y_val = memref.load %Y[%j] : memref<2000xf64>
      %mul_4 = arith.mulf %mul_3, %y_val : f64
      %add_3 = arith.addf %x_val, %mul_4 : f64
      memref.store %add_3, %X[%i] : memref<2000xf64>
    }
  }
  scf.for %i = %c0 to %c2000 step %c1 {
    %x_val_2 = memref.load %X[%i] : memref<2000xf64>
    %z_val = memref.load %Z[%i] : memref<2000xf64>
    %add_4 = arith.addf %x_val_2, %z_val : f64
    memref.store %add_4, %X[%i] : memref<2000xf64>
  }
  scf.for %i = %c0 to %c2000 step %c1 {
    scf.for %j = %c0 to %c2000 step %c1 {
      %w_val = memref.load %W[%i] : memref<2000xf64>
      %a_val_3 = memref.load %A[%i, %j] : memref<2000x2000xf64>
      %mul_5 = arith.mulf %k1_5, %a_val_3 : f64
      %x_val_3 = memref.load %X[%j] : memref<2000xf64>
      %mul_6 = arith.mulf %mul_5, %x_val_3 : f64
      %add_5 = arith.addf %w_val, %mul_6 : f64
      memref.store %add_5, %W[%i] : memref<2000xf64>
    }
  }
  return
}
