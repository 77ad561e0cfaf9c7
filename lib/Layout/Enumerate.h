//===- Enumerate.h - Visiting elements and places ---------------*- C++ -*-===//
//
// Layouts given to these functions have constant offsets.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_LIB_LAYOUT_ENUMERATE_H
#define TILEIR_LIB_LAYOUT_ENUMERATE_H

#include "Internal.h"

namespace mlir::tileir::layout {

/// Fails if there are too many places to visit.
Error requireVisitable(Wide count);

/// `start` plus what `iters` give on `axis` for `index`.
int64_t getCoordinate(ArrayRef<Iter> iters, Axis axis, int64_t start,
                      int64_t index);

/// The coordinates that a layout gives its elements on one axis.
class Column {
public:
  static Expected<Column> get(const Layout &layout, Axis axis);

  /// The distinct distances that the replica adds, ascending from 0. They can
  /// exceed the signed range when the offset is negative.
  ArrayRef<uint64_t> getSteps() const { return steps; }
  /// Before the swizzle and the replica.
  int64_t getBase(int64_t index) const {
    return getCoordinate(shard, axis, start, index);
  }
  int64_t swizzled(int64_t value) const {
    return swizzle ? (*swizzle)(value) : value;
  }
  /// Appends every coordinate of an element, ascending.
  void append(int64_t index, std::vector<int64_t> &coordinates) const;

private:
  Column(const Layout &layout, Axis axis);

  Iters shard;
  Axis axis;
  int64_t start;
  std::optional<Swizzle> swizzle;
  std::vector<uint64_t> steps = {0};
};

/// Distinct places of elements, as rows of coordinates over some axes.
struct PlaceTable {
  size_t rank;
  /// Each element has this many rows in succession, ascending.
  int64_t copies;
  int64_t rows;
  std::vector<int64_t> coordinates;

  ArrayRef<int64_t> operator[](int64_t row) const {
    return ArrayRef(coordinates).slice(row * rank, rank);
  }
};

/// The places of `count` elements from `first` on.
Expected<PlaceTable> tabulate(const Layout &layout, ArrayRef<Axis> order,
                              int64_t first, int64_t count);

/// The shard and offset whose base places over `order` are `columns`, one list
/// of coordinates for each axis, if there are any.
Expected<std::optional<Parts>> fit(ArrayRef<Axis> order,
                                   ArrayRef<std::vector<int64_t>> columns);

/// The fit of what `iters` and `offset` give for `getIndex(0)`, and so on up to
/// `count`.
Expected<std::optional<Parts>>
fitSamples(ArrayRef<Iter> iters, const Place &offset, int64_t count,
           llvm::function_ref<int64_t(int64_t)> getIndex);

/// A box whose every place holds exactly one element.
struct FilledBox {
  Integers sides;
  /// The index of the element at each place, row-major.
  std::vector<int64_t> holders;
};

/// The axes along which the canonical form steps, in order.
SmallVector<Axis> getMovingAxes(const Layout &layout);

/// The box of `layout` over `order`, which covers its moving axes, if the
/// layout fills it.
Expected<std::optional<FilledBox>> fillBox(const Layout &layout,
                                           ArrayRef<Axis> order);

} // namespace mlir::tileir::layout

#endif // TILEIR_LIB_LAYOUT_ENUMERATE_H
