//===- GpuScheduler.cpp - The automatic GPU schedule ----------------------===//

#include "Canonical.h"
#include "Model.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Transforms/GPU.h"

#include "mlir/IR/Remarks.h"

using namespace mlir;
using namespace mlir::tileir;

static constexpr int64_t kThreadsPerBlock = 256;
/// One thread does about this much in the time that a launch takes.
static constexpr double kLaunchWork = 512;
/// No thread has a cache to itself, so nothing is fused or cut to fit one.
static constexpr int64_t kNoCacheLimit = int64_t(1) << 56;

/// The buffers inside `nest` that a thread can't allocate for itself.
static SmallVector<Value> getLargeBuffers(ForOp nest) {
  SmallVector<Value> buffers;
  nest.walk([&](Operation *op) {
    if (op->getNumResults() == 1 && isAllocation(op->getResult(0)) &&
        !fitsThread(op))
      buffers.push_back(op->getResult(0));
  });
  return buffers;
}

namespace {
class GpuScheduler {
public:
  GpuScheduler(ScriptWriter &script, const GpuTarget &target)
      : script(script), target(target) {}

  void scheduleBlock(Block *block);

private:
  void scheduleNest(ForOp nest);
  bool expandOutOf(ForOp nest, ArrayRef<Value> buffers);
  bool isWide(Operation *statement) const;
  SmallVector<ForOp> cutAroundWideNests(ArrayRef<ForOp> band);
  void bindBand(SmallVector<ForOp> band);

  ScriptWriter &script;
  const GpuTarget &target;
};
} // namespace

void GpuScheduler::scheduleBlock(Block *block) {
  for (ForOp nest : getNests(block))
    scheduleNest(nest);
}

void GpuScheduler::scheduleNest(ForOp nest) {
  if (nest->getParentOfType<ForOp>() && estimateWork(nest) < kLaunchWork)
    return;
  SmallVector<ForOp> band = getParallelBand(nest);
  if (band.empty() || !expandOutOf(nest, getLargeBuffers(nest)) ||
      !getLargeBuffers(nest).empty()) {
    if (getNests(nest.getBody()).empty())
      remark::missed(nest.getLoc(),
                     remark::RemarkOpts::name("bind").category("tile-schedule"))
          << remark::reason("this loop runs on one thread");
    return scheduleBlock(nest.getBody());
  }

  // Loops that had allocations between them may form one band now.
  band = getParallelBand(nest);
  if (band.empty())
    return;
  for (ForOp part : cutAroundWideNests(band)) {
    SmallVector<ForOp> own = getParallelBand(part);
    if (own.size() > band.size())
      scheduleNest(part);
    else if (!own.empty())
      bindBand(own);
  }
}

/// Moves `buffers` out of `nest`, with a slice for each iteration.
bool GpuScheduler::expandOutOf(ForOp nest, ArrayRef<Value> buffers) {
  for (Value buffer : buffers) {
    SmallVector<ForOp> loops = getEnclosingLoops(buffer.getDefiningOp(), nest);
    for (ForOp loop : llvm::reverse(loops))
      if (!(buffer = script.expand(buffer, loop)))
        return false;
  }
  return true;
}

/// Whether `statement` has enough independent iterations of its own for a warp.
bool GpuScheduler::isWide(Operation *statement) const {
  auto loop = dyn_cast<ForOp>(statement);
  return loop && estimateIterations(getParallelBand(loop)) >= target.warpSize;
}

/// Gives each wide nest in the body of `band` a copy of the band to itself, so
/// that its loops can be bound too. Returns the resulting nests in order.
SmallVector<ForOp> GpuScheduler::cutAroundWideNests(ArrayRef<ForOp> band) {
  Block *body = getStatementBlock(band.back());
  SmallVector<bool> wide = llvm::map_to_vector(
      getStatements(body), [&](Operation *op) { return isWide(op); });
  if (wide.size() < 2 || !llvm::is_contained(wide, true) ||
      !expandOutOf(band.front(), getTemporaries(body)))
    return {band.front()};

  SmallVector<ForOp> parts;
  for (size_t position = wide.size(); position-- > 1;) {
    if (!wide[position - 1] && !wide[position])
      continue;
    if (SmallVector<ForOp> rest = distributeBand(script, band, position);
        !rest.empty())
      parts.push_back(rest.front());
  }
  parts.push_back(band.front());
  std::ranges::reverse(parts);
  return parts;
}

/// Threads take the loops that move least through the result, and blocks the
/// three longest of the others. What is left runs in each thread.
void GpuScheduler::bindBand(SmallVector<ForOp> band) {
  SmallVector<Access, 0> accesses = getOuterAccesses(band.front());
  auto *store = llvm::find_if(accesses, std::mem_fn(&Access::isWrite));
  if (store != accesses.end())
    band = sortByStride(band, *store);

  // Both lists start with the loop for x.
  SmallVector<ForOp> threads, others;
  int64_t room = kThreadsPerBlock;
  for (ForOp loop : llvm::reverse(band)) {
    if (threads.size() == target.maxBlockSize.size() || room < 2) {
      others.push_back(loop);
      continue;
    }
    // A block that spans several rows reads the same operands again.
    bool leavesRoom = threads.empty() && band.size() > 1 &&
                      estimateExtent(loop) > target.warpSize;
    int64_t size = leavesRoom
                       ? target.warpSize
                       : std::min(room, target.maxBlockSize[threads.size()]);
    if (loop.getConstantExtent().value_or(INT64_MAX) > size) {
      LoopPair pair = script.split(loop, size);
      others.push_back(pair.outer);
      loop = pair.inner;
    }
    threads.push_back(loop);
    room /= estimateExtent(loop);
  }

  SmallVector<ForOp> blocks = others, serial;
  while (blocks.size() > target.maxGridSize.size()) {
    auto *shortest = std::ranges::min_element(blocks, {}, estimateExtent);
    serial.push_back(*shortest);
    blocks.erase(shortest);
  }

  SmallVector<ForOp> order;
  SmallVector<LoopKind> kinds;
  for (auto [loops, x] : {std::pair(ArrayRef(blocks), LoopKind::BlockX),
                          std::pair(ArrayRef(threads), LoopKind::ThreadX)}) {
    for (size_t axis = loops.size(); axis-- > 0;) {
      order.push_back(loops[axis]);
      kinds.push_back(LoopKind(llvm::to_underlying(x) + axis));
    }
  }
  llvm::append_range(order, serial);
  if (!script.reorder(order))
    return;
  // From the first loop that is refused on, a thread runs them all.
  for (auto [loop, kind] : llvm::zip(order, kinds))
    if (!script.mark(loop, kind))
      return;
}

void tileir::scheduleForGpu(ScriptWriter &script, func::FuncOp function,
                            const GpuTarget &target) {
  for (Block *block : makeCanonical(script, function, kNoCacheLimit))
    GpuScheduler(script, target).scheduleBlock(block);
}
