// A remainder that a condition protects does not move into the copy.
// RUN: tile-run %s --check --schedule=%S/Inputs/remainder-behind-cached-load.mlir | FileCheck %s
// CHECK: check passed
func.func @f(%A: memref<64xi32> {llvm.noalias}, %B: memref<64xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %z = arith.constant 0 : i32
  %k = arith.constant 1000 : i32
  %m = arith.constant 1 : i32
  %D = memref.alloc() {tile.name = "D"} : memref<64xi32>
  scf.for %i = %c0 to %c64 step %c1 {
    %x = memref.load %A[%i] : memref<64xi32>
    %y = arith.andi %x, %m : i32
    memref.store %y, %A[%i] : memref<64xi32>
    %w = arith.muli %y, %x : i32
    memref.store %w, %D[%i] : memref<64xi32>
  }
  scf.for %i = %c0 to %c64 step %c1 {
    %x = memref.load %A[%i] : memref<64xi32>
    %c = arith.cmpi ne, %x, %z : i32
    scf.if %c {
      %d = memref.load %D[%i] : memref<64xi32>
      %r = arith.remui %k, %d : i32
      memref.store %r, %B[%i] : memref<64xi32>
    }
  } {tile.name = "i"}
  memref.dealloc %D : memref<64xi32>
  return
}
