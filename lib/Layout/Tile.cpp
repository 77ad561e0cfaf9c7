//===- Tile.cpp - Tiling and direct sums ----------------------------------===//

#include "Internal.h"
#include "TileIR/Layout/Algebra.h"

using namespace mlir::tileir;
using namespace mlir::tileir::layout;

static Error requireEqualRanks(Shape lhs, Shape rhs) {
  if (lhs.size() != rhs.size())
    return fail("the shapes have different ranks, {0} and {1}", lhs.size(),
                rhs.size());
  return Error::success();
}

/// Multiplies `outer`, on each axis, by the width of `inner`.
static Error scaleByWidths(Parts &outer, const Parts &inner) {
  for (Iter &iter : allIters(outer))
    if (iter.extent > 1 && iter.stride != 0)
      iter.stride = TILEIR_TRY(narrow(
          Wide(TILEIR_TRY(narrow(getWidth(inner, iter.axis)))) * iter.stride));
  for (const auto &[axis, value] : std::exchange(outer.offset, {}))
    outer.offset.add(axis, value, TILEIR_TRY(narrow(getWidth(inner, axis))));
  return Error::success();
}

static Expected<Layout> interleave(const Layout &inner, const Layout &outer,
                                   Shape outerShape, Shape innerShape,
                                   bool scaled) {
  TILEIR_CHECK(requireEqualRanks(outerShape, innerShape));
  Layout right = TILEIR_TRY(canonicalWithShape(inner, innerShape));
  Parts sum = TILEIR_TRY(canonicalWithShape(outer, outerShape)).getParts();
  if (sum.swizzle)
    return fail("only the first operand may have a swizzle");
  if (scaled)
    TILEIR_CHECK(scaleByWidths(sum, right.getParts()));

  Runs leftRuns = TILEIR_TRY(groupShard(sum.shard, outerShape));
  Runs rightRuns = TILEIR_TRY(groupShard(right.getShard(), innerShape));
  sum.shard.clear();
  for (size_t dimension = 0; dimension < outerShape.size(); ++dimension) {
    llvm::append_range(sum.shard, leftRuns[dimension]);
    llvm::append_range(sum.shard, rightRuns[dimension]);
  }
  llvm::append_range(sum.replica, right.getReplica());
  sum.offset.add(right.getOffset());
  sum.swizzle = right.getSwizzle();
  return finish(std::move(sum));
}

Expected<Layout> layout::directSum(const Layout &right, const Layout &left,
                                   Shape leftShape, Shape rightShape) {
  return interleave(right, left, leftShape, rightShape, /*scaled=*/false);
}

Expected<Layout> layout::tile(const Layout &inner, const Layout &outer,
                              Shape outerShape, Shape innerShape) {
  return interleave(inner, outer, outerShape, innerShape, /*scaled=*/true);
}

Expected<Layout> layout::tileTo(const Layout &layout, Shape toShape,
                                Shape shape) {
  TILEIR_CHECK(requireEqualRanks(toShape, shape));
  TILEIR_CHECK(countElements(shape).takeError());
  Integers counts;
  for (auto [whole, part] : llvm::zip(toShape, shape)) {
    if (whole % part != 0)
      return fail("tiles of {0} do not divide {1}", part, whole);
    counts.push_back(whole / part);
  }
  return tile(layout, TILEIR_TRY(Layout::getDense(counts)), counts, shape);
}
