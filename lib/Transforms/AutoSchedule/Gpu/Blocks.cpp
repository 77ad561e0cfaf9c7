//===- Blocks.cpp - A tile for each block ---------------------------------===//

#include "GpuScheduler.h"

using namespace mlir;
using namespace mlir::tileir;

/// Rows of tiles that the blocks which run together take their tiles from.
static constexpr int64_t kStripRows = 8;

bool tileir::hasConstantExtents(ArrayRef<ForOp> loops) {
  return llvm::all_of(loops,
                      [](ForOp loop) { return loop.getConstantExtent(); });
}

int64_t tileir::getPaddedExtent(ForOp loop) {
  constexpr int64_t unknown = 1024;
  return llvm::PowerOf2Ceil(loop.getConstantExtent() ? estimateExtent(loop)
                                                     : unknown);
}

int64_t tileir::getStreamedElements(ForOp nest) {
  bool isNarrow =
      llvm::all_of(getOuterAccesses(nest), [](const Access &access) {
        return getElementBytes(getElementTypeOf(access.memref)) <= 2;
      });
  return isNarrow ? 4096 : 2048;
}

int64_t tileir::getWarpsForStreaming(int64_t elements) {
  constexpr int64_t elementsPerWarp = 512;
  return std::clamp<int64_t>(elements / elementsPerWarp, 2, 16);
}

std::optional<Access> tileir::getLargestAccess(ForOp nest) {
  SmallVector<Access, 0> accesses = getOuterAccesses(nest);
  if (accesses.empty())
    return std::nullopt;
  return *std::ranges::max_element(accesses, {}, [](const Access &access) {
    return estimateBytes(access.memref);
  });
}

static bool isMovedByAny(const IndexExpr &subscript, ArrayRef<ForOp> loops) {
  return llvm::any_of(
      loops, [&](ForOp loop) { return getStride(subscript, loop) != 0; });
}

bool tileir::writesSeparateBoxes(ArrayRef<ForOp> band) {
  SmallVector<Access, 0> accesses = getOuterAccesses(band.front());
  auto agree = [&](const Access &store, const Access &other) {
    SmallVector<ForOp> inner = getEnclosingLoops(other.op, band.back());
    for (auto [own, its] : llvm::zip(*store.subscripts, *other.subscripts)) {
      // A gather may, for all that is known of it, read anything.
      if (llvm::any_of(llvm::drop_begin(inner), [&, &its = its](ForOp loop) {
            return getStride(its, loop) != 0 && getStride(its, loop) != 1;
          }))
        return false;
      if (isMovedByAny(own, band) &&
          (own != its || isMovedByAny(its, ArrayRef(inner).drop_front())))
        return false;
    }
    return true;
  };
  for (const Access &store : accesses)
    for (const Access &other : accesses)
      if (store.isWrite && store.memref == other.memref && !agree(store, other))
        return false;
  return true;
}

Stepping tileir::getStepping(ForOp loop, ArrayRef<ForOp> band) {
  Stepping stepping = Stepping::OwnDimension;
  for (const Access &store : getOuterAccesses(band.front())) {
    if (!store.isWrite)
      continue;
    auto moved = llvm::filter_to_vector<1>(
        *store.subscripts, [&](const IndexExpr &subscript) {
          return isMovedByAny(subscript, loop);
        });
    if (moved.size() != 1 || getStride(moved.front(), loop) != 1)
      return Stepping::None;
    if (isMovedByAny(moved.front().substitute(loop.getInductionVar(), 0), band))
      stepping = Stepping::SharedDimension;
  }
  return stepping;
}

double GpuScheduler::countBlocks(ArrayRef<ForOp> band,
                                 ArrayRef<TileSide> sides) {
  double count = estimateIterations(band);
  for (auto [loop, size] : sides)
    count = count / estimateExtent(loop) *
            llvm::divideCeil(estimateExtent(loop), size);
  return count;
}

SmallVector<ForOp>
GpuScheduler::takeExcessLoops(SmallVector<ForOp> &loops) const {
  SmallVector<ForOp> excess;
  while (loops.size() > target.maxGridSize.size()) {
    auto *shortest = std::ranges::min_element(loops, {}, estimateExtent);
    excess.push_back(*shortest);
    loops.erase(shortest);
  }
  return excess;
}

bool GpuScheduler::bindBlocks(ArrayRef<ForOp> loops) {
  size_t axis = loops.size();
  return llvm::all_of(loops, [&](ForOp loop) {
    return script.mark(
        loop, LoopKind(llvm::to_underlying(LoopKind::BlockX) + --axis));
  });
}

/// Returns the nest, unless it has become tile ops.
ForOp GpuScheduler::apply(ArrayRef<ForOp> band, const BlockPlan &plan) {
  SmallVector<ForOp> blocks(band), lifted;
  for (auto [loop, size] : plan.sides) {
    auto *place = llvm::find(blocks, loop);
    if (loop.getConstantExtent() && getPaddedExtent(loop) == size &&
        blocks.size() > 1) {
      blocks.erase(place);
      lifted.push_back(loop);
      continue;
    }
    bool isPaired = plan.isPaired && lifted.empty();
    LoopPair pair = script.split(loop, isPaired ? 2 * size : size);
    *place = pair.outer;
    lifted.push_back(pair.inner);
  }
  SmallVector<ForOp> serial = takeExcessLoops(blocks), order = blocks;
  ForOp cluster;
  if (plan.isPaired) {
    LoopPair pair = script.split(lifted.front(), plan.sides.front().size);
    order.push_back(cluster = pair.outer);
    lifted.front() = pair.inner;
  }
  order.append(serial);
  order.append(lifted);
  lifted.append(plan.lanes);
  if (!script.reorder(order) || !script.lift(lifted)) {
    ForOp nest = *llvm::min_element(order, [](ForOp outer, ForOp inner) {
      return outer->isProperAncestor(inner);
    });
    remarkMissed(nest, "lift", "this nest has no form in tile ops");
    return nest;
  }

  if (!bindBlocks(blocks) ||
      (cluster && !script.mark(cluster, LoopKind::Cluster)))
    remarkMissed(blocks.front(), "bind", "the tiles of this loop may overlap");
  script.hint(blocks.front(), LoopHint::Warps, plan.warps);
  if (plan.isPersistent && serial.empty())
    script.hint(blocks.front(), LoopHint::Persistent, kStripRows);
  return nullptr;
}
