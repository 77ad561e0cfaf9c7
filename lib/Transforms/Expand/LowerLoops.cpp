//===- LowerLoops.cpp - Tile loops and guards to scf ----------------------===//

#include "TileIR/Transforms/Expand.h"
#include "TileIR/Transforms/LoopUtils.h"
#include "TileIR/Transforms/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Utils/Utils.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_LOWERLOOPSPASS
#include "TileIR/Transforms/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

static void lowerGuard(RewriterBase &rewriter, GuardOp guard) {
  Value passes =
      arith::CmpIOp::create(rewriter, guard.getLoc(), arith::CmpIPredicate::slt,
                            guard.getIndex(), guard.getBound());
  auto branch = scf::IfOp::create(rewriter, guard.getLoc(), passes);
  moveBody(rewriter, guard.getBody(), branch.thenBlock());
  rewriter.eraseOp(guard);
}

static void lowerOrderedLoop(RewriterBase &rewriter, ForOp loop) {
  Location loc = loop.getLoc();
  Value zero = arith::ConstantIndexOp::create(rewriter, loc, 0);
  Value one = arith::ConstantIndexOp::create(rewriter, loc, 1);
  auto lowered = scf::ForOp::create(rewriter, loc, zero, loop.getExtent(), one,
                                    loop.getInits());
  rewriter.eraseBlock(lowered.getBody());
  rewriter.inlineRegionBefore(loop.getRegion(), lowered.getRegion(),
                              lowered.getRegion().end());
  Operation *yield = lowered.getBody()->getTerminator();
  rewriter.setInsertionPoint(yield);
  rewriter.replaceOpWithNewOp<scf::YieldOp>(yield, yield->getOperands());

  bool unroll =
      loop.getKind() == LoopKind::Unrolled && loop.getConstantExtent() > 0;
  rewriter.replaceOp(loop, lowered);
  if (unroll)
    (void)loopUnrollFull(lowered);
}

/// The loop on threads that is all of `loop`'s body but for pure ops, if its
/// extent is known before `outermost` starts.
static ForOp getCollapsibleChild(ForOp loop, ForOp outermost) {
  auto child =
      dyn_cast_or_null<ForOp>(loop.getBody()->getTerminator()->getPrevNode());
  if (!child || !child.isOnCpuThreads() ||
      !outermost.isDefinedOutsideOfLoop(child.getExtent()))
    return nullptr;
  bool isPerfect = std::all_of(loop.getBody()->begin(), child->getIterator(),
                               [](Operation &op) { return isPure(&op); });
  return isPerfect ? child : nullptr;
}

static void lowerThreadedNest(RewriterBase &rewriter, ForOp outermost) {
  SmallVector<ForOp> nest = {outermost};
  while (ForOp child = getCollapsibleChild(nest.back(), outermost))
    nest.push_back(child);

  // Threads divide the product of the extents, so none may be negative.
  Location loc = outermost.getLoc();
  Value zero = arith::ConstantIndexOp::create(rewriter, loc, 0);
  Value one = arith::ConstantIndexOp::create(rewriter, loc, 1);
  SmallVector<Value> extents = llvm::map_to_vector(nest, [&](ForOp loop) {
    return rewriter.createOrFold<arith::MaxSIOp>(loc, loop.getExtent(), zero);
  });
  auto parallel = scf::ParallelOp::create(
      rewriter, loc, SmallVector<Value>(nest.size(), zero), extents,
      SmallVector<Value>(nest.size(), one));

  SmallVector<Value> indices = parallel.getInductionVars();
  for (auto [loop, index] : llvm::reverse(llvm::zip(nest, indices))) {
    if (loop.getKind() == LoopKind::Balanced)
      parallel->setAttr(kBalancedAttr, rewriter.getUnitAttr());
    moveBody(rewriter, loop.getBody(), parallel.getBody(), index);
    rewriter.eraseOp(loop);
  }
}

/// A `memref.cast` won't do for new strides: vector accesses fold it away, and
/// are then invalid.
static void lowerRestrict(RewriterBase &rewriter, RestrictOp promise) {
  MemRefType type = promise.getType();
  Value source = promise.getSource();
  if (type == source.getType() || !type.isStrided())
    return rewriter.replaceOp(promise, rewriter.createOrFold<memref::CastOp>(
                                           promise.getLoc(), type, source));
  auto known = [&](int64_t number, Value otherwise) -> OpFoldResult {
    if (ShapedType::isDynamic(number))
      return otherwise;
    return rewriter.getIndexAttr(number);
  };
  auto layout = memref::ExtractStridedMetadataOp::create(
      rewriter, promise.getLoc(), source);
  auto [staticStrides, staticOffset] = type.getStridesAndOffset();
  SmallVector<OpFoldResult> sizes, strides;
  for (int64_t i = 0; i < type.getRank(); ++i) {
    sizes.push_back(known(type.getDimSize(i), layout.getSizes()[i]));
    strides.push_back(known(staticStrides[i], layout.getStrides()[i]));
  }
  rewriter.replaceOpWithNewOp<memref::ReinterpretCastOp>(
      promise, type, layout.getBaseBuffer(),
      known(staticOffset, layout.getOffset()), sizes, strides);
}

static bool isInsideThreadedLoop(Operation *op) {
  for (auto loop = op->getParentOfType<ForOp>(); loop;
       loop = loop->getParentOfType<ForOp>())
    if (loop.isOnCpuThreads())
      return true;
  return false;
}

void tileir::lowerLoops(RewriterBase &rewriter, Operation *root) {
  SmallVector<ForOp> threaded;
  root->walk([&](ForOp loop) {
    if (loop.isOnCpuThreads() && !isInsideThreadedLoop(loop))
      threaded.push_back(loop);
  });
  for (ForOp loop : threaded) {
    rewriter.setInsertionPoint(loop);
    lowerThreadedNest(rewriter, loop);
  }

  // Threads are taken by now, so what is left of any kind runs in order.
  root->walk([&](Operation *op) {
    rewriter.setInsertionPoint(op);
    if (auto loop = dyn_cast<ForOp>(op))
      lowerOrderedLoop(rewriter, loop);
    else if (auto guard = dyn_cast<GuardOp>(op))
      lowerGuard(rewriter, guard);
    else if (auto promise = dyn_cast<RestrictOp>(op))
      lowerRestrict(rewriter, promise);
  });
}

namespace {
struct LowerLoopsPass : tileir::impl::LowerLoopsPassBase<LowerLoopsPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    lowerLoops(rewriter, getOperation());
  }
};
} // namespace
