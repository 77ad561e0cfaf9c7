//===- FragAccessOps.td - Tiles in memory ------------------*- tablegen -*-===//

#ifndef TILEIR_DIALECT_TILE_FRAGACCESSOPS_TD
#define TILEIR_DIALECT_TILE_FRAGACCESSOPS_TD

include "TileIR/Dialect/Tile/FragType.td"
include "TileIR/Interfaces/IndexInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

// An access to a window of a memref: see `tile.load`.
class Tile_WindowOp<string mnemonic, list<Trait> traits = []>
    : Tile_FragOp<mnemonic, !listconcat(traits, [AttrSizedOperandSegments,
          DeclareOpInterfaceMethods<SubscriptedAccessOpInterface>])> {
  dag window = (ins Variadic<Index>:$starts,
      OptionalAttr<DenseI64ArrayAttr>:$along, Variadic<Index>:$ends);
  string windowFormat = [{
    $memref `[` $starts `]` (`along` $along^)? (`until` ` ` `[` $ends^ `]`)?
  }];
  string maskFormat = " (`mask` `(` $mask^ `:` qualified(type($mask)) `)`)? ";
  let hasVerifier = 1;
}

class Tile_Fills<string from> : OptionalTypesMatchWith<
    "the fill value is an element", from, "fill",
    "::llvm::cast<FragType>($_self).getElementType()">;

def Tile_LoadOp : Tile_WindowOp<"load", [Tile_Fills<"result">]> {
  let summary = "Loads a window of a memref as a tile";
  let description = [{
    The window starts at `starts` and has the tile's shape. Dimension k of the
    tile runs along dimension `along[k]` of the memref; by default the tile has
    the memref's last dimensions.

    An element is left out if it is outside the memref, if its subscript along
    tile dimension k is `ends[k]` or more, or if `mask` is false there. It is
    not read, and the tile has `fill`, by default zero, in its place.

    ```mlir
    %x = tile.load %X[%head, %row, %c0] : memref<?x?x64xf16>, !tile.frag<128x64xf16>
    %y = tile.load %Y[%i, %j] along [1, 0] until [%n, %m] fill %lowest
        : memref<?x?xf32>, !tile.frag<32x32xf32>
    ```
  }];
  let arguments = !con((ins Arg<AnyMemRef, "", [MemRead]>:$memref), window,
      (ins Optional<Tile_FragType>:$mask, Optional<AnyType>:$fill));
  let results = (outs Tile_FragType:$result);
  let assemblyFormat = windowFormat # maskFormat # [{
    (`fill` $fill^)? attr-dict `:` type($memref) `,` qualified(type($result))
  }];
  let builders = [
    OpBuilder<(ins "FragType":$type, "const Window &":$window,
                   CArg<"Value", "{}">:$fill)>
  ];
}

class Tile_WriteOp<string mnemonic, list<OpVariableDecorator> effects>
    : Tile_WindowOp<mnemonic> {
  let arguments = !con(
      (ins Tile_FragType:$value, Arg<AnyMemRef, "", effects>:$memref), window,
      (ins Optional<Tile_FragType>:$mask));
  let assemblyFormat = "$value `,` " # windowFormat # maskFormat #
      "attr-dict `:` type($memref) `,` qualified(type($value))";
  let builders = [OpBuilder<(ins "Value":$value, "const Window &":$window)>];
}

def Tile_StoreOp : Tile_WriteOp<"store", [MemWrite]> {
  let summary = "Stores a tile to a window of a memref";
  let description = [{
    The window is as for `tile.load`. Elements that are left out are not
    written.

    ```mlir
    tile.store %y, %Y[%row, %column] : memref<?x?xf32>, !tile.frag<64x64xf32>
    ```
  }];
}

def Tile_AtomicAddOp : Tile_WriteOp<"atomic_add", [MemRead, MemWrite]> {
  let summary = "Adds a tile to a window of a memref";
  let description = [{
    The window is as for `tile.load`. Each element is added atomically, and the
    order of such additions is open, so several blocks may add to one element.

    ```mlir
    tile.atomic_add %part, %Sum[%column] : memref<?xf32>, !tile.frag<128xf32>
    ```
  }];
}

def Tile_CopyOp : Tile_WindowOp<"copy"> {
  let summary = "Fills a buffer from a window of a memref";
  let description = [{
    Means a `tile.load` of the target's shape, and a store of that to all of the
    target. From global to shared memory the copy runs asynchronously, and the
    compiler waits for it before the target is read.

    ```mlir
    tile.copy %K[%head, %row, %c0] into %keys : memref<?x?x64xf16>, memref<128x64xf16>
    ```
  }];
  let arguments = !con((ins Arg<AnyMemRef, "", [MemRead]>:$memref), window,
      (ins Arg<AnyStaticShapeMemRef, "", [MemWrite]>:$target));
  let assemblyFormat = windowFormat #
      "`into` $target attr-dict `:` type($memref) `,` type($target)";
  let builders = [OpBuilder<(ins "const Window &":$window, "Value":$target)>];
}

def Tile_GatherOp : Tile_FragOp<"gather", [AttrSizedOperandSegments,
    Tile_Fills<"result">]> {
  let summary = "Loads each element of a tile from a place of its own";
  let description = [{
    There is a tile of subscripts, of the result's shape, for each dimension of
    the memref. An element outside the memref, or where `mask` is false, is not
    read, and the result has `fill`, by default zero, in its place.

    ```mlir
    %rows = tile.gather %Table[%words, %columns : !indices, !indices]
        : memref<?x64xf32>, !tile.frag<32x64xf32>
    ```
  }];
  let arguments = (ins Arg<AnyMemRef, "", [MemRead]>:$memref,
      Variadic<Tile_FragType>:$indices, Optional<Tile_FragType>:$mask,
      Optional<AnyType>:$fill);
  let results = (outs Tile_FragType:$result);
  let assemblyFormat = [{
    $memref `[` ($indices^ `:` qualified(type($indices)))? `]`
    (`mask` `(` $mask^ `:` qualified(type($mask)) `)`)? (`fill` $fill^)?
    attr-dict `:` type($memref) `,` qualified(type($result))
  }];
  let hasVerifier = 1;
}

#endif // TILEIR_DIALECT_TILE_FRAGACCESSOPS_TD
