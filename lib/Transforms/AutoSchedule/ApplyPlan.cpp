//===- ApplyPlan.cpp - From a tile plan to steps --------------------------===//

#include "Canonical.h"
#include "CpuScheduler.h"

using namespace mlir;
using namespace mlir::tileir;

/// For all copies of a tile together. Compile time grows with it.
static constexpr double kMaxUnrolledWork = 400;

std::optional<CpuScheduler::Levels>
CpuScheduler::splitIntoLevels(const TilePlan &plan) {
  Levels levels;
  // Puts the outer part of `loop` on `level`, unless it would run only once.
  auto peelOff = [&](ForOp loop, int64_t rest, SmallVector<ForOp> &level) {
    if (!loop || (rest > 1 && loop.getConstantExtent() == rest))
      return loop;
    if (rest == 1) {
      level.push_back(loop);
      return ForOp();
    }
    LoopPair parts = script.split(loop, rest);
    level.push_back(parts.outer);
    return parts.inner;
  };
  SmallVector<ForOp> trailingTiles;
  for (const TilePlan::Axis &axis : plan.axes) {
    ForOp loop = axis.loop;
    if (axis.block != 0)
      loop = peelOff(loop, axis.block, levels.blocks);
    loop = peelOff(loop, axis.getTile(),
                   axis.leadsTiles ? levels.tiles : trailingTiles);
    if ((loop = peelOff(loop, axis.lanes, levels.lockstep)))
      levels.lockstep.push_back(loop);
  }
  llvm::append_range(levels.tiles, trailingTiles);
  if (!script.reorder(levels.getAll()))
    return std::nullopt;
  return levels;
}

void CpuScheduler::blockReduction(Levels &levels, int64_t block) {
  auto band =
      llvm::to_vector(llvm::concat<ForOp>(levels.tiles, levels.lockstep));
  SmallVector<Operation *> statements =
      getStatements(getStatementBlock(band.back()));
  auto *position = llvm::find_if(statements, llvm::IsaPred<ForOp>);
  auto reducing = cast<ForOp>(*position);

  // What comes before and after the reduction is done for the whole block.
  SmallVector<ForOp> others;
  if (position + 1 != statements.end()) {
    SmallVector<ForOp> after =
        distributeBand(script, band, position - statements.begin() + 1);
    if (after.empty())
      return;
    others.push_back(after.front());
  }
  if (position != statements.begin()) {
    SmallVector<ForOp> rest =
        distributeBand(script, band, position - statements.begin());
    if (rest.empty())
      return;
    others.push_back(band.front());
    band = rest;
  }
  levels.tiles.assign(band.begin(), band.begin() + levels.tiles.size());
  levels.lockstep.assign(band.begin() + levels.tiles.size(), band.end());
  band.insert(band.begin(), script.split(reducing, block).outer);
  script.reorder(band);
  for (ForOp nest : others)
    scheduleNest(nest, 1);
}

void CpuScheduler::pack(Operation *load, const Levels &levels) {
  Access access = getAccess(load);
  auto moves = [&](ForOp loop) { return isMovedBy(access, loop); };
  const ForOp *sharing = llvm::find_if_not(levels.tiles, moves);
  ForOp scope =
      sharing == levels.tiles.end() ? levels.lockstep.front() : *sharing;

  // The copy is laid out in the order in which tiles read it, but that scalars
  // which lie along the reduction stay so.
  SmallVector<ForOp> outer, lockstep, reducing;
  for (ForOp loop : getEnclosingLoops(load, scope))
    if (moves(loop))
      (llvm::is_contained(levels.tiles, loop)      ? outer
       : llvm::is_contained(levels.lockstep, loop) ? lockstep
                                                   : reducing)
          .push_back(loop);
  if (!moves(levels.lockstep.back()) && !reducing.empty() &&
      getElementStride(access, reducing.back()) == 1)
    std::swap(lockstep, reducing);
  std::optional<Stage> stage = script.cacheRead(
      load, scope,
      llvm::to_vector(llvm::concat<ForOp>(outer, reducing, lockstep)));
  if (!stage || stage->before.empty())
    return;

  // The copy is written wherever the source can be read in order.
  ForOp first = stage->before.front();
  for (const Access &source : getOuterAccesses(first)) {
    if (source.isWrite)
      continue;
    SmallVector<ForOp> order = sortByStride(stage->before, source);
    if (script.reorder(order))
      first = order.front();
    break;
  }
  scheduleNest(first, 1);
}

/// Lays the constant out in the order in which the tiles read it.
bool CpuScheduler::packConstant(Operation *load, const Levels &levels) {
  Access access = getAccess(load);
  SmallVector<ForOp> along, lockstep;
  for (ForOp loop : getEnclosingLoops(load))
    if (isMovedBy(access, loop))
      (llvm::is_contained(levels.lockstep, loop) ? lockstep : along)
          .push_back(loop);
  llvm::append_range(along, lockstep);
  return !!script.packConstant(access.memref, levels.lockstep.front(), along);
}

void CpuScheduler::streamLargeOutputs(ForOp nest, const TilePlan &plan) {
  SmallVector<Access, 0> accesses = getOuterAccesses(nest);
  llvm::SmallDenseMap<Value, double> touched;
  for (const Access &access : accesses) {
    double bytes = estimateIterations(getEnclosingLoops(access.op, nest)) *
                   getElementBytes(getElementTypeOrSelf(access.memref));
    touched[access.memref] = std::min(bytes, estimateBytes(access.memref));
  }
  if (llvm::sum_of(llvm::make_second_range(touched)) <= target.l3Bytes)
    return;
  // Only stores that fill whole cache lines, one after another, gain.
  auto isInVectors = [&](const Access &store) {
    ForOp loop = plan.axes.back().loop;
    if (plan.axes.back().lanes == 1)
      loop = store.op->getParentOfType<ForOp>();
    return getElementStride(store, loop) == 1 &&
           store.op->getBlock() == loop.getBody() &&
           estimateExtent(loop) % getLanes(loop, target) == 0 &&
           (plan.axes.back().lanes > 1 || isWorthVectorizing(loop, target));
  };
  for (const Access &store : accesses)
    if (store.isWrite && touched[store.memref] > target.l3Bytes / 4.0 &&
        isInVectors(store) &&
        llvm::count_if(accesses, [&](const Access &access) {
          return access.memref == store.memref;
        }) == 1)
      script.stream(store.memref, nest);
}

void CpuScheduler::keepInRegisters(ForOp loop) {
  SmallVector<Reduction, 1> reductions = getCarriedReductions(loop);
  if (reductions.empty())
    for (ForOp inner : getNests(loop.getBody()))
      keepInRegisters(inner);
  for (const Reduction &reduction : reductions) {
    Access total = getAccess(reduction.store);
    if (total.memref.getParentBlock() != loop->getBlock() &&
        llvm::none_of(getEnclosingLoops(total.op, loop),
                      [&](ForOp inner) { return isMovedBy(total, inner); }))
      script.cacheWrite(total.memref, loop);
  }
}

void CpuScheduler::unrollForTransposes(ForOp vector) {
  int64_t lanes = estimateExtent(vector);
  llvm::SmallSetVector<ForOp, 2> rows;
  for (const Access &access : getOuterAccesses(vector))
    if (ForOp row = getRowLoop(access, vector, lanes, vector))
      if (row != vector && getNests(row.getBody()).empty())
        rows.insert(row);
  for (ForOp row : rows)
    script.mark(script.split(row, lanes).inner, LoopKind::Unrolled);
}

/// Unrolls innermost loops as long as each comes to at most `budget` work.
void CpuScheduler::unrollShortLoops(Block *block, double budget) {
  block->walk([&](ForOp loop) {
    if (loop.getKind() == LoopKind::Serial && loop.getConstantExtent() &&
        estimateExtent(loop) <= 8 && estimateWork(loop) <= budget &&
        llvm::all_of(getNests(loop.getBody()),
                     [](ForOp inner) { return inner.isExpanded(); }))
      script.mark(loop, LoopKind::Unrolled);
  });
}

void CpuScheduler::markThreads(ArrayRef<ForOp> loops, unsigned cores,
                               bool isBalanced) {
  // More loops than it takes to share the work evenly only cost divisions.
  double pieces = 1;
  for (ForOp loop : loops) {
    if (cores == 1 || pieces >= 16 * cores ||
        !script.mark(loop,
                     isBalanced ? LoopKind::Balanced : LoopKind::Parallel))
      return;
    pieces *= loop.getConstantExtent().value_or(2);
  }
}

void CpuScheduler::apply(const TilePlan &plan, unsigned cores) {
  bool hasLanes = plan.axes.back().lanes > 1;
  std::optional<Levels> made = splitIntoLevels(plan);
  if (!made)
    return;
  Levels &levels = *made;
  if (plan.reductionBlock != 0)
    blockReduction(levels, plan.reductionBlock);
  ForOp innermost = levels.getAll().back();
  Block *body = innermost.getBody();

  // Too few blocks to share out leave the threads to the loops inside.
  bool isThreaded = estimateIterations(levels.blocks) >= std::min(cores, 2U) ||
                    llvm::any_of(levels.blocks, [](ForOp loop) {
                      return !loop.getConstantExtent();
                    });
  if (!levels.lockstep.empty())
    for (ForOp loop : getNests(body))
      keepInRegisters(loop);
  if (!hasLanes)
    scheduleBlock(body, isThreaded || !levels.lockstep.empty() ? 1 : cores);

  for (ForOp loop : llvm::reverse(levels.lockstep))
    script.mark(loop, hasLanes && loop == innermost ? LoopKind::Vector
                                                    : LoopKind::Interleaved);
  SmallVector<Operation *, 2> packed = plan.packed;
  for (Operation *load : plan.constants)
    if (packConstant(load, levels))
      llvm::erase(packed, load);
  for (Operation *load : packed)
    pack(load, levels);
  if (hasLanes) {
    unrollForTransposes(innermost);
    ArrayRef<ForOp> copies = ArrayRef(levels.lockstep).drop_back();
    unrollShortLoops(body, kMaxUnrolledWork / estimateIterations(copies));
  }
  if (isThreaded)
    markThreads(levels.blocks, cores, plan.isBalanced);
}
