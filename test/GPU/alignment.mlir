// An array that starts off a 16-byte boundary gives the same results.
//
// RUN: tile-run %s --entry=tested --target=sm_80 --simulate --check --overlap=0:1:1
// RUN: tile-run %s --entry=promised --target=sm_80 --simulate --check --overlap=0:1:3
// RUN: tile-compile %s --target=sm_80 --emit=ptx | FileCheck %s

// CHECK: .entry tested_kernel0
// CHECK: ld.global{{.*}}.v4
// CHECK: .entry tested_kernel1
// CHECK-NOT: ld.global{{.*}}.v4
// CHECK: .entry promised_kernel0
func.func @tested(%all: memref<2048xf32>, %X: memref<512xf32>, %Y: memref<512xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  tile.for %block to %c1 block_x {
    %x = tile.load %X[%c0] : memref<512xf32>, !tile.frag<512xf32>
    tile.store %x, %Y[%c0] : memref<512xf32>, !tile.frag<512xf32>
  }
  return
}

// The promise is about element 1 of X, so element 4 is not aligned.
!shifted = memref<1000xf32, strided<[1], offset: 1>>
!further = memref<512xf32, strided<[1], offset: 4>>
func.func @promised(%all: memref<2048xf32>, %X: memref<1024xf32>, %Y: memref<512xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %shifted = memref.subview %X[1][1000][1] : memref<1024xf32> to !shifted
  %aligned = memref.assume_alignment %shifted, 16 : !shifted
  %further = memref.subview %aligned[3][512][1] : !shifted to !further
  tile.for %block to %c1 block_x {
    %x = tile.load %further[%c0] : !further, !tile.frag<512xf32>
    tile.store %x, %Y[%c0] : memref<512xf32>, !tile.frag<512xf32>
  }
  return
}
