//===- CpuScheduler.cpp - The automatic CPU schedule ----------------------===//

#include "CpuScheduler.h"
#include "Canonical.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Remarks.h"

using namespace mlir;
using namespace mlir::tileir;

/// Starting threads costs a microsecond or two. This is some twenty.
static constexpr double kMinThreadedWork = 500000;

void CpuScheduler::scheduleBlock(Block *block, unsigned cores) {
  for (ForOp nest : getNests(block))
    scheduleNest(nest, cores);
}

void CpuScheduler::scheduleNest(ForOp nest, unsigned cores) {
  if (estimateWork(nest) < kMinThreadedWork)
    cores = 1;
  SmallVector<ForOp> band = getParallelBand(nest);
  if (band.empty())
    return scheduleDependent(nest, cores);
  std::optional<Contraction> contraction = Contraction::match(band);
  if (contraction)
    if (auto plan = planContraction(*contraction, target, cores))
      return apply(*plan, cores);
  if (!contraction && holdsContraction(nest) && scheduleInStrips(band, cores))
    return;
  apply(planStreaming(band, target, cores), cores);
}

/// For a body of several stages, some of them contractions whose rows are the
/// band's last loop: each stage takes a strip of rows at a time.
bool CpuScheduler::scheduleInStrips(ArrayRef<ForOp> band, unsigned cores) {
  ForOp row = band.back();
  Block *body = getStatementBlock(row);
  SmallVector<Operation *> statements = getStatements(body);
  SmallVector<ForOp> nests = getNests(body);
  if (nests.size() < 2 || llvm::any_of(nests, holdsContraction))
    return false;

  double rowBytes = 1;
  for (Value buffer : getTemporaries(body))
    rowBytes += estimateBytes(buffer);
  double strips = std::ceil(2 * cores / estimateIterations(band.drop_back()));
  int64_t extent = estimateExtent(row);
  // Each strip packs the other operands again, so it can't be thin.
  double rows = std::clamp(std::min(target.l2Bytes / rowBytes, extent / strips),
                           48.0, 512.0);
  SmallVector<ForOp> outer(band.drop_back());
  if (rows < extent || !row.getConstantExtent()) {
    auto [strip, inner] = script.split(row, getEvenBlock(extent, rows, 12));
    outer.push_back(strip);
    row = inner;
  }

  // A stage that reduces to a scalar for each row stays with its neighbours.
  auto isStage = [](Operation *statement) {
    auto loop = dyn_cast<ForOp>(statement);
    return loop && !getNests(loop.getBody()).empty();
  };
  SmallVector<ForOp> stages;
  for (size_t position = statements.size(); position-- > 1;)
    if (isStage(statements[position - 1]) || isStage(statements[position]))
      if (SmallVector<ForOp> rest = distributeBand(row, position);
          !rest.empty())
        stages.push_back(rest.front());
  stages.push_back(row);
  privatizeTemporaries(script, row->getBlock());
  for (ForOp stage : llvm::reverse(stages)) {
    SmallVector<ForOp> inner = getParallelBand(stage);
    unsigned stageCores = outer.empty() ? cores : 1;
    if (inner.size() > 1 && Contraction::match(inner))
      scheduleNest(stage, stageCores);
    else if (!inner.empty())
      apply(planStreaming(inner, target, stageCores), stageCores);
  }
  markThreads(outer, cores, /*isBalanced=*/true);
  return true;
}

void CpuScheduler::scheduleDependent(ForOp loop, unsigned cores) {
  if (loop.getNumResults() > 0)
    return scheduleBlock(loop.getBody(), cores);
  if (cores > 1 && reduceOnThreads(loop, cores))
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
  if (factor >= extent && loop.getConstantExtent())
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
        getCarriedReductions(parent).size() != reductions.size() ||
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

/// Whether the scheduler can take on `function` in reasonable time, and nobody
/// has scheduled it yet.
static bool isOpenToScheduling(func::FuncOp function) {
  constexpr size_t maxDepth = 16, maxAccesses = 512;
  bool hasLoop = false;
  WalkResult result = function.walk([&](ForOp loop) {
    hasLoop = true;
    size_t depth = getEnclosingLoops(loop).size();
    return loop.getKind() != LoopKind::Serial || depth >= maxDepth ||
                   (depth == 0 && collectAccesses(loop).size() > maxAccesses)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  return hasLoop && !result.wasInterrupted();
}

void tileir::scheduleForCpu(ScriptWriter &script, func::FuncOp function,
                            const CpuTarget &target) {
  if (!isOpenToScheduling(function))
    return;
  script.enter(function);
  SmallVector<Block *> blocks(llvm::make_pointer_range(function.getBody()));
  if (needsVersion(function) && script.version())
    blocks = {(*function.getOps<scf::IfOp>().begin()).thenBlock()};
  for (Block *block : blocks) {
    privatizeTemporaries(script, block);
    separateNests(script, block, target.l2Bytes);
    fuseNests(script, block, target.l2Bytes);
    CpuScheduler(script, target).scheduleBlock(block, target.cores);
  }
}
