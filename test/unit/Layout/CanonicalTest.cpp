//===- CanonicalTest.cpp - Text, places and canonical forms ---------------===//

#include "Oracle.h"

using namespace mlir::tileir;
using namespace mlir::tileir::layout;
using namespace mlir::tileir::layout::test;

TEST_F(Laws, TextRoundTrips) {
  for (int round = 0; round < kRounds; ++round) {
    Layout layout = draw(kAll, 2).layout;
    EXPECT_EQ(must(parseLayout(toText(layout))), layout) << toText(layout);
  }
}

TEST_F(Laws, DamagedTextGivesAnErrorOrAValue) {
  const std::string text =
      "slice(compose(swizzle(1,1,2), S[(4,8):(8,\"laneid\")] + R[2:1] + ?k), "
      "[4,8], [[?i,?i + 1],[0,8]])";
  int errors = 0;
  for (int round = 0; round < 10 * kRounds; ++round) {
    std::string damaged = text;
    damaged.replace(between(0, text.size() - 1), between(0, 2), between(0, 1),
                    text[between(0, text.size() - 1)]);
    llvm::handleAllErrors(evaluate(damaged).takeError(),
                          [&](const TextError &fault) {
                            EXPECT_LE(fault.position, damaged.size());
                            ++errors;
                          });
  }
  EXPECT_GT(errors, kRounds);
}

TEST_F(Laws, PlacesAreThoseOfTheDefinition) {
  for (int round = 0; round < kRounds; ++round) {
    Layout layout = draw(kAll, 2).layout;
    SCOPED_TRACE(toText(layout));
    Meaning expected = meaning(layout);
    int64_t index = between(0, layout.getSize() - 1);
    EXPECT_EQ(toPoint(must(apply(layout, index))),
              swizzled(bases(layout)[index], layout.getSwizzle()));
    std::vector<Place> found = must(places(layout, index));
    ASSERT_EQ(found.size(), expected[index].size());
    for (const Place &place : found) {
      EXPECT_TRUE(expected[index].contains(toPoint(place)));
      std::vector<int64_t> holders;
      for (int64_t other = 0; other < layout.getSize(); ++other)
        if (expected[other].contains(toPoint(place)))
          holders.push_back(other);
      EXPECT_EQ(must(locate(layout, place)), holders);
      for (Axis axis : layout.getAxes())
        EXPECT_LT(place[axis].getConstant(), must(span(layout, axis)));
    }
    std::vector<Point> all = bases(layout);
    EXPECT_EQ(must(isInjective(layout)),
              std::set(all.begin(), all.end()).size() == all.size());
  }
}

TEST_F(Laws, CanonicalizingAndGroupingKeepTheMap) {
  for (int round = 0; round < kRounds; ++round) {
    auto [layout, shape] = draw(kAll, 2);
    SCOPED_TRACE(toText(layout));
    Layout canonical = canonicalize(layout);
    EXPECT_EQ(canonicalize(canonical), canonical);
    Meaning expected = meaning(layout);
    EXPECT_EQ(meaning(canonical), expected);
    EXPECT_EQ(meaning(must(group(canonical, shape)).layout), expected);
  }
}

static Meaning onThreads(const Layout &layout) {
  Meaning result;
  for (const std::set<Point> &points : meaning(layout)) {
    result.emplace_back();
    for (Point point : points) {
      int64_t thread =
          point[axes::tx] + point[axes::laneid] + 32 * point[axes::warpid];
      result.back().insert({{axes::tx, thread}, {axes::m, point[axes::m]}});
    }
  }
  return result;
}

TEST_F(Laws, FusionKeepsTheThreads) {
  for (int round = 0; round < kRounds; ++round) {
    Layout layout = draw(kAll, 1, 3).layout;
    Layout fused = must(canonicalize(layout, Fusion::Cuda));
    EXPECT_EQ(onThreads(fused), onThreads(layout)) << toText(layout);
    EXPECT_TRUE(must(equivalent(fused, layout, Fusion::Cuda)));
  }
}

TEST_F(Laws, CuttingDividesTheCoordinate) {
  int successes = 0;
  for (int round = 0; round < 3 * kRounds; ++round) {
    Layout layout = draw(kReplica, 1, 3).layout;
    int64_t radix = pick({2, 4, 6, 12});
    auto result = expectedToOptional(
        cut(layout, axes::m, radix, axes::bank, axes::freeOffset));
    if (!result)
      continue;
    ++successes;
    Meaning joined;
    for (const std::set<Point> &points : meaning(*result)) {
      joined.emplace_back();
      for (Point point : points) {
        int64_t low = point[axes::freeOffset];
        EXPECT_TRUE(low >= 0 && low < radix);
        joined.back().insert(
            moved({}, axes::m, point[axes::bank] * radix + low));
      }
    }
    EXPECT_EQ(joined, meaning(layout)) << toText(layout);
  }
  EXPECT_GT(successes, kRounds);
}

TEST_F(Laws, EquivalenceIsEqualityOfMaps) {
  // Small layouts of one size, so that many pairs agree.
  std::vector<std::pair<Layout, Meaning>> layouts;
  while (layouts.size() < 120) {
    Parts parts = drawDense({2, 2}, kThreads).getParts();
    parts.replica = draw(kReplica, 1).layout.getParts().replica;
    if (between(0, 1))
      parts.swizzle = drawSwizzle();
    Layout layout = must(Layout::get(parts));
    layouts.emplace_back(layout, meaning(layout));
  }
  for (const auto &[lhs, lhsMeaning] : layouts)
    for (const auto &[rhs, rhsMeaning] : layouts) {
      EXPECT_EQ(must(equivalent(lhs, rhs)), lhsMeaning == rhsMeaning)
          << toText(lhs) << " and " << toText(rhs);
      if (!lhs.getSwizzle() && !rhs.getSwizzle() && lhs.getReplica().empty() &&
          rhs.getReplica().empty()) {
        EXPECT_EQ(canonicalize(lhs) == canonicalize(rhs),
                  lhsMeaning == rhsMeaning);
      }
    }
}

TEST_F(Laws, SwizzlesAreInvolutions) {
  for (int round = 0; round < kRounds; ++round) {
    Swizzle swizzle = drawSwizzle();
    int64_t address = between(-500, 500);
    EXPECT_EQ(swizzle(swizzle(address)), address);
  }
}

TEST_F(Laws, BindingCommutesWithApplying) {
  for (int round = 0; round < 3 * kRounds; ++round) {
    auto [layout, shape] = draw(kAll, 2);
    if (between(0, 1))
      std::swap(shape[0], shape[1]);
    // The row has two digits with known bounds, which the simplifier uses.
    int64_t low = shape[0] % 2 == 0 ? 2 : 1, high = shape[0] / low;
    Expr row = Expr::variable("a", high) * low + Expr::variable("b", low);
    Place place = must(apply(layout, {row, Expr::variable("c")}, shape));
    int64_t a = between(0, high - 1), b = between(0, low - 1);
    int64_t c = between(0, shape[1] - 1);
    for (auto [name, value] : {std::pair("a", a), {"b", b}, {"c", c}})
      place = must(substitute(place, name, value));
    EXPECT_EQ(place, must(apply(layout, (a * low + b) * shape[1] + c)))
        << toText(layout);
  }
}

TEST_F(Laws, ExpressionsKeepTheirValues) {
  for (int round = 0; round < 10 * kRounds; ++round) {
    Expr expr;
    int64_t expected = 0;
    Integers values;
    for (int step = 0; step < 4; ++step) {
      int64_t bound = between(1, 8), factor = pick({-4, -1, 1, 2, 4, 6, 16});
      int64_t constant = between(-3, 3), divisor = pick({2, 3, 4, 8, 12});
      values.push_back(between(0, bound - 1));
      expr = expr + Expr::variable(std::to_string(step), bound) * factor +
             constant;
      expected += values.back() * factor + constant;
      int64_t remainder = (expected % divisor + divisor) % divisor;
      if (int64_t choice = between(0, 3); choice == 0)
        expr = expr.mod(divisor), expected = remainder;
      else if (choice == 1)
        expr = expr.floorDiv(divisor),
        expected = (expected - remainder) / divisor;
    }
    EXPECT_LE(expr.getRange().min, expected);
    EXPECT_GE(expr.getRange().max, expected);
    for (auto [step, value] : llvm::enumerate(values))
      expr = expr.substitute(std::to_string(step), value);
    EXPECT_EQ(expr, Expr(expected));
  }
}

TEST(Axes, CanBeDeclared) {
  AxisSet set;
  Axis core = must(set.declare("core", ScopeRange{Scope::Cta, Scope::Grid}));
  must(set.declare("slot"));
  Layout layout =
      must(parseLayout("S[(2,4):(1@core,1@tx)] + 1 + 2@slot + 3@core", set));
  EXPECT_EQ(toText(layout.getOffset()), "3@core + 2@slot + 1");
  EXPECT_EQ(must(getScopes(layout)), (ScopeRange{Scope::Thread, Scope::Grid}));
  EXPECT_EQ(toText(must(storage(layout))), "S[1:1] + 2@slot + 1");
  EXPECT_EQ(must(set.declare("core", core.getScopes())), core);

  EXPECT_EQ(toString(set.declare("core").takeError()),
            "the axis 'core' is already declared otherwise");
  EXPECT_EQ(toString(set.declare("a b").takeError()),
            "an axis's name must be an identifier, and 'a b' is not");
  EXPECT_EQ(toString(parseLayout("S[2:1@core]").takeError()),
            "column 7: unknown axis 'core'");
}
