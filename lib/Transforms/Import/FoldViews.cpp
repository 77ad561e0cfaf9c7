//===- FoldViews.cpp - Accesses that go past views ------------------------===//

#include "TileIR/Index/IndexExpr.h"
#include "TileIR/Transforms/Import.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tileir;

using Subscripts = SmallVector<IndexExpr>;

static Subscripts getSourceSubscripts(memref::SubViewOp view,
                                      ArrayRef<IndexExpr> subscripts) {
  llvm::SmallBitVector dropped = view.getDroppedDims();
  Subscripts source;
  for (auto [dimension, offset, stride] :
       llvm::enumerate(view.getMixedOffsets(), view.getMixedStrides())) {
    IndexExpr &subscript = source.emplace_back(IndexExpr::of(offset));
    if (dropped[dimension])
      continue;
    std::optional<int64_t> step = getConstantIntValue(stride);
    subscript =
        step ? subscript + subscripts.front() * *step : IndexExpr::invalid();
    subscripts = subscripts.drop_front();
  }
  return source;
}

static Subscripts getSourceSubscripts(memref::ExpandShapeOp view,
                                      ArrayRef<IndexExpr> subscripts) {
  Subscripts source;
  for (ArrayRef<int64_t> group : view.getReassociationIndices()) {
    IndexExpr &subscript = source.emplace_back(subscripts[group.front()]);
    for (int64_t dimension : group.drop_front()) {
      int64_t size = view.getResultType().getDimSize(dimension);
      subscript = ShapedType::isDynamic(size)
                      ? IndexExpr::invalid()
                      : subscript * size + subscripts[dimension];
    }
  }
  return source;
}

/// Only dropping dimensions of size 1 is linear.
static Subscripts getSourceSubscripts(memref::CollapseShapeOp view,
                                      ArrayRef<IndexExpr> subscripts) {
  Subscripts source(view.getSrcType().getRank());
  for (auto [group, subscript] :
       llvm::zip(view.getReassociationIndices(), subscripts)) {
    bool isPlaced = false;
    for (int64_t dimension : group)
      if (view.getSrcType().getDimSize(dimension) != 1)
        source[dimension] =
            std::exchange(isPlaced, true) ? IndexExpr::invalid() : subscript;
  }
  return source;
}

static Subscripts getSourceSubscripts(memref::TransposeOp view,
                                      ArrayRef<IndexExpr> subscripts) {
  Subscripts source(subscripts.size());
  for (auto [dimension, subscript] : llvm::enumerate(subscripts))
    source[view.getPermutation().getDimPosition(dimension)] = subscript;
  return source;
}

static Subscripts getSourceSubscripts(memref::CastOp view,
                                      ArrayRef<IndexExpr> subscripts) {
  if (!memref::CastOp::canFoldIntoConsumerOp(view))
    return {IndexExpr::invalid()};
  return Subscripts(subscripts);
}

template <typename AccessOp>
static void foldViews(RewriterBase &rewriter, AccessOp access) {
  Value memref = access.getMemref();
  Subscripts subscripts = llvm::map_to_vector(
      access.getIndices(), [](Value index) { return IndexExpr::of(index); });
  while (Operation *view = memref.getDefiningOp()) {
    Subscripts source =
        TypeSwitch<Operation *, Subscripts>(view)
            .template Case<memref::SubViewOp, memref::ExpandShapeOp,
                           memref::CollapseShapeOp, memref::TransposeOp,
                           memref::CastOp>(
                [&](auto op) { return getSourceSubscripts(op, subscripts); })
            .Default([](auto) { return Subscripts{IndexExpr::invalid()}; });
    if (!llvm::all_of(source, std::mem_fn(&IndexExpr::isValid)))
      break;
    memref = view->getOperand(0);
    subscripts = std::move(source);
  }
  if (memref == access.getMemref())
    return;

  rewriter.setInsertionPoint(access);
  SmallVector<Value> indices =
      llvm::map_to_vector(subscripts, [&](const IndexExpr &subscript) {
        return subscript.materialize(rewriter, access.getLoc());
      });
  rewriter.modifyOpInPlace(access, [&] {
    access.getMemrefMutable().assign(memref);
    access.getIndicesMutable().assign(indices);
  });
}

void tileir::foldViewsIntoAccesses(RewriterBase &rewriter, Operation *root) {
  root->walk([&](Operation *op) {
    if (auto load = dyn_cast<memref::LoadOp>(op))
      foldViews(rewriter, load);
    else if (auto store = dyn_cast<memref::StoreOp>(op))
      foldViews(rewriter, store);
  });
}
