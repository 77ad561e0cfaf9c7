// No work overtakes the assertion that protects it.
// RUN: not tile-run %s --input=random --input=0 2>&1 | FileCheck %s
// CHECK: error: {{.*}}assert
func.func @f(%A: memref<64xi32> {llvm.noalias}, %d: i32) -> i32 {
  %z = arith.constant 0 : i32
  %t = memref.alloc() : memref<64xi32>
  affine.for %i = 0 to 64 {
    %x = affine.load %A[%i] : memref<64xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %t[%i] : memref<64xi32>
  }
  %ok = arith.cmpi ne, %d, %z : i32
  cf.assert %ok, "zero divisor"
  affine.for %i = 0 to 64 {
    %x = affine.load %t[%i] : memref<64xi32>
    %y = arith.divsi %x, %d : i32
    affine.store %y, %t[%i] : memref<64xi32>
  }
  %r = affine.load %t[3] : memref<64xi32>
  memref.dealloc %t : memref<64xi32>
  return %r : i32
}
