// Batch normalisation with the statistics of the batch, in NCHW layout.
func.func @batchnorm(
    %X: memref<16x64x56x56xf32> {llvm.noalias},
    %G: memref<64xf32> {llvm.noalias},
    %B: memref<64xf32> {llvm.noalias},
    %Y: memref<16x64x56x56xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %c16 = arith.constant 16 : index
  %c56 = arith.constant 56 : index
  %k50176 = arith.constant 50176.0 : f32
  %k0_001 = arith.constant 0.001 : f32
  %M = memref.alloc() : memref<64xf32>
  %V = memref.alloc() : memref<64xf32>
  scf.for %c = %c0 to %c64 step %c1 {
    memref.store %zero, %M[%c] : memref<64xf32>
    memref.store %zero, %V[%c] : memref<64xf32>
  }
  scf.for %n = %c0 to %c16 step %c1 {
    scf.for %c = %c0 to %c64 step %c1 {
      scf.for %y = %c0 to %c56 step %c1 {
        scf.for %x = %c0 to %c56 step %c1 {
          %m_val = memref.load %M[%c] : memref<64xf32>
          %x_val = memref.load %X[%n, %c, %y, %x] : memref<16x64x56x56xf32>
          %add = arith.addf %m_val, %x_val : f32
          memref.store %add, %M[%c] : memref<64xf32>
        }
      }
    }
  }
  scf.for %c = %c0 to %c64 step %c1 {
    %m_val_2 = memref.load %M[%c] : memref<64xf32>
    %div = arith.divf %m_val_2, %k50176 : f32
    memref.store %div, %M[%c] : memref<64xf32>
  }
  scf.for %n = %c0 to %c16 step %c1 {
    scf.for %c = %c0 to %c64 step %c1 {
      scf.for %y = %c0 to %c56 step %c1 {
        scf.for %x = %c0 to %c56 step %c1 {
          %v_val = memref.load %V[%c] : memref<64xf32>
          %x_val_2 = memref.load %X[%n, %c, %y, %x] : memref<16x64x56x56xf32>
          %m_val_3 = memref.load %M[%c] : memref<64xf32>
          %sub = arith.subf %x_val_2, %m_val_3 : f32
          %mul = arith.mulf %sub, %sub : f32
          %add_2 = arith.addf %v_val, %mul : f32
          memref.store %add_2, %V[%c] : memref<64xf32>
        }
      }
    }
  }
  scf.for %n = %c0 to %c16 step %c1 {
    scf.for %c = %c0 to %c64 step %c1 {
      scf.for %y = %c0 to %c56 step %c1 {
        scf.for %x = %c0 to %c56 step %c1 {
          %x_val_3 = memref.load %X[%n, %c, %y, %x] : memref<16x64x56x56xf32>
          %m_val_4 = memref.load %M[%c] : memref<64xf32>
          %sub_2 = arith.subf %x_val_3, %m_val_4 : f32
          %v_val_2 = memref.load %V[%c] : memref<64xf32>
          %div_2 = arith.divf %v_val_2, %k50176 : f32
          %add_3 = arith.addf %div_2, %k0_001 : f32
          %sqrt = math.sqrt %add_3 : f32
          %div_3 = arith.divf %sub_2, %sqrt : f32
          %g_val = memref.load %G[%c] : memref<64xf32>
          %mul_2 = arith.mulf %div_3, %g_val : f32
          %b_val = memref.load %B[%c] : memref<64xf32>
          %add_4 = arith.addf %mul_2, %b_val : f32
          memref.store %add_4, %Y[%n, %c, %y, %x] : memref<16x64x56x56xf32>
        }
      }
    }
  }
  memref.dealloc %M : memref<64xf32>
  memref.dealloc %V : memref<64xf32>
  return
}
