//===- Describe.cpp - What a picture of a layout says ---------------------===//

#include "TileIR/Layout/Picture.h"

#include "TileIR/Layout/Hardware.h"
#include "TileIR/Layout/Text.h"
#include "TileIR/Layout/Try.h"

#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace llvm;
using namespace mlir::tileir;
using namespace mlir::tileir::layout;

static constexpr int64_t kMaxCells = 1 << 16;

/// A swizzle's rows, or the two iters of a matrix, or else the squarest shape.
static Integers guessShape(const Layout &layout) {
  int64_t size = layout.getSize();
  if (const std::optional<Swizzle> &swizzle = layout.getSwizzle()) {
    int64_t columns = swizzle->getPeriod() >> swizzle->bits;
    if (layout.getShard().size() == 1 && size % columns == 0)
      return {size / columns, columns};
  }
  if (layout.getShard().size() == 2)
    return {layout.getShard()[0].extent, layout.getShard()[1].extent};
  int64_t columns = size;
  for (int64_t divisor = 2; divisor * divisor <= size && divisor <= kMaxCells;
       ++divisor)
    if (size % divisor == 0 && size > 16)
      columns = divisor;
  return {size / columns, columns};
}

static std::string listCoordinates(const Place &place, ArrayRef<Axis> order) {
  return join(map_range(order, [&](Axis axis) { return toText(place[axis]); }),
              ",");
}

static std::string listNames(ArrayRef<Axis> order) {
  return join(map_range(order, [](Axis axis) { return axis.getName(); }), ",");
}

static void describeBanks(Picture &picture, ArrayRef<Place> places,
                          int64_t elementBits) {
  picture.legend = formatv("bank of each {0}-bit element", elementBits);
  for (const Place &place : places) {
    int64_t bank = getBank(place[axes::m].getConstant(), elementBits);
    // Four banks, the widest access, share a hue.
    picture.cells.push_back({std::to_string(bank), "", bank / 4});
  }
}

static void describeAddresses(Picture &picture, ArrayRef<Place> places,
                              const Layout &layout) {
  // Colour what moves together: a swizzle's units, or else the largest blocks
  // of addresses of which there are at least four, or else a row's worth.
  int64_t unit = 1;
  for (const Iter &iter : layout.getShard())
    if (iter.stride <= layout.getSize() / 4)
      unit = std::max(unit, iter.stride);
  if (unit == 1)
    unit = picture.columns;
  int64_t hues = INT64_MAX;
  if (const std::optional<Swizzle> &swizzle = layout.getSwizzle()) {
    unit = int64_t(1) << swizzle->base;
    hues = swizzle->getBlockSize() / unit;
  }
  picture.legend = "address of each element";
  for (const Place &place : places) {
    int64_t address = place[axes::m].getConstant();
    picture.cells.push_back({std::to_string(address), "",
                             mod(divideFloorSigned(address, unit), hues)});
  }
}

static void describeOwners(Picture &picture, ArrayRef<Place> places,
                           const Layout &layout) {
  // Without threads, the first memory axis stands in for them.
  SmallVector<Axis> order = layout.getAxes();
  size_t threads = count_if(order, [](Axis axis) { return axis.isThread(); });
  ArrayRef<Axis> owners =
      ArrayRef(order).take_front(std::max<size_t>(threads, 1));
  ArrayRef<Axis> slots = ArrayRef(order).drop_front(owners.size());
  picture.legend = listNames(owners);
  if (!slots.empty())
    picture.legend += ":" + listNames(slots);
  picture.legend += " of each element";
  if (!layout.getReplica().empty())
    picture.legend += "'s first copy";

  std::map<std::string, int64_t> colours;
  for (const Place &place : places) {
    std::string owner = listCoordinates(place, owners);
    int64_t colour = colours.try_emplace(owner, colours.size()).first->second;
    picture.cells.push_back({owner, listCoordinates(place, slots), colour});
  }
}

Expected<Picture> layout::describe(const Layout &layout, Shape shape,
                                   std::optional<int64_t> elementBits) {
  Integers sizes = shape.empty() ? guessShape(layout) : Integers(shape);
  Layout canonical = canonicalize(TILEIR_TRY(withShape(layout, sizes)));
  if (canonical.getSize() > kMaxCells)
    return fail("a picture holds at most {0} elements", kMaxCells);
  if (!canonical.getOffset().isConstant())
    return fail("a picture needs a constant offset; bind its run-time values");
  bool hasOnlyAddresses =
      ArrayRef<Axis>(canonical.getAxes()) == ArrayRef(axes::m);
  if (elementBits && !hasOnlyAddresses)
    return fail("banks can be drawn only for a layout on the axis m");

  Picture picture = {.title = toText(layout),
                     .rows = canonical.getSize() / sizes.back(),
                     .columns = sizes.back()};
  std::vector<Place> places = TILEIR_TRY(table(canonical));
  if (elementBits)
    describeBanks(picture, places, *elementBits);
  else if (hasOnlyAddresses)
    describeAddresses(picture, places, canonical);
  else
    describeOwners(picture, places, canonical);
  return picture;
}
