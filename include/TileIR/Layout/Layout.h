//===- Layout.h - Where each element of a tile lives ------------*- C++ -*-===//
//
// A layout sends the index of an element to places: coordinates on named axes
// of threads and memory. The index is written in mixed radix over the extents
// of the shard, last digit fastest, and each digit moves along its iter's
// axis. S[(2,2,2):(2,1@laneid,1)] gives
//
//   index    0  1  2  3  4  5  6  7
//   laneid   0  0  1  1  0  0  1  1
//   m        0  1  0  1  2  3  2  3
//
// so lane 1 holds elements 2, 3, 6 and 7 in its registers 0 to 3. The replica
// adds further places for every element, and the offset shifts them all. The
// map runs from elements to places so that extents need not be powers of two,
// and so that one layout can have any shape with the right number of elements.
//
// Layouts are values. Nothing wraps, and each failure carries its reason.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_LAYOUT_LAYOUT_H
#define TILEIR_LAYOUT_LAYOUT_H

#include "TileIR/Layout/Axis.h"
#include "TileIR/Layout/Expr.h"

#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/SmallVector.h"

namespace mlir::tileir::layout {

/// Operations that visit elements refuse to visit more places than this.
inline constexpr int64_t kMaxPlaces = 1 << 20;

/// Positive sizes, flattened row-major.
using Shape = llvm::ArrayRef<int64_t>;
using Integers = llvm::SmallVector<int64_t, 8>;

/// One digit: `extent` steps of `stride` along `axis`.
struct Iter {
  int64_t extent;
  int64_t stride;
  Axis axis = axes::m;
  bool operator==(const Iter &) const = default;
};
using Iters = llvm::SmallVector<Iter, 8>;

/// A coordinate on every axis. Iteration gives the non-zero ones, in order.
class Place {
public:
  struct Coordinate {
    Axis axis;
    Expr value;
    bool operator==(const Coordinate &) const = default;
  };

  Place() = default;
  explicit Place(const Expr &value, Axis axis = axes::m) { add(axis, value); }

  const Expr &operator[](Axis axis) const;
  void set(Axis axis, Expr value);
  /// Moves by `factor * steps` along `axis`.
  void add(Axis axis, const Expr &steps, int64_t factor = 1);
  void add(const Place &other, int64_t factor = 1);

  const Coordinate *begin() const { return coordinates.begin(); }
  const Coordinate *end() const { return coordinates.end(); }
  bool isZero() const { return coordinates.empty(); }
  bool isConstant() const;
  /// Fails if a coordinate has overflowed.
  llvm::Error check() const;

  bool operator==(const Place &) const = default;

private:
  llvm::SmallVector<Coordinate, 2> coordinates;
};

/// What a layout is made of, not yet checked.
struct Parts {
  /// Empty stands for `S[1:1]`.
  Iters shard;
  llvm::SmallVector<Iter, 2> replica;
  Place offset;
  /// Acts on `m`, after the offset and the replica are added.
  std::optional<Swizzle> swizzle;
  bool operator==(const Parts &) const = default;
};

/// Valid parts: extents are positive, the replica's strides are not negative,
/// and the size and every coordinate that is reached fit in 64 bits.
class Layout {
public:
  static llvm::Expected<Layout> get(Parts parts);
  /// Row-major on `m`, with an iter for each dimension.
  static llvm::Expected<Layout> getDense(Shape shape);
  /// A swizzle of one period of consecutive addresses. Given a shape, it
  /// stretches to that size instead.
  static llvm::Expected<Layout> getBare(Swizzle swizzle);

  const Parts &getParts() const { return parts; }
  llvm::ArrayRef<Iter> getShard() const { return parts.shard; }
  llvm::ArrayRef<Iter> getReplica() const { return parts.replica; }
  const Place &getOffset() const { return parts.offset; }
  const std::optional<Swizzle> &getSwizzle() const { return parts.swizzle; }
  bool isBare() const { return bare; }

  /// The number of elements.
  int64_t getSize() const { return size; }
  /// The product of the shard's extents on `axis`.
  int64_t getSize(Axis axis) const;
  /// Every axis that is written, in order.
  llvm::SmallVector<Axis> getAxes() const;
  /// Whether the canonical form has only `m`, and no replica.
  bool isPlain() const;

  Layout withoutSwizzle() const;

  /// Equal text. See `equivalent` for equal maps.
  bool operator==(const Layout &) const = default;

private:
  Layout(Parts &&parts, int64_t size) : parts(std::move(parts)), size(size) {}
  friend Layout canonicalize(Layout layout);

  Parts parts;
  int64_t size;
  bool bare = false;
};

llvm::hash_code hash_value(const Layout &layout); // NOLINT: LLVM's name

/// The result of a question whose answer may be "there is none".
using MaybeLayout = llvm::Expected<std::optional<Layout>>;

/// `Cuda` takes all the thread axes inside a cta as views of one numbering.
enum class Fusion { None, Cuda };

//===----------------------------------------------------------------------===//
// Sizes and places
//===----------------------------------------------------------------------===//

/// The number of elements of a shape, which must be valid.
llvm::Expected<int64_t> countElements(Shape shape);

/// Checks that `layout` can have `shape`, and stretches a bare swizzle to it.
llvm::Expected<Layout> withShape(const Layout &layout, Shape shape);

/// The least and greatest coordinate on `axis`, before any swizzle.
llvm::Expected<std::pair<int64_t, int64_t>> getBounds(const Layout &layout,
                                                      Axis axis = axes::m);

/// A safe allocation size: more than every coordinate on `axis`.
llvm::Expected<int64_t> span(const Layout &layout, Axis axis = axes::m);

/// The base place of an element: the one with no step along the replica.
llvm::Expected<Place> apply(const Layout &layout, const Expr &index);
llvm::Expected<Place> apply(const Layout &layout,
                            llvm::ArrayRef<Expr> coordinates, Shape shape);
llvm::Expected<Place> applyToDigits(const Layout &layout,
                                    llvm::ArrayRef<Expr> digits);

/// `index` in mixed radix. The leading digit takes no modulus.
llvm::SmallVector<Expr> delinearize(Expr index, Shape radices);

/// Substitutes `value`, which must not be negative, for a run-time variable.
llvm::Expected<Place> substitute(const Place &place, llvm::StringRef name,
                                 int64_t value);
llvm::Expected<Layout> substitute(const Layout &layout, llvm::StringRef name,
                                  int64_t value);

/// The distinct places of an element, ascending. Visits them.
llvm::Expected<std::vector<Place>> places(const Layout &layout, int64_t index);

/// The base place of each element. Visits them.
llvm::Expected<std::vector<Place>> table(const Layout &layout);

/// The indices of the elements at `place`, ascending. Visits all elements.
llvm::Expected<std::vector<int64_t>> locate(const Layout &layout,
                                            const Place &place);

/// Whether no two elements share a base place. Visits them only if the strides
/// interleave.
llvm::Expected<bool> isInjective(const Layout &layout);

//===----------------------------------------------------------------------===//
// Canonical forms and scopes
//===----------------------------------------------------------------------===//

/// The same map with the fewest iters. The canonical shard is unique.
Layout canonicalize(Layout layout);
/// With fusion, also moves the thread axes inside a cta to the one axis that
/// spans them.
llvm::Expected<Layout> canonicalize(const Layout &layout, Fusion fusion);

/// Whether each index has the same set of places in both. Visits elements only
/// where the swizzles or the canonical replicas differ.
llvm::Expected<bool> equivalent(const Layout &lhs, const Layout &rhs,
                                Fusion fusion = Fusion::None);

/// Whether the thread axes link into one chain of scopes.
bool isWellFormed(const Layout &layout);

/// The ends of that chain; nothing if there is no thread axis.
llvm::Expected<std::optional<ScopeRange>> getScopes(const Layout &layout);

/// Replaces the coordinate c on `axis` by `c div radix` on `high` and
/// `c mod radix` on `low`. Fails unless each iter divides cleanly.
llvm::Expected<Layout> cut(const Layout &layout, Axis axis, int64_t radix,
                           Axis high, Axis low);

} // namespace mlir::tileir::layout

#endif // TILEIR_LAYOUT_LAYOUT_H
