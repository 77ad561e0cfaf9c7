//===- Reductions.cpp - Rows and columns ----------------------------------===//
//
// Nests whose inner loops reduce in an open order. Those loops are lifted too:
// whole if they fit in registers, and else a chunk at a time, with a partial
// result for each place in the chunk.
//
//===----------------------------------------------------------------------===//

#include "GpuScheduler.h"

using namespace mlir;
using namespace mlir::tileir;

/// Of a tile in registers, and of one that is a chunk of a loop.
static constexpr int64_t kMaxElements = 16384, kChunkElements = 4096;
/// A row of unknown length may be short.
static constexpr int64_t kUnknownRowChunk = 1024;
/// Shorter loops are better run by each thread.
static constexpr int64_t kMinLanes = 8;
/// The side of a tile along columns, at most and if blocks are few.
static constexpr int64_t kWideColumns = 128, kNarrowColumns = 32;
/// What makes a part of a reduction worth a block.
static constexpr int64_t kMinPartElements = 16384;

static int64_t getStep(const Access &access, ForOp loop) {
  int64_t stride = getElementStride(access, loop).value_or(0);
  return stride == 0 ? INT64_MAX : std::abs(stride);
}

/// The one of `loops` in which `access` takes the shortest steps.
static ForOp getClosest(ArrayRef<ForOp> loops, const Access &access) {
  return sortByStride(loops, access).back();
}

std::optional<GpuScheduler::TileSide>
GpuScheduler::chooseParts(ArrayRef<ForOp> band,
                          ArrayRef<ForOp> reducing) const {
  std::optional<Access> load = getLargestAccess(reducing.front());
  if (!load)
    return std::nullopt;
  int64_t width = 1;
  if (!band.empty())
    if (ForOp column = getClosest(band, *load);
        getStep(*load, column) <= getStep(*load, getClosest(reducing, *load)))
      width = std::min(kWideColumns, estimateExtent(column));
  double blocks = estimateIterations(band) / width;
  if (blocks >= target.multiprocessors)
    return std::nullopt;

  double elements = width * estimateIterations(reducing);
  double parts = std::min(4 * target.multiprocessors / blocks,
                          elements / kMinPartElements);
  if (!hasConstantExtents(reducing))
    parts = elements / (2 * kMinPartElements);
  else if (parts < 4)
    return std::nullopt;
  const auto *apt = llvm::find_if(reducing, [&](ForOp loop) {
    return !loop.getConstantExtent() ||
           (hasConstantExtents(reducing) && estimateExtent(loop) >= parts);
  });
  ForOp loop = apt != reducing.end()
                   ? *apt
                   : *std::ranges::max_element(reducing, {}, estimateExtent);
  double size = std::clamp<double>(estimateExtent(loop) / parts, 1, 1 << 30);
  return TileSide{loop, int64_t(llvm::PowerOf2Ceil(size))};
}

/// Appends the loops to lift for a tile of up to `room` iterations of the
/// perfect `nest`, and returns its size.
int64_t GpuScheduler::cutIntoLanes(ForOp nest, int64_t room,
                                   SmallVector<ForOp> &lanes) {
  SmallVector<ForOp> loops = getBand(nest), serial, own;
  if (std::optional<Access> largest = getLargestAccess(nest))
    loops = sortByStride(loops, *largest);
  int64_t elements = 1;
  for (ForOp loop : llvm::reverse(loops)) {
    int64_t size = std::min(room / elements, getPaddedExtent(loop));
    elements *= size;
    if (size == 1) {
      serial.insert(serial.begin(), loop);
    } else if (loop.getConstantExtent() && size == getPaddedExtent(loop)) {
      own.insert(own.begin(), loop);
    } else {
      LoopPair pair = script.split(loop, size);
      serial.insert(serial.begin(), pair.outer);
      own.insert(own.begin(), pair.inner);
    }
  }
  lanes.append(own);
  if (serial.empty() || own.empty() ||
      !script.reorder(llvm::to_vector(llvm::concat<ForOp>(serial, own))))
    return elements;
  for (Reduction &reduction : getCarriedReductions(serial.front())) {
    if (auto stage =
            script.rfactor(reduction.store.getMemref(), serial.front(), own)) {
      lanes.append(stage->before);
      lanes.append(stage->after);
    }
  }
  return elements;
}

/// Whether all loops of `nest` are one band, and could be lifted.
static bool isOpen(ForOp nest) {
  SmallVector<ForOp> loops = getBand(nest);
  return getPermutableBand(nest).size() == loops.size() &&
         getInnerNests(loops).empty() && llvm::none_of(loops, [](ForOp loop) {
           return getCarried(loop) == Carried::Other;
         });
}

static bool fits(ForOp nest, int64_t room) {
  double elements = 1;
  for (ForOp loop : getBand(nest))
    elements *= getPaddedExtent(loop);
  return hasConstantExtents(getBand(nest)) && elements <= room;
}

GpuScheduler::Outcome GpuScheduler::tileReductions(ArrayRef<ForOp> band) {
  SmallVector<ForOp> nests = getInnerNests(band);
  auto *reducing = llvm::find_if(nests, [](ForOp nest) {
    return !getCarriedReductions(nest).empty() &&
           llvm::any_of(getBand(nest), [](ForOp loop) {
             return getPaddedExtent(loop) >= kMinLanes;
           });
  });
  if (reducing == nests.end() || holdsContraction(band.front()))
    return std::nullopt;
  if (!llvm::all_of(nests, isOpen)) {
    if (!llvm::all_of(getCarriedReductions(*reducing),
                      std::mem_fn(&Reduction::isReorderable)))
      remarkMissed(*reducing, "lift",
                   "one thread runs each of these reductions; sharing a float "
                   "reduction needs reassoc or --fast-math");
    return std::nullopt;
  }
  Access load = *getLargestAccess(*reducing);
  ForOp row = getClosest(band, load);
  int64_t rowStep = getStep(load, row);
  ForOp lane = getClosest(getBand(*reducing), load);
  int64_t laneStep = getStep(load, lane);
  // The windows of a filter overlap.
  if (rowStep == laneStep && estimateExtent(row) > 1)
    return std::nullopt;
  int64_t maxRows = getStepping(row, band) == Stepping::OwnDimension
                        ? getPaddedExtent(row)
                        : 1;

  auto isFew = [&](int64_t rows) {
    return countBlocks(band, {{row, rows}}) < 2 * target.multiprocessors;
  };
  int64_t rows = rowStep < laneStep ? std::min(maxRows, kWideColumns) : 1;
  while (rows > kNarrowColumns && isFew(rows))
    rows /= 2;
  bool isWhole = llvm::all_of(
      nests, [&](ForOp nest) { return fits(nest, kMaxElements / rows); });
  if (!isWhole && !expandLargeBuffers(band.front()))
    return std::nullopt;

  BlockPlan plan;
  int64_t elements = 1, room = (isWhole ? kMaxElements : kChunkElements) / rows;
  if (!lane.getConstantExtent())
    room = std::min(room, kUnknownRowChunk);
  for (ForOp nest : nests)
    elements = std::max(elements, cutIntoLanes(nest, room, plan.lanes));
  int64_t wanted = getStreamedElements(band.front());
  while (rows < maxRows && rows * elements < wanted &&
         (rows * elements < wanted / 4 || !isFew(2 * rows)))
    rows *= 2;
  plan.sides = {{row, rows}};
  plan.warps = getWarpsForStreaming(rows * elements);
  return apply(band, plan);
}

/// One block takes a reduction that has no independent loop.
GpuScheduler::Outcome GpuScheduler::tileWholeReduction(ForOp nest) {
  if (!nest.getConstantExtent() || !isOpen(nest) ||
      getReductionsOver(getBand(nest)).empty())
    return std::nullopt;
  ForOp once = script.split(nest, estimateExtent(nest)).outer;
  return tileReductions({once}).value_or(once);
}
