// Upstream's ops on laid-out memrefs give the values that they would on ordinary ones.

// RUN: tile-opt %s --tile-lower-layouts \
// RUN:     --convert-vector-to-scf --convert-vector-to-llvm --expand-strided-metadata --lower-affine \
// RUN:     --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts \
// RUN:   | mlir-runner -e main --entry-point-result=void \
// RUN:     --shared-libs=%llvm_lib/libmlir_c_runner_utils.so | FileCheck %s

!tiled = memref<4x4xi32, #layout.memory<4x4, S[(2,2,2,2):(8,2,4,1)]>>
!swizzled = memref<4x4xi32, #layout.memory<4x4, swizzle(0,2,2)>>
!padded = memref<4x4xi32, #layout.memory<4x4, S[(4,4):(6,1)] + 2>>
!nibbles = memref<2x2xi4, #layout.memory<2x2, S[(2,2):(1,2)]>>
!flags = memref<3xi1, #layout.memory<3, S[3:4]>>
!halves = memref<2x2xf16, #layout.memory<2x2, S[(2,2):(1,3)]>>
!whole = memref<2xi32, #layout.memory<2, S[2:-1] + 1>>

memref.global "private" constant @a : !tiled =
  dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11], [12, 13, 14, 15]]>
memref.global "private" constant @nibbles : !nibbles = dense<[[1, -2], [3, 4]]>
memref.global "private" constant @flags : !flags = dense<[true, false, true]>
memref.global "private" constant @halves : !halves = dense<1.5>
memref.global "private" constant @blob : !whole = dense_resource<blob>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0 : i32
  %pad = arith.constant -1 : i32
  %a = memref.get_global @a : !tiled

  // CHECK: ( ( 56, 62, 68, 74 ), ( 152, 174, 196, 218 ), ( 248, 286, 324, 362 ), ( 344, 398, 452, 506 ) )
  %c = memref.alloc() : !swizzled
  linalg.fill ins(%zero : i32) outs(%c : !swizzled)
  linalg.matmul ins(%a, %a : !tiled, !tiled) outs(%c : !swizzled)
  %product = vector.transfer_read %c[%c0, %c0], %pad : !swizzled, vector<4x4xi32>
  vector.print %product : vector<4x4xi32>

  // CHECK: ( ( 6, 7, -1 ), ( 10, 11, -1 ) )
  %edge = vector.transfer_read %a[%c1, %c2], %pad : !tiled, vector<2x3xi32>
  vector.print %edge : vector<2x3xi32>

  // CHECK-NEXT: 10
  // CHECK-NEXT: 9
  // CHECK-NEXT: 81
  vector.transfer_write %edge, %c[%c0, %c1] : vector<2x3xi32>, !swizzled
  %old = memref.atomic_rmw addi %pad, %c[%c1, %c1] : (i32, !swizzled) -> i32
  vector.print %old : i32
  %new = memref.load %c[%c1, %c1] : !swizzled
  vector.print %new : i32
  %unused = memref.generic_atomic_rmw %c[%c1, %c1] : !swizzled {
  ^bb0(%x: i32):
    %square = arith.muli %x, %x : i32
    memref.atomic_yield %square : i32
  }
  %squared = affine.load %c[1, 1] : !swizzled
  vector.print %squared : i32

  // A strided layout takes any op.
  // CHECK-NEXT: ( 9, 10 )
  %p = memref.alloca() : !padded
  memref.copy %a, %p : !tiled to !padded
  %box = memref.subview %p[1, 1] [2, 2] [1, 1] : !padded to memref<2x2xi32, strided<[6, 1], offset: 9>>
  %row = vector.load %box[%c1, %c0] : memref<2x2xi32, strided<[6, 1], offset: 9>>, vector<2xi32>
  vector.print %row : vector<2xi32>

  // CHECK-NEXT: -2
  %n = memref.get_global @nibbles : !nibbles
  %nibble = memref.load %n[%c0, %c1] : !nibbles
  %wide = arith.extsi %nibble : i4 to i32
  vector.print %wide : i32

  // CHECK-NEXT: 0
  // CHECK-NEXT: 1
  %f = memref.get_global @flags : !flags
  %no = memref.load %f[%c1] : !flags
  %yes = memref.load %f[%c2] : !flags
  vector.print %no : i1
  vector.print %yes : i1

  // CHECK-NEXT: 15872
  %h = memref.get_global @halves : !halves
  %half = memref.load %h[%c1, %c1] : !halves
  %bits = arith.bitcast %half : f16 to i16
  vector.print %bits : i16

  // CHECK-NEXT: 8
  %b = memref.get_global @blob : !whole
  %second = memref.load %b[%c1] : !whole
  vector.print %second : i32
  memref.dealloc %c : !swizzled
  return
}

{-#
  dialect_resources: {builtin: {blob: "0x040000000700000008000000"}}
#-}
