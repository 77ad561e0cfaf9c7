//===- Canonicalize.cpp - Canonical forms ---------------------------------===//

#include "Internal.h"

using namespace mlir::tileir;
using namespace mlir::tileir::layout;

static void canonicalizeShard(Iters &shard) {
  size_t kept = 0;
  for (Iter iter : shard) {
    if (iter.extent == 1)
      continue;
    if (iter.stride == 0)
      iter.axis = axes::m;
    if (kept > 0 && shard[kept - 1].axis == iter.axis &&
        shard[kept - 1].stride == Wide(iter.extent) * iter.stride)
      iter.extent *= shard[--kept].extent;
    shard[kept++] = iter;
  }
  shard.truncate(kept);
  if (shard.empty())
    shard.push_back({1, 1});
}

/// Merges the first two iters that together make one progression.
static bool mergeOnePair(llvm::SmallVectorImpl<Iter> &replica) {
  for (Iter *low = replica.begin(); low != replica.end(); ++low)
    for (Iter *high = low + 1; high != replica.end() && high->axis == low->axis;
         ++high) {
      int64_t ratio = high->stride / low->stride;
      if (ratio > low->extent)
        break;
      Wide extent = low->extent + Wide(ratio) * (high->extent - 1);
      if (high->stride % low->stride != 0 || !fits(extent))
        continue;
      low->extent = extent;
      replica.erase(high);
      return true;
    }
  return false;
}

static void canonicalizeReplica(llvm::SmallVectorImpl<Iter> &replica) {
  llvm::erase_if(replica, [](const Iter &iter) {
    return iter.extent == 1 || iter.stride == 0;
  });
  do {
    std::sort(replica.begin(), replica.end(), [](const Iter &a, const Iter &b) {
      return std::tie(a.axis, a.stride, a.extent) <
             std::tie(b.axis, b.stride, b.extent);
    });
  } while (mergeOnePair(replica));
}

Layout layout::canonicalize(Layout layout) {
  Parts &parts = layout.parts;
  canonicalizeShard(parts.shard);
  if (!parts.replica.empty())
    canonicalizeReplica(parts.replica);
  if (parts.swizzle && parts.swizzle->bits == 0)
    parts.swizzle.reset();
  layout.bare = parts.swizzle && parts.shard.size() == 1 &&
                parts.shard[0] == Iter{parts.swizzle->getPeriod(), 1} &&
                parts.replica.empty() && parts.offset.isZero();
  return layout;
}

Expected<Layout> layout::finish(Parts parts) {
  Expected<Layout> layout = Layout::get(std::move(parts));
  if (!layout)
    return layout;
  return canonicalize(std::move(*layout));
}

Expected<Layout> layout::canonicalWithShape(const Layout &layout, Shape shape) {
  if (TILEIR_TRY(countElements(shape)) == layout.getSize())
    return canonicalize(layout);
  return canonicalize(TILEIR_TRY(withShape(layout, shape)));
}
