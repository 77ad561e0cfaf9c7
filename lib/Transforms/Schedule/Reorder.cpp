//===- Reorder.cpp - Permuting a perfect nest -----------------------------===//

#include "Nest.h"

#include "TileIR/Layout/Try.h"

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

/// Likewise for an order by `keys`: the first that differs falls.
static std::optional<Conflict> findReversed(const AccessPair &pair,
                                            ArrayRef<Value> oldOrder,
                                            ArrayRef<IndexExpr> keys) {
  SmallVector<Direction> directions;
  for (Value rising : oldOrder) {
    directions.emplace_back(rising, Direction::Later);
    for (size_t depth = pair.find(directions) ? 0 : keys.size();
         depth < keys.size(); ++depth) {
      auto falls = [&](Prover &prover) {
        for (const IndexExpr &key : keys.take_front(depth))
          prover.assumeEqual(key, {key, /*primed=*/true});
        prover.assumeAtMost({keys[depth] + 1, /*primed=*/true}, keys[depth]);
      };
      if (std::optional<Conflict> conflict = pair.find(directions, falls))
        return conflict;
    }
    directions.back().sign = Direction::Same;
  }
  return std::nullopt;
}

llvm::Error Nest::checkDependences(Search findReversed) {
  SmallVector<Access, 0> accesses = collectAccesses(loops.front());
  for (const Access &first : accesses) {
    for (const Access &second : accesses) {
      AccessPair pair(first, second, loops.front());
      if (pair.isUnrelated())
        continue;
      std::optional<Conflict> conflict = findReversed(pair);
      if (conflict && !isOneOpenReduction(first, second))
        return refuse(*conflict, "two accesses would change order");
      if (conflict)
        reductions.push_back(*Reduction::match(first.op));
    }
  }
  return llvm::Error::success();
}

static SmallVector<Value> getVariables(ArrayRef<ForOp> loops) {
  return llvm::map_to_vector(loops,
                             [](ForOp loop) { return loop.getInductionVar(); });
}

llvm::Error Nest::checkOrder(ArrayRef<ForOp> order) {
  SmallVector<Value> before = getVariables(loops), after = getVariables(order);
  return checkDependences([&](const AccessPair &pair) {
    return findReversed(pair, before, after);
  });
}

llvm::Error Nest::checkOrder(ArrayRef<IndexExpr> keys) {
  SmallVector<Value> before = getVariables(loops);
  return checkDependences(
      [&](const AccessPair &pair) { return findReversed(pair, before, keys); });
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

llvm::Expected<Nest> Nest::get(ArrayRef<ForOp> members) {
  ForOp outermost = members.front(), innermost = members.front();
  for (ForOp loop : members) {
    if (llvm::count(members, loop) > 1)
      return refuse(loop, "a loop is listed twice");
    if (loop->isAncestor(outermost))
      outermost = loop;
    if (innermost->isAncestor(loop))
      innermost = loop;
  }
  for (ForOp loop : members)
    if (!loop->isAncestor(innermost))
      return refuse(loop, "the loops are not nested in one another");

  Nest nest;
  nest.chain = TILEIR_TRY(getChain(outermost, innermost));
  for (Operation *op : nest.chain) {
    auto loop = dyn_cast<ForOp>(op);
    if (!loop)
      continue;
    if (variesIn(IndexExpr::of(loop.getExtent()), outermost))
      return refuse(loop, "an extent changes within the nest");
    nest.loops.push_back(loop);
  }
  TILEIR_CHECK(checkSinking(nest.chain));
  return nest;
}

void Nest::permute(RewriterBase &rewriter, ArrayRef<ForOp> order) && {
  for (const Reduction &reduction : reductions)
    reduction.prepareToReorder(rewriter);
  OpBuilder::InsertionGuard restore(rewriter);
  ForOp outermost = loops.front(), innermost = loops.back();
  rewriter.setInsertionPoint(outermost);
  for (ForOp loop : loops) {
    if (outermost.isDefinedOutsideOfLoop(loop.getExtent()))
      continue;
    Value extent =
        IndexExpr::of(loop.getExtent()).materialize(rewriter, loop.getLoc());
    rewriter.modifyOpInPlace(loop,
                             [&] { loop.getExtentMutable().assign(extent); });
  }
  sinkIntoInnermost(rewriter, chain);

  // Lay the loops side by side, then nest them again.
  for (ForOp loop : llvm::drop_begin(loops))
    rewriter.moveOpBefore(loop, outermost);
  if (ForOp last = order.back(); last != innermost)
    moveToStart(rewriter, innermost.getBody(), last.getBody());
  for (auto [outer, inner] : llvm::zip(order, order.drop_front()))
    rewriter.moveOpBefore(inner, ForOp(outer).getBody()->getTerminator());
  eraseDeadValues(rewriter, order.front());
}

llvm::Error tileir::reorder(RewriterBase &rewriter, ArrayRef<ForOp> loops) {
  if (loops.empty())
    return llvm::Error::success();
  Nest nest = TILEIR_TRY(Nest::get(loops));
  const ForOp *next = loops.begin();
  SmallVector<ForOp> order =
      llvm::map_to_vector(nest.getLoops(), [&](ForOp loop) {
        return llvm::is_contained(loops, loop) ? *next++ : loop;
      });
  TILEIR_CHECK(nest.checkOrder(order));
  std::move(nest).permute(rewriter, order);
  return llvm::Error::success();
}
