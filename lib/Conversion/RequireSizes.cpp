//===- RequireSizes.cpp - Testing that operands' sizes agree --------------===//

#include "TileIR/Conversion/Lowering.h"
#include "TileIR/Conversion/Passes.h"
#include "TileIR/Index/IndexExpr.h"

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

/// The size, if it is a constant or a multiple of a dimension of an argument,
/// and so known on entry.
static std::optional<IndexExpr> findSize(Value memref, int64_t dimension) {
  if (!isa<MemRefType>(memref.getType()))
    return std::nullopt;
  IndexExpr size = IndexExpr::sizeOf(memref, dimension);
  if (size.getConstant())
    return size;
  if (size.getTerms().size() != 1 || size.getOffset() != 0)
    return std::nullopt;
  const auto &[atom, factor] = size.getTerms().front();
  if (atom.getKind() != Atom::Kind::Size)
    return std::nullopt;
  if (isa<BlockArgument>(atom.getValue()))
    return size;
  if (auto cast = atom.getValue().getDefiningOp<memref::CastOp>())
    if (auto source = findSize(cast.getSource(), atom.getNumber());
        source && (*source * factor).isValid())
      return *source * factor;
  return std::nullopt;
}

/// Adds the pairs of sizes that index one loop of `op`.
static void
findEqualSizes(linalg::LinalgOp op,
               SmallVector<std::pair<IndexExpr, IndexExpr>> &pairs) {
  SmallVector<std::optional<IndexExpr>> extents(op.getNumLoops());
  for (OpOperand &operand : op->getOpOperands()) {
    for (auto [dimension, subscript] :
         llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults())) {
      auto loop = dyn_cast<AffineDimExpr>(subscript);
      std::optional<IndexExpr> size = findSize(operand.get(), dimension);
      if (!loop || !size)
        continue;
      std::optional<IndexExpr> &extent = extents[loop.getPosition()];
      if (!extent)
        extent = size;
      else if (extent != size &&
               !llvm::is_contained(pairs, std::pair(*extent, *size)))
        pairs.emplace_back(*extent, *size);
    }
  }
}

void tileir::requireMatchingSizes(OpBuilder &builder, func::FuncOp function) {
  SmallVector<std::pair<IndexExpr, IndexExpr>> pairs;
  for (auto op : function.front().getOps<linalg::LinalgOp>())
    findEqualSizes(op, pairs);

  Location loc = function.getLoc();
  builder.setInsertionPointToStart(&function.front());
  for (const auto &[first, second] : pairs) {
    Value lhs = first.materialize(builder, loc);
    Value rhs = second.materialize(builder, loc);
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
