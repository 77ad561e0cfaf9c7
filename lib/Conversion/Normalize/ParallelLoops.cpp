//===- ParallelLoops.cpp - Parallel loops that upstream cannot lower ------===//

#include "Normalize.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::affine;
using namespace mlir::tileir;
using arith::AtomicRMWKind;

/// Copies `block` for these arguments, and returns what it yields.
static SmallVector<Value> evaluate(OpBuilder &builder, Block &block,
                                   ValueRange arguments, IRMapping &mapping) {
  mapping.map(block.getArguments(), arguments);
  for (Operation &op : block.without_terminator())
    builder.clone(op, mapping);
  return llvm::map_to_vector(
      block.getTerminator()->getOperands(),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}

static AtomicRMWKind getKind(AffineParallelOp loop, size_t result) {
  return static_cast<AtomicRMWKind>(
      cast<IntegerAttr>(loop.getReductions()[result]).getInt());
}

/// Builds the dimensions of `loop` that `indices` has no value for yet.
static SmallVector<Value> buildNest(OpBuilder &builder, AffineParallelOp loop,
                                    ValueRange indices, ValueRange totals) {
  Location loc = loop.getLoc();
  size_t dim = indices.size();
  if (dim == loop.getNumDims()) {
    IRMapping mapping;
    SmallVector<Value> terms =
        evaluate(builder, *loop.getBody(), indices, mapping);
    for (auto [result, term] : llvm::enumerate(terms))
      if (getKind(loop, result) != AtomicRMWKind::assign)
        term = arith::getReductionOp(getKind(loop, result), builder, loc,
                                     totals[result], term);
    return terms;
  }
  auto buildBody = [&](OpBuilder &b, Location, Value index, ValueRange sofar) {
    SmallVector<Value> inner(indices);
    inner.push_back(index);
    AffineYieldOp::create(b, loc, buildNest(b, loop, inner, sofar));
  };
  return AffineForOp::create(builder, loc, loop.getLowerBoundsOperands(),
                             loop.getLowerBoundMap(dim),
                             loop.getUpperBoundsOperands(),
                             loop.getUpperBoundMap(dim), loop.getSteps()[dim],
                             totals, buildBody)
      .getResults();
}

static void serialize(RewriterBase &rewriter, AffineParallelOp loop) {
  if (loop.getNumDims() > 0 && loop.getNumResults() == 0)
    return;
  ImplicitLocOpBuilder b(loop.getLoc(), rewriter);
  SmallVector<Value> identities;
  for (auto [result, type] : llvm::enumerate(loop.getResultTypes())) {
    if (getKind(loop, result) != AtomicRMWKind::assign)
      identities.push_back(
          arith::getIdentityValue(getKind(loop, result), type, b, b.getLoc()));
    else if (type.isSignlessIntOrIndexOrFloat())
      identities.push_back(arith::ConstantOp::create(b, b.getZeroAttr(type)));
    else
      identities.push_back(ub::PoisonOp::create(b, type));
  }
  rewriter.replaceOp(loop, buildNest(b, loop, {}, identities));
}

static void serialize(RewriterBase &rewriter, scf::ParallelOp loop) {
  if (llvm::none_of(loop.getResultTypes(), llvm::IsaPred<TensorType>))
    return;
  auto reduce = cast<scf::ReduceOp>(loop.getBody()->getTerminator());
  auto buildBody = [&](OpBuilder &b, Location, ValueRange indices,
                       ValueRange totals) {
    IRMapping mapping;
    scf::ValueVector terms = evaluate(b, *loop.getBody(), indices, mapping);
    for (auto [combiner, total, term] :
         llvm::zip(reduce.getReductions(), totals, terms))
      term = evaluate(b, combiner.front(), {total, term}, mapping).front();
    return terms;
  };
  scf::LoopNest nest = scf::buildLoopNest(
      rewriter, loop.getLoc(), loop.getLowerBound(), loop.getUpperBound(),
      loop.getStep(), loop.getInitVals(), buildBody);
  rewriter.replaceOp(loop, nest.results);
}

static void serialize(RewriterBase &rewriter, scf::ForallOp loop) {
  if (loop.getRank() == 0)
    scf::promote(rewriter, loop);
}

void tileir::serializeOddParallelLoops(RewriterBase &rewriter,
                                       Operation *root) {
  root->walk([&](Operation *op) {
    rewriter.setInsertionPoint(op);
    TypeSwitch<Operation *>(op)
        .Case<AffineParallelOp, scf::ParallelOp, scf::ForallOp>(
            [&](auto loop) { serialize(rewriter, loop); });
  });
}
