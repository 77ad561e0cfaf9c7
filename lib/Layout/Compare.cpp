//===- Compare.cpp - Equivalence and injectivity --------------------------===//

#include "Enumerate.h"

using namespace mlir::tileir;
using namespace mlir::tileir::layout;

/// The canonical form of what `layout` does on every axis but `m`.
static Layout withoutAddresses(const Layout &layout) {
  Parts parts = layout.withoutSwizzle().getParts();
  for (Iter &iter : allIters(parts))
    if (iter.axis == axes::m)
      iter.stride = 0;
  parts.offset.set(axes::m, 0);
  return llvm::cantFail(finish(std::move(parts)));
}

/// For canonical layouts with the same swizzle. An element's base place is the
/// least of its places, so the bases and the replicas must both agree.
static Expected<bool> haveSamePlaces(const Layout &lhs, const Layout &rhs) {
  if (lhs.getShard() != rhs.getShard() || lhs.getOffset() != rhs.getOffset())
    return false;
  if (lhs.getReplica() == rhs.getReplica())
    return true;
  for (const Iter &iter :
       llvm::concat<const Iter>(lhs.getReplica(), rhs.getReplica())) {
    if (getWidth(lhs.getParts(), iter.axis) !=
        getWidth(rhs.getParts(), iter.axis))
      return false;
    Column left = TILEIR_TRY(Column::get(lhs, iter.axis));
    Column right = TILEIR_TRY(Column::get(rhs, iter.axis));
    if (left.getSteps() != right.getSteps())
      return false;
  }
  return true;
}

static Expected<bool> haveSameAddresses(const Layout &lhs, const Layout &rhs) {
  Column left = TILEIR_TRY(Column::get(lhs, axes::m));
  Column right = TILEIR_TRY(Column::get(rhs, axes::m));
  std::vector<int64_t> leftAddresses, rightAddresses;
  auto agreeAt = [&](int64_t index) {
    leftAddresses.clear();
    rightAddresses.clear();
    left.append(index, leftAddresses);
    right.append(index, rightAddresses);
    return leftAddresses == rightAddresses;
  };

  // Different swizzles nearly always show at a power of two of one digit, so
  // those come first, and settle layouts of any size.
  int64_t weight = 1;
  for (const Iter &iter : llvm::reverse(lhs.getShard())) {
    for (uint64_t digit = 1; digit < uint64_t(iter.extent); digit *= 2)
      if (!agreeAt(digit * weight))
        return false;
    weight *= iter.extent;
  }
  TILEIR_CHECK(requireVisitable(Wide(lhs.getSize()) * left.getSteps().size()));
  return llvm::all_of(llvm::seq(lhs.getSize()), agreeAt);
}

Expected<bool> layout::equivalent(const Layout &lhs, const Layout &rhs,
                                  Fusion fusion) {
  if (lhs.getSize() != rhs.getSize())
    return false;
  if (fusion == Fusion::Cuda) {
    Layout left = TILEIR_TRY(moveThreadsTo(lhs, axes::tx));
    Layout right = TILEIR_TRY(moveThreadsTo(rhs, axes::tx));
    return equivalent(left, right);
  }
  if (lhs == rhs)
    return true;
  Layout left = canonicalize(lhs), right = canonicalize(rhs);
  if (left == right)
    return true;
  TILEIR_CHECK(requireConstant(left));
  TILEIR_CHECK(requireConstant(right));
  if (left.getSwizzle() == right.getSwizzle())
    return haveSamePlaces(left, right);
  if (!TILEIR_TRY(
          haveSamePlaces(withoutAddresses(left), withoutAddresses(right))))
    return false;
  return haveSameAddresses(left, right);
}

Expected<bool> layout::isInjective(const Layout &layout) {
  // Axes are independent, and neither offsets nor swizzles join places.
  Iters shard(canonicalize(layout).getShard());
  llvm::sort(shard, [](const Iter &a, const Iter &b) {
    return magnitude(a.stride) < magnitude(b.stride);
  });
  if (shard.front().stride == 0)
    return false;
  for (Axis axis : layout.getAxes()) {
    Iters iters, tangled;
    Wide reach = 0;
    for (const Iter &iter : shard) {
      if (iter.axis != axis || iter.extent == 1)
        continue;
      // A stride beyond the reach of all smaller ones causes no collision.
      iters.push_back(iter);
      if (magnitude(iter.stride) <= reach)
        tangled = iters;
      reach += Wide(iter.extent - 1) * magnitude(iter.stride);
    }
    int64_t count = 1;
    for (const Iter &iter : tangled)
      count *= iter.extent;
    if (count > reach + 1)
      return false;
    TILEIR_CHECK(requireVisitable(count));
    std::vector<int64_t> coordinates(count);
    for (int64_t index = 0; index < count; ++index)
      coordinates[index] = getCoordinate(tangled, axis, 0, index);
    llvm::sort(coordinates);
    if (llvm::adjacent_find(coordinates) != coordinates.end())
      return false;
  }
  return true;
}
