//===- BoundNest.cpp - Which bindings make a kernel -----------------------===//

#include "BoundNest.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Dependence.h"
#include "TileIR/Analysis/Domain.h"
#include "TileIR/Transforms/LoopUtils.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tileir;

static bool isOnWarps(ForOp loop) { return loop.getKind() == LoopKind::Warp; }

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

/// Every block runs all that lies between `outer` and `loop`, so that may only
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
          return refuse(loop, "its blocks would have to share a buffer", op,
                        "allocated outside the loop");
        auto sibling = dyn_cast<ForOp>(op);
        if ((sibling && sibling.isOnGpuAxis()) ||
            (op->getNumRegions() == 0 && isStatement(op)))
          return refuse(loop,
                        "blocks cannot wait for a statement beside it; "
                        "distribute the loops around them",
                        op, "the statement");
        return success();
      });
  return failure(walk.wasInterrupted());
}

/// The mark of `loop` says that its iterations are independent within one run.
/// Blocks have no barrier, so each must also stay clear of the others in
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
  SmallVector<Direction> otherBlock = sameGroup;
  otherBlock.emplace_back(loop.getInductionVar(), Direction::Later);

  SmallVector<Access, 0> accesses = collectAccesses(outer);
  llvm::erase_if(accesses, [&](const Access &access) {
    return access.memref && isAllocation(getBuffer(access.memref)) &&
           isDefinedInside(getBuffer(access.memref), loop);
  });
  for (const Access &first : accesses) {
    bool isInside = loop->isAncestor(first.op);
    if (isInside && !runsAgain)
      continue;
    for (const Access &second : accesses) {
      if (!loop->isAncestor(second.op) ||
          !AccessPair(first, second, root)
               .find(isInside ? otherBlock : sameGroup))
        continue;
      InFlightDiagnostic error = refuse(loop)
                                 << "its blocks would need a barrier";
      error.attachNote(first.op->getLoc()) << "between this access";
      error.attachNote(second.op->getLoc()) << "and this one by another block";
      return error;
    }
  }
  return success();
}

static LogicalResult addThreads(BoundNest &nest, ForOp loop,
                                const GpuTarget &target) {
  unsigned axis = getAxis(loop);
  if (ForOp outer = getThreadLoopsAround(loop)[axis])
    return refuse(loop, "the axis is taken", outer, "by this loop");
  std::optional<int64_t> extent = loop.getConstantExtent();
  if (!extent)
    return refuse(loop) << "its extent is not a constant; split it first";
  int64_t others =
      llvm::product_of(nest.threads, int64_t(1)) / nest.threads[axis];
  int64_t limit = target.maxThreadsPerBlock / others;
  if (axis == 0 && llvm::any_of(collectOps<ForOp>(nest.root), isOnWarps))
    limit = target.warpSize;
  if (*extent > limit)
    return refuse(loop) << "it has " << *extent
                        << " iterations, and the block has room for " << limit
                        << " on that axis; split it first";
  nest.threads[axis] = std::max<int64_t>(nest.threads[axis], *extent);
  return success();
}

static LogicalResult addBlocks(BoundNest &nest, ForOp loop,
                               const GpuTarget &target) {
  for (ForOp outer : getThreadLoopsAround(loop))
    if (outer)
      return refuse(loop, "it is inside a loop on threads", outer, "that loop");
  bool isCluster = loop.getKind() == LoopKind::Cluster;
  ForOp &slot = isCluster ? nest.cluster : nest.blocks[getAxis(loop)];
  if (slot)
    return refuse(loop, "the axis is taken", slot, "by this loop");
  slot = loop;
  int64_t extent = loop.getConstantExtent().value_or(0);
  if (isCluster && (extent < 1 || extent > target.maxClusterSize))
    return refuse(loop) << "its extent must be a constant from 1 to "
                        << target.maxClusterSize << "; split it first";
  return success();
}

/// Persistent blocks count through all iterations as one number.
static LogicalResult checkPersistent(const BoundNest &nest) {
  SmallVector<ForOp> band = getBand(nest.root);
  for (ForOp loop : nest.blocks) {
    if (!loop)
      continue;
    Operation *parent = loop->getParentOp();
    if (!llvm::is_contained(band, loop) ||
        variesIn(IndexExpr::of(loop.getExtent()), nest.root) ||
        (loop != nest.root && !llvm::is_contained(nest.blocks, parent)))
      return emitError(loop.getLoc(),
                       "for persistent blocks, the loops on blocks must be "
                       "outermost, directly inside each other, and of extents "
                       "that are known before the kernel starts");
  }
  return success();
}

FailureOr<BoundNest> BoundNest::get(ForOp root, const GpuTarget &target) {
  BoundNest nest = {root};
  SmallVector<ForOp> loops = collectOps<ForOp>(root);
  if (llvm::any_of(loops, isOnWarps))
    nest.threads[0] = target.warpSize;
  ForOp outer;
  for (ForOp loop : loops) {
    if (loop.isOnGpuThreads() && failed(addThreads(nest, loop, target)))
      return failure();
    if (!loop.isOnGpuBlocks())
      continue;
    // This refuses siblings, so the loops on blocks that pass form a chain.
    if ((outer && failed(checkWayDown(outer, loop))) ||
        failed(addBlocks(nest, loop, target)) ||
        (outer && failed(checkRaces(root, outer, loop))))
      return failure();
    outer = loop;
  }
  if (isPersistent(root) && failed(checkPersistent(nest)))
    return failure();
  return nest;
}
