// 3x3 maximum pooling with a stride of 2, in NCHW layout.
func.func @max_pool(
    %X: memref<8x64x113x113xf32> {llvm.noalias},
    %Y: memref<8x64x56x56xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %c56 = arith.constant 56 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  scf.for %n = %c0 to %c8 step %c1 {
    scf.for %c = %c0 to %c64 step %c1 {
      scf.for %y = %c0 to %c56 step %c1 {
        scf.for %x = %c0 to %c56 step %c1 {
          %y_times_2 = arith.muli %y, %c2 : index
          %x_times_2 = arith.muli %x, %c2 : index
          %x_val = memref.load %X[%n, %c, %y_times_2, %x_times_2] : memref<8x64x113x113xf32>
          memref.store %x_val, %Y[%n, %c, %y, %x] : memref<8x64x56x56xf32>
          scf.for %ky = %c0 to %c3 step %c1 {
            scf.for %kx = %c0 to %c3 step %c1 {
              %y_val = memref.load %Y[%n, %c, %y, %x] : memref<8x64x56x56xf32>
              %y_times_2_plus_ky = arith.addi %y_times_2, %ky : index
              %x_times_2_plus_kx = arith.addi %x_times_2, %kx : index
              %x_val_2 = memref.load %X[%n, %c, %y_times_2_plus_ky, %x_times_2_plus_kx] : memref<8x64x113x113xf32>
              %max = arith.maxnumf %y_val, %x_val_2 : f32
              memref.store %max, %Y[%n, %c, %y, %x] : memref<8x64x56x56xf32>
            }
          }
        }
      }
    }
  }
  return
}
