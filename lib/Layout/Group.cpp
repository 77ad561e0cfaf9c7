//===- Group.cpp - Grouping and permuting iters ---------------------------===//

#include "Internal.h"
#include "TileIR/Layout/Algebra.h"

using namespace mlir::tileir;
using namespace mlir::tileir::layout;

std::optional<Runs> layout::tryGroup(ArrayRef<Iter> shard, Shape shape) {
  std::optional<Runs> runs = Runs{{}, {0}};
  const Iter *next = shard.begin();
  Iter left = {1, 1};
  for (int64_t unserved : shape) {
    if (unserved == 1)
      runs->iters.push_back({1, 1});
    while (unserved > 1) {
      while (left.extent == 1)
        left = *next++;
      int64_t taken = std::min(unserved, left.extent);
      if (std::max(unserved, left.extent) % taken != 0)
        return std::nullopt;
      unserved /= taken;
      left.extent /= taken;
      Wide stride = Wide(left.stride) * left.extent;
      if (!fits(stride))
        return std::nullopt;
      runs->iters.push_back({taken, int64_t(stride), left.axis});
    }
    runs->seps.push_back(runs->iters.size());
  }
  return runs;
}

Expected<Runs> layout::groupShard(ArrayRef<Iter> shard, Shape shape) {
  if (std::optional<Runs> runs = tryGroup(shard, shape))
    return std::move(*runs);
  Integers extents = getExtents(shard);
  return fail("the extents ({0:$[,]}) do not group by the shape [{1:$[,]}]",
              llvm::iterator_range(extents), llvm::iterator_range(shape));
}

static Expected<Layout> withShard(const Layout &layout, Iters &&shard) {
  const Parts &parts = layout.getParts();
  return Layout::get(
      {std::move(shard), parts.replica, parts.offset, parts.swizzle});
}

Expected<Grouped> layout::group(const Layout &layout, Shape shape) {
  Layout shaped = TILEIR_TRY(withShape(layout, shape));
  Runs runs = TILEIR_TRY(groupShard(shaped.getShard(), shape));
  Layout grouped = TILEIR_TRY(withShard(shaped, std::move(runs.iters)));
  return Grouped{std::move(grouped), std::move(runs.seps)};
}

Expected<Layout> layout::permuteGroups(const Layout &layout,
                                       ArrayRef<int64_t> seps,
                                       ArrayRef<int64_t> permutation) {
  ArrayRef<Iter> shard = layout.getShard();
  if (seps.empty() || seps.front() != 0 || seps.back() != std::ssize(shard) ||
      llvm::adjacent_find(seps, std::greater_equal()) != seps.end())
    return fail("the boundaries must rise from 0 to {0}, the number of iters",
                shard.size());

  int64_t count = seps.size() - 1;
  SmallVector<bool, 16> isTaken(count);
  auto take = [&](int64_t k) {
    return k >= 0 && k < count && !std::exchange(isTaken[k], true);
  };
  if (std::ssize(permutation) != count || !llvm::all_of(permutation, take))
    return fail("expected a permutation of 0 to {0}", count - 1);

  Iters permuted;
  for (int64_t k : permutation)
    permuted.append(shard.begin() + seps[k], shard.begin() + seps[k + 1]);
  return withShard(layout, std::move(permuted));
}

Expected<Layout> layout::permuteIters(const Layout &layout,
                                      ArrayRef<int64_t> permutation) {
  Integers seps(layout.getShard().size() + 1);
  std::iota(seps.begin(), seps.end(), 0);
  return permuteGroups(layout, seps, permutation);
}

Expected<SmallVector<Expr>> layout::getDigits(const Layout &layout,
                                              ArrayRef<Expr> coordinates,
                                              Shape shape) {
  Layout shaped = TILEIR_TRY(withShape(layout, shape));
  Expr index = TILEIR_TRY(linearize(coordinates, shape));
  TILEIR_CHECK(index.check());
  std::optional<Runs> runs = tryGroup(shaped.getShard(), shape);
  if (!runs)
    return delinearize(index, getExtents(shaped.getShard()));
  SmallVector<Expr> digits;
  for (auto [dimension, coordinate] : llvm::enumerate(coordinates))
    digits.append(delinearize(coordinate, getExtents((*runs)[dimension])));
  return digits;
}
