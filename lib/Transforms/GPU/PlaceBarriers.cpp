//===- PlaceBarriers.cpp - Barriers from dependences ----------------------===//

#include "Hazards.h"

#include "TileIR/Analysis/Domain.h"
#include "TileIR/Transforms/GPU.h"
#include "TileIR/Transforms/LoopUtils.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::tileir;

//===----------------------------------------------------------------------===//
// Where barriers are needed
//===----------------------------------------------------------------------===//

namespace {
/// An access since the last barrier, and the op of the current block that holds
/// it.
struct Pending {
  Access access;
  Operation *holder;
};
using PendingList = SmallVector<Pending, 0>;
} // namespace

static void insertBarrier(RewriterBase &rewriter, Operation *before) {
  rewriter.setInsertionPoint(before);
  gpu::BarrierOp::create(rewriter, before->getLoc());
}

/// Whether several threads work on one run of a region of `op`.
static bool isCollective(Operation *op) {
  return op->getNumRegions() > 0 && !isTileOp(op) &&
         (holdsThreadLoops(op) || holdsTileOps(op));
}

/// Puts a barrier into the body of `loop` if its next iteration could meet what
/// is `pending` at the end of one. Another would come before any further op.
static void separateIterations(RewriterBase &rewriter, Operation *loop,
                               Block &body, ArrayRef<Pending> pending) {
  for (Operation &op : body) {
    if (isa<gpu::BarrierOp>(op))
      return;
    for (const Access &access : getVisibleAccesses(&op))
      for (const Pending &earlier : pending)
        if (needsBarrier(earlier.access, loop, access, loop,
                         dyn_cast<ForOp>(loop)))
          return insertBarrier(rewriter, &op);
  }
}

/// Returns what is pending at the end of `block`. Each barrier goes as far out
/// as it can: before the whole op that holds the later access.
static PendingList separateOps(RewriterBase &rewriter, Block &block) {
  PendingList pending;
  for (Operation &op : block) {
    if (isa<gpu::BarrierOp>(op)) {
      pending.clear();
      continue;
    }
    SmallVector<Access, 0> accesses = getVisibleAccesses(&op);
    if (llvm::any_of(accesses, [&](const Access &access) {
          return llvm::any_of(pending, [&](const Pending &earlier) {
            return needsBarrier(earlier.access, earlier.holder, access, &op);
          });
        })) {
      insertBarrier(rewriter, &op);
      pending.clear();
    }
    if (!isCollective(&op)) {
      for (const Access &access : accesses)
        pending.push_back({access, &op});
      continue;
    }
    for (Region &region : op.getRegions()) {
      for (Block &body : region) {
        PendingList inner = separateOps(rewriter, body);
        auto loop = dyn_cast<ForOp>(op);
        if (isa<LoopLikeOpInterface>(op) && !(loop && loop.isOnGpuThreads()))
          separateIterations(rewriter, &op, body, inner);
        for (const Pending &entry : inner)
          pending.push_back({entry.access, &op});
      }
    }
  }
  return pending;
}

/// Regions of other ops may follow each other in any order.
static LogicalResult checkControlFlow(gpu::LaunchOp kernel) {
  WalkResult walk = kernel.getBody().walk([](Operation *op) -> WalkResult {
    if (!isCollective(op) ||
        isa<ForOp, GuardOp, scf::ForOp, scf::IfOp, scf::IndexSwitchOp>(op))
      return success();
    return emitError(op->getLoc(), "in a kernel, tile ops and loops on threads "
                                   "cannot be inside '")
           << op->getName() << "'";
  });
  return failure(walk.wasInterrupted());
}

//===----------------------------------------------------------------------===//
// Barriers that all threads reach
//===----------------------------------------------------------------------===//

/// Whether `value` may differ between the threads that compute it.
static bool isDivergent(Value value) {
  ForOp outermost;
  for (ForOp loop : getEnclosingLoops(&value.getParentBlock()->back()))
    if (loop.isOnGpuThreads() && !outermost)
      outermost = loop;
  if (!outermost)
    return false;
  // A loop whose extent diverges is found out by itself.
  auto differs = [&](Value leaf) {
    ForOp owner = ForOp::getOwner(leaf);
    return isa<BlockArgument>(leaf) && isDefinedInside(leaf, outermost) &&
           (!owner || owner.isOnGpuThreads());
  };
  return differs(value) ||
         llvm::any_of(getSlice(value, outermost), [&](Operation *op) {
           return op->getNumRegions() > 0 || !isMemoryEffectFree(op) ||
                  llvm::any_of(op->getOperands(), differs);
         });
}

/// Whether, of the threads that reach `op`, some may not enter it as the rest
/// do.
static bool dividesThreads(Operation *op, ArrayRef<int32_t> threadShape) {
  auto loop = dyn_cast<ForOp>(op);
  if (loop && loop.isOnGpuThreads())
    return loop.getConstantExtent() != threadShape[getAxis(loop)];
  return llvm::any_of(op->getOperands().drop_back(op->getNumResults() *
                                                  isa<LoopLikeOpInterface>(op)),
                      isDivergent);
}

/// Cuts the op around `barrier` in two, with the barrier between them.
static LogicalResult hoist(RewriterBase &rewriter, gpu::BarrierOp barrier) {
  Operation *parent = barrier->getParentOp();
  Block *body = barrier->getBlock();
  auto loop = dyn_cast<ForOp>(parent);
  auto branch = dyn_cast<scf::IfOp>(parent);
  if (parent->getNumResults() > 0 ||
      !(isa<GuardOp>(parent) || branch || (loop && loop.isOnGpuThreads())))
    return failure();

  // The second half computes again what it needs from the first.
  auto isLate = [&](Operation *op) {
    return barrier->isBeforeInBlock(body->findAncestorOpInBlock(*op));
  };
  SmallVector<Value> needed;
  body->walk([&](Operation *op) {
    if (isLate(op))
      llvm::append_range(needed, op->getOperands());
  });
  SmallVector<Operation *> repeated = getSlice(needed, parent);
  llvm::erase_if(repeated, isLate);
  if (!llvm::all_of(repeated, [](Operation *op) {
        return op->getNumRegions() == 0 && isMemoryEffectFree(op);
      }))
    return failure();

  IRMapping mapping;
  rewriter.setInsertionPointAfter(parent);
  Operation *second = rewriter.clone(*parent, mapping);
  Block *copy = mapping.lookup(body);
  auto eraseFrom = [&](Block *block, function_ref<bool(Operation *)> goes) {
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(*block)))
      if (&op != block->getTerminator() && goes(&op))
        rewriter.eraseOp(&op);
  };
  SmallPtrSet<Operation *, 16> kept;
  for (Operation &op : *body)
    if (isLate(&op) || llvm::is_contained(repeated, &op))
      kept.insert(mapping.lookup(&op));
  for (Region &region : second->getRegions())
    for (Block &block : region)
      eraseFrom(&block, [&](Operation *op) {
        return &block != copy || !kept.contains(op);
      });
  eraseFrom(body, isLate);
  rewriter.moveOpBefore(barrier, second);
  return success();
}

static LogicalResult hoistDivergent(RewriterBase &rewriter,
                                    gpu::LaunchOp kernel) {
  // Cutting at a barrier copies only what follows it, so the last goes first.
  SmallVector<gpu::BarrierOp> barriers = collectOps<gpu::BarrierOp>(kernel);
  for (gpu::BarrierOp barrier : llvm::reverse(barriers)) {
    for (;;) {
      Operation *divider = barrier->getParentOp();
      while (divider != kernel &&
             !dividesThreads(divider, getThreadShape(kernel)))
        divider = divider->getParentOp();
      if (divider == kernel)
        break;
      if (succeeded(hoist(rewriter, barrier)))
        continue;
      InFlightDiagnostic error =
          emitError(barrier.getLoc(), "the threads of a block need a barrier "
                                      "here, but not all of them may reach it");
      error.attachNote(divider->getLoc()) << "because of this";
      return error;
    }
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Asynchronous copies
//===----------------------------------------------------------------------===//

/// Whatever depends on `copy` is behind a barrier, so it may run until the
/// next.
static void waitForCopy(RewriterBase &rewriter, CopyOp copy) {
  Operation *next = copy;
  while (next->getNextNode() && collectOps<gpu::BarrierOp>(next).empty())
    next = next->getNextNode();
  if (isa<NVVM::CpAsyncWaitGroupOp>(next->getPrevNode()))
    return;
  rewriter.setInsertionPoint(next);
  NVVM::CpAsyncCommitGroupOp::create(rewriter, copy.getLoc());
  NVVM::CpAsyncWaitGroupOp::create(rewriter, copy.getLoc(), 0);
}

LogicalResult tileir::placeBarriers(RewriterBase &rewriter,
                                    gpu::LaunchOp kernel) {
  OpBuilder::InsertionGuard restore(rewriter);
  if (failed(checkControlFlow(kernel)))
    return failure();
  separateOps(rewriter, kernel.getBody().front());
  if (failed(hoistDivergent(rewriter, kernel)))
    return failure();
  for (CopyOp copy : collectOps<CopyOp>(kernel))
    if (!copy.getTarget()
             .getDefiningOp<PlaceOp>()
             .getSource()
             .getDefiningOp<PlaceOp>())
      waitForCopy(rewriter, copy);
  return success();
}
