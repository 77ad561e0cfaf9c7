//===- RandomSchedule.cpp - Writes a random schedule for a module ---------===//
//
// Usage: random-schedule INPUT SEED FAST_MATH > SCRIPT
//
// Tries random steps, and prints the script of those that are not refused.
// Standard error gets a line for each kind of step: its name, how many were
// accepted, and how many tried.
//
//===----------------------------------------------------------------------===//

#include "TileIR/Analysis/Access.h"
#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Compiler/Pipelines.h"
#include "TileIR/Compiler/Registration.h"
#include "TileIR/Transforms/AutoSchedule.h"
#include "TileIR/Transforms/LoopUtils.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Verifier.h"
#include "mlir/InitAllDialects.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/xxhash.h"

#include <map>
#include <random>

using namespace mlir;
using namespace mlir::tileir;

namespace {
using Tally = std::map<std::string, std::pair<int, int>>;

class RandomScheduler {
public:
  RandomScheduler(ScriptWriter &script, Tally &tally, uint64_t seed)
      : script(script), tally(tally), random(seed) {}

  void schedule(func::FuncOp function) {
    script.enter(function);
    Operation *first = &function.front().front();
    if (below(4) > 0)
      script.version();
    body = first->getBlock();
    liftsLoops = below(3) == 0;
    for (int steps = 4 + below(40); steps > 0; --steps)
      takeStep();
    // Marks go last and inner ones first, so that none is spoilt later.
    for (ForOp loop : getAll<ForOp>())
      if (below(2))
        markLoop(loop);
  }

private:
  int64_t below(size_t bound) { return random() % bound; }

  template <typename Range>
  typename Range::value_type pick(const Range &range) {
    return range[below(range.size())];
  }

  template <typename Op>
  SmallVector<Op> getAll() {
    SmallVector<Op> ops;
    body->walk([&](Op op) { ops.push_back(op); });
    return ops;
  }

  template <typename Outcome>
  void count(const std::string &step, const Outcome &accepted) {
    tally[step].first += !!accepted;
    ++tally[step].second;
  }

  void markLoop(ForOp loop) {
    LoopKind kind = pick(std::array{LoopKind::Unrolled, LoopKind::Interleaved,
                                    LoopKind::Vector, LoopKind::Vector,
                                    LoopKind::Parallel, LoopKind::Balanced});
    // Keeps the code, and so the time to compile it, small.
    int64_t copies = loop.getConstantExtent().value_or(1);
    loop.walk([&](ForOp inner) {
      copies *= inner.isExpanded() ? *inner.getConstantExtent() : 1;
    });
    if (copies <= 32 || kind >= LoopKind::Parallel)
      count(stringifyLoopKind(kind).str(), script.mark(loop, kind));
  }

  /// Half of the time, a choice among those `items` that pass `isApt`.
  template <typename Item, typename Filter>
  Item pickRather(const SmallVector<Item> &items, Filter isApt) {
    auto apt = llvm::filter_to_vector(items, isApt);
    return apt.empty() || below(2) ? pick(items) : pick(apt);
  }

  void takeStep() {
    auto accesses =
        llvm::filter_to_vector<6>(getAll<Operation *>(), [](Operation *op) {
          return isa<memref::LoadOp, memref::StoreOp>(op) &&
                 op->getParentOfType<ForOp>();
        });
    if (accesses.empty())
      return;
    if (liftsLoops && below(4) == 0)
      return lift(pick(getAll<ForOp>()));
    if (below(2))
      return takeLoopStep(pickRather(getAll<ForOp>(), [](ForOp loop) {
        return getStatements(getStatementBlock(loop)).size() > 1;
      }));
    Operation *access = pickRather(accesses, [](Operation *op) {
      return isAllocation(getAccess(op).memref);
    });
    takeBufferStep(pick(getEnclosingLoops(access)), access);
  }

  void takeLoopStep(ForOp loop) {
    SmallVector<ForOp> band = getBand(loop);
    SmallVector<ForOp> siblings(loop->getBlock()->getOps<ForOp>());
    switch (below(8)) {
    case 0:
    case 1:
      if (loop.getNumResults() == 0 && getEnclosingLoops(loop).size() < 5)
        count("split",
              script.split(loop, pick(std::array{1, 2, 3, 4, 8, 8})).outer);
      return;
    case 2:
    case 3:
      for (size_t i = 1; i < band.size(); ++i)
        std::swap(band[i], band[below(i + 1)]);
      if (band != getBand(loop))
        count("reorder", script.reorder(band));
      return;
    case 4:
      return count("distribute", script.distribute(loop, 1 + below(2)));
    case 5:
      if (ForOp *next = llvm::find(siblings, loop) + 1;
          next != siblings.end()) {
        if (below(3) == 0)
          count("shift", script.shift(*next, 1 + below(2)));
        count("merge", script.merge(loop, *next));
      }
      return;
    case 6:
      if (band.size() > 1)
        count("skew", script.skew(band[1], loop, below(4) - 1));
      return;
    default:
      if (band.size() > 1 && below(2))
        count("fuse", script.fuse(loop, band[1]));
    }
  }

  /// Lifts `root` and most of the loops that it holds, or the inner halves.
  void lift(ForOp root) {
    SmallVector<ForOp> loops;
    root.walk<WalkOrder::PreOrder>([&](ForOp loop) {
      if (loop.getNumResults() == 0 &&
          (loop == root ||
           (below(4) > 0 && getCarried(loop) != Carried::Other)))
        loops.push_back(loop);
    });
    if (loops.empty() || getCarried(root) == Carried::Other ||
        getEnclosingLoops(loops.back()).size() > 6)
      return;
    for (ForOp &loop : loops)
      if (loop.getConstantExtent().value_or(INT64_MAX) > 32 || below(4) == 0)
        loop = script.split(loop, pick(std::array{1, 3, 4, 8})).inner;
    count("lift", script.lift(loops));
  }

  void takeBufferStep(ForOp loop, Operation *access) {
    auto subscripted = cast<SubscriptedAccessOpInterface>(access);
    Value buffer = subscripted.getAccessedMemRef();
    SmallVector<ForOp> along;
    for (ForOp inner : getEnclosingLoops(access, loop))
      if (below(8) == 0 ||
          llvm::any_of(subscripted.getSubscripts(), [&](const IndexExpr &expr) {
            return expr.uses(inner.getInductionVar());
          }))
        along.push_back(inner);
    if (along.size() > 1)
      std::swap(along.front(), along[below(along.size())]);
    switch (below(7)) {
    case 0:
      return count("privatize", script.privatize(buffer, loop));
    case 1:
      return count("expand", script.expand(buffer, loop));
    case 2:
      return count("compute_at", script.computeAt(buffer, loop));
    case 3:
      return count("inline", script.inlineTemporary(buffer));
    case 4:
      return count("rfactor", script.rfactor(buffer, loop, along));
    default:
      if (isa<memref::LoadOp>(access))
        return count("cache_read", script.cacheRead(access, loop, along));
      if (below(4) == 0)
        return count("stream", script.stream(buffer, loop));
      return count("cache_write", script.cacheWrite(buffer, loop, along));
    }
  }

  ScriptWriter &script;
  Tally &tally;
  /// Where the loops to schedule are.
  Block *body = nullptr;
  /// Lifting leaves little for the other steps, so most functions go without.
  bool liftsLoops = false;
  std::mt19937_64 random;
};
} // namespace

int main(int argc, char **argv) {
  if (argc != 4)
    return 2;
  DialectRegistry registry;
  registerAllDialects(registry);
  registerTileIRDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.loadDialect<transform::TransformDialect>();
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(argv[1], &context);
  PassManager import(&context);
  buildImportStage(import, {.fastMath = StringRef(argv[3]) == "1"});
  if (!module || failed(import.run(*module)))
    return 1;

  ScriptWriter script(&context);
  Tally tally;
  // Seeded by name, so that a function gets the same schedule in any module.
  for (auto function : module->getOps<func::FuncOp>())
    if (!function.isExternal())
      RandomScheduler(script, tally,
                      llvm::xxh3_64bits(function.getName()) +
                          std::stoull(argv[2]))
          .schedule(function);
  std::move(script).finish()->print(llvm::outs());
  for (const auto &[step, counts] : tally)
    llvm::errs() << step << ' ' << counts.first << ' ' << counts.second << '\n';
  return failed(verify(*module));
}
