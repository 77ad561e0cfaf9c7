//===- FragOps.td - Computing with tiles -------------------*- tablegen -*-===//

#ifndef TILEIR_DIALECT_TILE_FRAGOPS_TD
#define TILEIR_DIALECT_TILE_FRAGOPS_TD

include "TileIR/Dialect/Tile/FragType.td"
include "mlir/Dialect/Vector/IR/VectorAttributes.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/Interfaces/ViewLikeInterface.td"

def Tile_SplatOp : Tile_FragOp<"splat", [Pure,
    TypesMatchWith<"the value is an element", "result", "value",
                   "::llvm::cast<FragType>($_self).getElementType()">]> {
  let summary = "A tile with one value everywhere";
  let description = [{
    ```mlir
    %zeros = tile.splat %zero : !tile.frag<64x64xf32>
    ```
  }];
  let arguments = (ins AnyType:$value);
  let results = (outs Tile_FragType:$result);
  let assemblyFormat = "$value attr-dict `:` qualified(type($result))";
}

def Tile_IotaOp : Tile_FragOp<"iota", [Pure]> {
  let summary = "A tile of each element's position along one dimension";
  let description = [{
    The elements are indices, or integers, which wrap.

    ```mlir
    %columns = tile.iota 1 : !tile.frag<1x64xindex>
    ```
  }];
  let arguments = (ins I64Attr:$dimension);
  let results = (outs Tile_FragType:$result);
  let assemblyFormat = "$dimension attr-dict `:` qualified(type($result))";
  let hasVerifier = 1;
}

def Tile_MapOp : Tile_FragOp<"map", [RecursiveMemoryEffects, SingleBlock]> {
  let summary = "Computes each element of a tile from those of others";
  let description = [{
    The body runs once for each element of the result. It may use numbers from
    outside, but must not touch memory. Operands have the result's rank, and are
    repeated along the dimensions in which their extent is 1.

    ```mlir
    %p = tile.map (%s = %scores : !tile.frag<64x64xf32>,
                   %m = %top : !tile.frag<64x1xf32>) -> !tile.frag<64x64xf16> {
      %below = arith.subf %s, %m : f32
      %weight = math.exp %below : f32
      %half = arith.truncf %weight : f32 to f16
      tile.yield %half : f16
    }
    ```
  }];
  let arguments = (ins Variadic<Tile_FragType>:$inputs);
  let results = (outs Tile_FragType:$result);
  let regions = (region SizedRegion<1>:$region);
  let skipDefaultBuilders = 1;
  let builders = [
    // The element type is that of what `compute` returns.
    OpBuilder<(ins "ArrayRef<int64_t>":$shape, "ValueRange":$inputs,
        "function_ref<Value(ImplicitLocOpBuilder &, ValueRange)>":$compute)>
  ];
  let extraClassDeclaration = [{
    /// Builds a copy of the body for these elements, and returns its result.
    Value buildElement(OpBuilder &builder, ValueRange elements);
  }];
  let hasCustomAssemblyFormat = 1;
  let hasRegionVerifier = 1;
}

// Moves elements, and computes nothing.
class Tile_RearrangeOp<string mnemonic, dag more = (ins), string syntax = "">
    : Tile_FragOp<mnemonic, [Pure]> {
  let arguments = !con((ins Tile_FragType:$source), more);
  let results = (outs Tile_FragType:$result);
  let assemblyFormat = "$source " # syntax #
      " attr-dict `:` qualified(type($source)) `to` qualified(type($result))";
  let hasVerifier = 1;
}

def Tile_BroadcastOp : Tile_RearrangeOp<"broadcast"> {
  let summary = "Repeats a tile along the dimensions in which its extent is 1";
  let description = [{
    ```mlir
    %all = tile.broadcast %row : !tile.frag<1x64xf32> to !tile.frag<32x64xf32>
    ```
  }];
}

def Tile_TransposeOp : Tile_RearrangeOp<"transpose",
    (ins DenseI64ArrayAttr:$permutation), "$permutation"> {
  let summary = "Reorders the dimensions of a tile";
  let description = [{
    Dimension k of the result is dimension `permutation[k]` of the source.

    ```mlir
    %t = tile.transpose %x [1, 0] : !tile.frag<32x64xf32> to !tile.frag<64x32xf32>
    ```
  }];
  let builders = [
    OpBuilder<(ins "Value":$source, "ArrayRef<int64_t>":$permutation)>
  ];
}

def Tile_ShapeCastOp : Tile_RearrangeOp<"shape_cast"> {
  let summary = "A tile in another shape";
  let description = [{
    Keeps the elements in row-major order.

    ```mlir
    %column = tile.shape_cast %x : !tile.frag<64xf32> to !tile.frag<64x1xf32>
    ```
  }];
  let builders = [OpBuilder<(ins "Value":$source, "ArrayRef<int64_t>":$shape)>];
  let hasFolder = 1;
}

def Tile_ExtractOp : Tile_RearrangeOp<"extract",
    (ins DenseI64ArrayAttr:$offsets), "`` $offsets"> {
  let summary = "A slice of a tile";
  let description = [{
    Each offset is a multiple of the result's extent in that dimension.

    ```mlir
    %right = tile.extract %x[0, 32] : !tile.frag<64x64xf32> to !tile.frag<64x32xf32>
    ```
  }];
}

def Tile_ConvertOp : Tile_RearrangeOp<"convert"> {
  let summary = "The same tile in another layout";
  let description = [{
    ```mlir
    %spread = tile.convert %x : !tile.frag<16x8xf32> to !tile.frag<16x8xf32, #acc>
    ```
  }];
}

def Tile_ReduceOp : Tile_FragOp<"reduce", [Pure]> {
  let summary = "Combines the elements along some dimensions";
  let description = [{
    The result has the source's rank. The dimensions in which its extent is 1
    are reduced, in an order that is left open.

    ```mlir
    %top = tile.reduce <maxnumf> %x : !tile.frag<64x128xf32> to !tile.frag<64x1xf32>
    ```
  }];
  let arguments = (ins Vector_CombiningKindAttr:$kind, Tile_FragType:$source);
  let results = (outs Tile_FragType:$result);
  let assemblyFormat = [{
    $kind $source attr-dict `:` qualified(type($source)) `to`
    qualified(type($result))
  }];
  let hasVerifier = 1;
}

def Tile_Matrix : AnyTypeOf<[Tile_FragType, AnyStaticShapeMemRef]>;

def Tile_DotOp : Tile_FragOp<"dot", [AllTypesMatch<["sum", "result"]>,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Adds a matrix product to a tile";
  let description = [{
    Gives `sum + lhs * rhs` for an MxK `lhs` and a KxN `rhs`. A factor is a tile
    or a whole buffer, and is given the other way round if `transposed`. Both
    have one element type, and are extended to that of `sum`, integers with
    their sign. The order of the additions is left open, and products need not
    be rounded.

    With `tf32`, factors of type `f32` are first rounded to 10 bits of mantissa,
    so that tensor cores can take them.

    ```mlir
    %scores = tile.dot %queries, %keys transposed, %zeros
        : memref<128x64xf16>, memref<64x64xf16>, !tile.frag<128x64xf32>
    ```
  }];
  let arguments = (ins Tile_Matrix:$lhs, Tile_Matrix:$rhs, Tile_FragType:$sum,
      UnitAttr:$lhsTransposed, UnitAttr:$rhsTransposed, UnitAttr:$tf32);
  let results = (outs Tile_FragType:$result);
  let assemblyFormat = [{
    (`tf32` $tf32^)? $lhs (`transposed` $lhsTransposed^)? `,`
    $rhs (`transposed` $rhsTransposed^)? `,` $sum attr-dict `:`
    type($lhs) `,` type($rhs) `,` qualified(type($result))
  }];
  let extraClassDeclaration = [{
    /// K.
    int64_t getDepth();
    Type getFactorType();
  }];
  let hasVerifier = 1;
}

def Tile_PlaceOp : Tile_Op<"place", [Pure, ViewLikeOpInterface]> {
  let summary = "A buffer at an offset in an array of bytes";
  let description = [{
    Like `memref.view`, but the result may have a layout. The compiler makes
    these ops to share out a block's shared memory, at offsets that are aligned
    for any access to the result.

    ```mlir
    %stage = tile.place %ring[%offset] : memref<49152xi8> to memref<128x64xf16, #swizzled>
    ```
  }];
  let arguments = (ins MemRefRankOf<[I8], [1]>:$source, Index:$offset);
  let results = (outs AnyStaticShapeMemRef:$result);
  let assemblyFormat = [{
    $source `[` $offset `]` attr-dict `:` type($source) `to` type($result)
  }];
  let extraClassDeclaration = [{ Value getViewSource() { return getSource(); } }];
}

#endif // TILEIR_DIALECT_TILE_FRAGOPS_TD
