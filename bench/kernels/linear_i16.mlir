// A product of 16-bit integers with a transposed operand, summed in 32 bits.
func.func @linear_i16(
    %X: memref<500x1200xi16> {llvm.noalias},
    %W: memref<700x1200xi16> {llvm.noalias},
    %B: memref<700xi32> {llvm.noalias},
    %Y: memref<500x700xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c500 = arith.constant 500 : index
  %c1 = arith.constant 1 : index
  %c700 = arith.constant 700 : index
  %c1200 = arith.constant 1200 : index
  scf.for %i = %c0 to %c500 step %c1 {
    scf.for %j = %c0 to %c700 step %c1 {
      %b_val = memref.load %B[%j] : memref<700xi32>
      memref.store %b_val, %Y[%i, %j] : memref<500x700xi32>
      scf.for %k = %c0 to %c1200 step %c1 {
        %y_val = memref.load %Y[%i, %j] : memref<500x700xi32>
        %x_val = memref.load %X[%i, %k] : memref<500x1200xi16>
        %wide = arith.extsi %x_val : i16 to i32
        %w_val = memref.load %W[%j, %k] : memref<700x1200xi16>
        %wide_2 = arith.extsi %w_val : i16 to i32
        %mul = arith.muli %wide, %wide_2 : i32
        %add = arith.addi %y_val, %mul : i32
        memref.store %add, %Y[%i, %j] : memref<500x700xi32>
      }
    }
  }
  return
}
