//===- Apply.cpp - The place of one element -------------------------------===//

#include "Internal.h"
#include "TileIR/Layout/Text.h"

using namespace mlir::tileir;
using namespace mlir::tileir::layout;

Integers layout::getExtents(ArrayRef<Iter> iters) {
  Integers extents;
  for (const Iter &iter : iters)
    extents.push_back(iter.extent);
  return extents;
}

Error layout::requireInRange(const Expr &value, int64_t size) {
  TILEIR_CHECK(value.check());
  auto [min, max] = value.getRange();
  if ((min && *min >= size) || (max && *max < 0))
    return fail("{0} is outside the range from 0 to {1}", toText(value),
                size - 1);
  return Error::success();
}

Expected<Expr> layout::linearize(ArrayRef<Expr> coordinates, Shape shape) {
  if (coordinates.size() != shape.size())
    return fail("expected {0} coordinates, but got {1}", shape.size(),
                coordinates.size());
  Expr index;
  for (auto [coordinate, size] : llvm::zip(coordinates, shape)) {
    TILEIR_CHECK(requireInRange(coordinate, size));
    index = Expr(coordinate).add(index, size);
  }
  return index;
}

SmallVector<Expr> layout::delinearize(Expr index, Shape radices) {
  SmallVector<Expr> digits(radices.size());
  for (size_t k = radices.size(); k-- > 1;) {
    digits[k] = index.mod(radices[k]);
    index = index.floorDiv(radices[k]);
  }
  digits.front() = std::move(index);
  return digits;
}

void layout::advance(Place &place, ArrayRef<Iter> iters, const Expr &index) {
  if (index.isConstant()) {
    int64_t rest = index.getConstant();
    for (const Iter &iter : llvm::reverse(iters.drop_front())) {
      place.add(iter.axis, rest % iter.extent, iter.stride);
      rest /= iter.extent;
    }
    return place.add(iters.front().axis, rest, iters.front().stride);
  }
  for (auto [iter, digit] :
       llvm::zip(iters, delinearize(index, getExtents(iters))))
    place.add(iter.axis, digit, iter.stride);
}

static Expected<Place> swizzleAndCheck(const Layout &layout, Place place) {
  if (layout.getSwizzle())
    place.set(axes::m, place[axes::m].swizzled(*layout.getSwizzle()));
  TILEIR_CHECK(place.check());
  return place;
}

Expected<Place> layout::apply(const Layout &layout, const Expr &index) {
  bool isStretched = layout.isBare() && index.getRange().min >= 0;
  if (!isStretched)
    TILEIR_CHECK(requireInRange(index, layout.getSize()));
  Place place = layout.getOffset();
  if (index.isConstant())
    advance(place, layout.getShard(), index);
  else
    advance(place, canonicalize(layout).getShard(), index);
  return swizzleAndCheck(layout, std::move(place));
}

Expected<Place> layout::apply(const Layout &layout, ArrayRef<Expr> coordinates,
                              Shape shape) {
  Layout shaped = TILEIR_TRY(withShape(layout, shape));
  Expr index = TILEIR_TRY(linearize(coordinates, shape));
  // A coordinate that has iters of its own needs the fewest divisions.
  std::optional<Runs> runs;
  if (!index.isConstant())
    runs = tryGroup(canonicalize(shaped).getShard(), shape);
  if (!runs)
    return apply(shaped, index);
  Place place = shaped.getOffset();
  for (auto [dimension, coordinate] : llvm::enumerate(coordinates))
    advance(place, (*runs)[dimension], coordinate);
  return swizzleAndCheck(shaped, std::move(place));
}

Expected<Place> layout::applyToDigits(const Layout &layout,
                                      ArrayRef<Expr> digits) {
  if (digits.size() != layout.getShard().size())
    return fail("expected {0} digits, one for each iter, but got {1}",
                layout.getShard().size(), digits.size());
  Place place = layout.getOffset();
  for (auto [iter, digit] : llvm::zip(layout.getShard(), digits)) {
    TILEIR_CHECK(requireInRange(digit, iter.extent));
    place.add(iter.axis, digit, iter.stride);
  }
  return swizzleAndCheck(layout, std::move(place));
}

Expected<Place> layout::substitute(const Place &place, StringRef name,
                                   int64_t value) {
  if (value < 0)
    return fail("a run-time value is never negative");
  Place bound;
  for (const auto &[axis, coordinate] : place)
    bound.add(axis, coordinate.substitute(name, value));
  TILEIR_CHECK(bound.check());
  return bound;
}

Expected<Layout> layout::substitute(const Layout &layout, StringRef name,
                                    int64_t value) {
  Parts parts = layout.getParts();
  parts.offset = TILEIR_TRY(substitute(parts.offset, name, value));
  if (layout.isBare())
    return layout;
  return Layout::get(std::move(parts));
}
