// A product that is subtracted keeps wide factors: -(-128) is no i8.
// RUN: split-file %s %t
// RUN: tile-run %t/product.mlir --schedule=%t/lift.mlir --check

//--- product.mlir
func.func @f(%A: memref<4x8xi8> {llvm.noalias}, %B: memref<8x4xi8> {llvm.noalias}, %C: memref<4x4xi32>) {
  %least = arith.constant -128 : i8
  affine.store %least, %A[0, 0] : memref<4x8xi8>
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 4 {
      affine.for %k = 0 to 8 {
        %a = affine.load %A[%i, %k] : memref<4x8xi8>
        %b = affine.load %B[%k, %j] : memref<8x4xi8>
        %c = affine.load %C[%i, %j] : memref<4x4xi32>
        %x = arith.extsi %a : i8 to i32
        %y = arith.extsi %b : i8 to i32
        %product = arith.muli %x, %y : i32
        %rest = arith.subi %c, %product : i32
        affine.store %rest, %C[%i, %j] : memref<4x4xi32>
      } {tile.name = "k"}
    } {tile.name = "j"}
  } {tile.name = "i"}
  return
}

//--- lift.mlir
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %i = transform.tile.loop "i" in %root
    %j = transform.tile.loop "j" in %root
    %k = transform.tile.loop "k" in %root
    transform.tile.lift %i, %j, %k
    transform.yield
  }
}
