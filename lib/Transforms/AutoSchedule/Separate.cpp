//===- Separate.cpp - Nests cut apart and ordered -------------------------===//

#include "Canonical.h"
#include "Contraction.h"
#include "Model.h"

#include "TileIR/Analysis/Aliasing.h"

using namespace mlir;
using namespace mlir::tileir;

/// Each cut compares all pairs of accesses, so long bodies stay whole.
static constexpr size_t kMaxStatements = 16;

/// The one loop of `block` that holds all loads and stores of `buffer`, or
/// null.
static ForOp getOnlyUser(Value buffer, Block *block) {
  return dyn_cast_or_null<ForOp>(llvm::find_singleton<Operation>(
      buffer.getUsers(),
      [&](Operation *user, bool) {
        return isAllocOrDealloc(user) ? nullptr
                                      : block->findAncestorOpInBlock(*user);
      },
      /*AllowRepeats=*/true));
}

void tileir::privatizeTemporaries(ScriptWriter &script, Block *block) {
  SmallVector<Value> buffers;
  block->walk([&](Operation *op) {
    if (op->getNumResults() == 1 && isPlainTemporary(op->getResult(0)))
      buffers.push_back(op->getResult(0));
  });
  for (Value buffer : buffers)
    for (Block *home = buffer.getParentBlock();
         ForOp loop = getOnlyUser(buffer, home); home = getStatementBlock(loop))
      if (Value replacement = script.privatize(buffer, loop))
        buffer = replacement;
}

/// Whether cutting before statement `position` would repeat real work.
static bool sharesWork(ForOp loop, ArrayRef<Operation *> statements,
                       size_t position) {
  auto getWork = [&](ArrayRef<Operation *> part) {
    SmallVector<Value> inputs;
    for (Operation *statement : part)
      llvm::append_range(inputs, statement->getOperands());
    return getSlice(inputs, loop);
  };
  SmallVector<Operation *> first = getWork(statements.take_front(position));
  return llvm::any_of(
      getWork(statements.drop_front(position)), [&](Operation *op) {
        return !isa<memref::LoadOp>(op) && estimateWork(op) > 0 &&
               llvm::is_contained(first, op);
      });
}

static void distributeFully(ScriptWriter &script, ForOp loop) {
  for (ForOp inner : getNests(loop.getBody()))
    distributeFully(script, inner);
  SmallVector<Operation *> statements = getStatements(getStatementBlock(loop));
  if (statements.size() > kMaxStatements)
    return;
  for (size_t position = statements.size(); position-- > 1;)
    if (!sharesWork(loop, statements, position) &&
        script.distribute(loop, position))
      statements.truncate(position);
}

/// The load that walks through the most memory, if there is any.
static std::optional<Access> getLargestLoad(ForOp loop) {
  std::optional<Access> largest;
  for (const Access &access : getOuterAccesses(loop))
    if (!access.isWrite && (!largest || estimateBytes(access.memref) >
                                            estimateBytes(largest->memref)))
      largest = access;
  return largest;
}

/// Whether the nest reads each element of a large buffer once, and so does a
/// sibling. Walking it in storage order then lets them share one pass.
static bool sharesPass(ArrayRef<ForOp> band, const Access &load,
                       int64_t cacheBytes) {
  if (band.size() < 2 || estimateBytes(load.memref) <= cacheBytes ||
      llvm::any_of(band, [&](ForOp loop) {
        return !isMovedBy(load, loop) || getCarried(loop) == Carried::Other;
      }))
    return false;
  return llvm::any_of(load.memref.getUsers(), [&](Operation *user) {
    auto sibling = dyn_cast_or_null<ForOp>(
        band.front()->getBlock()->findAncestorOpInBlock(*user));
    return isa<memref::LoadOp>(user) && sibling && sibling != band.front() &&
           getBand(sibling).size() == band.size() &&
           llvm::any_of(getBand(sibling),
                        [](ForOp loop) {
                          return !getCarriedReductions(loop).empty();
                        }) &&
           !holdsContraction(sibling);
  });
}

static void orderBand(ScriptWriter &script, ArrayRef<ForOp> band,
                      int64_t cacheBytes) {
  std::optional<Access> load = getLargestLoad(band.front());
  if (load && sharesPass(band, *load, cacheBytes) &&
      script.reorder(sortByStride(band, *load)))
    return;

  SmallVector<ForOp> independent, others;
  for (ForOp loop : band)
    (getCarried(loop) == Carried::Nothing ? independent : others)
        .push_back(loop);
  SmallVector<Access, 0> accesses = getOuterAccesses(band.front());
  auto *store = llvm::find_if(accesses, std::mem_fn(&Access::isWrite));
  if (store != accesses.end())
    independent = sortByStride(independent, *store);
  auto tryOrder = [&](ArrayRef<ForOp> inner) {
    return script.reorder(llvm::to_vector(
        llvm::concat<const ForOp>(ArrayRef(independent), inner)));
  };
  if (!load || !tryOrder(sortByStride(others, *load)))
    tryOrder(others);
}

static void orderNests(ScriptWriter &script, Block *block, int64_t cacheBytes) {
  for (ForOp nest : getNests(block)) {
    SmallVector<ForOp> band = getBand(nest);
    orderNests(script, band.back().getBody(), cacheBytes);
    if (band.size() > 1)
      orderBand(script, band, cacheBytes);
  }
}

void tileir::separateNests(ScriptWriter &script, Block *block,
                           int64_t cacheBytes) {
  for (ForOp nest : getNests(block))
    distributeFully(script, nest);
  orderNests(script, block, cacheBytes);
}

SmallVector<ForOp> tileir::distributeBand(ScriptWriter &script,
                                          ArrayRef<ForOp> band,
                                          int64_t position) {
  SmallVector<ForOp> second;
  for (ForOp loop : llvm::reverse(band)) {
    Block *body = getStatementBlock(loop);
    Operation *last = getStatements(body)[position - 1];
    auto isLate = [&](Operation *user) {
      return last->isBeforeInBlock(body->findAncestorOpInBlock(*user));
    };
    for (Value buffer : getTemporaries(body)) {
      auto users =
          llvm::make_filter_range(buffer.getUsers(), [](Operation *user) {
            return !isAllocOrDealloc(user);
          });
      if (llvm::any_of(users, isLate) && !llvm::all_of(users, isLate))
        script.expand(buffer, loop);
    }
    ForOp rest = script.distribute(loop, position);
    if (!rest)
      return {};
    second.insert(second.begin(), rest);
    position = 1;
  }
  return second;
}
