//===- AlgebraTest.cpp - Tiles, slices and functions ----------------------===//

#include "Oracle.h"
#include "TileIR/Layout/Exchange.h"

using namespace mlir::tileir;
using namespace mlir::tileir::layout;
using namespace mlir::tileir::layout::test;

static Integers interleaved(Shape outer, Shape inner) {
  Integers shape;
  for (size_t k = 0; k < outer.size(); ++k)
    shape.append({outer[k], inner[k]});
  return shape;
}

static Integers multiplied(Shape outer, Shape inner) {
  Integers shape;
  for (size_t k = 0; k < outer.size(); ++k)
    shape.push_back(outer[k] * inner[k]);
  return shape;
}

/// The pointwise formula of a tiling or a direct sum.
static Meaning combine(const Sample &inner, const Sample &outer, bool scaled) {
  Meaning right = meaning(inner.layout.withoutSwizzle());
  Meaning left = meaning(outer.layout);
  std::map<Axis, std::set<int64_t>> reached;
  for (const std::set<Point> &points : right)
    for (Point point : points)
      for (Axis axis : {axes::m, axes::laneid, axes::warpid})
        reached[axis].insert(point[axis]);

  Integers shape = interleaved(outer.shape, inner.shape);
  Meaning result(left.size() * right.size());
  for (size_t l = 0; l < left.size(); ++l)
    for (size_t r = 0; r < right.size(); ++r)
      for (const Point &far : left[l])
        for (Point point : right[r]) {
          for (auto [axis, value] : far) {
            int64_t width =
                *reached[axis].rbegin() - *reached[axis].begin() + 1;
            point = moved(point, axis, value * (scaled ? width : 1));
          }
          Integers digits =
              interleaved(unflatten(l, outer.shape), unflatten(r, inner.shape));
          result[flatten(digits, shape)].insert(
              swizzled(point, inner.layout.getSwizzle()));
        }
  return result;
}

static Sample tileSamples(const Sample &inner, const Sample &outer) {
  return {must(tile(inner.layout, outer.layout, outer.shape, inner.shape)),
          multiplied(outer.shape, inner.shape)};
}

TEST_F(Laws, TilesAndSumsObeyTheirFormulas) {
  for (int round = 0; round < kRounds / 2; ++round) {
    Sample inner = draw(kAll, 2, 1), outer = draw(kThreads | kReplica, 2, 1);
    SCOPED_TRACE(toText(inner.layout) + " in " + toText(outer.layout));
    Layout tiled = tileSamples(inner, outer).layout;
    EXPECT_EQ(meaning(tiled), combine(inner, outer, true));
    EXPECT_EQ(meaning(must(directSum(inner.layout, outer.layout, outer.shape,
                                     inner.shape))),
              combine(inner, outer, false));
    if (must(isInjective(inner.layout)) && must(isInjective(outer.layout))) {
      EXPECT_TRUE(must(isInjective(tiled)));
    }
  }
}

TEST_F(Laws, TilingIsAssociative) {
  for (int round = 0; round < kRounds; ++round) {
    Sample a = draw(kAll, 2, 1), b = draw(kThreads | kReplica, 2, 1);
    Sample c = draw(kThreads | kReplica, 2, 1);
    // The width of a tiling is the product of its operands' widths.
    EXPECT_TRUE(must(equivalent(tileSamples(tileSamples(a, b), c).layout,
                                tileSamples(a, tileSamples(b, c)).layout)));
  }
}

TEST_F(Laws, RecognisersFindTheOtherOperand) {
  for (int round = 0; round < 3 * kRounds; ++round) {
    Sample inner = draw(kAll, 2), outer = draw(kThreads | kReplica, 2);
    SCOPED_TRACE(toText(inner.layout) + " in " + toText(outer.layout));
    auto expectFound = [](MaybeLayout answer, const Sample &operand) {
      std::optional<Layout> found = must(std::move(answer));
      ASSERT_TRUE(found);
      EXPECT_TRUE(must(equivalent(*found, operand.layout)));
    };
    auto [tiled, shape] = tileSamples(inner, outer);
    expectFound(findOuter(inner.layout, tiled, shape, inner.shape), outer);
    expectFound(findInner(outer.layout, tiled, shape, outer.shape), inner);

    if (!inner.layout.getReplica().empty() &&
        !outer.layout.getReplica().empty())
      continue;
    Layout sum =
        must(directSum(inner.layout, outer.layout, outer.shape, inner.shape));
    shape = interleaved(outer.shape, inner.shape);
    expectFound(findLeft(inner.layout, sum, shape, inner.shape), outer);
    expectFound(findRight(outer.layout, sum, shape, outer.shape), inner);
  }
}

TEST_F(Laws, RecognisersAnswerOnlyWhatRebuilds) {
  int answers = 0;
  for (int round = 0; round < 10 * kRounds; ++round) {
    Sample inner = draw(kAll, 1, 1), whole = draw(kAll, 1, 3);
    auto outer =
        must(findOuter(inner.layout, whole.layout, whole.shape, inner.shape));
    if (!outer)
      continue;
    ++answers;
    EXPECT_EQ(combine(inner, {*outer, {outer->getSize()}}, true),
              meaning(whole.layout));
  }
  EXPECT_GT(answers, 30);
}

/// Whether any layout has these base places, by trying every factorisation.
static bool hasLayout(const std::vector<Point> &points, size_t weight = 1,
                      Iters shard = {}) {
  if (weight == points.size())
    return walk({points[0]}, shard) == points;
  Point step = points[weight];
  for (auto [axis, value] : points[0])
    step = moved(step, axis, -value);
  if (step.size() > 1)
    return false;
  shard.insert(shard.begin(), step.empty() ? Iter{1, 0}
                                           : Iter{1, step.begin()->second,
                                                  step.begin()->first});
  for (size_t extent = 2; weight * extent <= points.size(); ++extent) {
    shard[0].extent = extent;
    if (points.size() % (weight * extent) == 0 &&
        hasLayout(points, weight * extent, shard))
      return true;
  }
  return false;
}

TEST_F(Laws, SlicesAgreeOnTheirBox) {
  int refusals = 0;
  for (int round = 0; round < 3 * kRounds; ++round) {
    auto [layout, shape] = draw(kAll, between(1, 2), 3);
    SCOPED_TRACE(toText(layout));
    if (layout.getSize() > 100)
      continue;
    std::vector<Interval> box;
    Integers lengths;
    for (int64_t size : shape) {
      lengths.push_back(between(1, size));
      int64_t begin = between(0, size - lengths.back());
      box.push_back({begin, begin + lengths.back()});
    }
    std::vector<Point> all = bases(layout), inside;
    for (int64_t k = 0; k < must(countElements(lengths)); ++k) {
      Integers coordinates = unflatten(k, lengths);
      for (size_t d = 0; d < shape.size(); ++d)
        coordinates[d] += box[d].begin.getConstant();
      inside.push_back(all[flatten(coordinates, shape)]);
    }
    std::optional<Layout> sliced = must(slice(layout, shape, box));
    ASSERT_EQ(sliced.has_value(), hasLayout(inside));
    refusals += !sliced;
    if (!sliced)
      continue;
    EXPECT_EQ(bases(*sliced), inside);
    EXPECT_EQ(sliced->getReplica(), canonicalize(layout).getReplica());
    EXPECT_EQ(sliced->getSwizzle(), canonicalize(layout).getSwizzle());
  }
  EXPECT_GT(refusals, 30);
}

TEST_F(Laws, BindingCommutesWithSlicing) {
  int compared = 0;
  for (int round = 0; round < 3 * kRounds; ++round) {
    auto [layout, shape] = draw(kAll, 1, 4);
    int64_t length = between(1, std::min<int64_t>(shape[0], 6));
    int64_t factor = pick<int64_t>({1, 2, 4, length});
    int64_t start = between(0, 1) ? 0 : between(0, shape[0] - length);
    Expr begin = Expr::variable("v") * factor + start;
    auto sliced = must(slice(layout, shape, Interval{begin, begin + length}));
    for (int64_t v = 0; sliced && start + length <= shape[0];
         ++v, start += factor, ++compared)
      EXPECT_EQ(canonicalize(must(substitute(*sliced, "v", v))),
                must(slice(layout, shape, Interval{start, start + length})))
          << toText(layout) << " from " << toText(begin);
  }
  EXPECT_GT(compared, kRounds);
}

TEST_F(Laws, PackingUndoesUnpacking) {
  for (int round = 0; round < kRounds; ++round) {
    Layout layout = draw(kAll, 1, 3).layout;
    SCOPED_TRACE(toText(layout));
    int64_t count = layout.getSwizzle() ? pick({1, 2, 4}) : between(1, 3);
    Layout unpacked = must(unpack(layout, count));
    Meaning expected;
    for (const std::set<Point> &points : meaning(layout))
      for (int64_t part = 0; part < count; ++part) {
        expected.emplace_back();
        for (const Point &point : points)
          expected.back().insert(moved(
              point, axes::m, Point(point)[axes::m] * (count - 1) + part));
      }
    EXPECT_EQ(meaning(unpacked), expected);
    EXPECT_EQ(must(pack(unpacked, count)), canonicalize(layout));
  }
}

TEST_F(Laws, ADenseLayoutHasAnInverse) {
  for (int round = 0; round < kRounds; ++round) {
    Layout layout = drawDense(drawExtents(4, {1, 2, 3, 4}));
    Layout inverted = must(inverse(layout)).value();
    EXPECT_EQ(must(composition(inverted, layout)),
              must(Layout::getDense(layout.getSize())));
  }
}

TEST_F(Laws, CompositionAppliesOneAfterTheOther) {
  int compared = 0;
  for (int round = 0; round < 3 * kRounds; ++round) {
    Layout outer = draw(kAll, 2).layout, inner = draw(kPlain, 1).layout;
    std::vector<Point> all = bases(outer), expected;
    for (int64_t index : addresses(inner))
      if (index >= 0 && index < outer.getSize())
        expected.push_back(all[index]);
    auto result = expectedToOptional(composition(outer, inner));
    ASSERT_EQ(result.has_value(), std::ssize(expected) == inner.getSize());
    if (!result)
      continue;
    ++compared;
    ASSERT_EQ(result->has_value(), hasLayout(expected));
    if (*result) {
      EXPECT_EQ(bases(**result), expected);
    }
  }
  EXPECT_GT(compared, kRounds / 2);
}

TEST_F(Laws, AComplementCoversTheRest) {
  for (int round = 0; round < kRounds; ++round) {
    Layout whole = drawDense(drawExtents(4, {1, 2, 3}));
    Layout part = must(Layout::get({Iters(whole.getShard().take_front(2))}));
    Layout rest = must(complement(part, whole.getSize())).value();
    std::vector<int64_t> sums, expected(whole.getSize());
    for (int64_t i : addresses(part))
      for (int64_t j : addresses(rest))
        sums.push_back(i + j);
    llvm::sort(sums);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(sums, expected) << toText(part);
  }
}

TEST_F(Laws, CuteTextRoundTrips) {
  for (int round = 0; round < kRounds; ++round) {
    auto [layout, shape] = draw(kSwizzle, between(1, 3));
    Parts parts = canonicalize(layout).getParts();
    if (!parts.swizzle)
      parts.offset = {};
    layout = must(Layout::get(parts));
    std::string text = must(toCute(layout, shape));
    EXPECT_EQ(canonicalize(must(fromCute(text))), canonicalize(layout)) << text;
  }
}

TEST_F(Laws, LinearBasesGiveEveryPlace) {
  int compared = 0;
  for (int round = 0; round < kRounds; ++round) {
    Integers extents = drawExtents(4, {1, 2, 4});
    Layout layout = withRandomSwizzle(drawDense(extents, kThreads));
    Integers shape = {extents[0] * extents[1], extents[2] * extents[3]};
    auto linear = must(toLinear(layout, shape));
    if (!linear)
      continue;
    ++compared;
    for (auto [index, points] : llvm::enumerate(meaning(layout))) {
      Point point = *points.begin();
      size_t held = 0;
      for (const auto &[axis, axisBases] : *linear)
        for (auto [bit, basis] : llvm::enumerate(axisBases))
          if (point[axis] >> bit & 1)
            held ^= flatten(basis, shape);
      EXPECT_EQ(held, index) << toText(layout);
    }
  }
  EXPECT_GT(compared, kRounds / 2);
}
