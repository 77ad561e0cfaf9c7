// Divides each row by its root mean square, and scales each column.
func.func @rmsnorm(
    %X: memref<3000x1000xf32> {llvm.noalias},
    %G: memref<1000xf32> {llvm.noalias},
    %Y: memref<3000x1000xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c3000 = arith.constant 3000 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %c1000 = arith.constant 1000 : index
  %k1000 = arith.constant 1000.0 : f32
  %k0_001 = arith.constant 0.001 : f32
  %S = memref.alloc() : memref<3000xf32>
  scf.for %i = %c0 to %c3000 step %c1 {
    memref.store %zero, %S[%i] : memref<3000xf32>
    scf.for %j = %c0 to %c1000 step %c1 {
      %s_val = memref.load %S[%i] : memref<3000xf32>
      %x_val = memref.load %X[%i, %j] : memref<3000x1000xf32>
      %mul = arith.mulf %x_val, %x_val : f32
      %add = arith.addf %s_val, %mul : f32
      memref.store %add, %S[%i] : memref<3000xf32>
    }
  }
  scf.for %i = %c0 to %c3000 step %c1 {
    scf.for %j = %c0 to %c1000 step %c1 {
      %x_val_2 = memref.load %X[%i, %j] : memref<3000x1000xf32>
      %s_val_2 = memref.load %S[%i] : memref<3000xf32>
      %div = arith.divf %s_val_2, %k1000 : f32
      %add_2 = arith.addf %div, %k0_001 : f32
      %sqrt = math.sqrt %add_2 : f32
      %div_2 = arith.divf %x_val_2, %sqrt : f32
      %g_val = memref.load %G[%j] : memref<1000xf32>
      %mul_2 = arith.mulf %div_2, %g_val : f32
      memref.store %mul_2, %Y[%i, %j] : memref<3000x1000xf32>
    }
  }
  memref.dealloc %S : memref<3000xf32>
  return
}
