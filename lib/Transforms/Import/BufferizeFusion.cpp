//===- BufferizeFusion.cpp - Fusing elementwise ops on tensors ------------===//

#include "TileIR/Dialect/Tile/TileOps.h"
#include "TileIR/Transforms/Bufferize.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tensor/Transforms/Transforms.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::tileir;

/// A schedule may ask for the loops of a named op.
static bool isNamed(Operation *op) {
  return op->hasAttr(TileDialect::kNameAttr);
}

static bool isContraction(linalg::LinalgOp op) {
  return op.getNumReductionLoops() > 0 && op.getNumDpsInputs() > 1;
}

static bool shouldFuse(OpOperand *operand) {
  auto consumer = cast<linalg::LinalgOp>(operand->getOwner());
  auto producer = operand->get().getDefiningOp<linalg::LinalgOp>();
  if (!producer || isNamed(producer) || isNamed(consumer) ||
      !isMemoryEffectFree(producer))
    return false;
  // A broadcast or a transposition only changes the consumer's subscripts.
  if (llvm::hasSingleElement(*producer.getBlock()))
    return true;

  bool isComputedOnce =
      producer->hasOneUse() && producer->getBlock() == consumer->getBlock() &&
      consumer.getMatchingIndexingMap(operand).isPermutation();
  return isComputedOnce && !isContraction(consumer);
}

/// Whether the sizes of `consumer`'s operands can still be compared once they
/// are collapsed to undo `expand`: 3x4 must not pass for 4x3.
static bool keepsSizesApart(linalg::GenericOp consumer,
                            tensor::ExpandShapeOp expand) {
  ArrayRef<int64_t> extents = expand.getResultType().getShape();
  for (const ReassociationIndices &group : expand.getReassociationIndices()) {
    if (group.size() == 1)
      continue;
    if (llvm::count_if(extents.slice(group.front(), group.size()),
                       ShapedType::isDynamic) > 1)
      return false;
    for (int64_t loop : group) {
      SmallVector<std::pair<Value, unsigned>> dimensions;
      consumer.mapIterationSpaceDimToAllOperandDims(loop, dimensions);
      for (auto [value, dimension] : dimensions)
        if (cast<ShapedType>(value.getType()).getDimSize(dimension) !=
            extents[loop])
          return false;
    }
  }
  return true;
}

/// Whether the elementwise user of `operand` should work on the tensor that was
/// expanded to give it, so as to share loops with the op that computes that.
static bool shouldCollapse(OpOperand *operand) {
  auto consumer = dyn_cast<linalg::GenericOp>(operand->getOwner());
  auto expand = operand->get().getDefiningOp<tensor::ExpandShapeOp>();
  if (!consumer || !expand || isNamed(consumer) || !expand->hasOneUse() ||
      consumer.getNumReductionLoops() > 0 || consumer.hasIndexSemantics() ||
      !consumer.isDpsInput(operand) ||
      !consumer.getMatchingIndexingMap(operand).isIdentity() ||
      !keepsSizesApart(consumer, expand))
    return false;
  auto producer = expand.getSrc().getDefiningOp<linalg::LinalgOp>();
  // A slice would have to be copied to be collapsed.
  return producer && !isNamed(producer) &&
         llvm::none_of(consumer->getOperands(), [](Value input) {
           return input.getDefiningOp<tensor::ExtractSliceOp>();
         });
}

/// A buffer that several ops write in turn can't shrink to suit any of them.
static void unshareEmpty(RewriterBase &rewriter, tensor::EmptyOp empty) {
  if (isNamed(empty) || empty->hasOneUse())
    return;
  for (OpOperand &use : llvm::make_early_inc_range(empty->getUses())) {
    Operation *user = use.getOwner();
    if (!isa<linalg::LinalgOp>(user) || user->getBlock() != empty->getBlock())
      continue;
    rewriter.setInsertionPoint(user);
    Value own = rewriter.clone(*empty)->getResult(0);
    rewriter.modifyOpInPlace(user, [&] { use.set(own); });
  }
  if (empty->use_empty())
    rewriter.eraseOp(empty);
}

/// Gives each op that starts from a shared fill a fill of its own, right before
/// it. Otherwise all but one would start from a copy.
static void unshareFill(RewriterBase &rewriter, linalg::FillOp fill) {
  auto empty = fill.getOutputs().front().getDefiningOp<tensor::EmptyOp>();
  if (!empty || isNamed(fill))
    return;
  for (OpOperand &use : llvm::make_early_inc_range(fill->getUses())) {
    auto user = dyn_cast<DestinationStyleOpInterface>(use.getOwner());
    if (!user || !user.isDpsInit(&use) ||
        isa<scf::InParallelOp>(user->getParentOp()))
      continue;
    rewriter.setInsertionPoint(user);
    IRMapping mapping;
    rewriter.clone(*empty, mapping);
    Value own = rewriter.clone(*fill, mapping)->getResult(0);
    rewriter.modifyOpInPlace(user, [&] { use.set(own); });
  }
  if (fill->use_empty())
    rewriter.eraseOp(fill);
}

void tileir::fuseTensorOps(RewriterBase &rewriter, func::FuncOp function) {
  // Upstream fuses only generic ops.
  function.walk([&](linalg::LinalgOp op) {
    if (!op.hasPureTensorSemantics() || isNamed(op) ||
        isa<linalg::GenericOp, linalg::FillOp>(op))
      return;
    rewriter.setInsertionPoint(op);
    (void)linalg::generalizeNamedOp(rewriter, op);
  });

  RewritePatternSet patterns(function.getContext());
  linalg::populateElementwiseOpsFusionPatterns(patterns, shouldFuse);
  linalg::populateFoldReshapeOpsByCollapsingPatterns(patterns, shouldCollapse);
  // A tensor whose shape is still asked for is not dead.
  memref::populateResolveRankedShapedTypeResultDimsPatterns(patterns);
  tensor::populateFoldTensorEmptyPatterns(patterns);
  // Fusion is optional, so it may stop at the iteration limit.
  (void)applyPatternsGreedily(function, std::move(patterns),
                              GreedyRewriteConfig().setUseTopDownTraversal());

  SmallVector<linalg::FillOp> fills;
  function.walk([&](linalg::FillOp fill) { fills.push_back(fill); });
  for (linalg::FillOp fill : fills)
    unshareFill(rewriter, fill);
  SmallVector<tensor::EmptyOp> empties;
  function.walk([&](tensor::EmptyOp empty) { empties.push_back(empty); });
  for (tensor::EmptyOp empty : empties)
    unshareEmpty(rewriter, empty);
}
