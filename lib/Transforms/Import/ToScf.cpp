//===- ToScf.cpp - Linalg, affine and parallel loops to scf ---------------===//

#include "TileIR/Dialect/Tile/TileOps.h"
#include "TileIR/Transforms/Import.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "mlir/Dialect/SCF/Transforms/Transforms.h"
#include "mlir/IR/IntegerSet.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::affine;
using namespace mlir::tileir;

static void convertLinalg(RewriterBase &rewriter, linalg::LinalgOp op) {
  if (!op.hasPureBufferSemantics())
    return;
  FailureOr<linalg::LinalgLoops> loops = linalg::linalgOpToLoops(rewriter, op);
  if (failed(loops))
    return;
  if (auto name = op->getAttrOfType<StringAttr>(TileDialect::kNameAttr)) {
    linalg::LinalgLoops &nest = *loops;
    llvm::sort(nest, [](Operation *lhs, Operation *rhs) {
      return lhs->isProperAncestor(rhs);
    });
    for (auto [depth, loop] : llvm::enumerate(nest))
      loop->setAttr(
          TileDialect::kNameAttr,
          rewriter.getStringAttr(name.getValue() + "." + Twine(depth)));
  }
  rewriter.eraseOp(op);
}

static void convertCopy(RewriterBase &rewriter, memref::CopyOp copy) {
  auto source = dyn_cast<MemRefType>(copy.getSource().getType());
  auto target = dyn_cast<MemRefType>(copy.getTarget().getType());
  // libc copies dense memory as well as any loop.
  if (!source || !target || !source.isStrided() || !target.isStrided() ||
      (source.getLayout().isIdentity() && target.getLayout().isIdentity()))
    return;
  linalg::GenericOp loops = linalg::makeMemRefCopyOp(
      rewriter, copy.getLoc(), copy.getSource(), copy.getTarget());
  convertLinalg(rewriter, loops);
  rewriter.eraseOp(copy);
}

static SmallVector<Value> applyEach(OpBuilder &builder, Location loc,
                                    AffineMap map, ValueRange operands) {
  SmallVector<Value> results;
  for (unsigned i = 0; i < map.getNumResults(); ++i)
    results.push_back(
        builder.createOrFold<AffineApplyOp>(loc, map.getSubMap(i), operands));
  return results;
}

/// Gives the empty `target` the ops of the affine region `source`.
static void takeRegion(RewriterBase &rewriter, Region &source, Region &target) {
  if (!target.empty())
    rewriter.eraseBlock(&target.front());
  rewriter.inlineRegionBefore(source, target, target.end());
  if (target.empty())
    return;
  Operation *yield = target.front().getTerminator();
  rewriter.setInsertionPoint(yield);
  rewriter.replaceOpWithNewOp<scf::YieldOp>(yield, yield->getOperands());
}

static void convertFor(RewriterBase &rewriter, AffineForOp loop) {
  Location loc = loop.getLoc();
  Value lower = rewriter.createOrFold<AffineMaxOp>(
      loc, loop.getLowerBoundMap(), loop.getLowerBoundOperands());
  Value upper = rewriter.createOrFold<AffineMinOp>(
      loc, loop.getUpperBoundMap(), loop.getUpperBoundOperands());
  Value step =
      arith::ConstantIndexOp::create(rewriter, loc, loop.getStepAsInt());
  auto converted =
      scf::ForOp::create(rewriter, loc, lower, upper, step, loop.getInits());
  if (Attribute name = loop->getAttr(TileDialect::kNameAttr))
    converted->setAttr(TileDialect::kNameAttr, name);
  takeRegion(rewriter, loop.getRegion(), converted.getRegion());
  rewriter.replaceOp(loop, converted);
}

static void convertIf(RewriterBase &rewriter, AffineIfOp branch) {
  Location loc = branch.getLoc();
  IntegerSet set = branch.getIntegerSet();
  auto map = AffineMap::get(set.getNumDims(), set.getNumSymbols(),
                            set.getConstraints(), set.getContext());
  Value zero = arith::ConstantIndexOp::create(rewriter, loc, 0);
  Value all = arith::ConstantIntOp::create(rewriter, loc, 1, 1);
  for (auto [constraint, isZero] :
       llvm::zip(applyEach(rewriter, loc, map, branch.getOperands()),
                 set.getEqFlags())) {
    Value holds = arith::CmpIOp::create(rewriter, loc,
                                        isZero ? arith::CmpIPredicate::eq
                                               : arith::CmpIPredicate::sge,
                                        constraint, zero);
    all = rewriter.createOrFold<arith::AndIOp>(loc, holds, all);
  }
  auto converted =
      scf::IfOp::create(rewriter, loc, branch.getResultTypes(), all);
  takeRegion(rewriter, branch.getThenRegion(), converted.getThenRegion());
  takeRegion(rewriter, branch.getElseRegion(), converted.getElseRegion());
  rewriter.replaceOp(branch, converted);
}

/// Upstream's lowering of these ops would spell out `floordiv` and `mod` in
/// arith, where no analysis recognises them.
static void convertKeepingMaps(RewriterBase &rewriter, Operation *op) {
  auto getSubscripts = [&](auto access) {
    return applyEach(rewriter, op->getLoc(), access.getAffineMap(),
                     access.getMapOperands());
  };
  TypeSwitch<Operation *>(op)
      .Case([&](AffineForOp loop) { convertFor(rewriter, loop); })
      .Case([&](AffineIfOp branch) { convertIf(rewriter, branch); })
      .Case([&](AffineLoadOp load) {
        rewriter.replaceOpWithNewOp<memref::LoadOp>(load, load.getMemRef(),
                                                    getSubscripts(load));
      })
      .Case([&](AffineStoreOp store) {
        rewriter.replaceOpWithNewOp<memref::StoreOp>(
            store, store.getValue(), store.getMemRef(), getSubscripts(store));
      });
}

/// Lowers the affine ops that are valid only inside affine loops, and index
/// arithmetic that affine maps can express.
static LogicalResult convertOtherAffineOps(Operation *root) {
  SmallVector<Operation *> ops;
  root->walk([&](Operation *op) {
    if (isa<AffineParallelOp, AffineVectorLoadOp, AffineVectorStoreOp,
            AffinePrefetchOp, AffineDmaStartOp, AffineDmaWaitOp,
            AffineLinearizeIndexOp, AffineDelinearizeIndexOp>(op) ||
        (isa<AffineYieldOp>(op) && isa<AffineParallelOp>(op->getParentOp())))
      ops.push_back(op);
  });
  if (ops.empty())
    return success();
  RewritePatternSet patterns(root->getContext());
  populateAffineToStdConversionPatterns(patterns);
  populateAffineToVectorConversionPatterns(patterns);
  populateAffineExpandIndexOpsAsAffinePatterns(patterns);
  return applyOpPatternsGreedily(ops, std::move(patterns),
                                 GreedyRewriteConfig().setStrictness(
                                     GreedyRewriteStrictness::ExistingOps));
}

/// The scheduler finds out by itself which loops are parallel.
static void serialize(RewriterBase &rewriter, Operation *op) {
  if (op->getNumResults() > 0)
    return;
  if (auto forall = dyn_cast<scf::ForallOp>(op))
    (void)scf::forallToForLoop(rewriter, forall);
  else if (auto parallel = dyn_cast<scf::ParallelOp>(op))
    (void)scf::parallelForToNestedFors(rewriter, parallel);
}

LogicalResult tileir::convertToScf(RewriterBase &rewriter, Operation *root) {
  auto convertEach = [&](auto convert) {
    root->walk([&](Operation *op) {
      rewriter.setInsertionPoint(op);
      convert(op);
    });
  };
  convertEach([&](Operation *op) {
    if (auto structured = dyn_cast<linalg::LinalgOp>(op))
      convertLinalg(rewriter, structured);
    else if (auto copy = dyn_cast<memref::CopyOp>(op))
      convertCopy(rewriter, copy);
    else
      convertKeepingMaps(rewriter, op);
  });
  if (failed(convertOtherAffineOps(root)))
    return root->emitError("cannot convert affine ops to scf");
  convertEach([&](Operation *op) { serialize(rewriter, op); });
  return success();
}
