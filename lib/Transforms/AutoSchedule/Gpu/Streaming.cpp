//===- Streaming.cpp - Tiles of independent elements ----------------------===//

#include "GpuScheduler.h"

using namespace mlir;
using namespace mlir::tileir;

/// A tile is not made smaller than this to get more blocks.
static constexpr int64_t kMinElements = 512;
/// A row this long takes whole lines of the cache.
static constexpr int64_t kLongRow = 128;
static constexpr size_t kMaxRank = 3;

/// The side of a tile along `loop`, or 1 if it can have none.
static int64_t chooseSide(ForOp loop, ArrayRef<ForOp> band, int64_t room,
                          bool isLast) {
  Stepping stepping = getStepping(loop, band);
  std::optional<int64_t> extent = loop.getConstantExtent();
  if (stepping == Stepping::None ||
      (stepping == Stepping::SharedDimension && !extent))
    return 1;
  if (!extent)
    return isLast ? room : std::min(room, kLongRow);
  int64_t size = std::min(room, getPaddedExtent(loop));
  // A tile that overhangs would reach into another block's part.
  if (stepping == Stepping::SharedDimension && size < *extent)
    return std::gcd(size, *extent);
  while (!isLast && size > kLongRow &&
         llvm::alignTo(*extent, size) > uint64_t(*extent + *extent / 8))
    size /= 2;
  return size;
}

/// Whether a load in the inner loops of `band` walks along one of those, and
/// not along `contiguous`.
static bool readsRows(ArrayRef<ForOp> band, ForOp contiguous) {
  return llvm::any_of(getInnerNests(band), [&](ForOp nest) {
    std::optional<Access> largest = getLargestAccess(nest);
    return largest && estimateIterations(getBand(nest)) > 32 &&
           getElementStride(*largest, contiguous).value_or(INT64_MAX) > 1;
  });
}

GpuScheduler::Outcome GpuScheduler::tileStreaming(ArrayRef<ForOp> band) {
  SmallVector<Access, 0> accesses = getOuterAccesses(band.front());
  auto *store = llvm::find_if(accesses, std::mem_fn(&Access::isWrite));
  SmallVector<ForOp> loops = llvm::filter_to_vector(
      band, [](ForOp loop) { return getPaddedExtent(loop) > 1; });
  if (store == accesses.end() || loops.empty())
    return std::nullopt;
  loops = sortByStride(loops, *store);
  std::ranges::reverse(loops);

  double share = estimateIterations(band) / target.multiprocessors;
  if (!getInnerNests(band).empty() &&
      (share < kMinElements || readsRows(band, loops.front())))
    return std::nullopt;
  int64_t elements = getStreamedElements(band.front());
  while (elements > kMinElements && 2 * elements > share &&
         hasConstantExtents(band))
    elements /= 2;

  // A transpose needs long rows on both sides.
  int64_t firstRoom = elements;
  for (const Access &load : accesses) {
    auto *across = llvm::find_if(
        loops, [&](ForOp loop) { return getElementStride(load, loop) == 1; });
    if (across == loops.end() || across == loops.begin() ||
        !isMovedBy(load, loops.front()))
      continue;
    std::rotate(loops.begin() + 1, across, across + 1);
    elements = std::min<int64_t>(2 * elements, 4096);
    firstRoom = std::max(elements / getPaddedExtent(loops[1]),
                         int64_t(elements < 4096 ? 32 : 64));
    break;
  }

  BlockPlan plan;
  int64_t size = 1;
  for (ForOp loop : loops) {
    int64_t side =
        chooseSide(loop, band, size == 1 ? firstRoom : elements / size,
                   loop == loops.back());
    if (side < 2 || plan.sides.size() == kMaxRank)
      break;
    plan.sides.insert(plan.sides.begin(), {loop, side});
    size *= side;
  }
  if (size < kLongRow)
    return std::nullopt;
  plan.warps = getWarpsForStreaming(size);
  return apply(band, plan);
}
