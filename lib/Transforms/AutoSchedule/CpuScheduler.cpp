//===- CpuScheduler.cpp - The automatic CPU schedule ----------------------===//

#include "CpuScheduler.h"
#include "Canonical.h"

#include "mlir/IR/Remarks.h"

using namespace mlir;
using namespace mlir::tileir;

/// Starting threads costs a microsecond or two. This is some twenty.
static constexpr double kMinThreadedWork = 500000;

void CpuScheduler::scheduleBlock(Block *block, unsigned cores) {
  for (ForOp nest : getNests(block))
    scheduleNest(nest, cores);
}

static bool isDense(Value memref) {
  auto type = cast<MemRefType>(memref.getType());
  return type.getLayout().isIdentity() &&
         ShapedType::isStaticShape(type.getShape().drop_front());
}

/// Where rows would leave vectors part empty or have no room for several sums,
/// and each access goes on from one row to the next as it does along them,
/// makes them one. Returns the nest.
ForOp CpuScheduler::fuseShortRows(ForOp nest) {
  SmallVector<ForOp> band = getParallelBand(nest);
  if (band.empty())
    band = getBand(nest);
  while (band.size() > 1) {
    ForOp inner = band.pop_back_val(), outer = band.back();
    int64_t width = inner.getConstantExtent().value_or(0);
    int64_t lanes = target.vectorBits / 8 / getWidestElement(inner);
    bool isShort = getCarried(inner) == Carried::OpenReductions
                       ? width < 16 * lanes
                       : width % lanes != 0 && width <= 8 * lanes;
    if (width < 1 || lanes < 2 || !isShort || inner->getParentOp() != outer ||
        !getOwnGuards(inner).empty() ||
        getCarried(inner) != getCarried(outer) ||
        llvm::any_of(
            getOuterAccesses(inner),
            [&](const Access &access) {
              int64_t stride = getElementStride(access, inner).value_or(-1);
              return (stride != 0 && stride != 1) ||
                     getElementStride(access, outer) != stride * width ||
                     (stride == 1 && !isDense(access.memref));
            }))
      break;
    ForOp fused = script.fuse(outer, inner);
    if (!fused)
      break;
    band.back() = fused;
  }
  return band.front();
}

void CpuScheduler::scheduleNest(ForOp nest, unsigned cores) {
  if (estimateWork(nest) < kMinThreadedWork)
    cores = 1;
  nest = fuseShortRows(hoistIndependentLoops(nest));
  SmallVector<ForOp> band = getParallelBand(nest);
  if (band.empty())
    return scheduleDependent(nest, cores);
  if (!scheduleInStrips(band, cores) && !contractOnCopy(band, cores))
    scheduleBand(band, cores);
}

void CpuScheduler::scheduleBand(ArrayRef<ForOp> band, unsigned cores) {
  if (std::optional<Contraction> contraction = Contraction::match(band))
    if (auto plan = planContraction(*contraction, target, cores))
      return apply(*plan, cores);
  TilePlan plan = planStreaming(band, target, cores);
  if (!band.front()->getParentOfType<ForOp>())
    streamLargeOutputs(band.front(), plan);
  apply(plan, cores);
}

/// The statements of a body at which a new stage starts. Loops that must run in
/// order are one kind of stage, vectorised across rows; other single loops are
/// another; and each deeper nest is a stage by itself.
static SmallVector<size_t> getStageStarts(ArrayRef<Operation *> statements) {
  auto isDeep = [](Operation *statement) {
    auto loop = dyn_cast<ForOp>(statement);
    return loop && !getNests(loop.getBody()).empty();
  };
  SmallVector<size_t> starts;
  std::optional<bool> stageIsOrdered;
  size_t afterLastLoop = 0;
  for (auto [position, statement] : llvm::enumerate(statements)) {
    if (position > 0 &&
        (isDeep(statement) || isDeep(statements[position - 1]))) {
      starts.push_back(position);
      stageIsOrdered.reset();
    }
    auto loop = dyn_cast<ForOp>(statement);
    if (!loop || isDeep(loop))
      continue;
    bool isOrdered = getCarried(loop) == Carried::Other;
    if (stageIsOrdered == !isOrdered)
      starts.push_back(afterLastLoop);
    stageIsOrdered = isOrdered;
    afterLastLoop = position + 1;
  }
  return starts;
}

/// For a body whose stages are best tiled each in its own way across the band's
/// last loop: each stage takes a strip of those rows at a time.
bool CpuScheduler::scheduleInStrips(ArrayRef<ForOp> band, unsigned cores) {
  ForOp row = band.back();
  Block *body = getStatementBlock(row);
  SmallVector<ForOp> nests = getNests(body);
  if (nests.size() < 2 || llvm::any_of(nests, holdsContraction))
    return false;
  bool contracts = holdsContraction(row);
  if (!contracts && llvm::any_of(nests, [](ForOp nest) {
        return !getNests(nest.getBody()).empty() || estimateExtent(nest) < 32;
      }))
    return false;
  SmallVector<size_t> starts = getStageStarts(getStatements(body));
  if (starts.empty())
    return false;

  int64_t extent = estimateExtent(row), rows = getLanes(row, target);
  if (contracts) {
    double rowBytes = 1;
    for (Value buffer : getTemporaries(body))
      rowBytes += estimateBytes(buffer);
    double strips = std::ceil(2 * cores / estimateIterations(band.drop_back()));
    // Each strip packs the other operands again, so it can't be thin. Most
    // heights of a register tile divide 12.
    double limit = std::min(target.l2Bytes / rowBytes, extent / strips);
    rows = getEvenBlock(extent, std::clamp(limit, 48.0, 512.0) + 11, 12);
  }
  SmallVector<ForOp> outer(band.drop_back());
  if (rows < extent || !row.getConstantExtent()) {
    auto [strip, inner] = script.split(row, rows);
    outer.push_back(strip);
    row = inner;
  }

  SmallVector<ForOp> stages;
  for (size_t position : llvm::reverse(starts))
    if (SmallVector<ForOp> rest = distributeBand(script, row, position);
        !rest.empty())
      stages.push_back(rest.front());
  stages.push_back(row);
  privatizeTemporaries(script, row->getBlock());
  for (ForOp stage : llvm::reverse(stages))
    if (SmallVector<ForOp> inner = getParallelBand(stage); !inner.empty())
      scheduleBand(inner, outer.empty() ? cores : 1);
  markThreads(outer, cores, /*isBalanced=*/contracts);
  return true;
}

void CpuScheduler::scheduleDependent(ForOp loop, unsigned cores) {
  if (loop.getNumResults() > 0)
    return scheduleBlock(loop.getBody(), cores);
  if ((cores > 1 && reduceOnThreads(loop, cores)) || tileInTime(loop, cores) ||
      staggerRows(loop))
    return;
  if (!getNests(loop.getBody()).empty())
    return scheduleBlock(loop.getBody(), cores);
  if (isWorthVectorizing(loop, target))
    return vectorizeReductions(loop);
  for (const Reduction &reduction : getCarriedReductions(loop))
    if (!reduction.isReorderable())
      remark::missed(
          reduction.store->getLoc(),
          remark::RemarkOpts::name("split-sum").category("tile-schedule"))
          << remark::reason("this float reduction is split only with reassoc "
                            "or --fast-math");
}

/// Gives each of a fixed number of parts of `loop` partial results of its own.
bool CpuScheduler::reduceOnThreads(ForOp loop, unsigned cores) {
  SmallVector<Reduction, 1> reductions = getCarriedReductions(loop);
  if (reductions.empty() || getCarried(loop) != Carried::OpenReductions)
    return false;
  auto getMovers = [&](const Reduction &reduction, ForOp scope) {
    return llvm::filter_to_vector(
        getEnclosingLoops(reduction.store, scope), [&](ForOp inner) {
          return isMovedBy(getAccess(reduction.store), inner);
        });
  };
  double partials = 0;
  for (const Reduction &reduction : reductions)
    partials += estimateIterations(getMovers(reduction, loop));

  // Clearing and combining the parts must stay small beside their work.
  int64_t extent = estimateExtent(loop);
  double minIterations = std::max(64 * partials, kMinThreadedWork / 4) /
                         (estimateWork(loop) / extent);
  int64_t factor = std::max<double>(
      std::ceil(minIterations),
      loop.getConstantExtent() ? llvm::divideCeil(extent, 4 * cores) : 256);
  if (factor >= (loop.getConstantExtent() ? extent : INT32_MAX))
    return false;
  auto [part, inner] = script.split(loop, factor);
  for (const Reduction &reduction : reductions) {
    SmallVector<ForOp> along = getMovers(reduction, part);
    along.insert(along.begin(), part);
    if (auto stage =
            script.rfactor(reduction.load->getOperand(0), part, along)) {
      scheduleNest(stage->before.front(), 1);
      scheduleBlock(stage->after.front().getBody(), 1);
    }
  }
  scheduleNest(inner, 1);
  script.mark(part, LoopKind::Parallel);
  return true;
}

void CpuScheduler::vectorizeReductions(ForOp loop) {
  SmallVector<Reduction, 1> reductions = getCarriedReductions(loop);
  int64_t lanes = getLanes(loop, target), extent = estimateExtent(loop);
  // A short body waits for its last sum unless several are under way. Rows that
  // go in step provide those too.
  double work = estimateWork(loop) / extent;
  int64_t limit = work > 24 ? 1 : work > 12 ? 2 : 4;
  int64_t copies = getEvenBlock(llvm::divideCeil(extent, lanes),
                                std::min(limit, extent / lanes / 4), 1);

  // The partial sums last through all outer loops that only add to them.
  ForOp scope = loop;
  while (auto parent = scope->getParentOfType<ForOp>()) {
    if (!llvm::is_contained(getBand(parent), scope) ||
        llvm::any_of(reductions,
                     [&](const Reduction &reduction) {
                       return isMovedBy(getAccess(reduction.store), parent);
                     }) ||
        getCarried(parent) != Carried::OpenReductions)
      break;
    scope = parent;
  }
  bool isOwnScope = scope == loop;
  auto [outer, inner] = script.split(loop, copies * lanes);
  SmallVector<ForOp> along = {inner};
  if (copies > 1) {
    LoopPair tile = script.split(inner, lanes);
    along = {tile.outer, tile.inner};
  }

  auto markNest = [&](ArrayRef<ForOp> nest, LoopKind outerKind) {
    script.mark(nest.back(), LoopKind::Vector);
    if (nest.size() > 1)
      script.mark(nest.front(), outerKind);
  };
  for (const Reduction &reduction : reductions) {
    Value total = reduction.load->getOperand(0);
    auto parts = script.rfactor(total, isOwnScope ? outer : scope, along);
    if (!parts)
      continue;
    markNest(parts->before, LoopKind::Unrolled);
    // Adding the vectors first leaves only one to add across its lanes.
    if (copies > 1) {
      if (auto sum = script.rfactor(total, parts->after.front(),
                                    parts->after.back())) {
        markNest(sum->before, LoopKind::Unrolled);
        markNest(sum->after, LoopKind::Unrolled);
      }
    }
    markNest(parts->after, LoopKind::Unrolled);
  }
  markNest(along, LoopKind::Interleaved);
}

void tileir::scheduleForCpu(ScriptWriter &script, func::FuncOp function,
                            const CpuTarget &target) {
  for (Block *block : makeCanonical(script, function, target.l2Bytes))
    CpuScheduler(script, target).scheduleBlock(block, target.cores);
}
