//===- Reorder.cpp - Permuting a perfect nest -----------------------------===//

#include "Legality.h"

#include "TileIR/Analysis/Reduction.h"

using namespace mlir;
using namespace mlir::tileir;

/// The loops and guards from `outermost` down to `innermost`.
static llvm::Expected<SmallVector<Operation *>> getChain(ForOp outermost,
                                                         ForOp innermost) {
  SmallVector<Operation *> chain = {outermost};
  while (chain.back() != innermost) {
    Operation *child = getOnlyChild(chain.back());
    if (!child)
      return refuse(chain.back(), "the loops are not perfectly nested; "
                                  "distribute them first");
    chain.push_back(child);
  }
  return chain;
}

/// Checks that the loads between the loops can move into the innermost.
static llvm::Error checkSinking(ArrayRef<Operation *> chain) {
  for (auto [parent, child] : llvm::zip(chain, chain.drop_front()))
    for (auto load : parent->getRegion(0).getOps<memref::LoadOp>())
      if (std::optional<Conflict> conflict = findConflict(load, child))
        return refuse(*conflict, "a load between the loops would see a "
                                 "different value inside them");
  return llvm::Error::success();
}

SmallVector<ForOp> tileir::getPermutableBand(ForOp loop) {
  SmallVector<ForOp> band = {loop};
  for (Operation *op = loop; Operation *child = getOnlyChild(op); op = child) {
    if (llvm::errorToBool(checkSinking({op, child})))
      break;
    if (auto inner = dyn_cast<ForOp>(child)) {
      if (variesIn(IndexExpr::of(inner.getExtent()), loop))
        break;
      band.push_back(inner);
    }
  }
  return band;
}

/// A dependence whose ends would change places. Its distance first leaves 0 in
/// one loop of the old order, upwards, and in another of the new, downwards.
static std::optional<Conflict> findReversed(const AccessPair &pair,
                                            ArrayRef<Value> oldOrder,
                                            ArrayRef<Value> newOrder) {
  for (auto [oldDepth, rising] : llvm::enumerate(oldOrder)) {
    for (auto [newDepth, falling] : llvm::enumerate(newOrder)) {
      if (falling == rising)
        break;
      if (llvm::is_contained(oldOrder.take_front(oldDepth), falling))
        continue;
      SmallVector<Direction> directions = {{rising, Direction::Later},
                                           {falling, Direction::Earlier}};
      for (Value outer : llvm::concat<const Value>(
               oldOrder.take_front(oldDepth), newOrder.take_front(newDepth)))
        directions.emplace_back(outer, Direction::Same);
      if (std::optional<Conflict> conflict = pair.find(directions))
        return conflict;
    }
  }
  return std::nullopt;
}

/// Returns the reductions whose updates change order.
static llvm::Expected<SmallVector<Reduction, 1>>
checkDependences(ArrayRef<ForOp> oldOrder, ArrayRef<ForOp> newOrder) {
  auto getVariables = [](ArrayRef<ForOp> loops) {
    return llvm::map_to_vector(
        loops, [](ForOp loop) { return loop.getInductionVar(); });
  };
  SmallVector<Value> before = getVariables(oldOrder),
                     after = getVariables(newOrder);
  SmallVector<Access, 0> accesses = collectAccesses(oldOrder.front());
  SmallVector<Reduction, 1> reordered;
  for (const Access &first : accesses) {
    for (const Access &second : accesses) {
      AccessPair pair(first, second, oldOrder.front());
      if (pair.isUnrelated())
        continue;
      std::optional<Conflict> conflict = findReversed(pair, before, after);
      if (conflict && !isOneOpenReduction(first, second))
        return refuse(*conflict, "two accesses would change order");
      if (conflict)
        reordered.push_back(*Reduction::match(first.op));
    }
  }
  return reordered;
}

/// Moves all but the terminator of `from` to the start of `to`, and but `kept`.
static void moveToStart(RewriterBase &rewriter, Block *from, Block *to,
                        Operation *kept = nullptr) {
  Operation *start = &to->front();
  for (Operation &op : llvm::make_early_inc_range(from->without_terminator()))
    if (&op != kept)
      rewriter.moveOpBefore(&op, start);
}

/// Leaves nothing but loops in `chain`, until the body of the last.
static void sinkIntoInnermost(RewriterBase &rewriter,
                              ArrayRef<Operation *> chain) {
  Operation *child = chain.back();
  Block *body = cast<ForOp>(child).getBody();
  for (Operation *parent : llvm::reverse(chain.drop_back())) {
    moveToStart(rewriter, &parent->getRegion(0).front(), body, child);
    auto guard = dyn_cast<GuardOp>(parent);
    if (!guard) {
      child = parent;
      continue;
    }
    rewriter.moveOpBefore(child, guard);
    moveToStart(rewriter, body, guard.getBody());
    rewriter.moveOpBefore(guard, body->getTerminator());
  }
}

llvm::Error tileir::reorder(RewriterBase &rewriter, ArrayRef<ForOp> loops) {
  if (loops.empty())
    return llvm::Error::success();
  ForOp outermost = loops.front(), innermost = loops.front();
  for (ForOp loop : loops) {
    if (llvm::count(loops, loop) > 1)
      return refuse(loop, "a loop is listed twice");
    if (loop->isAncestor(outermost))
      outermost = loop;
    if (innermost->isAncestor(loop))
      innermost = loop;
  }
  for (ForOp loop : loops)
    if (!loop->isAncestor(innermost))
      return refuse(loop, "the loops are not nested in one another");
  llvm::Expected<SmallVector<Operation *>> chain =
      getChain(outermost, innermost);
  if (!chain)
    return chain.takeError();

  SmallVector<ForOp> oldOrder, newOrder;
  const ForOp *next = loops.begin();
  for (Operation *op : *chain) {
    auto loop = dyn_cast<ForOp>(op);
    if (!loop)
      continue;
    if (variesIn(IndexExpr::of(loop.getExtent()), outermost))
      return refuse(loop, "an extent changes within the nest");
    oldOrder.push_back(loop);
    newOrder.push_back(llvm::is_contained(loops, loop) ? *next++ : loop);
  }
  if (llvm::Error refusal = checkSinking(*chain))
    return refusal;
  auto reordered = checkDependences(oldOrder, newOrder);
  if (!reordered)
    return reordered.takeError();

  for (const Reduction &reduction : *reordered)
    reduction.prepareToReorder(rewriter);
  OpBuilder::InsertionGuard restore(rewriter);
  rewriter.setInsertionPoint(outermost);
  for (ForOp loop : oldOrder) {
    if (outermost.isDefinedOutsideOfLoop(loop.getExtent()))
      continue;
    Value extent =
        IndexExpr::of(loop.getExtent()).materialize(rewriter, loop.getLoc());
    rewriter.modifyOpInPlace(loop,
                             [&] { loop.getExtentMutable().assign(extent); });
  }
  sinkIntoInnermost(rewriter, *chain);

  // Lay the loops side by side, then nest them again.
  for (ForOp loop : llvm::drop_begin(oldOrder))
    rewriter.moveOpBefore(loop, outermost);
  if (newOrder.back() != innermost)
    moveToStart(rewriter, innermost.getBody(), newOrder.back().getBody());
  for (auto [outer, inner] : llvm::zip(newOrder, llvm::drop_begin(newOrder)))
    rewriter.moveOpBefore(inner, outer.getBody()->getTerminator());
  eraseDeadValues(rewriter, newOrder.front());
  return llvm::Error::success();
}
