//===- MergeBoxes.cpp - Unions of boxes -----------------------------------===//

#include "TileIR/Analysis/Bounds.h"
#include "TileIR/Index/Maximize.h"

#include <map>

using namespace mlir;
using namespace mlir::tileir;

/// Up to this many boxes, all pairs are tried, and not just sorted neighbours.
static constexpr size_t kMaxForAllPairs = 32;

static void assumeNotEmpty(Prover &prover, const Box &box) {
  for (const Box::Range &range : box.ranges)
    prover.assumeAtMost(range.low, range.high);
}

static bool contains(const Box &outer, const Box &inner,
                     const Prover &context) {
  std::optional<Prover> prover;
  auto isAtMost = [&](const IndexExpr &lhs, const IndexExpr &rhs) {
    if (std::optional<int64_t> gap = (rhs - lhs).getConstant())
      return *gap >= 0;
    if (!prover)
      assumeNotEmpty(prover.emplace(context), inner);
    return prover->provesAtMost(lhs, rhs);
  };
  return llvm::all_of_zip(outer.ranges, inner.ranges,
                          [&](auto &wide, auto &narrow) {
                            return isAtMost(wide.low, narrow.low) &&
                                   isAtMost(narrow.high, wide.high);
                          });
}

/// Whether each number from the lower `low` to the higher `high` is in one
/// range.
static bool leaveNoGap(const Box::Range &lhs, const Box::Range &rhs,
                       Prover prover) {
  IndexExpr gap = IndexExpr::counter(0);
  prover.assumeAtMost(IndexExpr::min(lhs.low, rhs.low), gap);
  prover.assumeAtMost(gap, IndexExpr::max(lhs.high, rhs.high));
  for (const Box::Range *range : {&lhs, &rhs})
    prover.assumeAtMost(1, IndexExpr::max(range->low - gap, gap - range->high));
  return prover.isContradictory();
}

std::optional<Box> tileir::mergeBoxes(const Box &lhs, const Box &rhs,
                                      const Prover &context) {
  const Box &first = rhs.isExact ? rhs : lhs, &second = rhs.isExact ? lhs : rhs;
  if (contains(first, second, context))
    return first;
  if (contains(second, first, context))
    return second;

  auto [left, right] =
      std::mismatch(lhs.ranges.begin(), lhs.ranges.end(), rhs.ranges.begin());
  if (!std::equal(left + 1, lhs.ranges.end(), right + 1) ||
      !leaveNoGap(*left, *right, context))
    return std::nullopt;
  Box merged = {lhs.ranges, lhs.isExact && rhs.isExact};
  merged.ranges[left - lhs.ranges.begin()] = {
      getLeast(left->low, right->low, context),
      getGreatest(left->high, right->high, context)};
  return merged;
}

/// Sorts so that boxes that differ only in the constants of `dimension` are
/// neighbours, and merges neighbours.
static void mergeAlong(SmallVectorImpl<Box> &boxes, size_t dimension,
                       const Prover &context) {
  std::map<size_t, int64_t> patterns;
  SmallVector<std::pair<SmallVector<int64_t>, size_t>, 0> order;
  for (auto [position, box] : llvm::enumerate(boxes)) {
    SmallVector<int64_t> key(1);
    llvm::hash_code pattern = 0;
    for (size_t i = 1; i <= box.ranges.size(); ++i) {
      const auto &[low, high] = box.ranges[(dimension + i) % box.ranges.size()];
      pattern = llvm::hash_combine(pattern, low - low.getOffset(),
                                   high - high.getOffset());
      key.append({low.getOffset(), -high.getOffset()});
    }
    key[0] = patterns.try_emplace(pattern, patterns.size()).first->second;
    order.emplace_back(std::move(key), position);
  }
  llvm::sort(order);

  // A chain of merged symbols would grow with each link.
  constexpr unsigned maxWeight = 32;
  SmallVector<Box, 0> merged;
  for (size_t position : llvm::make_second_range(order)) {
    std::optional<Box> both =
        merged.empty() ? std::nullopt
                       : mergeBoxes(merged.back(), boxes[position], context);
    if (both && llvm::all_of(both->ranges, [](const Box::Range &range) {
          return range.low.getWeight() + range.high.getWeight() <= maxWeight;
        }))
      merged.back() = std::move(*both);
    else
      merged.push_back(std::move(boxes[position]));
  }
  boxes = std::move(merged);
}

static void mergeAllPairs(SmallVectorImpl<Box> &boxes, const Prover &context) {
  for (size_t i = 0; i < boxes.size(); ++i) {
    for (size_t j = boxes.size(); --j > i;) {
      if (std::optional<Box> both = mergeBoxes(boxes[i], boxes[j], context)) {
        boxes[i] = std::move(*both);
        boxes.erase(boxes.begin() + j);
      }
    }
  }
}

static void mergeRepeatedly(SmallVectorImpl<Box> &boxes,
                            const Prover &context) {
  for (size_t before = SIZE_MAX; boxes.size() > 1 && boxes.size() < before;) {
    before = boxes.size();
    for (size_t i = std::max<size_t>(boxes[0].ranges.size(), 1); i-- > 0;)
      mergeAlong(boxes, i, context);
    if (boxes.size() <= kMaxForAllPairs)
      mergeAllPairs(boxes, context);
  }
}

void tileir::mergeBoxes(SmallVectorImpl<Box> &boxes, const Prover &context) {
  // The exact boxes go first, because together they may hold the others.
  SmallVector<Box, 0> inexact;
  llvm::copy_if(boxes, std::back_inserter(inexact), std::not_fn(&Box::isExact));
  llvm::erase_if(boxes, std::not_fn(&Box::isExact));
  mergeRepeatedly(boxes, context);
  if (inexact.empty())
    return;
  boxes.append(inexact);
  mergeRepeatedly(boxes, context);
}
