//===- HardwareTest.cpp - Banks, vectors and fragments --------------------===//

#include "TileIR/Layout/Hardware.h"
#include "Oracle.h"

using namespace mlir::tileir;
using namespace mlir::tileir::layout;
using namespace mlir::tileir::layout::test;

/// Whether the elements divide into aligned runs, for plain layouts.
static bool hasRuns(const Layout &lhs, const Layout &rhs, int64_t width) {
  std::vector<int64_t> left = addresses(lhs), right = addresses(rhs);
  std::multiset<std::pair<int64_t, int64_t>> unused;
  for (size_t k = 0; k < left.size(); ++k)
    unused.emplace(left[k], right[k]);
  while (!unused.empty()) {
    auto [a, b] = *unused.begin();
    for (int64_t k = 0; k < width; ++k)
      if (a % width || b % width || !unused.extract({a + k, b + k}))
        return false;
  }
  return true;
}

TEST_F(Laws, VectorWidthIsTheLongestRun) {
  int wide = 0;
  for (int round = 0; round < 3 * kRounds; ++round) {
    Integers extents = drawExtents(3, {1, 2, 3, 4});
    Layout lhs = drawDense(extents);
    if (between(0, 3) == 0)
      std::swap(extents[0], extents[2]);
    Layout rhs = drawDense(extents);
    bool isSwizzled = between(0, 2) == 0;
    if (isSwizzled)
      rhs = withRandomSwizzle(rhs);
    SCOPED_TRACE(toText(lhs) + " and " + toText(rhs));
    int64_t expected = 8;
    while (!hasRuns(lhs, rhs, expected))
      expected /= 2;
    wide += expected > 1;
    EXPECT_EQ(must(vectorWidth(lhs, rhs, 16)), expected);
    EXPECT_EQ(must(vectorWidth(rhs, lhs, 16)), expected);

    // The plan's vectors are aligned, and cover each element once.
    CopyPlan plan = must(planCopy(lhs, rhs, 16));
    EXPECT_TRUE(isSwizzled ? plan.width <= expected : plan.width == expected);
    std::vector<int64_t> from = addresses(lhs), to = addresses(rhs);
    std::map<int64_t, int64_t> copied, wanted;
    for (size_t k = 0; k < from.size(); ++k)
      wanted[to[k]] = from[k];
    Swizzle swizzle = rhs.getSwizzle().value_or(Swizzle{});
    for (int64_t block : addresses(must(Layout::get({plan.loops}))))
      for (int64_t k = 0; k < plan.blockLength; k += plan.width) {
        int64_t source = from[block] + k;
        int64_t target = swizzle(swizzle(to[block]) + k);
        EXPECT_EQ((source | target) % plan.width, 0);
        for (int64_t lane = 0; lane < plan.width; ++lane)
          EXPECT_TRUE(copied.emplace(target + lane, source + lane).second);
      }
    EXPECT_EQ(copied, wanted);
  }
  EXPECT_GT(wide, kRounds / 2);
}

/// Follows every word that every lane touches.
static int64_t countPasses(const Layout &memory, const Access &access,
                           int64_t bits) {
  int64_t lanes = std::min<int64_t>(32, 1024 / (access.width * bits));
  std::map<std::array<int64_t, 3>, std::set<int64_t>> words;
  std::vector<int64_t> where = addresses(memory);
  size_t worst = 0;
  for (auto [index, points] : llvm::enumerate(meaning(access.registers)))
    for (Point point : points)
      for (int64_t bit = 0; bit < bits; bit += 32) {
        int64_t word = (where[index] * bits + bit) / 32;
        int64_t thread = point[axes::laneid] + 32 * point[axes::warpid];
        auto &bank =
            words[{thread / lanes, point[axes::m] / access.width, word % 32}];
        bank.insert(word);
        worst = std::max(worst, bank.size());
      }
  return worst;
}

TEST_F(Laws, TheBestSwizzleHasTheFewestConflicts) {
  for (int round = 0; round < 25; ++round) {
    int64_t width = pick({1, 2}), bits = pick({8, 16, 32, 64});
    int64_t rows = pick({8, 16}), columns = pick({4, 8});
    int64_t pitch = columns * pick({1, 2, 4}) + pick({0, 0, 2});
    Layout memory = must(Layout::get({{{rows, pitch}, {columns, 1}}}));
    Iter across = between(0, 1) ? Iter{columns / width, width}
                                : Iter{columns / width, rows, axes::laneid};
    Access access = {
        must(Layout::get({{{rows, 1, axes::laneid}, across, {width, 1}}})),
        width};
    SCOPED_TRACE(toText(memory) + " by " + toText(access.registers));
    int64_t least = countPasses(memory, access, bits);
    EXPECT_EQ(must(bankConflicts(memory, access, bits)), least);

    Layout expected = memory;
    int64_t space = must(span(memory));
    for (int64_t b = 1; b <= 5; ++b)
      for (int64_t m = width / 2; m < 10; ++m)
        for (int64_t s = b; int64_t(1) << (m + b + s) < 2 * space; ++s) {
          Layout other = must(Layout::get(
              {.shard = memory.getParts().shard, .swizzle = Swizzle{m, b, s}}));
          if (least == 1 || must(span(other)) != space)
            continue;
          if (int64_t passes = countPasses(other, access, bits); passes < least)
            least = passes, expected = other;
        }
    EXPECT_EQ(must(bestSwizzle(memory, access, bits)), canonicalize(expected));
  }
}

/// Checks a fragment against the row and column that each register holds.
static void expectFragment(llvm::StringRef name, int64_t registers, Shape shape,
                           auto getCoordinates) {
  Layout layout = must(fragment(name));
  for (int64_t lane = 0; lane < 32; ++lane)
    for (int64_t i = 0; i < registers; ++i) {
      Point point = moved(moved({}, axes::laneid, lane), axes::m, i);
      int64_t index = flatten(getCoordinates(lane / 4, lane % 4, i), shape);
      EXPECT_EQ(must(locate(layout, toPlace(point))), std::vector{index});
    }
}

TEST(Fragments, HoldWhatMmaExpects) {
  expectFragment("mma_m16n8k16_a", 8, {16, 16}, [](auto g, auto t, auto i) {
    return Integers{g + 8 * (i / 2 % 2), 2 * t + i % 2 + 8 * (i / 4)};
  });
  expectFragment("mma_m16n8k16_b", 4, {16, 8}, [](auto g, auto t, auto i) {
    return Integers{2 * t + i % 2 + 8 * (i / 2), g};
  });
  expectFragment("mma_m16n8k16_c", 4, {16, 8}, [](auto g, auto t, auto i) {
    return Integers{g + 8 * (i / 2), 2 * t + i % 2};
  });
}
