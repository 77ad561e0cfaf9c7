//===- TileDialect.cpp - The tile dialect ---------------------------------===//

#include "TileIR/Dialect/Tile/TileOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tileir;

#include "TileIR/Dialect/Tile/TileDialect.cpp.inc"
#include "TileIR/Dialect/Tile/TileEnums.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "TileIR/Dialect/Tile/TileTypes.cpp.inc"

#define GET_OP_CLASSES
#include "TileIR/Dialect/Tile/TileOps.cpp.inc"

namespace {
struct TileInliner : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const final {
    return true;
  }
  /// A promise about one call's buffers does not hold across two calls.
  bool isLegalToInline(Operation *op, Region *, bool, IRMapping &) const final {
    return !isa<RestrictOp>(op);
  }
};
} // namespace

void TileDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "TileIR/Dialect/Tile/TileOps.cpp.inc"
      >();
  addTypes<
#define GET_TYPEDEF_LIST
#include "TileIR/Dialect/Tile/TileTypes.cpp.inc"
      >();
  addInterfaces<TileInliner>();
}

Operation *TileDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                            Type type, Location loc) {
  return arith::ConstantOp::materialize(builder, value, type, loc);
}
