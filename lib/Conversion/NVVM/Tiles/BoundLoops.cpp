//===- BoundLoops.cpp - Loops on blocks and threads -----------------------===//

#include "ThreadBuilder.h"

#include "TileIR/Transforms/LoopUtils.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tileir;

namespace {
/// Unsigned arithmetic on indices.
struct IndexBuilder : ImplicitLocOpBuilder {
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  Value constant(int64_t n) { return arith::ConstantIndexOp::create(*this, n); }
  Value add(Value x, Value y) { return createOrFold<arith::AddIOp>(x, y); }
  Value mul(Value x, Value y) { return createOrFold<arith::MulIOp>(x, y); }
  Value div(Value x, Value y) { return createOrFold<arith::DivUIOp>(x, y); }
  Value rem(Value x, Value y) { return createOrFold<arith::RemUIOp>(x, y); }
};
} // namespace

static void inlineBody(RewriterBase &rewriter, ForOp loop, Value index) {
  rewriter.eraseOp(loop.getBody()->getTerminator());
  rewriter.inlineBlockBefore(loop.getBody(), loop, index);
  rewriter.eraseOp(loop);
}

/// Each cluster starts at its own number and steps by the number of clusters,
/// so a grid of any size is right.
static scf::ForOp createGridLoop(IndexBuilder &b, unsigned axis, Value extent,
                                 int64_t clusterSize) {
  Value blocks = b.constant(axis == 0 ? clusterSize : 1);
  Value first = b.div(gpu::BlockIdOp::create(b, gpu::Dimension(axis)), blocks);
  Value step = b.div(gpu::GridDimOp::create(b, gpu::Dimension(axis)), blocks);
  return scf::ForOp::create(b, first, extent, step);
}

static void lowerBlockLoop(RewriterBase &rewriter, ForOp loop,
                           int64_t clusterSize) {
  IndexBuilder b(loop.getLoc(), loop);
  scf::ForOp strided =
      createGridLoop(b, getAxis(loop), loop.getExtent(), clusterSize);
  rewriter.moveOpBefore(loop, strided.getBody()->getTerminator());
  inlineBody(rewriter, loop, strided.getInductionVar());
}

/// Counts through all loops on blocks as one. The last two go in strips of
/// `rows` rows, down each column of a strip first, so that blocks that run
/// together share both rows and columns in the cache.
static void lowerPersistentLoops(RewriterBase &rewriter, ForOp root,
                                 int64_t rows, int64_t clusterSize) {
  SmallVector<ForOp> loops = collectOps<ForOp>(root);
  llvm::erase_if(loops, [](ForOp loop) {
    return !loop.isOnGpuBlocks() || loop.getKind() == LoopKind::Cluster;
  });
  IndexBuilder b(root.getLoc(), root);
  SmallVector<Value> extents;
  Value total = b.constant(1);
  for (ForOp loop : loops)
    total = b.mul(total, extents.emplace_back(
                             IndexExpr::max(IndexExpr::of(loop.getExtent()), 0)
                                 .materialize(b, b.getLoc())));
  scf::ForOp strided = createGridLoop(b, 0, total, clusterSize);
  rewriter.moveOpBefore(root, strided.getBody()->getTerminator());

  b.setInsertionPoint(root);
  Value rest = strided.getInductionVar();
  SmallVector<Value> indices;
  if (loops.size() > 1) {
    Value width = extents.pop_back_val(), height = extents.pop_back_val();
    Value area = b.mul(width, height),
          perStrip = b.mul(width, b.constant(rows));
    Value position = b.rem(rest, area);
    Value top = b.mul(b.div(position, perStrip), b.constant(rows));
    Value ownRows = arith::MinUIOp::create(
        b, arith::SubIOp::create(b, height, top), b.constant(rows));
    position = b.rem(position, perStrip);
    indices = {b.div(position, ownRows), b.add(top, b.rem(position, ownRows))};
    rest = b.div(rest, area);
  }
  if (!extents.empty())
    indices.push_back(rest);
  for (auto [loop, index] : llvm::zip_equal(llvm::reverse(loops), indices))
    inlineBody(rewriter, loop, index);
}

static void lowerThreadLoop(RewriterBase &rewriter, ForOp loop,
                            ArrayRef<int32_t> shape) {
  IndexBuilder b(loop.getLoc(), loop);
  unsigned axis = getAxis(loop);
  Value index = b.div(gpu::ThreadIdOp::create(b, gpu::Dimension::x),
                      b.constant(llvm::product_of(shape.take_front(axis), 1)));
  if (axis < 2)
    index = b.rem(index, b.constant(shape[axis]));
  if (loop.getConstantExtent() != shape[axis])
    rewriter.moveOpBefore(
        loop,
        GuardOp::create(b, index, loop.getExtent()).getBody()->getTerminator());
  inlineBody(rewriter, loop, index);
}

void tileir::lowerBoundLoops(RewriterBase &rewriter, gpu::LaunchOp kernel) {
  int64_t clusterSize = 1;
  SmallVector<ForOp> persistent;
  for (ForOp loop : collectOps<ForOp>(kernel)) {
    if (loop.getKind() == LoopKind::Cluster)
      clusterSize = *loop.getConstantExtent();
    if (isPersistent(loop))
      persistent.push_back(loop);
  }
  for (ForOp root : persistent)
    lowerPersistentLoops(rewriter, root, *root.getHint(LoopHint::Persistent),
                         clusterSize);
  for (ForOp loop : collectOps<ForOp>(kernel)) {
    IndexBuilder b(loop.getLoc(), loop);
    if (loop.getKind() == LoopKind::Cluster)
      inlineBody(rewriter, loop,
                 b.rem(gpu::BlockIdOp::create(b, gpu::Dimension::x),
                       b.constant(clusterSize)));
    else if (loop.isOnGpuBlocks())
      lowerBlockLoop(rewriter, loop, clusterSize);
    else if (loop.isOnGpuThreads())
      lowerThreadLoop(rewriter, loop, getThreadShape(kernel));
  }
}
