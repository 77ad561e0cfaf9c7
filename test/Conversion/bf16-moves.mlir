// LLVM moves bf16 through f32 here, with a routine that libgcc may lack.
// RUN: tile-run %s --entry=add --input=1 --input=0.01171875 | FileCheck %s
// RUN: tile-run %s --entry=lanes --check

// 1 + 3/256 is a tie, which goes to the even neighbour.
// CHECK: argument 0 (scalar): 1.016
func.func @add(%total: memref<bf16>, %term: bf16) {
  %old = memref.atomic_rmw addf %term, %total[] : (bf16, memref<bf16>) -> bf16
  return
}

func.func @lanes(%x: memref<?xbf16>, %y: memref<?xbf16>) {
  linalg.exp ins(%x : memref<?xbf16>) outs(%y : memref<?xbf16>)
  return
}
