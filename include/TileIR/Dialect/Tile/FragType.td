//===- FragType.td - Tiles as values -----------------------*- tablegen -*-===//

#ifndef TILEIR_DIALECT_TILE_FRAGTYPE_TD
#define TILEIR_DIALECT_TILE_FRAGTYPE_TD

include "TileIR/Dialect/Tile/TileDialect.td"
include "mlir/IR/AttrTypeBase.td"

def Tile_FragType : TypeDef<Tile_Dialect, "Frag"> {
  let mnemonic = "frag";
  let summary = "A tile in the registers of a block's threads";
  let description = [{
    Each extent is a power of two, and there are at most 2^20 elements. They are
    signless integers, indices or floats.

    The layout says which thread holds which element. It may use the axes
    inside a block, and `m` for the register. It never changes a result, and is
    inferred when left out. Where an op needs another layout than its operand
    has, the compiler converts.

    ```mlir
    !tile.frag<64x128xf32>
    !tile.frag<16x8xf32, #layout.map<S[(2,8,4,2):(2,4@laneid,1@laneid,1)]>>
    ```
  }];
  let parameters = (ins ArrayRefParameter<"int64_t">:$shape,
      "::mlir::Type":$elementType,
      OptionalParameter<"::mlir::tileir::layout::MapAttr">:$layout);
  let skipDefaultBuilders = 1;
  let builders = [
    TypeBuilderWithInferredContext<(ins "::llvm::ArrayRef<int64_t>":$shape,
        "::mlir::Type":$elementType,
        CArg<"::mlir::tileir::layout::MapAttr", "{}">:$layout), [{
      return $_get(elementType.getContext(), shape, elementType, layout);
    }]>
  ];
  let extraClassDeclaration = [{
    static constexpr int64_t kMaxElements = 1 << 20;

    int64_t getRank() const { return getShape().size(); }
    int64_t getNumElements() const;
  }];
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

/// An op that works on whole tiles.
def WholeTile : NativeOpTrait<"WholeTile">;

class Tile_FragOp<string mnemonic, list<Trait> traits = []>
    : Tile_Op<mnemonic, !listconcat(traits, [WholeTile])>;

#endif // TILEIR_DIALECT_TILE_FRAGTYPE_TD
