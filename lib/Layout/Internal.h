//===- Internal.h - What the operations on layouts share --------*- C++ -*-===//

#ifndef TILEIR_LIB_LAYOUT_INTERNAL_H
#define TILEIR_LIB_LAYOUT_INTERNAL_H

#include "TileIR/Layout/Layout.h"
#include "TileIR/Layout/Try.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

namespace mlir::tileir::layout {

using llvm::ArrayRef;
using llvm::Error;
using llvm::Expected;
using llvm::SmallVector;
using llvm::StringRef;

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

/// Holds the product of any two of our integers.
__extension__ using Wide = __int128;

inline constexpr const char *kOverflow = "a value does not fit in 64 bits";

inline bool fits(Wide value) { return value == int64_t(value); }

inline Expected<int64_t> narrow(Wide value) {
  if (!fits(value))
    return fail(kOverflow);
  return int64_t(value);
}

inline Expected<int64_t> multiply(int64_t lhs, int64_t rhs) {
  return narrow(Wide(lhs) * rhs);
}

inline uint64_t magnitude(int64_t value) {
  return value < 0 ? -uint64_t(value) : value;
}

/// The least multiple of `unit` that is not below `value`.
inline Wide roundUp(Wide value, int64_t unit) {
  return value + (unit - value % unit) % unit;
}

//===----------------------------------------------------------------------===//
// Iters
//===----------------------------------------------------------------------===//

/// Checks `parts` and gives their canonical form.
Expected<Layout> finish(Parts parts);

/// Checks the shape, then gives the canonical form.
Expected<Layout> canonicalWithShape(const Layout &layout, Shape shape);

/// Fails if the offset depends on run-time values.
Error requireConstant(const Layout &layout);

Error requireEqualSizes(const Layout &lhs, const Layout &rhs);

/// Fails unless `bits` is a power of two that fits in a vector.
Error checkElementBits(int64_t bits);

/// Fails if `value` is certainly outside [0, size).
Error requireInRange(const Expr &value, int64_t size);

/// The row-major index of coordinates, which must be inside `shape`.
Expected<Expr> linearize(ArrayRef<Expr> coordinates, Shape shape);

Integers getExtents(ArrayRef<Iter> iters);

/// Moves `place` by what `iters` give for `index`.
void advance(Place &place, ArrayRef<Iter> iters, const Expr &index);

/// The iters of the shard, then those of the replica.
inline auto allIters(Parts &parts) {
  return llvm::concat<Iter>(parts.shard, parts.replica);
}
inline auto allIters(const Parts &parts) {
  return llvm::concat<const Iter>(parts.shard, parts.replica);
}

/// A shard in which each dimension owns a run of iters.
struct Runs {
  Iters iters;
  Integers seps;

  ArrayRef<Iter> operator[](size_t dimension) const {
    return ArrayRef(iters).slice(seps[dimension],
                                 seps[dimension + 1] - seps[dimension]);
  }
};

/// Groups a shard by a shape of its size; nothing if it does not group.
std::optional<Runs> tryGroup(ArrayRef<Iter> shard, Shape shape);
Expected<Runs> groupShard(ArrayRef<Iter> shard, Shape shape);

/// One more than the distance between the extreme coordinates on `axis`.
Wide getWidth(const Parts &parts, Axis axis);

//===----------------------------------------------------------------------===//
// Threads inside a cta
//===----------------------------------------------------------------------===//

/// The lowest and highest scope of the built-in axes inside a cta.
std::optional<ScopeRange> getFusedScopes(const Layout &layout);

/// Moves those axes to `target`, whose unit is no larger than theirs.
Expected<Layout> moveThreadsTo(const Layout &layout, Axis target);

/// Cuts the one such axis of a fused layout, if `boundary` is inside it.
Expected<Layout> cutAtScope(const Layout &fused, Scope boundary);

} // namespace mlir::tileir::layout

#endif // TILEIR_LIB_LAYOUT_INTERNAL_H
