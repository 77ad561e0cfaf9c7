//===- LaunchOps.td - What a launch needs ------------------*- tablegen -*-===//

#ifndef TILEIR_DIALECT_TILE_LAUNCHOPS_TD
#define TILEIR_DIALECT_TILE_LAUNCHOPS_TD

include "TileIR/Dialect/Tile/TileDialect.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Tile_TensorMapType : TypeDef<Tile_Dialect, "TensorMap"> {
  let mnemonic = "tensor_map";
  let summary = "A descriptor for the tensor memory accelerator (TMA)";
  let description = [{
    A kernel takes it by value, as a grid constant. There,
    `builtin.unrealized_conversion_cast` to `!llvm.ptr` gives its address.
  }];
}

def Tile_TensorMapOp : Tile_Op<"tensor_map", [NoMemoryEffect]> {
  let summary = "Describes an array to the tensor memory accelerator";
  let description = [{
    Host code. The source has rank 1 to 5 and an innermost stride of 1. `box`
    is the shape that one copy moves, outermost dimension first. `swizzle` is
    the span of the swizzle in shared memory: 32, 64 or 128 bytes, or 0 for
    none. A load fills what lies outside the source with zeros.

    The source must not be empty, and its address and outer strides must be
    multiples of 16 bytes. Otherwise the function fails with the status for a
    GPU error. The result is valid until the op runs again.

    ```mlir
    %map = tile.tensor_map %a box [64, 64] swizzle 128
        : memref<?x?xf16> -> !tile.tensor_map
    ```
  }];
  let arguments = (ins AnyStridedMemRef:$source, DenseI64ArrayAttr:$box,
                       ConfinedAttr<I64Attr, [IntNonNegative]>:$swizzleBytes);
  let results = (outs Tile_TensorMapType:$result);
  let assemblyFormat = [{
    $source `box` $box `swizzle` $swizzleBytes attr-dict `:` type($source)
    `->` qualified(type($result))
  }];
  let hasVerifier = 1;
}

def Tile_MultiprocessorsOp : Tile_Op<"multiprocessors", [Pure]> {
  let summary = "The number of multiprocessors of the GPU";
  let description = [{
    Host code, for sizing a grid of persistent blocks. The result is at least 1.

    ```mlir
    %count = tile.multiprocessors : index
    ```
  }];
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

#endif // TILEIR_DIALECT_TILE_LAUNCHOPS_TD
