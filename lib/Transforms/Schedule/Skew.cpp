//===- Skew.cpp - Renumbering a loop's iterations -------------------------===//
//
// Both steps only add idle iterations, so they change no order. They make a
// later merge or reorder legal.
//
//===----------------------------------------------------------------------===//

#include "Legality.h"

using namespace mlir;
using namespace mlir::tileir;

void tileir::addIdleIterations(RewriterBase &rewriter, ForOp loop,
                               const IndexExpr &before,
                               const IndexExpr &total) {
  Block *body = loop.getBody();
  IndexExpr extent = IndexExpr::of(loop.getExtent());
  IndexExpr oldIndex = IndexExpr::symbol(loop.getInductionVar()) - before;
  shiftVariable(rewriter, loop, before * -1);
  setExtent(rewriter, loop, extent + total);
  if (before != total)
    guardBlock(rewriter, body, extent - oldIndex - 1);
  if (before != 0)
    guardBlock(rewriter, body, oldIndex);
}

static bool isSmall(int64_t number) { return llvm::isInt<24>(number); }

llvm::Error tileir::shift(RewriterBase &rewriter, ForOp loop,
                          int64_t distance) {
  if (llvm::Error refusal = checkReshapeable(loop))
    return refusal;
  if (distance < 0 || !isSmall(distance))
    return refuse(loop, "the distance must be from 0 to 2^23 - 1");
  addIdleIterations(rewriter, loop, distance, distance);
  return llvm::Error::success();
}

llvm::Error tileir::skew(RewriterBase &rewriter, ForOp inner, ForOp outer,
                         int64_t factor) {
  if (llvm::Error refusal = checkReshapeable(inner))
    return refusal;
  if (!outer->isProperAncestor(inner))
    return refuse(inner, "the loop is not inside the one to skew it by");
  if (!isSmall(factor))
    return refuse(inner, "the factor must be below 2^23 in size");
  IndexExpr last = IndexExpr::of(outer.getExtent()) - 1;
  IndexExpr position = IndexExpr::symbol(outer.getInductionVar());
  IndexExpr total = last * std::abs(factor);
  if (!total.isValid())
    return refuse(outer, "the extent is too large");
  addIdleIterations(rewriter, inner,
                    (factor < 0 ? position - last : position) * factor, total);
  return llvm::Error::success();
}
