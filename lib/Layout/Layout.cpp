//===- Layout.cpp - Building and measuring layouts ------------------------===//

#include "Internal.h"
#include "TileIR/Layout/Algebra.h"

using namespace mlir::tileir;
using namespace mlir::tileir::layout;

//===----------------------------------------------------------------------===//
// Place
//===----------------------------------------------------------------------===//

const Expr &Place::operator[](Axis axis) const {
  for (const Coordinate &coordinate : coordinates)
    if (coordinate.axis == axis)
      return coordinate.value;
  static const Expr zero;
  return zero;
}

void Place::set(Axis axis, Expr value) {
  llvm::erase_if(coordinates,
                 [&](const Coordinate &other) { return other.axis == axis; });
  add(axis, value);
}

void Place::add(Axis axis, const Expr &steps, int64_t factor) {
  if (steps.isZero())
    return;
  auto *slot = llvm::find_if(coordinates, [&](const Coordinate &other) {
    return !(other.axis < axis);
  });
  if (slot == coordinates.end() || slot->axis != axis)
    slot = coordinates.insert(slot, {axis, steps * factor});
  else
    slot->value.add(steps, factor);
  if (slot->value.isZero())
    coordinates.erase(slot);
}

void Place::add(const Place &other, int64_t factor) {
  if (this == &other)
    return add(Place(other), factor);
  for (const auto &[axis, value] : other)
    add(axis, value, factor);
}

bool Place::isConstant() const {
  return llvm::all_of(coordinates, [](const Coordinate &coordinate) {
    return coordinate.value.isConstant();
  });
}

Error Place::check() const {
  for (const Coordinate &coordinate : coordinates)
    TILEIR_CHECK(coordinate.value.check());
  return Error::success();
}

//===----------------------------------------------------------------------===//
// Layout
//===----------------------------------------------------------------------===//

static Error checkSwizzle(Swizzle swizzle) {
  if (swizzle.base < 0 || swizzle.bits < 0 || swizzle.shift < swizzle.bits ||
      Wide(swizzle.base) + swizzle.bits + swizzle.shift > 62)
    return fail("swizzle(M,B,S) needs M >= 0, B >= 0, S >= B and "
                "M + B + S <= 62");
  return Error::success();
}

/// The extreme coordinates on `axis`, taking the constant part of the offset.
static Expected<std::pair<int64_t, int64_t>> reach(const Parts &parts,
                                                   Axis axis) {
  int64_t min = parts.offset[axis].getConstant(), max = min;
  for (ArrayRef<Iter> iters : {ArrayRef(parts.shard), ArrayRef(parts.replica)})
    for (const Iter &iter : iters) {
      if (iter.axis != axis)
        continue;
      int64_t &end = iter.stride < 0 ? min : max;
      Wide moved = end + Wide(iter.extent - 1) * iter.stride;
      if (!fits(moved))
        return fail("a coordinate on {0} does not fit in 64 bits",
                    axis.getName());
      end = moved;
    }
  return std::pair(min, max);
}

Expected<Layout> Layout::get(Parts parts) {
  if (parts.shard.empty())
    parts.shard.push_back({1, 1});
  SmallVector<Axis, 4> used;
  for (ArrayRef<Iter> iters : {ArrayRef(parts.shard), ArrayRef(parts.replica)})
    for (const Iter &iter : iters) {
      if (iter.extent < 1)
        return fail("an extent must be positive, and {0} is not", iter.extent);
      if (!llvm::is_contained(used, iter.axis))
        used.push_back(iter.axis);
    }
  for (const Iter &iter : parts.replica)
    if (iter.stride < 0)
      return fail("a replica's stride must not be negative");
  int64_t size = 1;
  for (const Iter &iter : parts.shard)
    if (llvm::MulOverflow(size, iter.extent, size))
      return fail("the number of elements does not fit in 64 bits");
  TILEIR_CHECK(parts.offset.check());
  for (Axis axis : used)
    TILEIR_CHECK(reach(parts, axis).takeError());
  if (parts.swizzle)
    TILEIR_CHECK(checkSwizzle(*parts.swizzle));
  return Layout(std::move(parts), size);
}

Expected<Layout> Layout::getDense(Shape shape) {
  int64_t stride = TILEIR_TRY(countElements(shape));
  Parts parts;
  for (int64_t extent : shape)
    parts.shard.push_back({extent, stride /= extent});
  return get(std::move(parts));
}

Expected<Layout> Layout::getBare(Swizzle swizzle) {
  TILEIR_CHECK(checkSwizzle(swizzle));
  Layout result({.shard = {{swizzle.getPeriod(), 1}}, .swizzle = swizzle},
                swizzle.getPeriod());
  result.bare = true;
  return result;
}

int64_t Layout::getSize(Axis axis) const {
  int64_t product = 1;
  for (const Iter &iter : parts.shard)
    if (iter.axis == axis)
      product *= iter.extent;
  return product;
}

SmallVector<Axis> Layout::getAxes() const {
  SmallVector<Axis> result;
  auto note = [&](Axis axis) {
    if (!llvm::is_contained(result, axis))
      result.insert(llvm::lower_bound(result, axis), axis);
  };
  for (const Iter &iter : allIters(parts))
    note(iter.axis);
  for (const Place::Coordinate &coordinate : parts.offset)
    note(coordinate.axis);
  return result;
}

bool Layout::isPlain() const {
  Layout canonical = canonicalize(*this);
  return canonical.getReplica().empty() &&
         ArrayRef<Axis>(canonical.getAxes()) == ArrayRef(axes::m);
}

Layout Layout::withoutSwizzle() const {
  return Layout({parts.shard, parts.replica, parts.offset}, size);
}

llvm::hash_code layout::hash_value(const Layout &layout) {
  llvm::hash_code hash =
      llvm::hash_value(layout.getOffset()[axes::m].getConstant());
  for (const Iter &iter : allIters(layout.getParts()))
    hash = hash_combine(hash, iter.extent, iter.stride, iter.axis.getName());
  return hash;
}

//===----------------------------------------------------------------------===//
// Sizes
//===----------------------------------------------------------------------===//

Expected<int64_t> layout::countElements(Shape shape) {
  if (shape.empty())
    return fail("a shape needs at least one dimension");
  int64_t count = 1;
  for (int64_t size : shape) {
    if (size < 1)
      return fail("a size must be positive, and {0} is not", size);
    if (llvm::MulOverflow(count, size, count))
      return fail("the number of elements does not fit in 64 bits");
  }
  return count;
}

Expected<Layout> layout::withShape(const Layout &layout, Shape shape) {
  int64_t count = TILEIR_TRY(countElements(shape));
  if (count == layout.getSize())
    return layout;
  if (!layout.isBare())
    return fail("the shape has {0} elements, but the layout has {1}", count,
                layout.getSize());
  return Layout::get({.shard = {{count, 1}}, .swizzle = layout.getSwizzle()});
}

Error layout::requireConstant(const Layout &layout) {
  if (!layout.getOffset().isConstant())
    return fail("the offset depends on a run-time value; bind it first");
  return Error::success();
}

Error layout::requireEqualSizes(const Layout &lhs, const Layout &rhs) {
  if (lhs.getSize() != rhs.getSize())
    return fail("the layouts have different sizes, {0} and {1}", lhs.getSize(),
                rhs.getSize());
  return Error::success();
}

Expected<std::pair<int64_t, int64_t>> layout::getBounds(const Layout &layout,
                                                        Axis axis) {
  TILEIR_CHECK(requireConstant(layout));
  return reach(layout.getParts(), axis);
}

Expected<int64_t> layout::span(const Layout &layout, Axis axis) {
  Wide end = Wide(TILEIR_TRY(getBounds(layout, axis)).second) + 1;
  const std::optional<Swizzle> &swizzle = layout.getSwizzle();
  if (axis == axes::m && swizzle && swizzle->bits > 0)
    end = roundUp(end, swizzle->getBlockSize());
  return narrow(end);
}

Wide layout::getWidth(const Parts &parts, Axis axis) {
  Wide width = 1;
  for (ArrayRef<Iter> iters : {ArrayRef(parts.shard), ArrayRef(parts.replica)})
    for (const Iter &iter : iters)
      if (iter.axis == axis)
        width += Wide(iter.extent - 1) * magnitude(iter.stride);
  return width;
}

Expected<Layout> layout::storage(const Layout &layout) {
  if (layout.isBare())
    return layout;
  Parts parts = layout.getParts();
  auto isOnThreads = [](const Iter &iter) { return iter.axis.isThread(); };
  llvm::erase_if(parts.shard, isOnThreads);
  llvm::erase_if(parts.replica, isOnThreads);
  for (const Place::Coordinate &coordinate : layout.getOffset())
    if (coordinate.axis.isThread())
      parts.offset.set(coordinate.axis, 0);
  return Layout::get(std::move(parts));
}
