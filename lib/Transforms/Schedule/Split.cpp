//===- Split.cpp - One loop into two nested ones --------------------------===//

#include "Legality.h"

using namespace mlir;
using namespace mlir::tileir;

llvm::Error tileir::checkSplit(ForOp loop, int64_t factor) {
  if (llvm::Error refusal = checkReshapeable(loop))
    return refusal;
  if (factor < 1 || factor > INT32_MAX)
    return refuse(loop, "the factor or the number of parts must be from 1 to "
                        "2^31 - 1");
  if (!IndexExpr::of(loop.getExtent()).ceilDiv(factor).isValid())
    return refuse(loop, "the extent is too large");
  return llvm::Error::success();
}

static LoopPair replaceByPair(RewriterBase &rewriter, ForOp loop,
                              const IndexExpr &count, const IndexExpr &length) {
  OpBuilder::InsertionGuard restore(rewriter);
  Location loc = loop.getLoc();
  rewriter.setInsertionPoint(loop);
  Value innerExtent = length.materialize(rewriter, loc);
  auto outer = ForOp::create(rewriter, loc, count.materialize(rewriter, loc));
  rewriter.setInsertionPointToStart(outer.getBody());
  IndexExpr start =
      length.getConstant()
          ? IndexExpr::symbol(outer.getInductionVar()) * length.getOffset()
          : IndexExpr::symbol(arith::MulIOp::create(
                rewriter, loc, outer.getInductionVar(), innerExtent));
  auto inner = ForOp::create(rewriter, loc, innerExtent);
  rewriter.setInsertionPointToStart(inner.getBody());
  Value index = (start + IndexExpr::symbol(inner.getInductionVar()))
                    .materialize(rewriter, loc);
  if (IndexExpr::multiply(count, length) != IndexExpr::of(loop.getExtent()))
    rewriter.setInsertionPointToStart(
        GuardOp::create(rewriter, loc, index, loop.getExtent()).getBody());

  rewriter.eraseOp(loop.getBody()->getTerminator());
  rewriter.inlineBlockBefore(loop.getBody(), &*rewriter.getInsertionPoint(),
                             index);
  inheritHints(rewriter, outer, loop);
  rewriter.eraseOp(loop);
  return {outer, inner};
}

llvm::Expected<LoopPair> tileir::split(RewriterBase &rewriter, ForOp loop,
                                       int64_t factor) {
  if (llvm::Error refusal = checkSplit(loop, factor))
    return refusal;
  return replaceByPair(rewriter, loop,
                       IndexExpr::of(loop.getExtent()).ceilDiv(factor), factor);
}

llvm::Expected<LoopPair> tileir::splitIntoParts(RewriterBase &rewriter,
                                                ForOp loop, int64_t parts) {
  if (llvm::Error refusal = checkSplit(loop, parts))
    return refusal;
  return replaceByPair(rewriter, loop, parts,
                       IndexExpr::of(loop.getExtent()).ceilDiv(parts));
}
