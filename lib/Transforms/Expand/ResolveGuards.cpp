//===- ResolveGuards.cpp - Guards to bounds and versions ------------------===//

#include "TileIR/Analysis/Domain.h"
#include "TileIR/Transforms/Expand.h"
#include "TileIR/Transforms/LoopUtils.h"
#include "TileIR/Transforms/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_RESOLVEGUARDSPASS
#include "TileIR/Transforms/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

static SmallVector<ForOp> getLockstepLoopsAround(Operation *op) {
  return llvm::filter_to_vector(getEnclosingLoops(op),
                                [](ForOp loop) { return loop.isLockstep(); });
}

/// Whether `expr` is one number for all that run in step where `op` is.
static bool isUniformAt(const IndexExpr &expr, Operation *op) {
  SmallVector<ForOp> lockstep = getLockstepLoopsAround(op);
  return lockstep.empty() || isUniformIn(expr, lockstep.front());
}

/// `min(lhs, rhs)`, or just one of them if that is always the lesser at `op`.
static IndexExpr getLesser(const IndexExpr &lhs, const IndexExpr &rhs,
                           Operation *op) {
  Prover prover = getProverAt(op);
  if (prover.provesAtMost(lhs, rhs))
    return lhs;
  return prover.provesAtMost(rhs, lhs) ? rhs : IndexExpr::min(lhs, rhs);
}

/// Drops the iterations of `loop` before `start`, or none if that is negative.
static void skipTo(RewriterBase &rewriter, ForOp loop, IndexExpr start) {
  if (!getProverAt(loop).provesAtMost(0, start))
    start = IndexExpr::max(start, 0);
  setExtent(rewriter, loop, IndexExpr::of(loop.getExtent()) - start);
  shiftVariable(rewriter, loop, start);
}

/// Limits `loop` to where `slack` is 0 or more, if that is a range known before
/// it starts.
static bool limitRange(RewriterBase &rewriter, ForOp loop,
                       const IndexExpr &slack) {
  int64_t stride = slack.getCoefficient(loop.getInductionVar());
  IndexExpr rest = slack - IndexExpr::symbol(loop.getInductionVar()) * stride;
  if (stride == 0 || variesIn(rest, loop) || !isUniformAt(rest, loop))
    return false;
  if (stride > 0)
    skipTo(rewriter, loop, (rest * -1).ceilDiv(stride));
  else
    setExtent(rewriter, loop,
              getLesser(IndexExpr::of(loop.getExtent()),
                        rest.floorDiv(-stride) + 1, loop));
  return true;
}

static void absorbOwnGuards(RewriterBase &rewriter, ForOp loop) {
  for (GuardOp guard : getOwnGuards(loop)) {
    // Iterations that run in step share the range that any of them needs.
    IndexExpr slack = guard.getSlack();
    IndexExpr forAny =
        getExtreme(Extreme::Greatest, slack, getLockstepLoopsAround(loop));
    if (limitRange(rewriter, loop, forAny) && forAny == slack)
      removeGuard(rewriter, guard);
  }
}

/// Whether `loop` is the outermost of a perfect nest of expanded loops.
static bool startsTile(ForOp loop) {
  auto parent = loop->getParentOfType<ForOp>();
  return loop.isExpanded() && loop.getNumResults() == 0 &&
         !(parent && parent.isExpanded() &&
           llvm::is_contained(getBand(parent), loop));
}

static SmallVector<ForOp> getTile(ForOp outermost) {
  SmallVector<ForOp> band = getBand(outermost);
  band.erase(llvm::find_if(band, [](ForOp loop) { return !loop.isExpanded(); }),
             band.end());
  return band;
}

/// Guards the whole tile, so that outer loops can skip those that do nothing.
static void skipEmptyTiles(RewriterBase &rewriter, ForOp outermost) {
  SmallVector<ForOp> tile = getTile(outermost);
  for (ForOp loop : tile) {
    for (GuardOp guard : getOwnGuards(loop)) {
      IndexExpr forAny = getExtreme(Extreme::Greatest, guard.getSlack(), tile);
      if (!variesIn(forAny, outermost) &&
          !getProverAt(outermost).provesAtMost(0, forAny))
        wrapInGuard(rewriter, outermost, outermost, forAny);
    }
  }
}

/// Splits the serial loop around `tile` into a part with full tiles and the
/// rest, if the full ones come first. Returns the edge's copy of the tile.
static ForOp peel(RewriterBase &rewriter, ForOp tile,
                  ArrayRef<IndexExpr> conditions) {
  auto parent = dyn_cast<ForOp>(tile->getParentOp());
  if (!parent || parent.getKind() != LoopKind::Serial ||
      getOnlyChild(parent) != tile)
    return nullptr;
  Value variable = parent.getInductionVar();
  IndexExpr numFull = IndexExpr::of(parent.getExtent());
  for (const IndexExpr &slack : conditions) {
    int64_t stride = slack.getCoefficient(variable);
    IndexExpr rest = slack - IndexExpr::symbol(variable) * stride;
    if (stride >= 0 || variesIn(rest, parent) || !isUniformAt(rest, parent))
      return nullptr;
    numFull = getLesser(numFull, rest.floorDiv(-stride) + 1, parent);
  }
  IRMapping mapping;
  rewriter.setInsertionPointAfter(parent);
  skipTo(rewriter, cast<ForOp>(rewriter.clone(*parent, mapping)), numFull);
  setExtent(rewriter, parent, numFull);
  return cast<ForOp>(mapping.lookup(tile.getOperation()));
}

/// Runs `tile` if all conditions hold, and otherwise a copy, which it returns.
static ForOp branch(RewriterBase &rewriter, ForOp tile,
                    ArrayRef<IndexExpr> conditions) {
  if (!getLockstepLoopsAround(tile).empty())
    return nullptr;
  Location loc = tile.getLoc();
  IndexExpr least = conditions.front();
  for (const IndexExpr &slack : conditions.drop_front())
    least = IndexExpr::min(least, slack);
  rewriter.setInsertionPoint(tile);
  Value slack = least.materialize(rewriter, loc);
  Value isFull =
      arith::CmpIOp::create(rewriter, loc, arith::CmpIPredicate::sge, slack,
                            arith::ConstantIndexOp::create(rewriter, loc, 0));
  auto choice = scf::IfOp::create(rewriter, loc, isFull, /*withElse=*/true);
  rewriter.moveOpBefore(tile, choice.thenYield());
  rewriter.setInsertionPoint(choice.elseYield());
  return cast<ForOp>(rewriter.clone(*tile));
}

/// Makes a full and an edge version of the tile, if it has any edge. Returns
/// the latter.
static ForOp separateEdge(RewriterBase &rewriter, ForOp outermost) {
  SmallVector<ForOp> tile = getTile(outermost);
  SmallVector<GuardOp> guards;
  SmallVector<IndexExpr> conditions;
  Prover whereFull = getProverAt(outermost);
  outermost.walk<WalkOrder::PreOrder>([&](GuardOp guard) {
    IndexExpr slack = guard.getSlack();
    IndexExpr forAll =
        getExtreme(Extreme::Least, slack, getEnclosingLoops(guard, outermost));
    if (variesIn(forAll, outermost) || whereFull.provesAtMost(forAll, -1) ||
        llvm::none_of(tile, [&](ForOp loop) {
          return slack.uses(loop.getInductionVar());
        }))
      return;
    guards.push_back(guard);
    if (!whereFull.provesAtMost(0, forAll))
      whereFull.assumeAtMost(0, conditions.emplace_back(forAll));
  });

  ForOp edge;
  if (!conditions.empty() && !(edge = peel(rewriter, outermost, conditions)) &&
      !(edge = branch(rewriter, outermost, conditions)))
    return nullptr;
  for (GuardOp guard : guards)
    removeGuard(rewriter, guard);
  return edge;
}

static void separateEdgesInside(RewriterBase &rewriter, Operation *root) {
  SmallVector<ForOp> tiles;
  root->walk<WalkOrder::PreOrder>([&](ForOp loop) {
    if (loop == root || !startsTile(loop))
      return WalkResult::advance();
    tiles.push_back(loop);
    return WalkResult::skip();
  });
  for (ForOp tile : tiles) {
    if (ForOp edge = separateEdge(rewriter, tile))
      separateEdgesInside(rewriter, edge);
    separateEdgesInside(rewriter, tile);
  }
}

/// Where iterations that run in step enter or leave a long serial loop at
/// different times, as in a triangle, gives the range that all of them run a
/// loop without that guard.
static void separateDiagonal(RewriterBase &rewriter, ForOp loop) {
  constexpr int64_t minExtent = 32;
  SmallVector<ForOp> lockstep = getLockstepLoopsAround(loop);
  if (lockstep.empty() || loop.getKind() != LoopKind::Serial ||
      loop.getNumResults() > 0 ||
      loop.getConstantExtent().value_or(minExtent) < minExtent)
    return;
  Value variable = loop.getInductionVar();
  for (GuardOp guard : getOwnGuards(loop)) {
    IndexExpr forAll = getExtreme(Extreme::Least, guard.getSlack(), lockstep);
    int64_t stride = forAll.getCoefficient(variable);
    IndexExpr rest = forAll - IndexExpr::symbol(variable) * stride;
    if (stride == 0 || !rest.isValid() || variesIn(rest, loop) ||
        !isUniformAt(rest, loop))
      continue;
    IndexExpr cut =
        stride > 0 ? (rest * -1).ceilDiv(stride) : rest.floorDiv(-stride) + 1;
    cut = getLesser(IndexExpr::of(loop.getExtent()), cut, loop);
    if (!cut.isValid() || !hasModestNumbers(cut))
      continue;
    IRMapping mapping;
    rewriter.setInsertionPointAfter(loop);
    auto second = cast<ForOp>(rewriter.clone(*loop, mapping));
    removeGuard(rewriter,
                stride > 0 ? cast<GuardOp>(mapping.lookup(guard.getOperation()))
                           : guard);
    skipTo(rewriter, second, cut);
    setExtent(rewriter, loop, cut);
    return;
  }
}

static void removeProvenGuards(RewriterBase &rewriter, Operation *root) {
  root->walk([&](GuardOp guard) {
    if (getProverAt(guard).provesAtMost(0, guard.getSlack()))
      removeGuard(rewriter, guard);
  });
}

void tileir::resolveGuards(RewriterBase &rewriter, Operation *root) {
  OpBuilder::InsertionGuard restore(rewriter);
  removeProvenGuards(rewriter, root);
  SmallVector<ForOp> loops;
  root->walk([&](ForOp loop) { loops.push_back(loop); });
  for (ForOp loop : loops) {
    // Threads share out a rectangle, so their loops keep their guards.
    if (loop.isOrdered() || loop.isLockstep())
      hoistOwnGuards(rewriter, loop);
    if (loop.getKind() == LoopKind::Serial)
      absorbOwnGuards(rewriter, loop);
    if (startsTile(loop))
      skipEmptyTiles(rewriter, loop);
  }
  separateEdgesInside(rewriter, root);

  SmallVector<ForOp> innermost;
  root->walk([&](ForOp loop) {
    if (!loop.getBody()
             ->walk([](ForOp) { return WalkResult::interrupt(); })
             .wasInterrupted())
      innermost.push_back(loop);
  });
  for (ForOp loop : innermost)
    separateDiagonal(rewriter, loop);
}

namespace {
struct ResolveGuardsPass
    : tileir::impl::ResolveGuardsPassBase<ResolveGuardsPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    resolveGuards(rewriter, getOperation());
    tidy(getOperation());
  }
};
} // namespace
