//===- Merge.cpp - Two sibling loops into one -----------------------------===//

#include "Legality.h"

#include "TileIR/Analysis/Speculation.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::tileir;

static bool usesResultOf(Operation *user, Operation *op) {
  return llvm::any_of(op->getUsers(), [&](Operation *other) {
    return user->isAncestor(other);
  });
}

/// Sorts the ops between the loops into those that can go before the first and
/// those that can go behind the second. Returns the latter.
static llvm::Expected<SmallVector<Operation *>> getOpsToDelay(ForOp first,
                                                              ForOp second) {
  SmallVector<Operation *> staying = {first};
  auto mustFollow = [](Operation *later, Operation *earlier) {
    return usesResultOf(later, earlier) || findConflict(earlier, later);
  };
  for (Operation *op = first->getNextNode(); op != second;
       op = op->getNextNode()) {
    if (llvm::none_of(staying,
                      [&](Operation *other) { return mustFollow(op, other); }))
      continue;
    if (mustFollow(second, op))
      return refuse(op, "an op has to stay between the two loops");
    staying.push_back(op);
  }
  staying.erase(staying.begin());
  return staying;
}

/// Joins the guard that ends at `seam` with an equal one that starts there.
static void mergeGuards(RewriterBase &rewriter, Operation *seam) {
  while (auto first = dyn_cast_or_null<GuardOp>(seam)) {
    Operation *next = first->getNextNode();
    while (next && isSafeToSpeculate(next))
      next = next->getNextNode();
    auto second = dyn_cast_or_null<GuardOp>(next);
    if (!second || first.getSlack() != second.getSlack())
      return;
    while (first->getNextNode() != second)
      rewriter.moveOpBefore(first->getNextNode(), first);
    Operation *yield = first.getBody()->getTerminator();
    seam = yield->getPrevNode();
    rewriter.moveOpBefore(second, yield);
    removeGuard(rewriter, second);
  }
}

llvm::Error tileir::merge(RewriterBase &rewriter, ForOp first, ForOp second) {
  for (ForOp loop : {first, second})
    if (llvm::Error refusal = checkReshapeable(loop))
      return refusal;
  if (first->getBlock() != second->getBlock() ||
      !first->isBeforeInBlock(second))
    return refuse(second,
                  "the second loop is not a later sibling of the first");
  std::optional<int64_t> excess =
      (IndexExpr::of(second.getExtent()) - IndexExpr::of(first.getExtent()))
          .getConstant();
  if (!excess)
    return refuse(second, "the extents do not differ by a known number");

  Direction earlier(first.getInductionVar(), second.getInductionVar(),
                    Direction::Earlier);
  SmallVector<Access, 0> seconds = collectAccesses(second);
  for (const Access &lhs : collectAccesses(first))
    for (const Access &rhs : seconds)
      if (auto conflict = AccessPair(lhs, first, rhs, second).find(earlier))
        return refuse(*conflict, "two accesses would change order");
  for (Operation *op = first; op != second; op = op->getNextNode())
    if (llvm::Error refusal = checkCannotStop(op))
      return refusal;
  llvm::Expected<SmallVector<Operation *>> delayed =
      getOpsToDelay(first, second);
  if (!delayed)
    return delayed.takeError();

  if (*excess != 0)
    addIdleIterations(rewriter, *excess > 0 ? first : second, 0,
                      std::abs(*excess));
  for (Operation *op : llvm::reverse(*delayed))
    rewriter.moveOpAfter(op, second);
  while (first->getNextNode() != second)
    rewriter.moveOpBefore(first->getNextNode(), first);
  Operation *yield = first.getBody()->getTerminator();
  Operation *seam = yield->getPrevNode();
  rewriter.eraseOp(second.getBody()->getTerminator());
  rewriter.inlineBlockBefore(second.getBody(), yield, first.getInductionVar());
  inheritHints(rewriter, first, second);
  rewriter.eraseOp(second);
  mergeGuards(rewriter, seam);
  eraseDeadValues(rewriter, first);
  return llvm::Error::success();
}
