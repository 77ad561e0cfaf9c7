//===- TileDialect.td - The tile dialect -------------------*- tablegen -*-===//

#ifndef TILEIR_DIALECT_TILE_TILEDIALECT_TD
#define TILEIR_DIALECT_TILE_TILEDIALECT_TD

include "mlir/IR/OpBase.td"

def Tile_Dialect : Dialect {
  let name = "tile";
  // `mlir::tile` is taken: it is a function upstream.
  let cppNamespace = "::mlir::tileir";
  let summary = "Loop nests in a form that can be scheduled";
  let description = [{
    The `tile` dialect has one loop form, which schedules rearrange and mark,
    guards for the iterations that a rectangle of loops has in excess, and
    views of memory, and ops on whole tiles. Computation stays in `arith` and
    `math`.

    The attribute `tile.name` names a loop, an argument or an allocation for
    schedules.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::vector::VectorDialect"];
  let hasConstantMaterializer = 1;
  let useDefaultTypePrinterParser = 1;
  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral kNameAttr = "tile.name";
    static constexpr ::llvm::StringLiteral kAttrPrefix = "tile.";
  }];
}

class Tile_Op<string mnemonic, list<Trait> traits = []>
    : Op<Tile_Dialect, mnemonic, traits>;

#endif // TILEIR_DIALECT_TILE_TILEDIALECT_TD
