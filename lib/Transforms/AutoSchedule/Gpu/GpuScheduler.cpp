//===- GpuScheduler.cpp - The automatic GPU schedule ----------------------===//

#include "GpuScheduler.h"
#include "../Canonical.h"

#include "mlir/IR/Remarks.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::tileir;

/// One thread does about this much in the time that a launch takes.
static constexpr double kLaunchWork = 512;
/// A nest with less work than this is done as soon on single threads.
static constexpr double kMinTiledWork = 8192;
static constexpr int64_t kPartsOfUnknownExtent = 512;

void tileir::remarkMissed(ForOp loop, StringRef name, StringRef reason) {
  remark::missed(loop.getLoc(),
                 remark::RemarkOpts::name(name).category("tile-schedule"))
      << remark::reason("{0}", reason);
}

void GpuScheduler::scheduleBlock(Block *block) {
  if (joinProducts(block))
    joinNests(script, block, kNoCacheLimit);
  bool hasChanged = false;
  for (ForOp nest : getNests(block))
    hasChanged |= splitLongReduction(nest);
  if (hasChanged)
    joinNests(script, block, kNoCacheLimit);
  for (ForOp nest : getNests(block))
    scheduleNest(nest);
}

void GpuScheduler::scheduleNest(ForOp nest) {
  if (nest->getParentOfType<ForOp>() && estimateWork(nest) < kLaunchWork)
    return;
  if (ForOp rest = tileNest(nest))
    scheduleOnThreads(rest);
}

static bool isKnownToBeBelow(double work, ForOp nest) {
  SmallVector<ForOp> loops;
  nest.walk([&](ForOp loop) { loops.push_back(loop); });
  return hasConstantExtents(loops) && estimateWork(nest) < work;
}

/// Returns the nest, unless it has become tile ops.
ForOp GpuScheduler::tileNest(ForOp nest) {
  SmallVector<ForOp> band = getParallelBand(nest);
  if (band.empty())
    return isKnownToBeBelow(kLaunchWork, nest)
               ? nest
               : tileWholeReduction(nest).value_or(nest);
  if (isKnownToBeBelow(kMinTiledWork, nest) || !writesSeparateBoxes(band))
    return nest;
  for (auto family : {&GpuScheduler::tileProduct, &GpuScheduler::tileReductions,
                      &GpuScheduler::tileStreaming})
    if (Outcome outcome = (this->*family)(band))
      return *outcome;
  return nest;
}

/// Where the independent loops of `nest` are too few to fill the chip, makes
/// one of a part of its reduction. A second nest combines the parts.
bool GpuScheduler::splitLongReduction(ForOp nest) {
  SmallVector<ForOp> band = getParallelBand(nest);
  SmallVector<ForOp> inner = {nest};
  if (!band.empty())
    inner = getInnerNests(band);
  if (inner.size() != 1)
    return false;
  SmallVector<ForOp> reducing = getBand(inner.front());
  SmallVector<Reduction, 1> reductions = getReductionsOver(reducing);
  if (reductions.empty() || llvm::any_of(reducing, [](ForOp loop) {
        return getCarried(loop) == Carried::Other;
      }))
    return false;
  std::optional<TileSide> part = holdsContraction(nest)
                                     ? chooseDepthParts(band)
                                     : chooseParts(band, reducing);
  if (!part)
    return false;

  if (!band.empty()) {
    SmallVector<Operation *> statements =
        getStatements(getStatementBlock(band.back()));
    size_t position = llvm::find(statements, inner.front().getOperation()) -
                      statements.begin();
    if (position == statements.size())
      return false;
    if (position + 1 < statements.size() &&
        distributeBand(script, band, position + 1).empty())
      return true;
    if (position > 0 && (band = distributeBand(script, band, position)).empty())
      return true;
  }
  auto [parts, within] = script.split(part->loop, part->size);
  llvm::replace(reducing, part->loop, within);
  // A fixed number of blocks take turns, so that one can combine their results.
  if (band.empty() && !parts.getConstantExtent()) {
    LoopPair turns = script.split(parts, kPartsOfUnknownExtent);
    reducing.insert(reducing.begin(), turns.outer);
    parts = turns.inner;
  }
  band.insert(band.begin(), parts);
  if (!script.reorder(llvm::to_vector(llvm::concat<ForOp>(band, reducing))))
    return true;
  for (Reduction &reduction : reductions) {
    if (auto stage = script.rfactor(reduction.store.getMemref(), parts, band)) {
      std::ranges::rotate(stage->after, stage->after.begin() + 1);
      script.reorder(stage->after);
    }
  }
  return true;
}

/// Whether `loop` uses a tile from outside that a kernel could not make anew.
static bool importsTiles(ForOp loop) {
  llvm::SetVector<Value> used;
  getUsedValuesDefinedAbove(loop.getRegion(), used);
  return llvm::any_of(used, [](Value value) {
    return isTile(value) &&
           !isa_and_nonnull<SplatOp, IotaOp>(value.getDefiningOp());
  });
}

void GpuScheduler::scheduleAroundTiles(Block *block) {
  for (ForOp nest : getNests(block)) {
    if (nest->getParentOfType<MapOp>() || nest.getNumResults() > 0 ||
        importsTiles(nest))
      continue;
    if (!holdsTileOps(nest)) {
      scheduleNest(nest);
      continue;
    }
    SmallVector<ForOp> band;
    for (ForOp loop : getPermutableBand(nest)) {
      if (band.size() == target.maxGridSize.size() ||
          llvm::errorToBool(checkKind(loop, LoopKind::BlockX)))
        break;
      band.push_back(loop);
    }
    if (band.empty())
      scheduleAroundTiles(nest.getBody());
    else
      bindBlocks(band);
  }
}

void tileir::scheduleForGpu(ScriptWriter &script, func::FuncOp function,
                            const GpuTarget &target) {
  GpuScheduler scheduler(script, target);
  if (holdsTileOps(function)) {
    for (Block *block : startSchedule(script, function))
      scheduler.scheduleAroundTiles(block);
    return;
  }
  for (Block *block : makeCanonical(script, function, kNoCacheLimit))
    scheduler.scheduleBlock(block);
}
