// A product of bf16 matrices, summed in f32.
func.func @matmul_bf16(
    %A: memref<640x1024xbf16> {llvm.noalias},
    %B: memref<1024x768xbf16> {llvm.noalias},
    %C: memref<640x768xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c640 = arith.constant 640 : index
  %c1 = arith.constant 1 : index
  %c768 = arith.constant 768 : index
  %zero = arith.constant 0.0 : f32
  %c1024 = arith.constant 1024 : index
  scf.for %i = %c0 to %c640 step %c1 {
    scf.for %j = %c0 to %c768 step %c1 {
      memref.store %zero, %C[%i, %j] : memref<640x768xf32>
    }
    scf.for %k = %c0 to %c1024 step %c1 {
      scf.for %j = %c0 to %c768 step %c1 {
        %c_val = memref.load %C[%i, %j] : memref<640x768xf32>
        %a_val = memref.load %A[%i, %k] : memref<640x1024xbf16>
        %wide = arith.extf %a_val : bf16 to f32
        %b_val = memref.load %B[%k, %j] : memref<1024x768xbf16>
        %wide_2 = arith.extf %b_val : bf16 to f32
        %mul = arith.mulf %wide, %wide_2 : f32
        %add = arith.addf %c_val, %mul : f32
        memref.store %add, %C[%i, %j] : memref<640x768xf32>
      }
    }
  }
  return
}
