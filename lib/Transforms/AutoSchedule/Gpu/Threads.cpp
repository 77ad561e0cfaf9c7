//===- Threads.cpp - An iteration for each thread -------------------------===//

#include "../Canonical.h"
#include "GpuScheduler.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Transforms/GPU.h"

using namespace mlir;
using namespace mlir::tileir;

static constexpr int64_t kThreadsPerBlock = 256;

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

bool GpuScheduler::expandLargeBuffers(ForOp nest) {
  return expandOutOf(nest, getLargeBuffers(nest)) &&
         getLargeBuffers(nest).empty();
}

void GpuScheduler::scheduleOnThreads(ForOp nest) {
  SmallVector<ForOp> band = getParallelBand(nest);
  if (band.empty() || !expandLargeBuffers(nest)) {
    if (getNests(nest.getBody()).empty())
      remarkMissed(nest, "bind", "this loop runs on one thread");
    return scheduleBlock(nest.getBody());
  }

  // Loops that had allocations between them may form one band now.
  band = getParallelBand(nest);
  if (band.empty())
    return;
  SmallVector<ForOp> parts = cutAroundWideNests(band);
  for (ForOp part : parts) {
    if (getParallelBand(part).size() > band.size())
      scheduleNest(part);
    else if (ForOp rest = parts.size() > 1 ? tileNest(part) : part)
      if (SmallVector<ForOp> own = getParallelBand(rest); !own.empty())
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

  SmallVector<ForOp> blocks = others, serial = takeExcessLoops(blocks);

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
