//===- Oracle.h - Random layouts, and their meaning by brute force -*- C++
//-*-===//
//
// Nothing here uses the algebra, beyond reading a layout's parts.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_TEST_UNIT_LAYOUT_ORACLE_H
#define TILEIR_TEST_UNIT_LAYOUT_ORACLE_H

#include "TileIR/Layout/Algebra.h"
#include "TileIR/Layout/Text.h"

#include "gtest/gtest.h"

#include <map>
#include <random>
#include <set>

namespace mlir::tileir::layout::test {

/// The non-zero coordinates of a place.
using Point = std::map<Axis, int64_t>;
/// The set of places of each element.
using Meaning = std::vector<std::set<Point>>;

/// Fails the test, and stops, on an error.
template <typename T>
T must(llvm::Expected<T> result) {
  if (!result) {
    ADD_FAILURE() << toString(result.takeError());
    std::abort();
  }
  return std::move(*result);
}

inline Point moved(Point point, Axis axis, int64_t distance) {
  if ((point[axis] += distance) == 0)
    point.erase(axis);
  return point;
}

inline Point toPoint(const Place &place) {
  Point point;
  for (const auto &[axis, value] : place)
    point[axis] = value.getConstant();
  return point;
}

inline Place toPlace(const Point &point) {
  Place place;
  for (auto [axis, value] : point)
    place.add(axis, value);
  return place;
}

/// Every point that `iters` reach from `points`, last iter fastest.
inline std::vector<Point> walk(std::vector<Point> points,
                               llvm::ArrayRef<Iter> iters) {
  for (const Iter &iter : iters) {
    std::vector<Point> next;
    for (const Point &point : points)
      for (int64_t digit = 0; digit < iter.extent; ++digit)
        next.push_back(moved(point, iter.axis, digit * iter.stride));
    points = std::move(next);
  }
  return points;
}

inline Point swizzled(Point point, const std::optional<Swizzle> &swizzle) {
  int64_t address = point[axes::m], result = address;
  for (int64_t bit = 0; swizzle && bit < swizzle->bits; ++bit) {
    int64_t low = swizzle->base + bit, high = low + swizzle->shift;
    if (address >> (swizzle->outer ? low : high) & 1)
      result ^= int64_t(1) << (swizzle->outer ? high : low);
  }
  return moved(point, axes::m, result - address);
}

/// The base places, before any swizzle.
inline std::vector<Point> bases(const Layout &layout) {
  return walk({toPoint(layout.getOffset())}, layout.getShard());
}

inline Meaning meaning(const Layout &layout) {
  Meaning result;
  for (const Point &base : bases(layout)) {
    result.emplace_back();
    for (const Point &point : walk({base}, layout.getReplica()))
      result.back().insert(swizzled(point, layout.getSwizzle()));
  }
  return result;
}

/// The address of each element of a plain layout.
inline std::vector<int64_t> addresses(const Layout &layout) {
  std::vector<int64_t> result;
  for (const Point &base : bases(layout))
    result.push_back(swizzled(base, layout.getSwizzle())[axes::m]);
  return result;
}

inline Integers unflatten(int64_t index, Shape shape) {
  Integers coordinates(shape.size());
  for (size_t k = shape.size(); k-- > 0; index /= shape[k])
    coordinates[k] = index % shape[k];
  return coordinates;
}

inline int64_t flatten(llvm::ArrayRef<int64_t> coordinates, Shape shape) {
  int64_t index = 0;
  for (size_t k = 0; k < shape.size(); ++k)
    index = index * shape[k] + coordinates[k];
  return index;
}

/// A layout, with a shape that it groups by.
struct Sample {
  Layout layout;
  Integers shape;
};

/// What a random layout may have, besides a shard on `m`.
enum Features {
  kPlain = 0,
  kThreads = 1,
  kReplica = 2,
  kSwizzle = 4,
  kAll = 7
};

class Laws : public testing::Test {
protected:
  static constexpr int kRounds = 300;

  int64_t between(int64_t least, int64_t greatest) {
    return least + engine() % (greatest - least + 1);
  }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[engine() % choices.size()];
  }

  Axis drawAxis(int features) {
    return features & kThreads ? pick({axes::m, axes::m, axes::m, axes::laneid,
                                       axes::laneid, axes::warpid})
                               : axes::m;
  }

  Swizzle drawSwizzle() {
    int64_t bits = between(0, 2);
    return {between(0, 2), bits, bits + between(0, 1), between(0, 3) == 0};
  }

  /// Has up to `itersEach` iters for each of `rank` dimensions.
  Sample draw(int features, int rank, int itersEach = 2) {
    Parts parts;
    Integers shape(rank, 1);
    for (int64_t &size : shape)
      for (int64_t k = between(1, itersEach); k > 0; --k) {
        parts.shard.push_back({pick({1, 2, 2, 3, 4}),
                               pick({-3, -1, 0, 1, 1, 2, 3, 4, 6, 8, 12}),
                               drawAxis(features)});
        size *= parts.shard.back().extent;
      }
    // Neighbours that merge are where mistakes hide.
    for (size_t k = parts.shard.size() - 1; k > 0; --k)
      if (const Iter &next = parts.shard[k]; between(0, 2) == 0)
        parts.shard[k - 1] = {parts.shard[k - 1].extent,
                              next.extent * next.stride, next.axis};
    for (int64_t k = features & kReplica ? between(-1, 2) : 0; k > 0; --k)
      parts.replica.push_back(
          {between(1, 3), between(0, 4), drawAxis(features)});
    for (int64_t k = between(-1, 2); k > 0; --k)
      parts.offset.add(drawAxis(features), between(-4, 8));
    if (features & kSwizzle && between(0, 2) == 0)
      parts.swizzle = drawSwizzle();
    return {must(Layout::get(std::move(parts))), shape};
  }

  /// Fills a box: on each axis, the iters are dense in a random order.
  Layout drawDense(llvm::ArrayRef<int64_t> extents, int features = kPlain) {
    Parts parts;
    for (int64_t extent : extents)
      parts.shard.push_back({extent, 0, drawAxis(features)});
    std::map<Axis, int64_t> strides;
    for (size_t left = extents.size(); left > 0;) {
      Iter &iter = parts.shard[engine() % extents.size()];
      if (iter.stride != 0)
        continue;
      int64_t &stride = strides.try_emplace(iter.axis, 1).first->second;
      iter.stride = std::exchange(stride, stride * iter.extent);
      --left;
    }
    return must(Layout::get(std::move(parts)));
  }

  Integers drawExtents(int count, std::initializer_list<int> choices) {
    Integers extents(count);
    for (int64_t &extent : extents)
      extent = pick(choices);
    return extents;
  }

  Layout withRandomSwizzle(const Layout &layout) {
    Parts parts = layout.getParts();
    parts.swizzle = drawSwizzle();
    return must(Layout::get(std::move(parts)));
  }

private:
  std::mt19937_64 engine{20270102};
};

} // namespace mlir::tileir::layout::test

#endif // TILEIR_TEST_UNIT_LAYOUT_ORACLE_H
