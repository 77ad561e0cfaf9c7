//===- Enumerate.cpp - Visiting elements and places -----------------------===//

#include "Enumerate.h"

using namespace mlir::tileir;
using namespace mlir::tileir::layout;

Error layout::requireVisitable(Wide count) {
  if (count > kMaxPlaces)
    return fail("this would visit more than {0} places", kMaxPlaces);
  return Error::success();
}

int64_t layout::getCoordinate(ArrayRef<Iter> iters, Axis axis, int64_t start,
                              int64_t index) {
  // The sum fits, though a term of it may not.
  uint64_t sum = start;
  for (const Iter &iter : llvm::reverse(iters)) {
    if (iter.axis == axis)
      sum += uint64_t(index % iter.extent) * iter.stride;
    index /= iter.extent;
  }
  return sum;
}

Column::Column(const Layout &layout, Axis axis)
    : shard(layout.getShard()), axis(axis),
      start(layout.getOffset()[axis].getConstant()),
      swizzle(axis == axes::m ? layout.getSwizzle() : std::nullopt) {}

Expected<Column> Column::get(const Layout &layout, Axis axis) {
  TILEIR_CHECK(requireConstant(layout));
  Layout canonical = canonicalize(layout);
  Column column(canonical, axis);
  for (const Iter &iter : canonical.getReplica()) {
    if (iter.axis != axis)
      continue;
    // Doubling keeps the cost near the number of distinct steps, however much
    // the iters overlap.
    for (int64_t done = 1; done < iter.extent;) {
      int64_t more = std::min(done, iter.extent - done);
      std::vector<uint64_t> shifted = column.steps, merged;
      for (uint64_t &step : shifted)
        step += uint64_t(more) * iter.stride;
      std::set_union(column.steps.begin(), column.steps.end(), shifted.begin(),
                     shifted.end(), std::back_inserter(merged));
      TILEIR_CHECK(requireVisitable(merged.size()));
      column.steps = std::move(merged);
      done += more;
    }
  }
  return column;
}

void Column::append(int64_t index, std::vector<int64_t> &coordinates) const {
  int64_t base = getBase(index);
  for (uint64_t step : steps)
    coordinates.push_back(swizzled(base + step));
  if (swizzle)
    std::sort(coordinates.end() - steps.size(), coordinates.end());
}

Expected<PlaceTable> layout::tabulate(const Layout &layout,
                                      ArrayRef<Axis> order, int64_t first,
                                      int64_t count) {
  PlaceTable table = {order.size(), 1};
  std::vector<Column> columns;
  TILEIR_CHECK(requireVisitable(count));
  for (Axis axis : order) {
    columns.push_back(TILEIR_TRY(Column::get(layout, axis)));
    table.copies *= columns.back().getSteps().size();
    TILEIR_CHECK(requireVisitable(count * table.copies));
  }
  table.rows = count * table.copies;
  table.coordinates.resize(table.rows * table.rank);

  std::vector<int64_t> choices;
  for (int64_t element = 0; element < count; ++element) {
    int64_t repeats = table.copies;
    for (size_t k = 0; k < table.rank; ++k) {
      choices.clear();
      columns[k].append(first + element, choices);
      repeats /= choices.size();
      for (int64_t copy = 0; copy < table.copies; ++copy)
        table.coordinates[(element * table.copies + copy) * table.rank + k] =
            choices[copy / repeats % choices.size()];
    }
  }
  return table;
}

Expected<std::vector<Place>> layout::places(const Layout &layout,
                                            int64_t index) {
  TILEIR_CHECK(requireInRange(index, layout.getSize()));
  SmallVector<Axis> order = layout.getAxes();
  PlaceTable table = TILEIR_TRY(tabulate(layout, order, index, 1));
  std::vector<Place> result(table.rows);
  for (auto [row, place] : llvm::enumerate(result))
    for (auto [axis, coordinate] : llvm::zip(order, table[row]))
      place.add(axis, coordinate);
  return result;
}

Expected<std::vector<Place>> layout::table(const Layout &layout) {
  TILEIR_CHECK(requireVisitable(layout.getSize()));
  std::vector<Place> result;
  result.reserve(layout.getSize());
  for (int64_t index = 0; index < layout.getSize(); ++index)
    result.push_back(TILEIR_TRY(apply(layout, index)));
  return result;
}

Expected<std::vector<int64_t>> layout::locate(const Layout &layout,
                                              const Place &place) {
  if (!place.isConstant())
    return fail("the place depends on a run-time value; bind it first");
  TILEIR_CHECK(requireVisitable(layout.getSize()));
  std::vector<int64_t> found(layout.getSize());
  std::iota(found.begin(), found.end(), 0);

  SmallVector<Axis> order = layout.getAxes();
  for (const Place::Coordinate &coordinate : place)
    if (!llvm::is_contained(order, coordinate.axis))
      order.push_back(coordinate.axis);
  for (Axis axis : order) {
    Column column = TILEIR_TRY(Column::get(layout, axis));
    // A swizzle is its own inverse.
    int64_t wanted = column.swizzled(place[axis].getConstant());
    std::erase_if(found, [&](int64_t index) {
      int64_t base = column.getBase(index);
      return wanted < base ||
             !llvm::binary_search(column.getSteps(), uint64_t(wanted) - base);
    });
  }
  return found;
}

//===----------------------------------------------------------------------===//
// Fitting
//===----------------------------------------------------------------------===//

Expected<std::optional<Parts>>
layout::fit(ArrayRef<Axis> order, ArrayRef<std::vector<int64_t>> columns) {
  int64_t count = columns.front().size();
  Parts parts;
  for (int64_t weight = 1; weight < count;) {
    Iter iter = {count / weight, 0};
    for (auto [axis, column] : llvm::zip(order, columns)) {
      Wide stride = Wide(column[weight]) - column[0];
      for (int64_t k = 2; k < iter.extent; ++k)
        if (column[k * weight] != column[0] + k * stride)
          iter.extent = k;
      if (stride == 0)
        continue;
      if (iter.stride != 0)
        return std::nullopt;
      iter.stride = TILEIR_TRY(narrow(stride));
      iter.axis = axis;
    }
    if (count / weight % iter.extent != 0)
      return std::nullopt;
    parts.shard.insert(parts.shard.begin(), iter);
    weight *= iter.extent;
  }

  for (auto [axis, column] : llvm::zip(order, columns)) {
    parts.offset.add(axis, column[0]);
    for (int64_t index = 0; index < count; ++index)
      if (getCoordinate(parts.shard, axis, column[0], index) != column[index])
        return std::nullopt;
  }
  return parts;
}

Expected<std::optional<Parts>>
layout::fitSamples(ArrayRef<Iter> iters, const Place &offset, int64_t count,
                   llvm::function_ref<int64_t(int64_t)> getIndex) {
  TILEIR_CHECK(requireVisitable(count));
  SmallVector<Axis> order;
  SmallVector<std::vector<int64_t>> columns;
  for (const Iter &iter : iters) {
    if (llvm::is_contained(order, iter.axis))
      continue;
    order.push_back(iter.axis);
    int64_t start = offset[iter.axis].getConstant();
    std::vector<int64_t> &column = columns.emplace_back(count);
    for (int64_t k = 0; k < count; ++k)
      column[k] = getCoordinate(iters, iter.axis, start, getIndex(k));
  }
  std::optional<Parts> parts = TILEIR_TRY(fit(order, columns));
  for (const auto &[axis, value] : offset)
    if (parts && !llvm::is_contained(order, axis))
      parts->offset.add(axis, value);
  return parts;
}

//===----------------------------------------------------------------------===//
// Boxes
//===----------------------------------------------------------------------===//

SmallVector<Axis> layout::getMovingAxes(const Layout &layout) {
  SmallVector<Axis> moving = layout.getAxes();
  llvm::erase_if(moving, [&](Axis axis) {
    return getWidth(layout.getParts(), axis) == 1;
  });
  return moving;
}

Expected<std::optional<FilledBox>> layout::fillBox(const Layout &layout,
                                                   ArrayRef<Axis> order) {
  TILEIR_CHECK(requireConstant(layout));
  for (const Place::Coordinate &coordinate : layout.getOffset())
    if (!llvm::is_contained(order, coordinate.axis))
      return std::nullopt;

  PlaceTable table = TILEIR_TRY(tabulate(layout, order, 0, layout.getSize()));
  FilledBox box = {Integers(order.size(), 1)};
  for (int64_t row = 0; row < table.rows; ++row)
    for (auto [side, coordinate] : llvm::zip(box.sides, table[row])) {
      if (coordinate < 0 || coordinate >= table.rows)
        return std::nullopt;
      side = std::max(side, coordinate + 1);
    }
  int64_t volume = 1;
  for (int64_t side : box.sides) {
    volume *= side;
    if (volume > table.rows)
      return std::nullopt;
  }

  // With no more places than rows, a box without collisions is full.
  box.holders.assign(volume, -1);
  for (int64_t row = 0; row < table.rows; ++row) {
    int64_t position = 0;
    for (auto [side, coordinate] : llvm::zip(box.sides, table[row]))
      position = position * side + coordinate;
    if (std::exchange(box.holders[position], row / table.copies) != -1)
      return std::nullopt;
  }
  return box;
}
