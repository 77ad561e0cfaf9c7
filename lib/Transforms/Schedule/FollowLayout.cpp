//===- FollowLayout.cpp - Loops in physical order -------------------------===//
//
// The new loops run over the transformed shape. The map's inverse gives the
// element at each place, and solving the access's subscripts for the old loops'
// variables gives the iteration that touches it.
//
//===----------------------------------------------------------------------===//

#include "Nest.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Domain.h"
#include "TileIR/Index/Invert.h"
#include "TileIR/Layout/Try.h"

using namespace mlir;
using namespace mlir::tileir;

/// The loops around `access`, from `scope` on, that its subscripts use.
static SmallVector<ForOp> getMovers(const Access &access, Operation *scope) {
  SmallVector<ForOp> movers = llvm::filter_to_vector(
      getEnclosingLoops(access.op, scope), [&](ForOp loop) {
        return !isDefinedInside(access.memref, loop) &&
               llvm::any_of(*access.subscripts, [&](const IndexExpr &expr) {
                 return expr.uses(loop.getInductionVar());
               });
      });
  // A loop that runs once may as well stay outside.
  while (!movers.empty() && movers.front().getConstantExtent() == 1 &&
         (movers.front().getKind() != LoopKind::Serial ||
          !llvm::is_contained(getBand(movers.front()), movers.back())))
    movers.erase(movers.begin());
  return movers;
}

/// The new loops reach only the iterations whose subscripts are in bounds, so
/// the others must have no effect.
static llvm::Error checkNothingIsLost(const Access &access,
                                      ArrayRef<ForOp> movers) {
  Block *body = getStatementBlock(movers.back());
  Prover prover = getProverAt(body->getTerminator());
  if (llvm::all_of(getBoundsConditions(access), [&](const IndexExpr &slack) {
        return prover.provesAtMost(0, slack);
      }))
    return llvm::Error::success();
  TILEIR_CHECK(checkCannotStop(movers.front()));
  if (access.op->getBlock() == body)
    return llvm::Error::success();
  for (const Access &other : collectAccesses(movers.front()))
    if (other.isWrite && !other.hasSameAddress(access) &&
        !(isAllocation(other.memref) &&
          isDefinedInside(other.memref, movers.front())))
      return refuse(other.op, "this may run in iterations that have no element "
                              "of the buffer");
  return llvm::Error::success();
}

namespace {
/// The iteration that belongs to a place.
struct Iteration {
  /// A value for the variable of each mover.
  SmallVector<IndexExpr> variables;
  /// All are 0 or more exactly if there is such an iteration.
  SmallVector<IndexExpr> conditions;
};
} // namespace

static llvm::Expected<Iteration> findIteration(const Access &access,
                                               ArrayRef<ForOp> movers,
                                               const IndexMap &order,
                                               ArrayRef<IndexExpr> place) {
  std::optional<IndexMap::Preimage> element = order.invert(place);
  if (!element)
    return refuse(access.op, "no inverse of the map was found");
  auto withVariables = [&](IndexExpr expr, ArrayRef<IndexExpr> values) {
    return expr.substitute([&](Value value) -> std::optional<IndexExpr> {
      const ForOp *mover = llvm::find(movers, ForOp::getOwner(value));
      if (mover == movers.end())
        return std::nullopt;
      return values[mover - movers.begin()];
    });
  };
  SmallVector<IndexExpr> counters, equations;
  SmallVector<std::optional<int64_t>> sizes;
  for (ForOp loop : movers) {
    counters.push_back(IndexExpr::counter(counters.size()));
    sizes.push_back(loop.getConstantExtent());
  }
  for (auto [subscript, index] :
       llvm::zip(*access.subscripts, element->indices)) {
    IndexExpr unknown = withVariables(subscript, counters);
    if (variesIn(unknown, movers.front()))
      return refuse(access.op, "a subscript depends on more than the loops");
    equations.push_back(unknown - index);
  }
  auto variables = solveForCounters(equations, sizes);
  if (!variables)
    return refuse(access.op,
                  "the subscripts do not tell which iteration has an element");

  Iteration iteration = {*variables, element->conditions};
  for (auto [variable, loop] : llvm::zip(*variables, movers))
    iteration.conditions.append(
        {variable, IndexExpr::of(ForOp(loop).getExtent()) - variable - 1});
  for (auto [subscript, index] :
       llvm::zip(*access.subscripts, element->indices)) {
    IndexExpr miss = withVariables(subscript, *variables) - index;
    iteration.conditions.append({miss, miss * -1});
  }
  if (!llvm::all_of(iteration.conditions, hasModestNumbers))
    return refuse(access.op, "an index has numbers close to overflow");
  return iteration;
}

llvm::Expected<SmallVector<ForOp>> tileir::followLayout(RewriterBase &rewriter,
                                                        Operation *op,
                                                        const IndexMap &order,
                                                        Operation *scope) {
  Access access = getAccess(op);
  SmallVector<ForOp> movers = getMovers(access, scope);
  if (movers.empty())
    return movers;
  for (ForOp loop : movers)
    TILEIR_CHECK(checkReshapeable(loop));
  Nest nest = TILEIR_TRY(Nest::get(movers));
  ScratchSymbols place(op->getContext(), order.getTargetShape().size());
  Iteration iteration =
      TILEIR_TRY(findIteration(access, movers, order, place.get()));
  TILEIR_CHECK(checkNothingIsLost(access, movers));
  TILEIR_CHECK(nest.checkOrder(order.apply(*access.subscripts)));

  // Other loops, such as those of a reduction, go inside.
  SmallVector<ForOp> moversFirst = movers;
  llvm::copy_if(nest.getLoops(), std::back_inserter(moversFirst),
                [&](ForOp loop) { return !llvm::is_contained(movers, loop); });
  std::move(nest).permute(rewriter, moversFirst);

  OpBuilder::InsertionGuard restore(rewriter);
  Location loc = movers.front().getLoc();
  rewriter.setInsertionPoint(movers.front());
  SmallVector<IndexExpr> sizes;
  for (size_t dimension = 0; dimension < access.subscripts->size(); ++dimension)
    sizes.push_back(IndexExpr::sizeOf(access.memref, dimension));
  SmallVector<Value> variables;
  SmallVector<ForOp> loops =
      buildNest(rewriter, loc, order.getTargetSizes(sizes), variables);

  auto bind = [&](const IndexExpr &expr, const Prover &prover) {
    return simplifyDivisions(place.bind(expr, variables), prover);
  };
  for (const IndexExpr &condition : iteration.conditions) {
    Prover prover = getProverAt(&*rewriter.getInsertionPoint());
    if (IndexExpr slack = bind(condition, prover);
        !prover.provesAtMost(0, slack))
      rewriter.setInsertionPointToStart(
          createGuard(rewriter, loc, slack).getBody());
  }
  Operation *end = &*rewriter.getInsertionPoint();
  for (auto [loop, variable] : llvm::zip(movers, iteration.variables))
    rewriter.replaceAllUsesWith(
        loop.getInductionVar(),
        bind(variable, getProverAt(end)).materialize(rewriter, loc));
  for (Operation &statement : llvm::make_early_inc_range(
           movers.back().getBody()->without_terminator()))
    rewriter.moveOpBefore(&statement, end);
  rewriter.eraseOp(movers.front());
  return loops;
}
