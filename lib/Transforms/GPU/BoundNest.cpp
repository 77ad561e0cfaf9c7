//===- BoundNest.cpp - Which bindings make a kernel -----------------------===//

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Dependence.h"
#include "TileIR/Analysis/Domain.h"
#include "TileIR/Transforms/GPU.h"
#include "TileIR/Transforms/LoopUtils.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tileir;

static bool isOnThreads(ForOp loop) {
  return loop.getKind() >= LoopKind::ThreadX;
}

static unsigned getAxis(ForOp loop) {
  LoopKind x = isOnThreads(loop) ? LoopKind::ThreadX : LoopKind::BlockX;
  return llvm::to_underlying(loop.getKind()) - llvm::to_underlying(x);
}

static InFlightDiagnostic refuse(ForOp loop) {
  return emitError(loop.getLoc(), "this loop can't be bound to ")
         << stringifyLoopKind(loop.getKind()) << ": ";
}

static LogicalResult refuse(ForOp loop, const Twine &reason, Operation *culprit,
                            StringRef note) {
  InFlightDiagnostic error = refuse(loop) << reason;
  error.attachNote(culprit->getLoc()) << note;
  return error;
}

/// Every thread runs all that lies between `outer` and `loop`, so that may only
/// compute, load and branch.
static LogicalResult checkWayDown(ForOp outer, ForOp loop) {
  WalkResult walk = outer.getBody()->walk<WalkOrder::PreOrder>(
      [&](Operation *op) -> WalkResult {
        if (op == loop)
          return WalkResult::skip();
        if (op->isAncestor(loop)) {
          if (isa<ForOp, GuardOp, scf::IfOp>(op) && op->getNumResults() == 0)
            return success();
          return refuse(loop,
                        "only conditions and loops without results may lie "
                        "between bound loops",
                        op, "it is inside this");
        }
        if (isAllocOrDealloc(op))
          return refuse(loop, "its threads would have to share a buffer", op,
                        "allocated outside the loop");
        auto sibling = dyn_cast<ForOp>(op);
        if ((sibling && sibling.isOnGpuAxis()) ||
            (op->getNumRegions() == 0 && isStatement(op)))
          return refuse(loop,
                        "a statement beside it would need a barrier; "
                        "distribute the loops around them",
                        op, "the statement");
        return success();
      });
  return failure(walk.wasInterrupted());
}

/// The mark of `loop` says that its iterations are independent within one run.
/// Without barriers, a thread must also stay clear of the other threads in
/// other runs, and of what they load on the way down from `outer`.
static LogicalResult checkRaces(ForOp root, ForOp outer, ForOp loop) {
  SmallVector<Direction> sameGroup;
  bool runsAgain = false;
  for (ForOp around : getEnclosingLoops(loop, root)) {
    if (around.isOnGpuAxis())
      sameGroup.emplace_back(around.getInductionVar(), Direction::Same);
    else
      runsAgain = true;
  }
  SmallVector<Direction> otherThread = sameGroup;
  otherThread.emplace_back(loop.getInductionVar(), Direction::Later);

  SmallVector<Access, 0> accesses = collectAccesses(outer);
  llvm::erase_if(accesses, [&](const Access &access) {
    return access.memref && isDefinedInside(access.memref, loop) &&
           isAllocation(access.memref);
  });
  for (const Access &first : accesses) {
    bool isInside = loop->isAncestor(first.op);
    if (isInside && !runsAgain)
      continue;
    for (const Access &second : accesses) {
      if (!loop->isAncestor(second.op) ||
          !AccessPair(first, second, root)
               .find(isInside ? otherThread : sameGroup))
        continue;
      InFlightDiagnostic error = refuse(loop)
                                 << "its threads would need a barrier";
      error.attachNote(first.op->getLoc()) << "between this access";
      error.attachNote(second.op->getLoc()) << "and this one by another thread";
      return error;
    }
  }
  return success();
}

static LogicalResult addThreads(BoundNest &nest, ForOp loop,
                                const GpuTarget &target) {
  std::optional<int64_t> extent = loop.getConstantExtent();
  if (!extent)
    return refuse(loop) << "its extent is not a constant; split it first";
  int64_t limit = std::min(target.maxBlockSize[getAxis(loop)],
                           target.maxThreadsPerBlock /
                               llvm::product_of(nest.blockSize, int64_t(1)));
  if (*extent > limit)
    return refuse(loop) << "it has " << *extent
                        << " iterations, and the block has room for " << limit
                        << " threads on that axis; split it first";
  nest.blockSize[getAxis(loop)] = std::max<int64_t>(*extent, 1);
  return success();
}

FailureOr<BoundNest> BoundNest::get(ForOp root, const GpuTarget &target) {
  SmallVector<ForOp> loops;
  root.walk<WalkOrder::PreOrder>([&](ForOp loop) {
    if (loop.isOnGpuAxis())
      loops.push_back(loop);
  });

  BoundNest nest = {root};
  ForOp outer;
  for (ForOp loop : loops) {
    // This refuses siblings, so the loops that pass form a chain.
    if (outer && failed(checkWayDown(outer, loop)))
      return failure();
    ForOp &slot =
        (isOnThreads(loop) ? nest.threads : nest.blocks)[getAxis(loop)];
    if (slot)
      return refuse(loop, "the axis is taken", slot, "by this loop");
    if (outer && isOnThreads(outer) && !isOnThreads(loop))
      return refuse(loop, "it is inside a loop on threads", outer, "that loop");
    if ((isOnThreads(loop) && failed(addThreads(nest, loop, target))) ||
        (outer && failed(checkRaces(root, outer, loop))))
      return failure();
    outer = slot = loop;
  }
  return nest;
}
