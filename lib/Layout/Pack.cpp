//===- Pack.cpp - Splitting and joining elements --------------------------===//

#include "Internal.h"
#include "TileIR/Layout/Algebra.h"

using namespace mlir::tileir;
using namespace mlir::tileir::layout;

static Error checkCount(const Parts &parts, int64_t count) {
  if (count < 1)
    return fail("the count must be positive, and {0} is not", count);
  if (parts.swizzle && !llvm::isPowerOf2_64(count))
    return fail("under a swizzle the count must be a power of two");
  return Error::success();
}

Expected<Layout> layout::unpack(const Layout &layout, int64_t count) {
  Parts parts = canonicalize(layout).getParts();
  TILEIR_CHECK(checkCount(parts, count));
  for (Iter &iter : allIters(parts))
    if (iter.axis == axes::m)
      iter.stride = TILEIR_TRY(multiply(iter.stride, count));
  parts.shard.push_back({count, 1});
  parts.offset.set(axes::m, parts.offset[axes::m] * count);
  if (parts.swizzle)
    parts.swizzle->base += llvm::Log2_64(count);
  return finish(std::move(parts));
}

Expected<Layout> layout::pack(const Layout &layout, int64_t count) {
  Parts parts = canonicalize(layout).getParts();
  TILEIR_CHECK(checkCount(parts, count));
  if (count == 1)
    return finish(std::move(parts));

  Iter last = parts.shard.pop_back_val();
  if (last.axis != axes::m || last.stride != 1 || last.extent % count != 0)
    return fail("the elements do not come in consecutive runs of {0}", count);
  for (Iter &iter : allIters(parts)) {
    if (iter.axis != axes::m)
      continue;
    if (iter.stride % count != 0)
      return fail("the stride {0} is not a multiple of {1}", iter.stride,
                  count);
    iter.stride /= count;
  }
  parts.shard.push_back({last.extent / count, 1});
  if (!parts.offset[axes::m].isMultipleOf(count))
    return fail("the offset is not a multiple of {0}", count);
  parts.offset.set(axes::m, parts.offset[axes::m].floorDiv(count));
  if (parts.swizzle)
    parts.swizzle->base -= llvm::Log2_64(count);
  if (parts.swizzle && parts.swizzle->base < 0)
    return fail("the swizzle breaks up runs of {0}", count);
  return finish(std::move(parts));
}
