//===- Join.cpp - Nests joined around their data --------------------------===//

#include "Canonical.h"
#include "Contraction.h"
#include "Model.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Dependence.h"

using namespace mlir;
using namespace mlir::tileir;

/// How many earlier nests a nest may be merged into.
static constexpr size_t kMergeWindow = 6;
/// Analysing a nest takes time quadratic in its accesses, and a longer body
/// gains little.
static constexpr size_t kMaxMergedAccesses = 48;

template <typename Op>
static SmallVector<Op> getUsers(Value buffer) {
  SmallVector<Op> users;
  for (Operation *user : buffer.getUsers())
    if (auto op = dyn_cast<Op>(user))
      users.push_back(op);
  return users;
}

//===----------------------------------------------------------------------===//
// Inlining
//===----------------------------------------------------------------------===//

/// Whether computing the elements of `buffer` at each load is cheaper than a
/// trip through memory.
static bool isWorthInlining(Value buffer) {
  SmallVector<memref::StoreOp> stores = getUsers<memref::StoreOp>(buffer);
  Block *home = buffer.getParentBlock();
  if (stores.size() != 1 || stores[0]->getBlock() == home ||
      !home->findAncestorOpInBlock(*stores[0]))
    return false;
  auto countRuns = [&](Operation *op) {
    return estimateIterations(
        getEnclosingLoops(op, home->findAncestorOpInBlock(*op)));
  };
  double numLoads = 0;
  for (memref::LoadOp load : getUsers<memref::LoadOp>(buffer))
    numLoads += countRuns(load);
  if (numLoads <= countRuns(stores[0]))
    return true;

  double work = 0;
  SmallVector<Access, 1> inputs;
  for (Operation *op : getSlice(stores[0].getValue(),
                                home->findAncestorOpInBlock(*stores[0]))) {
    if (!isa<memref::LoadOp>(op))
      work += estimateWork(op);
    else if (Access input = getAccess(op);
             inputs.empty() || !inputs.back().hasSameAddress(input))
      inputs.push_back(input);
  }
  // A stencil repeats a few loads for each element; a contraction, hundreds.
  bool isFewTimes = numLoads <= 32 * countRuns(stores[0]);
  return work <= 1 && inputs.size() <= (isFewTimes ? 2 : 1);
}

//===----------------------------------------------------------------------===//
// Strips of stencils
//===----------------------------------------------------------------------===//

/// Whether neighbouring iterations of `loop` read some of the same elements of
/// `buffer`, and some that the other doesn't.
static bool readsWindow(ForOp loop, Value buffer) {
  std::optional<IndexExpr> seen;
  for (const Access &load : getOuterAccesses(loop)) {
    if (load.memref != buffer || load.isWrite)
      continue;
    for (const IndexExpr &subscript : *load.subscripts) {
      int64_t stride = std::abs(getStride(subscript, loop).value_or(0));
      if (stride == 0)
        continue;
      IndexExpr rest = subscript.substitute(loop.getInductionVar(), 0);
      SmallVector<ForOp> inner = getEnclosingLoops(load.op, loop);
      IndexExpr reach = getExtreme(Extreme::Greatest, rest, inner) -
                        getExtreme(Extreme::Least, rest, inner);
      if ((variesIn(rest, loop) &&
           reach.getConstant().value_or(stride) >= stride) ||
          (seen && *seen != subscript))
        return true;
      seen = subscript;
    }
  }
  return false;
}

/// The large temporaries that earlier nests fill, and only `loop` reads.
static SmallVector<Value> getFeeders(ForOp loop, int64_t cacheBytes) {
  llvm::SetVector<Value> feeders;
  for (const Access &access : getOuterAccesses(loop))
    if (isPlainTemporary(access.memref) &&
        estimateBytes(access.memref) > cacheBytes &&
        llvm::none_of(
            getUsers<memref::StoreOp>(access.memref),
            [&](Operation *store) { return loop->isAncestor(store); }))
      feeders.insert(access.memref);
  return feeders.takeVector();
}

/// Makes a stencil compute its inputs a strip at a time, which stays in cache.
static void computeInStrips(ScriptWriter &script, ForOp nest,
                            int64_t cacheBytes) {
  SmallVector<Value> feeders = getFeeders(nest, cacheBytes);
  if (feeders.empty() || holdsContraction(nest))
    return;
  double rowBytes = 0;
  for (Value buffer : feeders)
    rowBytes += estimateBytes(buffer);
  for (ForOp loop : getParallelBand(nest)) {
    rowBytes /= estimateExtent(loop);
    if (llvm::none_of(feeders,
                      [&](Value buffer) { return readsWindow(loop, buffer); }))
      continue;
    // Rows that two strips need are computed twice, so strips can't be thin.
    int64_t rows = std::clamp<double>(cacheBytes / 2.0 / rowBytes, 16, 128);
    ForOp strip =
        script.split(loop, getEvenBlock(estimateExtent(loop), rows, 1)).outer;
    for (bool progress = true; std::exchange(progress, false);)
      for (Value buffer : getFeeders(strip, cacheBytes))
        progress |= !!script.computeAt(buffer, strip);
    return;
  }
}

//===----------------------------------------------------------------------===//
// Merging
//===----------------------------------------------------------------------===//

namespace {
/// What two sibling nests have in common.
struct Kinship {
  Kinship(ForOp first, ForOp second);

  /// The size of the largest buffer that both use, and of the largest that one
  /// of them writes.
  double sharedBytes = 0, passedBytes = 0;
  /// How many of the outer loops go in step: they have equal extents, and
  /// neither nest depends on another iteration of the other.
  size_t depth = 0;
};
} // namespace

Kinship::Kinship(ForOp first, ForOp second) {
  SmallVector<Direction> inStep;
  for (auto [lhs, rhs] : llvm::zip(getBand(first), getBand(second))) {
    if (IndexExpr::of(lhs.getExtent()) != IndexExpr::of(rhs.getExtent()))
      break;
    inStep.emplace_back(lhs.getInductionVar(), rhs.getInductionVar(),
                        Direction::Same);
  }
  if (inStep.empty())
    return;

  SmallVector<Access, 0> seconds = getOuterAccesses(second);
  for (const Access &lhs : getOuterAccesses(first)) {
    for (const Access &rhs : seconds) {
      if (lhs.memref != rhs.memref)
        continue;
      double bytes = estimateBytes(lhs.memref);
      if (lhs.isWrite || rhs.isWrite)
        passedBytes = std::max(passedBytes, bytes);
      if (getElementStride(lhs, first) == getElementStride(rhs, second) &&
          isMovedBy(lhs, first))
        sharedBytes = std::max(sharedBytes, bytes);
      AccessPair pair(lhs, first, rhs, second);
      auto isOutOfStep = [&](Direction direction) {
        return llvm::any_of(ArrayRef{Direction::Earlier, Direction::Later},
                            [&](Direction::Sign sign) {
                              direction.sign = sign;
                              return pair.find(direction).has_value();
                            });
      };
      inStep.erase(llvm::find_if(inStep, isOutOfStep), inStep.end());
    }
  }
  depth = inStep.size();
}

/// The most of one buffer that every iteration of `loop` reads again.
static double getRereadBytes(ForOp loop) {
  double most = 0;
  for (const Access &access : getOuterAccesses(loop)) {
    if (isMovedBy(access, loop))
      continue;
    SmallVector<ForOp> movers = llvm::filter_to_vector(
        getEnclosingLoops(access.op, loop),
        [&](ForOp inner) { return isMovedBy(access, inner); });
    most = std::max(most,
                    estimateIterations(movers) *
                        getElementBytes(getElementTypeOrSelf(access.memref)));
  }
  return most;
}

static bool isWorthMerging(ForOp first, ForOp second, int64_t cacheBytes) {
  if (getOuterAccesses(first).size() + getOuterAccesses(second).size() >
      kMaxMergedAccesses)
    return false;
  Kinship kinship(first, second);
  if (kinship.depth == 0 || kinship.sharedBytes == 0)
    return false;

  // A contraction takes in what is done to each of its elements. Anything else
  // constrains its tiles, which pays only if it saves a trip through memory,
  // and does not send a large operand on one for each strip.
  bool firstContracts = holdsContraction(first);
  bool secondContracts = holdsContraction(second);
  if (firstContracts || secondContracts) {
    auto [product, other] =
        firstContracts ? std::pair(first, second) : std::pair(second, first);
    SmallVector<ForOp> band = getBand(other);
    bool isElementwise = band.size() == kinship.depth &&
                         getNests(band.back().getBody()).empty() &&
                         getParallelBand(other).size() == kinship.depth &&
                         getParallelBand(product).size() == kinship.depth &&
                         kinship.passedBytes > 0;
    // A batch of unknown size may be too small to share out among threads.
    bool sharesOnlyBatch =
        kinship.depth == 1 && !product.getConstantExtent() &&
        llvm::any_of(getNests(product.getBody()), holdsContraction);
    if (!isElementwise &&
        (sharesOnlyBatch || kinship.passedBytes <= 8 * cacheBytes ||
         std::max(getRereadBytes(first), getRereadBytes(second)) >
             2.0 * cacheBytes))
      return false;
  }

  // Independent iterations are not given up for less than a large shared input,
  // or for what is inside threads and can still be vectorised.
  Carried lhs = getCarried(first), rhs = getCarried(second);
  if (lhs == rhs || lhs == Carried::Other || rhs == Carried::Other)
    return lhs == rhs;
  bool isInner = first->getParentOfType<ForOp>() &&
                 getNests(first.getBody()).empty() &&
                 getNests(second.getBody()).empty();
  return !firstContracts && !secondContracts &&
         (isInner || kinship.sharedBytes > cacheBytes);
}

/// The nests to try merging `nest` into, nearest first. A plain one tries the
/// contractions before the rest, as they would not take it in once it has
/// grown.
static SmallVector<ForOp> getCandidates(ArrayRef<ForOp> earlier, ForOp nest) {
  bool isPlain = !holdsContraction(nest);
  SmallVector<ForOp> candidates, others;
  for (ForOp other : llvm::reverse(earlier.take_back(kMergeWindow)))
    (isPlain && holdsContraction(other) ? candidates : others).push_back(other);
  llvm::append_range(candidates, others);
  return candidates;
}

static void mergeSiblings(ScriptWriter &script, Block *block,
                          int64_t cacheBytes) {
  SmallVector<ForOp> earlier;
  for (ForOp nest : llvm::to_vector(block->getOps<ForOp>())) {
    // Once merged, a nest may suit one that neither part did.
    for (bool merged = true; std::exchange(merged, false);) {
      for (ForOp candidate : getCandidates(earlier, nest)) {
        if (candidate->isBeforeInBlock(nest) &&
            isWorthMerging(candidate, nest, cacheBytes) &&
            script.merge(candidate, nest)) {
          nest = candidate;
          llvm::erase(earlier, candidate);
          merged = true;
          break;
        }
      }
    }
    // Its inner loops go next, so that the next nest meets a whole band.
    mergeSiblings(script, getStatementBlock(nest), cacheBytes);
    earlier.push_back(nest);
  }
}

void tileir::joinNests(ScriptWriter &script, Block *block, int64_t cacheBytes) {
  for (Value buffer : getTemporaries(block))
    if (isWorthInlining(buffer))
      script.inlineTemporary(buffer);
  // A strip takes in earlier nests, so the last consumer goes first.
  auto nests = llvm::to_vector(block->getOps<ForOp>());
  for (ForOp nest : llvm::reverse(nests))
    if (nest->getBlock() == block)
      computeInStrips(script, nest, cacheBytes);
  mergeSiblings(script, block, cacheBytes);
  privatizeTemporaries(script, block);
}
