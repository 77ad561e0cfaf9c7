//===- Slice.cpp - The layout of a box ------------------------------------===//

#include "Enumerate.h"
#include "TileIR/Layout/Algebra.h"
#include "TileIR/Layout/Text.h"

using namespace mlir::tileir;
using namespace mlir::tileir::layout;

static Expected<int64_t> getLength(const Interval &interval, int64_t size) {
  Expr distance = interval.end - interval.begin;
  TILEIR_CHECK(distance.check());
  if (!distance.isConstant())
    return fail("the length of a range must be constant, and {0} is not",
                toText(distance));
  int64_t length = distance.getConstant();
  auto [min, max] = interval.begin.getRange();
  if (length < 1 || length > size || (min && *min > size - length) ||
      (max && *max < 0))
    return fail("[{0},{1}] is not a non-empty range inside a dimension of {2}",
                toText(interval.begin), toText(interval.end), size);
  return length;
}

/// Appends the iters that walk `length` elements of a dimension from `begin`.
/// Returns false if no iters do.
static Expected<bool> sliceDimension(ArrayRef<Iter> run, const Expr &begin,
                                     int64_t length, Iters &shard) {
  int64_t start = begin.getConstant();
  uint64_t step = begin.getStep();

  // Digits that the range walks in full stay as they are.
  ArrayRef<Iter> rest = run;
  for (; rest.size() > 1; rest = rest.drop_back()) {
    int64_t extent = rest.back().extent;
    if (length % extent != 0 || start % extent != 0 || step % extent != 0)
      break;
    length /= extent;
    start /= extent;
    step /= extent;
  }

  Iter last = rest.back();
  int64_t alignment = std::gcd(step, uint64_t(last.extent));
  if (rest.size() == 1 || length <= alignment - llvm::mod(start, alignment)) {
    shard.push_back({length, last.stride, last.axis});
  } else {
    // The range crosses a carry, and may still be regular.
    if (step != 0)
      return false;
    std::optional<Parts> fitted = TILEIR_TRY(
        fitSamples(rest, {}, length, [&](int64_t k) { return start + k; }));
    if (!fitted)
      return false;
    shard.append(fitted->shard);
  }
  llvm::append_range(shard, run.drop_front(rest.size()));
  return true;
}

MaybeLayout layout::slice(const Layout &layout, Shape shape,
                          ArrayRef<Interval> box) {
  Parts parts = TILEIR_TRY(canonicalWithShape(layout, shape)).getParts();
  if (box.size() != shape.size())
    return fail("expected {0} ranges, one for each dimension, but got {1}",
                shape.size(), box.size());
  Integers lengths;
  for (auto [interval, size] : llvm::zip(box, shape))
    lengths.push_back(TILEIR_TRY(getLength(interval, size)));

  Runs runs = TILEIR_TRY(groupShard(parts.shard, shape));
  parts.shard.clear();
  for (auto [dimension, interval] : llvm::enumerate(box)) {
    if (!TILEIR_TRY(sliceDimension(runs[dimension], interval.begin,
                                   lengths[dimension], parts.shard)))
      return std::nullopt;
    advance(parts.offset, runs[dimension], interval.begin);
  }
  return finish(std::move(parts));
}
