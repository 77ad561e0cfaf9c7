//===- Split.cpp - One loop into two nested ones --------------------------===//

#include "Legality.h"

using namespace mlir;
using namespace mlir::tileir;

llvm::Expected<LoopPair> tileir::split(RewriterBase &rewriter, ForOp loop,
                                       int64_t factor) {
  if (llvm::Error refusal = checkReshapeable(loop))
    return refusal;
  if (factor < 1 || factor > INT32_MAX)
    return refuse(loop, "the factor must be from 1 to 2^31 - 1");
  IndexExpr extent = IndexExpr::of(loop.getExtent());
  IndexExpr count = extent.ceilDiv(factor);
  if (!count.isValid())
    return refuse(loop, "the extent is too large");

  OpBuilder::InsertionGuard restore(rewriter);
  Location loc = loop.getLoc();
  rewriter.setInsertionPoint(loop);
  Value innerExtent = IndexExpr(factor).materialize(rewriter, loc);
  auto outer = ForOp::create(rewriter, loc, count.materialize(rewriter, loc));
  rewriter.setInsertionPointToStart(outer.getBody());
  auto inner = ForOp::create(rewriter, loc, innerExtent);
  rewriter.setInsertionPointToStart(inner.getBody());
  Value index = (IndexExpr::symbol(outer.getInductionVar()) * factor +
                 IndexExpr::symbol(inner.getInductionVar()))
                    .materialize(rewriter, loc);
  if (count * factor != extent)
    rewriter.setInsertionPointToStart(
        GuardOp::create(rewriter, loc, index, loop.getExtent()).getBody());

  rewriter.eraseOp(loop.getBody()->getTerminator());
  rewriter.inlineBlockBefore(loop.getBody(), &*rewriter.getInsertionPoint(),
                             index);
  inheritHints(rewriter, outer, loop);
  rewriter.eraseOp(loop);
  return LoopPair{outer, inner};
}
