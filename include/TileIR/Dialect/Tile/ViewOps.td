//===- ViewOps.td - Views of laid-out memrefs --------------*- tablegen -*-===//

#ifndef TILEIR_DIALECT_TILE_VIEWOPS_TD
#define TILEIR_DIALECT_TILE_VIEWOPS_TD

include "TileIR/Dialect/Tile/TileDialect.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/Interfaces/ViewLikeInterface.td"

def Tile_LaidOutMemRef : Type<
    CPred<"::mlir::tileir::layout::MemoryAttr::of($_self) != nullptr">,
    "memref with a #layout.memory", "::mlir::MemRefType">;

class Tile_ViewOp<string mnemonic, list<Trait> traits = []>
    : Tile_Op<mnemonic, !listconcat(traits, [Pure, ViewLikeOpInterface])> {
  let results = (outs Tile_LaidOutMemRef:$result);
  let extraClassDeclaration = [{
    Value getViewSource() { return getSource(); }

    /// The exact layout of the result. Its offset is in terms of the source's
    /// `?offset`, and of `?1`, `?2`, ... for the operands with those numbers.
    ::llvm::Expected<layout::Layout> deriveLayout();
  }];
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Tile_SliceOp : Tile_ViewOp<"slice"> {
  let summary = "A box of a laid-out memref";
  let description = [{
    Views the box that has the result's shape and starts at the given
    subscripts. A start is `c`, or `g * %v + c` for a run-time `%v` that is not
    negative; `g *` and `+ c` may be left out. The box must be inside the
    source.

    The factor `g` tells the algebra how the box is aligned, and with that
    whether it has a layout at all: the op is invalid if not. A swizzle stays
    outside, so the start goes into the offset within it.

    The result type of this and the other views must have the layout that the
    algebra derives, in any spelling; the verifier's message gives it. The type
    may say less about the offset, as `?offset` does, so that views at different
    offsets can meet in a loop or a call.

    ```mlir
    #tiles = #layout.memory<8x8, S[(2,4,2,4):(32,4,16,1)]>
    #tile = #layout.memory<4x4, S[16:1] + 16*?offset>
    %t = tile.slice %a[4 * %i, 4] : memref<8x8xf32, #tiles> to memref<4x4xf32, #tile>
    ```
  }];
  let arguments = (ins Tile_LaidOutMemRef:$source, Variadic<Index>:$starts,
      Arg<DenseI64ArrayAttr, "each g; 0 for a constant start">:$factors,
      Arg<DenseI64ArrayAttr, "each c">:$constants);
  let hasCustomAssemblyFormat = 1;
}

def Tile_PermuteOp : Tile_ViewOp<"permute"> {
  let summary = "A laid-out memref with its dimensions reordered";
  let description = [{
    Dimension k of the result is dimension `permutation[k]` of the source.

    ```mlir
    %t = tile.permute %a [1, 0] : memref<4x8xf32, #layout.memory<4x8, S[32:1]>>
        to memref<8x4xf32, #layout.memory<8x4, S[(8,4):(1,8)]>>
    ```
  }];
  let arguments = (ins Tile_LaidOutMemRef:$source,
                       DenseI64ArrayAttr:$permutation);
  let assemblyFormat =
      "$source $permutation attr-dict `:` type($source) `to` type($result)";
}

def Tile_ReshapeOp : Tile_ViewOp<"reshape"> {
  let summary = "A laid-out memref in another shape";
  let description = [{
    Keeps the elements in row-major order. Any shape of the same size will do,
    because a layout has no shape of its own.

    ```mlir
    %r = tile.reshape %a : memref<4x6xf32, #layout.memory<4x6, S[(4,6):(1,4)]>>
        to memref<3x8xf32, #layout.memory<3x8, S[(4,6):(1,4)]>>
    ```
  }];
  let arguments = (ins Tile_LaidOutMemRef:$source);
  let assemblyFormat = "$source attr-dict `:` type($source) `to` type($result)";
}

def Tile_ReinterpretOp : Tile_ViewOp<"reinterpret"> {
  let summary = "The bits of a laid-out memref as another element type";
  let description = [{
    Unpacks each element into narrower ones, or packs neighbours in the last
    dimension into a wider one, low bits first. Widths are powers of two. To be
    packed, neighbours must be consecutive and aligned in memory.

    ```mlir
    %w = tile.reinterpret %a : memref<8x8xf16, #layout.memory<8x8, S[(8,8):(10,1)]>>
        to memref<8x4xi32, #layout.memory<8x4, S[(8,4):(5,1)], storage = f16>>
    ```
  }];
  let arguments = (ins Tile_LaidOutMemRef:$source);
  let assemblyFormat = "$source attr-dict `:` type($source) `to` type($result)";
}

#endif // TILEIR_DIALECT_TILE_VIEWOPS_TD
