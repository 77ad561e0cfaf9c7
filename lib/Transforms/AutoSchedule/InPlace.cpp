//===- InPlace.cpp - Nests that read what they write ----------------------===//

#include "CpuScheduler.h"

#include "TileIR/Transforms/Expand.h"
#include "TileIR/Transforms/Flow.h"

using namespace mlir;
using namespace mlir::tileir;

static SmallVector<ForOp> putFirst(ArrayRef<ForOp> loops,
                                   function_ref<bool(ForOp)> isFirst) {
  SmallVector<ForOp> first, rest;
  for (ForOp loop : loops)
    (isFirst(loop) ? first : rest).push_back(loop);
  llvm::append_range(first, rest);
  return first;
}

/// Whether no two iterations of `loop` conflict, wherever in `nest` it stands.
static bool isIndependentIn(ForOp loop, ForOp nest) {
  SmallVector<Access, 0> accesses = collectAccesses(nest);
  Direction later(loop.getInductionVar(), Direction::Later);
  return llvm::all_of(accesses, [&](const Access &first) {
    return llvm::none_of(accesses, [&](const Access &second) {
      return AccessPair(first, second, nest).find(later).has_value();
    });
  });
}

/// Joining nests can leave independent loops inside one that must run in order.
/// Moves them out, and returns the nest.
ForOp CpuScheduler::hoistIndependentLoops(ForOp nest) {
  SmallVector<ForOp> band = getPermutableBand(nest);
  if (band.size() < 2 || getCarried(nest) != Carried::Other)
    return nest;
  band = putFirst(band, [&](ForOp loop) {
    return loop != nest && isIndependentIn(loop, nest);
  });
  return script.reorder(band) ? band.front() : nest;
}

/// The operand of the one reduction in `band` that lies in the buffer of its
/// results, and is read before it is overwritten.
static std::optional<Access> findOverwrittenOperand(ArrayRef<ForOp> band) {
  SmallVector<Operation *> statements =
      getStatements(getStatementBlock(band.back()));
  if (statements.size() != 1 || !holdsContraction(band.front()))
    return std::nullopt;
  std::optional<Reduction> reduction = Reduction::match(statements[0]);
  if (!reduction)
    return std::nullopt;
  SmallVector<Access, 0> loads = getOuterAccesses(band.back());
  llvm::erase_if(loads, [&](const Access &load) {
    return load.isWrite || load.op == reduction->load ||
           load.memref != reduction->store.getMemref();
  });
  if (loads.size() != 1 || findEarlierWrite(loads[0], band.front()))
    return std::nullopt;
  return loads[0];
}

/// A product that overwrites an operand is a plain one on a copy of that. Each
/// strip of the last of the `independent` loops copies its own part.
bool CpuScheduler::contractOnCopy(ArrayRef<ForOp> independent, unsigned cores) {
  SmallVector<ForOp> band = getPermutableBand(independent.back());
  if (band.size() < 3)
    return false;
  std::optional<Access> operand = findOverwrittenOperand(band);
  if (!operand || !isMovedBy(*operand, band.front()))
    return false;
  auto getMovers = [&](ArrayRef<ForOp> loops) {
    return llvm::filter_to_vector(
        loops, [&](ForOp loop) { return isMovedBy(*operand, loop); });
  };
  // Each strip packs the other operand again, so it can't be thin.
  int64_t unit = 4 * getLanes(band.front(), target);
  double limit = 2.0 * target.l2Bytes / getWidestElement(band.front()) /
                 estimateIterations(getMovers(ArrayRef(band).drop_front()));
  if (limit < unit)
    return false;
  int64_t extent = estimateExtent(band.front());
  int64_t strips = llvm::alignTo(std::ceil(extent / limit), cores);
  LoopPair parts = script.split(
      band.front(), llvm::alignTo(llvm::divideCeil(extent, strips), unit));
  band.front() = parts.inner;

  operand = getAccess(operand->op);
  if (std::optional<Stage> copy = script.cacheRead(
          operand->op, parts.inner, sortByStride(getMovers(band), *operand)))
    scheduleNest(copy->before.front(), 1);
  Access total =
      getAccess(getStatements(getStatementBlock(band.back())).front());
  SmallVector<ForOp> order = sortByStride(band, total);
  order = putFirst(order, [&](ForOp loop) { return isMovedBy(total, loop); });
  ForOp product = script.reorder(order) ? order.front() : parts.inner;
  if (SmallVector<ForOp> inner = getParallelBand(product); !inner.empty())
    scheduleBand(inner, 1);

  SmallVector<ForOp> outer(independent.drop_back());
  outer.push_back(parts.outer);
  markThreads(outer, cores, /*isBalanced=*/true);
  return true;
}

/// The most iterations of `column` that lie between a store and another access
/// to its element, if both loops move along a subscript of their own.
static std::optional<int64_t> getColumnReach(ForOp row, ForOp column) {
  SmallVector<Access, 0> accesses = getOuterAccesses(column);
  int64_t reach = 0;
  for (const Access &store : accesses) {
    if (!store.isWrite)
      continue;
    if (!isMovedBy(store, row) || !isMovedBy(store, column))
      return std::nullopt;
    for (const Access &other : accesses) {
      if (other.memref != store.memref)
        continue;
      for (auto [lhs, rhs] : llvm::zip(*store.subscripts, *other.subscripts)) {
        std::optional<int64_t> distance = (lhs - rhs).getConstant();
        bool isAlong = getStride(lhs, column) != 0;
        if (!distance || (isAlong && getStride(lhs, row) != 0))
          return std::nullopt;
        if (isAlong)
          reach = std::max(reach, std::abs(*distance));
      }
    }
  }
  return reach;
}

/// Where each element waits for its neighbours in both directions, a few rows
/// go in step, each a little behind the one before, to hide each other's wait.
bool CpuScheduler::staggerRows(ForOp row) {
  constexpr int64_t rows = 6, maxReach = 4;
  constexpr double maxBodyWork = 64;
  SmallVector<ForOp> band = getPermutableBand(row);
  if (band.size() != 2)
    return false;
  ForOp column = band.back();
  int64_t width = estimateExtent(column);
  if (!getNests(column.getBody()).empty() || estimateExtent(row) < 2 * rows ||
      width < 16 * rows || estimateWork(column) > maxBodyWork * width ||
      findLockstepObstacle(row, LoopKind::Interleaved))
    return false;
  std::optional<int64_t> reach = getColumnReach(row, column);
  if (!reach || *reach < 1 || *reach > maxReach ||
      getCarried(column) != Carried::Other)
    return false;
  ForOp inStep = script.split(row, rows).inner;
  if (script.skew(column, inStep, *reach + 1) &&
      script.reorder({column, inStep}))
    script.mark(inStep, LoopKind::Interleaved);
  return true;
}
