// Callers pass the physical arrays. Holes in a result are zero.

// RUN: tile-compile %s --emit=header -o - | FileCheck %s
// RUN: tile-run %s --check
// RUN: %python %S/Inputs/physical_arrays.py %s %t

!tiled = memref<16x32xf32, #layout.memory<16x32, S[(4,4,4,8):(128,8,32,1)]>>
!swizzled = memref<32x32xf32, #layout.memory<32x32, swizzle(2,3,3)>>
!padded = memref<16x32xf32, #layout.memory<16x32, S[(16,32):(1,17)]>>

// CHECK: arg0: memref<512xf32> that holds memref<16x32xf32, #layout.memory<16x32, S[(4,4,4,8):(128,8,32,1)]>>
// CHECK: result0: memref<543xf32> that holds memref<16x32xf32, #layout.memory<16x32, S[(16,32):(1,17)]>>
// CHECK: int tileir_product(
func.func @product(%a: !tiled {llvm.noalias}, %b: !swizzled {llvm.noalias}) -> !padded {
  %zero = arith.constant 0.0 : f32
  %c = memref.alloc() : !padded
  linalg.fill ins(%zero : f32) outs(%c : !padded)
  linalg.matmul ins(%a, %b : !tiled, !swizzled) outs(%c : !padded)
  return %c : !padded
}
