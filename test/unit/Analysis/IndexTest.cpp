#include "TileIR/Analysis/Bounds.h"
#include "TileIR/Index/Maximize.h"

#include <gtest/gtest.h>
#include <random>

using namespace mlir;
using namespace mlir::tileir;

namespace {
using Point = std::array<int64_t, 3>;

/// An expression in three counters, and the same in plain C++.
struct Sample {
  IndexExpr expr;
  std::function<int64_t(const Point &)> compute;
};

class IndexTest : public testing::Test {
protected:
  static constexpr int64_t kLimit = 3;

  int64_t pick(int64_t low, int64_t high) {
    return low + int64_t(random() % (high - low + 1));
  }

  Sample generate(int depth) {
    int64_t number = pick(2, 4), constant = pick(-4, 4);
    if (depth == 0)
      return {IndexExpr::counter(number - 2) + constant,
              [=](const Point &at) { return at[number - 2] + constant; }};
    Sample a = generate(depth - 1), b = generate(pick(0, depth - 1));
    switch (pick(0, 4)) {
    case 0:
      return {IndexExpr::min(a.expr, b.expr), [=](const Point &at) {
                return std::min(a.compute(at), b.compute(at));
              }};
    case 1:
      return {IndexExpr::max(a.expr, b.expr), [=](const Point &at) {
                return std::max(a.compute(at), b.compute(at));
              }};
    case 2:
      return {a.expr.floorDiv(number), [=](const Point &at) {
                return llvm::divideFloorSigned(a.compute(at), number);
              }};
    case 3:
      return {a.expr.mod(number), [=](const Point &at) {
                return llvm::mod(a.compute(at), number);
              }};
    default:
      return {a.expr + b.expr * constant, [=](const Point &at) {
                return a.compute(at) + b.compute(at) * constant;
              }};
    }
  }

  static std::optional<int64_t> evaluate(const IndexExpr &expr,
                                         const Point &at) {
    return expr
        .replace([&](const Atom &atom) -> std::optional<IndexExpr> {
          if (atom.getKind() != Atom::Kind::Counter)
            return std::nullopt;
          return at[atom.getNumber()];
        })
        .getConstant();
  }

  static void forEachPoint(function_ref<void(const Point &)> visit) {
    for (int64_t x = -kLimit; x <= kLimit; ++x)
      for (int64_t y = -kLimit; y <= kLimit; ++y)
        for (int64_t z = -kLimit; z <= kLimit; ++z)
          visit({x, y, z});
  }

  std::mt19937 random{1};
};
} // namespace

TEST_F(IndexTest, NormalFormKeepsValues) {
  for (int round = 0; round < 300; ++round) {
    Sample a = generate(3), b = generate(1);
    Point at = {pick(-9, 9), pick(-9, 9), pick(-9, 9)};
    EXPECT_EQ(evaluate(a.expr, at), a.compute(at));
    EXPECT_EQ(evaluate(IndexExpr::multiply(a.expr, b.expr), at),
              a.compute(at) * b.compute(at));
    EXPECT_EQ(hash_value(a.expr + b.expr), hash_value(b.expr + a.expr));
  }
}

TEST_F(IndexTest, ProverAndMaximizeAgreeWithEnumeration) {
  for (int round = 0; round < 200; ++round) {
    Sample guard = generate(2), objective = generate(2);
    std::optional<int64_t> most;
    forEachPoint([&](const Point &at) {
      if (guard.compute(at) >= 0)
        most = std::max(most, std::optional(objective.compute(at)));
    });
    SmallVector<IndexExpr> constraints = {guard.expr};
    for (unsigned i = 0; i < 3; ++i)
      constraints.append(
          {IndexExpr::counter(i) + kLimit, kLimit - IndexExpr::counter(i)});
    Prover prover;
    for (const IndexExpr &constraint : constraints)
      prover.assumeAtMost(0, constraint);

    ASSERT_EQ(prover.isContradictory(), !most) << round;
    if (!most)
      continue;
    EXPECT_TRUE(prover.provesAtMost(objective.expr, *most)) << round;
    EXPECT_FALSE(prover.provesAtMost(objective.expr, *most - 1)) << round;
    IndexExpr bound = maximize(
        objective.expr, constraints, [](const Atom &) { return true; },
        Prover());
    EXPECT_GE(bound.getConstant(), most) << round;
  }
}

TEST_F(IndexTest, MergedBoxesAreTheUnion) {
  auto holds = [](ArrayRef<Box> boxes, int64_t x, int64_t y) {
    return llvm::any_of(boxes, [&](const Box &box) {
      return llvm::all_of_zip(
          box.ranges, std::array{x, y}, [](auto &range, int64_t i) {
            return range.low.getOffset() <= i && i <= range.high.getOffset();
          });
    });
  };
  for (int round = 0; round < 100; ++round) {
    SmallVector<Box, 0> boxes;
    for (int i = 0; i < 6; ++i)
      boxes.push_back(
          {{{pick(0, 1), pick(1, 2)}, {pick(0, 5), pick(2, 7)}}, true});
    SmallVector<Box, 0> merged = boxes;
    mergeBoxes(merged);
    for (int64_t x = 0; x < 3; ++x)
      for (int64_t y = 0; y < 8; ++y)
        ASSERT_EQ(holds(merged, x, y), holds(boxes, x, y)) << round;
  }
}
