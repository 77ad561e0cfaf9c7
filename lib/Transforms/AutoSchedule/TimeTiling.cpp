//===- TimeTiling.cpp - Several sweeps while in cache ---------------------===//
//
// A time loop around sweeps of a grid becomes one sweep in which later steps
// trail earlier ones by a few rows. A band of rows then goes through several
// steps while it is in cache, and each thread takes its own range of steps, one
// band behind the thread before it.
//
//===----------------------------------------------------------------------===//

#include "CpuScheduler.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Domain.h"

using namespace mlir;
using namespace mlir::tileir;

/// The most rows that two accesses to one element can be apart, if the sweeps
/// touch all that is written row by row.
static std::optional<int64_t> getReach(ArrayRef<ForOp> sweeps) {
  SmallVector<std::pair<Access, Value>, 0> accesses;
  for (ForOp sweep : sweeps)
    for (const Access &access : collectAccesses(sweep))
      if (!access.memref || !isDefinedInside(access.memref, sweep))
        accesses.emplace_back(access, sweep.getInductionVar());

  int64_t reach = 0;
  for (const auto &[write, writeRow] : accesses) {
    for (const auto &[other, otherRow] : accesses) {
      if (!write.isWrite || !mayOverlap(write.memref, other.memref))
        continue;
      if (write.memref != other.memref || !write.subscripts ||
          !other.subscripts)
        return std::nullopt;
      std::optional<int64_t> distance;
      for (auto [lhs, rhs] : llvm::zip(*write.subscripts, *other.subscripts))
        if (lhs.getCoefficient(writeRow) == 1 && !distance &&
            (lhs - IndexExpr::symbol(writeRow)).getConstant())
          distance =
              (lhs.substitute(writeRow, IndexExpr::symbol(otherRow)) - rhs)
                  .getConstant();
      if (!distance)
        return std::nullopt;
      reach = std::max(reach, std::abs(*distance));
    }
  }
  return reach;
}

/// Whether `time` holds only sweeps over about the same independent rows.
static bool holdsOnlySweeps(ForOp time, ArrayRef<ForOp> sweeps) {
  if (sweeps.empty() || sweeps.size() > 8 ||
      getStatements(time.getBody()).size() != sweeps.size() ||
      llvm::any_of(*time.getBody(), [](Operation &op) {
        return !isa<ForOp, YieldOp>(op) && !isPure(&op);
      }))
    return false;
  IndexExpr rows = IndexExpr::of(ForOp(sweeps.front()).getExtent());
  return !variesIn(rows, time) && llvm::all_of(sweeps, [&](ForOp sweep) {
    std::optional<int64_t> excess =
        (IndexExpr::of(sweep.getExtent()) - rows).getConstant();
    return excess && std::abs(*excess) <= 8 &&
           !getNests(sweep.getBody()).empty() && !holdsContraction(sweep) &&
           getCarried(sweep) == Carried::Nothing;
  });
}

bool CpuScheduler::tileInTime(ForOp time, unsigned cores) {
  auto sweeps = llvm::to_vector(time.getBody()->getOps<ForOp>());
  int64_t steps = estimateExtent(time);
  if (steps < 2 * cores || !holdsOnlySweeps(time, sweeps))
    return false;
  DenseSet<Value> grids;
  double bytes = 0;
  for (const Access &access : getOuterAccesses(time))
    if (grids.insert(access.memref).second)
      bytes += estimateBytes(access.memref);
  std::optional<int64_t> reach = getReach(sweeps);
  if (bytes <= 2.0 * cores * target.l2Bytes || !reach || *reach > 8)
    return false;

  int64_t lag = *reach, rows = estimateExtent(sweeps.front());
  int64_t slope = lag * sweeps.size();
  int64_t depth = time.getConstantExtent()
                      ? getEvenBlock(llvm::divideCeil(steps, cores), 16, 1)
                      : 4;
  // The last thread starts this many rows late, and the first ends as early.
  int64_t height = std::max(target.l2Bytes / 2.0 / (bytes / rows), 2.0);
  if ((cores - 1) * (slope * depth + height) > rows / 4)
    return false;

  ForOp row = sweeps.front();
  for (size_t i = 1; i < sweeps.size(); ++i)
    if (!script.shift(sweeps[i], i * lag) || !script.merge(row, sweeps[i]))
      return false;
  script.skew(row, time, slope);
  LoopPair stepRanges = script.split(time, depth);
  LoopPair bands = script.split(row, height);
  bool isTiled = script.reorder({bands.outer, stepRanges.inner});
  bool isWavefront = isTiled && cores > 1 &&
                     script.skew(bands.outer, stepRanges.outer, 1) &&
                     script.reorder({bands.outer, stepRanges.outer});
  // Within a band, each sweep ends before the next starts.
  for (size_t i = sweeps.size(); i-- > 1;)
    script.distribute(bands.inner, i);
  scheduleBlock(bands.inner->getBlock(), 1);
  if (isWavefront)
    script.mark(stepRanges.outer, LoopKind::Balanced);
  return true;
}
