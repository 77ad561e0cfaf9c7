// Shortest paths between all pairs. An edge is as long as the square of its
// entry in E, so that no cycle is negative.
func.func @floyd_warshall(
    %E: memref<500x500xi32> {llvm.noalias},
    %P: memref<500x500xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c500 = arith.constant 500 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %c500 step %c1 {
    scf.for %j = %c0 to %c500 step %c1 {
      %e_val = memref.load %E[%i, %j] : memref<500x500xi32>
      %mul = arith.muli %e_val, %e_val : i32
      memref.store %mul, %P[%i, %j] : memref<500x500xi32>
    }
  }
  scf.for %k = %c0 to %c500 step %c1 {
    scf.for %i = %c0 to %c500 step %c1 {
      scf.for %j = %c0 to %c500 step %c1 {
        %p_val = memref.load %P[%i, %j] : memref<500x500xi32>
        %p_val_2 = memref.load %P[%i, %k] : memref<500x500xi32>
        %p_val_3 = memref.load %P[%k, %j] : memref<500x500xi32>
        %add = arith.addi %p_val_2, %p_val_3 : i32
        %min = arith.minsi %p_val, %add : i32
        memref.store %min, %P[%i, %j] : memref<500x500xi32>
      }
    }
  }
  return
}
