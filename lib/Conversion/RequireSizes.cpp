//===- RequireSizes.cpp - Testing that operands' sizes agree --------------===//

#include "TileIR/Conversion/Lowering.h"
#include "TileIR/Conversion/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_REQUIRESIZESPASS
#include "TileIR/Conversion/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

namespace {
/// A size that is known on entry: a constant, or a dimension of an argument.
struct Size {
  Value argument;
  int64_t dimensionOrConstant;

  bool operator==(const Size &) const = default;
};
} // namespace

static std::optional<Size> findSize(Value memref, int64_t dimension) {
  auto type = dyn_cast<MemRefType>(memref.getType());
  if (!type)
    return std::nullopt;
  if (!type.isDynamicDim(dimension))
    return Size{nullptr, type.getDimSize(dimension)};
  if (isa<BlockArgument>(memref))
    return Size{memref, dimension};
  if (auto cast = memref.getDefiningOp<memref::CastOp>())
    return findSize(cast.getSource(), dimension);
  if (auto alloc = memref.getDefiningOp<memref::AllocOp>()) {
    Value size = alloc.getDynamicSizes()[type.getDynamicDimIndex(dimension)];
    if (auto dim = size.getDefiningOp<memref::DimOp>();
        dim && dim.getConstantIndex())
      return findSize(dim.getSource(), *dim.getConstantIndex());
  }
  return std::nullopt;
}

/// Adds the pairs of sizes that index one loop of `op`.
static void findEqualSizes(linalg::LinalgOp op,
                           SmallVector<std::pair<Size, Size>> &pairs) {
  SmallVector<std::optional<Size>> extents(op.getNumLoops());
  for (OpOperand &operand : op->getOpOperands()) {
    for (auto [dimension, subscript] :
         llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults())) {
      auto loop = dyn_cast<AffineDimExpr>(subscript);
      std::optional<Size> size = findSize(operand.get(), dimension);
      if (!loop || !size)
        continue;
      std::optional<Size> &extent = extents[loop.getPosition()];
      if (!extent)
        extent = size;
      else if (extent != size &&
               !llvm::is_contained(pairs, std::pair(*extent, *size)))
        pairs.emplace_back(*extent, *size);
    }
  }
}

void tileir::requireMatchingSizes(OpBuilder &builder, func::FuncOp function) {
  SmallVector<std::pair<Size, Size>> pairs;
  for (auto op : function.front().getOps<linalg::LinalgOp>())
    findEqualSizes(op, pairs);

  Location loc = function.getLoc();
  builder.setInsertionPointToStart(&function.front());
  auto materialize = [&](Size size) -> Value {
    if (size.argument)
      return memref::DimOp::create(builder, loc, size.argument,
                                   size.dimensionOrConstant);
    return arith::ConstantIndexOp::create(builder, loc,
                                          size.dimensionOrConstant);
  };
  for (auto [first, second] : pairs) {
    Value lhs = materialize(first), rhs = materialize(second);
    require(
        builder, loc,
        arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::eq, lhs, rhs),
        Status::BadSize);
  }
}

namespace {
struct RequireSizesPass : tileir::impl::RequireSizesPassBase<RequireSizesPass> {
  void runOnOperation() override {
    OpBuilder builder(&getContext());
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (!function.isExternal())
        requireMatchingSizes(builder, function);
  }
};
} // namespace
