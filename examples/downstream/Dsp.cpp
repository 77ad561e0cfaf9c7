//===- Dsp.cpp - The dialect, and TileIR's view of it ---------------------===//

#include "Dsp.h"

#include "mlir/IR/OpImplementation.h"

using namespace mlir;
using namespace mlir::tileir;
using namespace dsp;

#include "DspDialect.cpp.inc"
#define GET_OP_CLASSES
#include "DspOps.cpp.inc"

layout::Axis dsp::getCoreAxis(MLIRContext *context) {
  // To declare an axis again only finds it.
  return cantFail(
      context->getOrLoadDialect<layout::LayoutDialect>()->getAxes().declare(
          "core", layout::ScopeRange{layout::Scope::Cta, layout::Scope::Grid}));
}

void DspDialect::initialize() {
  addOperations<SpreadOp, RepeatOp, NextOp, ReadOp, WriteOp>();
  getCoreAxis(getContext());
}

/// Checks that the body takes an index and the values that `loop` carries.
static LogicalResult verifyBody(Operation *loop) {
  SmallVector<Type> types = {IndexType::get(loop->getContext())};
  llvm::append_range(types, loop->getResultTypes());
  if (!llvm::equal(loop->getRegion(0).getArgumentTypes(), types))
    return loop->emitOpError("needs a body that takes ") << types;
  return success();
}

LogicalResult SpreadOp::verify() { return verifyBody(*this); }
LogicalResult RepeatOp::verify() { return verifyBody(*this); }

IterationDomain SpreadOp::getIterationDomain(Region &body) {
  return {
      .loops = {{body.getArgument(0), 0, getMap().getLayout().getSize(), 1}},
      .isOrdered = false};
}

IterationDomain RepeatOp::getIterationDomain(Region &body) {
  return {.loops = {{body.getArgument(0), 0, getCountAttr().getInt(), 1}}};
}

// With what follows, promotion can keep a sample in a register across the loop.

SmallVector<Region *> RepeatOp::getLoopRegions() { return {&getRegion()}; }

std::optional<ResultRange> RepeatOp::getLoopResults() { return getResults(); }

Block::BlockArgListType RepeatOp::getRegionIterArgs() {
  return getBody()->getArguments().take_back(getNumResults());
}

std::optional<MutableArrayRef<OpOperand>> RepeatOp::getYieldedValuesMutable() {
  return getBody()->getTerminator()->getOpOperands();
}

FailureOr<LoopLikeOpInterface>
RepeatOp::replaceWithAdditionalYields(RewriterBase &rewriter, ValueRange added,
                                      bool replaceUses,
                                      const NewYieldValuesFn &getYields) {
  OpBuilder::InsertionGuard restore(rewriter);
  rewriter.setInsertionPoint(*this);
  SmallVector<Value> inits = getInits();
  llvm::append_range(inits, added);
  auto loop = RepeatOp::create(rewriter, getLoc(), ValueRange(inits).getTypes(),
                               getCountAttr(), inits);
  rewriter.inlineRegionBefore(getRegion(), loop.getRegion(),
                              loop.getRegion().end());
  Block *body = loop.getBody();
  for (Value init : added) {
    Value argument = body->addArgument(init.getType(), getLoc());
    rewriter.replaceUsesWithIf(init, argument, [&](OpOperand &use) {
      return replaceUses && loop->isProperAncestor(use.getOwner());
    });
  }

  auto next = cast<NextOp>(body->getTerminator());
  rewriter.setInsertionPoint(next);
  SmallVector<Value> yields = getYields(
      rewriter, getLoc(), body->getArguments().take_back(added.size()));
  rewriter.modifyOpInPlace(next,
                           [&] { next.getValuesMutable().append(yields); });
  rewriter.replaceOp(*this, loop.getResults().drop_back(added.size()));
  return cast<LoopLikeOpInterface>(loop.getOperation());
}
