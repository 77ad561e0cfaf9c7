// Forty sweeps of a three-point stencil.
func.func @jacobi_1d(
    %A: memref<400000xf64> {llvm.noalias},
    %B: memref<400000xf64> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c20 = arith.constant 20 : index
  %c1 = arith.constant 1 : index
  %c399999 = arith.constant 399999 : index
  %k0_33333 = arith.constant 0.33333 : f64
  scf.for %t = %c0 to %c20 step %c1 {
    scf.for %i = %c1 to %c399999 step %c1 {
      %i_minus_1 = arith.subi %i, %c1 : index
      %a_val = memref.load %A[%i_minus_1] : memref<400000xf64>
      %a_val_2 = memref.load %A[%i] : memref<400000xf64>
      %add = arith.addf %a_val, %a_val_2 : f64
      %i_plus_1 = arith.addi %i, %c1 : index
      %a_val_3 = memref.load %A[%i_plus_1] : memref<400000xf64>
      %add_2 = arith.addf %add, %a_val_3 : f64
      %mul = arith.mulf %k0_33333, %add_2 : f64
      memref.store %mul, %B[%i] : memref<400000xf64>
    }
    scf.for %i = %c1 to %c399999 step %c1 {
      %i_minus_1_2 = arith.subi %i, %c1 : index
      %b_val = memref.load %B[%i_minus_1_2] : memref<400000xf64>
      %b_val_2 = memref.load %B[%i] : memref<400000xf64>
      %add_3 = arith.addf %b_val, %b_val_2 : f64
      %i_plus_1_2 = arith.addi %i, %c1 : index
      %b_val_3 = memref.load %B[%i_plus_1_2] : memref<400000xf64>
      %add_4 = arith.addf %add_3, %b_val_3 : f64
      %mul_2 = arith.mulf %k0_33333, %add_4 : f64
      memref.store %mul_2, %A[%i] : memref<400000xf64>
    }
  }
  return
}
