//===- RandomSchedule.cpp - Writes a random schedule for a module ---------===//
//
// Usage: random-schedule INPUT SEED FAST_MATH > SCRIPT
//
// Tries random steps, and prints the script of those that are not refused.
// Standard error gets a line for each kind of step: its name, how many were
// accepted, and how many tried. It also gets a line for each argument whose
// layout the script transforms: "layout", then a JSON object.
//
//===----------------------------------------------------------------------===//

#include "RandomLayout.h"

#include "TileIR/Analysis/Access.h"
#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Compiler/Pipelines.h"
#include "TileIR/Compiler/Registration.h"
#include "TileIR/Transforms/AutoSchedule.h"
#include "TileIR/Transforms/LoopUtils.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Verifier.h"
#include "mlir/InitAllDialects.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/ScopedPrinter.h"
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
    for (int layouts = below(3); layouts > 0; --layouts)
      takeLayoutStep();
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

  /// What `version` sets aside may have loops that a script has no name for.
  static bool isInCopy(Operation *op) {
    Operation *parent = op->getParentOp();
    return parent && ((parent->hasAttr(kVersionAttr) &&
                       op->getParentRegion()->getRegionNumber() == 1) ||
                      isInCopy(parent));
  }

  template <typename Op>
  SmallVector<Op> getAll() {
    SmallVector<Op> ops;
    body->walk([&](Op op) {
      if (!isInCopy(op))
        ops.push_back(op);
    });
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

  SmallVector<Operation *> getAccesses() {
    return llvm::filter_to_vector<6>(getAll<Operation *>(), [](Operation *op) {
      return isa<memref::LoadOp, memref::StoreOp>(op) &&
             op->getParentOfType<ForOp>();
    });
  }

  /// Whether a transform of `buffer` could be applied, and the caller of the
  /// program could arrange it.
  static bool mayTransform(Value buffer) {
    auto argument = dyn_cast<BlockArgument>(buffer);
    auto function = buffer.getParentRegion()->getParentOfType<func::FuncOp>();
    if (!canRecordLayout(buffer) || LayoutRequest::of(buffer) ||
        (argument &&
         (function.isPrivate() ||
          !function.getArgAttr(argument.getArgNumber(), "llvm.noalias"))))
      return false;
    return llvm::none_of(buffer.getUsers(), [](Operation *user) {
      return isa<memref::SubViewOp>(user) && !user->use_empty();
    });
  }

  void takeLayoutStep() {
    SmallVector<Operation *> accesses = getAccesses();
    llvm::erase_if(accesses, [](Operation *op) {
      return !mayTransform(getOrigin(getAccess(op).memref));
    });
    if (accesses.empty())
      return;
    Operation *access = pickRather(accesses, llvm::IsaPred<memref::StoreOp>);
    Value buffer = getOrigin(getAccess(access).memref);
    auto type = cast<MemRefType>(buffer.getType());
    Builder builder(type.getContext());
    AffineMap map = makeRandomMap(type.getShape(), type.getContext(), random);
    LayoutRequest request = {AffineMapAttr::get(map),
                             builder.getOneAttr(type.getElementType())};
    if (map.getNumResults() > 1 && below(4) == 0)
      request.separators =
          builder.getDenseI64ArrayAttr(1 + below(map.getNumResults() - 1));
    ForOp loop = below(4) ? nullptr : pick(getEnclosingLoops(access));
    bool isAccepted = script.transformLayout(buffer, request, loop, false);
    count("transform_layout", isAccepted);
    if (!isAccepted && !script.transformLayout(buffer, request, nullptr, true))
      return;

    if (auto argument = dyn_cast<BlockArgument>(buffer)) {
      auto separators = cast_or_null<DenseI64ArrayAttr>(request.separators);
      llvm::errs()
          << "layout "
          << llvm::json::Object{{"function",
                                 cast<func::FuncOp>(
                                     argument.getOwner()->getParentOp())
                                     .getName()},
                                {"position", argument.getArgNumber()},
                                {"map", llvm::to_string(map)},
                                {"separator", separators ? separators[0] : 0}}
          << '\n';
    }
  }

  CachePlace makePlace(ArrayRef<ForOp> along) {
    MLIRContext *context = body->getParentOp()->getContext();
    CachePlace place;
    if (below(4) == 0)
      place.memorySpace = gpu::AddressSpaceAttr::get(
          context,
          below(2) ? gpu::AddressSpace::Workgroup : gpu::AddressSpace::Private);
    SmallVector<int64_t> shape = llvm::map_to_vector(along, [](ForOp loop) {
      return loop.getConstantExtent().value_or(ShapedType::kDynamic);
    });
    if (below(3) == 0)
      place.layout = AffineMapAttr::get(makeRandomMap(shape, context, random));
    return place;
  }

  /// Each one doubles a nest, so there are few.
  void takeVersionStep(ForOp loop, Value buffer) {
    if (versions == 2)
      return;
    VersionTest test;
    if (below(3) == 0)
      test = {.buffer = buffer, .alignment = 8 << below(4)};
    else
      *pick(std::array{&test.atLeast, &test.exactly, &test.multipleOf}) =
          pick(std::array{2, 3, 4, 8, 16});
    bool isAccepted = script.version(loop, test);
    count("version", isAccepted);
    versions += isAccepted;
  }

  void takeStep() {
    if (below(30) == 0)
      return takeLayoutStep();
    SmallVector<Operation *> accesses = getAccesses();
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
    switch (below(10)) {
    case 8:
      if (getEnclosingLoops(loop).size() < 5)
        count("split_parts", script.splitIntoParts(loop, 1 + below(4)));
      return;
    case 9:
      if (band.size() > 1 && getEnclosingLoops(band.back()).size() < 4) {
        std::swap(band[0], band[below(2)]);
        count("tile", script.tile({band[0], band[1]},
                                  {2 + below(3), pick(std::array{1, 3, 8})}));
      }
      return;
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
    switch (below(9)) {
    case 7:
      return takeVersionStep(loop, buffer);
    case 8:
      return count("prefetch", script.prefetch(buffer, loop, 1 + below(64)));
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
        return count("cache_read",
                     script.cacheRead(access, loop, along, makePlace(along)));
      if (below(4) == 0)
        return count("stream", script.stream(buffer, loop));
      return count("cache_write",
                   script.cacheWrite(buffer, loop, along, makePlace(along)));
    }
  }

  ScriptWriter &script;
  Tally &tally;
  /// Where the loops to schedule are.
  Block *body = nullptr;
  /// Lifting leaves little for the other steps, so most functions go without.
  bool liftsLoops = false;
  int versions = 0;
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
  context.loadDialect<gpu::GPUDialect, transform::TransformDialect>();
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
