//===- PlanStreaming.cpp - Tiles for streaming nests ----------------------===//

#include "TilePlan.h"

#include "TileIR/Analysis/Domain.h"
#include "TileIR/Transforms/Expand.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tileir;
using Axis = TilePlan::Axis;

/// In the units of `estimateWork`: adding up a vector's lanes, and waiting for
/// the last step of a reduction.
static constexpr double kLaneSumCost = 24, kLatencyCost = 6;

int64_t tileir::getLanes(ForOp loop, const CpuTarget &target) {
  int64_t lanes = target.vectorBits / 8 / getWidestElement(loop);
  return std::clamp<int64_t>(llvm::PowerOf2Ceil(estimateExtent(loop)), 1,
                             std::max<int64_t>(lanes, 1));
}

ForOp tileir::getRowLoop(const Access &load, ForOp vector, int64_t lanes,
                         ArrayRef<ForOp> band) {
  if (load.isWrite || getElementStride(load, vector).value_or(0) <= 1)
    return nullptr;
  auto parent = load.op->getParentOfType<ForOp>();
  for (ForOp loop : llvm::is_contained(band, parent) ? band : ArrayRef(parent))
    if (getElementStride(load, loop) == 1 && estimateExtent(loop) >= lanes)
      return loop;
  return nullptr;
}

/// What one run of `block` costs with `vector` along the lanes.
static double getVectorCost(Block &block, ForOp vector, int64_t lanes,
                            ArrayRef<ForOp> band) {
  double cost = 0;
  for (Operation &op : block) {
    auto loop = dyn_cast<ForOp>(op);
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        cost += getVectorCost(inner, vector, lanes, band) *
                (loop ? estimateExtent(loop) : 1);
    if (op.getNumRegions() > 0)
      continue;
    double work = estimateWork(&op);
    if (isa<memref::LoadOp, memref::StoreOp>(op)) {
      Access access = getAccess(&op);
      int64_t stride = getElementStride(access, vector).value_or(-1);
      // Under a mask, a lane that is accessed by itself also takes a branch.
      auto branch = op.getParentOfType<scf::IfOp>();
      bool isMasked = branch && vector->isAncestor(branch);
      double laneCost = isMasked ? 4 : 1.5;
      if (stride > 1 && stride <= 4 && !access.isWrite && !isMasked)
        work = 2 * stride;
      else if (stride != 0 && stride != 1)
        work = getRowLoop(access, vector, lanes, band) ? 4 : laneCost * lanes;
      else if (isDefinedInside(access.memref, vector))
        work = 0;
    } else if (auto flagged = dyn_cast<arith::ArithFastMathInterface>(op);
               flagged && work > 8 &&
               !arith::bitEnumContainsAll(
                   flagged.getFastMathFlagsAttr().getValue(),
                   arith::FastMathFlags::afn)) {
      work *= lanes;
    }
    cost += work;
  }
  return cost;
}

/// What one run of `loop` costs in vectors.
static double getVectorCost(ForOp loop, const CpuTarget &target,
                            ArrayRef<ForOp> band) {
  int64_t lanes = getLanes(loop, target);
  if (lanes < 2 || findLockstepObstacle(loop, LoopKind::Vector))
    return INFINITY;
  return llvm::divideCeil(estimateExtent(loop), lanes) *
         getVectorCost(*loop.getBody(), loop, lanes, band);
}

static double getScalarCost(ForOp loop) {
  return estimateWork(loop) + estimateExtent(loop) * kLatencyCost *
                                  !getCarriedReductions(loop).empty();
}

/// What one run of an innermost loop costs in vectors of its own.
static double getInnermostVectorCost(ForOp loop, const CpuTarget &target) {
  if (getCarried(loop) == Carried::Other)
    return INFINITY;
  return getVectorCost(loop, target, loop) +
         kLaneSumCost * getCarriedReductions(loop).size();
}

bool tileir::isWorthVectorizing(ForOp loop, const CpuTarget &target) {
  return getInnermostVectorCost(loop, target) < getScalarCost(loop);
}

static double getLeastCost(ForOp loop, const CpuTarget &target);

/// What one run of `loop` costs if only loops inside it are vectorised.
static double getInnerCost(ForOp loop, const CpuTarget &target) {
  SmallVector<ForOp> nests = getNests(loop.getBody());
  double cost = nests.empty() ? getScalarCost(loop) : estimateWork(loop);
  for (ForOp inner : nests)
    cost += estimateExtent(loop) *
            (getLeastCost(inner, target) - estimateWork(inner));
  return cost;
}

/// What one run of `loop` costs if it, or loops inside it, are vectorised.
static double getLeastCost(ForOp loop, const CpuTarget &target) {
  double inside = getInnerCost(loop, target);
  if (getNests(loop.getBody()).empty())
    return std::min(inside, getInnermostVectorCost(loop, target));
  double whole = getVectorCost(loop, target, loop);
  return whole < inside && getCarried(loop) == Carried::Nothing ? whole
                                                                : inside;
}

/// The loop of `band` that is best along the lanes, or null if loops of the
/// body are better.
static ForOp chooseVectorLoop(ArrayRef<ForOp> band, const CpuTarget &target) {
  // A large contraction needs the lanes for tiles of its own.
  constexpr double minTiledWork = 1 << 15;
  if (llvm::any_of(getNests(ForOp(band.back()).getBody()), [](ForOp nest) {
        return estimateWork(nest) >= minTiledWork && holdsContraction(nest);
      }))
    return nullptr;
  ForOp best;
  double least =
      getInnerCost(band.back(), target) * estimateIterations(band.drop_back());
  for (size_t depth = band.size(); depth-- > 0;) {
    ForOp loop = band[depth];
    double cost = getVectorCost(loop, target, band) *
                  estimateIterations(band.take_front(depth));
    if (cost < least) {
      least = cost;
      best = loop;
    }
  }
  return best;
}

/// The most copies, up to `limit`, that waste little of a short loop.
static int64_t chooseCopies(const Axis &axis, int64_t limit) {
  int64_t vectors = llvm::divideCeil(estimateExtent(axis.loop), axis.lanes);
  return getEvenBlock(vectors, limit, 1);
}

/// Makes the loop that the loads run along transpose squares with the vector
/// loop, in blocks that use whole cache lines of both sides.
static void planTransposition(TilePlan &plan, ForOp row) {
  constexpr int64_t blockBytes = 256;
  Axis *axis =
      llvm::find_if(plan.axes, [&](const Axis &a) { return a.loop == row; });
  axis->copies = plan.axes.back().lanes;
  std::rotate(axis, axis + 1, plan.axes.end() - 1);
  for (Axis &side : MutableArrayRef(plan.axes).take_back(2)) {
    int64_t extent = estimateExtent(side.loop);
    side.block = getEvenBlock(extent, blockBytes / getWidestElement(row),
                              side.getTile());
    if (side.block >= extent)
      side.block = 0;
  }
}

/// Plans the vector axis for a body whose `inner` loop walks down columns.
static void planColumns(TilePlan &plan, ForOp inner, const CpuTarget &target,
                        double wantedBlocks) {
  Axis &axis = plan.axes.back();
  int64_t extent = estimateExtent(axis.loop);
  int64_t bytes = getWidestElement(axis.loop);
  int64_t accumulators =
      std::max<size_t>(getCarriedReductions(inner).size(), 1);
  int64_t maxCopies =
      std::max<int64_t>(target.vectorRegisters / 2 / accumulators, 1);
  // Steps that each go over earlier rows again find a narrow strip in cache.
  if (holdsContraction(axis.loop) && getCarried(inner) == Carried::Other &&
      getCarriedReductions(inner).empty()) {
    axis.copies = chooseCopies(axis, maxCopies);
    return;
  }
  double footprint = estimateIterations(getBand(inner)) * extent * bytes;
  if (extent <= maxCopies * axis.lanes || footprint <= target.l2Bytes / 2.0 ||
      estimateExtent(inner) < 32) {
    axis.copies = chooseCopies(axis, std::min<int64_t>(maxCopies, 4));
    return;
  }
  // Memory streams well only along rows, so a few of those go at a time.
  axis.copies = 2;
  plan.reductionBlock = 8;
  double limit = std::clamp(extent / wantedBlocks, 1024.0 / bytes,
                            target.l1Bytes / 2.0 / bytes);
  axis.block = getEvenBlock(extent, limit + axis.getTile(), axis.getTile());
}

/// Whether `row` slides a window, so that its next iteration loads most of the
/// same vectors.
static bool slidesWindow(ForOp row) {
  return llvm::any_of(getOuterAccesses(row), [&](const Access &load) {
    return !load.isWrite && isMovedBy(load, row) &&
           llvm::any_of(getEnclosingLoops(load.op, row), [&](ForOp inner) {
             return inner != row && getElementStride(load, inner) ==
                                        getElementStride(load, row);
           });
  });
}

/// Interleaves a few iterations of a body without long loops: to share the cost
/// of the loop if the body is short, and its loads if it has a window.
static void planCopies(TilePlan &plan, double bodyWork) {
  if (bodyWork <= 12)
    plan.axes.back().copies = chooseCopies(plan.axes.back(), 2);
  if (plan.axes.size() < 2)
    return;
  Axis &row = plan.axes.end()[-2];
  if (bodyWork <= 200 && slidesWindow(row.loop))
    row.block = row.copies = chooseCopies(row, 2);
}

TilePlan tileir::planStreaming(ArrayRef<ForOp> band, const CpuTarget &target,
                               unsigned cores) {
  TilePlan plan;
  ForOp vector = chooseVectorLoop(band, target);
  for (ForOp loop : band)
    if (loop != vector)
      plan.axes.push_back({loop});
  SmallVector<ForOp> nests = getNests(ForOp(band.back()).getBody());
  if (!vector) {
    // Rows that go in step hide each other's latency and share loads.
    ForOp row = band.back();
    if (nests.size() == 1 && getNests(nests[0].getBody()).empty() &&
        !getCarriedReductions(nests[0]).empty() &&
        estimateWork(nests[0]) <= 8.0 * estimateExtent(nests[0]) &&
        estimateExtent(row) >= 4 * cores &&
        !findLockstepObstacle(row, LoopKind::Interleaved))
      plan.axes.back().block = plan.axes.back().copies = 4;
    return plan;
  }

  double outerIterations = 1;
  for (Axis &axis : plan.axes)
    outerIterations *= axis.loop.getConstantExtent().value_or(2);
  int64_t lanes = getLanes(vector, target);
  plan.axes.push_back({vector, 0, 1, lanes});
  for (const Access &access : getOuterAccesses(band.back())) {
    ForOp row = getRowLoop(access, vector, lanes, band);
    if (!row)
      continue;
    if (llvm::is_contained(band, row))
      planTransposition(plan, row);
    else
      plan.axes.back().block = lanes;
    return plan;
  }

  double bodyWork = estimateWork(band.back()) / estimateExtent(band.back());
  if (nests.size() == 1 &&
      nests[0]->getBlock() == getStatementBlock(band.back()) &&
      estimateIterations(getBand(nests[0])) > 16 &&
      !variesIn(IndexExpr::of(nests[0].getExtent()), band.front()))
    planColumns(plan, nests[0], target, cores / outerIterations);
  else
    planCopies(plan, bodyWork);

  // Threads need pieces of the vector loop if the others are too few.
  Axis &axis = plan.axes.back();
  if (axis.block == 0 && cores > 1 && outerIterations < 4 * cores) {
    constexpr double blockWork = 1 << 15;
    axis.block = getEvenBlock(
        vector.getConstantExtent() ? estimateExtent(vector) : INT32_MAX,
        blockWork / std::max(bodyWork, 1.0), axis.getTile());
  }
  return plan;
}
