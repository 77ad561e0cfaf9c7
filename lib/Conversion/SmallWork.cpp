//===- SmallWork.cpp - Whether threads would pay --------------------------===//

#include "SmallWork.h"

#include "TileIR/Analysis/Domain.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tileir;

/// Starting threads takes about as long as this many ops.
static constexpr int64_t kMinThreadedOps = 1 << 15;

/// About how many iterations there are between two bounds, from what is known
/// before `scope` starts.
static IndexExpr estimateTrips(Value lower, Value upper, Operation *scope) {
  auto getTripsAt = [&](int64_t inner) {
    return (IndexExpr::of(upper) - IndexExpr::of(lower))
        .substitute([&](Value value) -> std::optional<IndexExpr> {
          if (isDefinedInside(value, scope) &&
              !isa<BaseMemRefType>(value.getType()))
            return inner;
          return std::nullopt;
        });
  };
  IndexExpr trips = IndexExpr::max(getTripsAt(0), getTripsAt(kMinThreadedOps));
  if (!trips.isValid() || trips.anyValue([&](Value value) {
        return isDefinedInside(value, scope);
      }))
    return kMinThreadedOps;
  return IndexExpr::min(IndexExpr::max(trips, 0), kMinThreadedOps);
}

/// Builds an estimate of the ops in one run of `op`, up to the threshold.
static Value countOps(ImplicitLocOpBuilder &builder, Operation *op,
                      Operation *scope) {
  Value limit = arith::ConstantIndexOp::create(builder, kMinThreadedOps);
  if (isa<CallOpInterface, scf::WhileOp>(op))
    return limit;
  int64_t plain = 0;
  Value count = arith::ConstantIndexOp::create(builder, 0);
  // Of two branches the first stands for both.
  for (Operation &inner : op->getRegion(0).getOps()) {
    if (inner.getNumRegions() == 0 && !isa<CallOpInterface>(inner))
      plain += isa<math::MathDialect>(inner.getDialect()) ? 16 : 1;
    else
      count = builder.createOrFold<arith::AddIOp>(
          count, countOps(builder, &inner, scope));
  }
  count = builder.createOrFold<arith::AddIOp>(
      count, arith::ConstantIndexOp::create(builder, plain));
  auto repeat = [&](Value lower, Value upper) {
    Value trips =
        estimateTrips(lower, upper, scope).materialize(builder, op->getLoc());
    count = builder.createOrFold<arith::MinUIOp>(
        builder.createOrFold<arith::MulIOp>(count, trips), limit);
  };
  if (auto loop = dyn_cast<scf::ForOp>(op))
    repeat(loop.getLowerBound(), loop.getUpperBound());
  else if (auto loop = dyn_cast<scf::ParallelOp>(op))
    for (auto [lower, upper] :
         llvm::zip(loop.getLowerBound(), loop.getUpperBound()))
      repeat(lower, upper);
  return count;
}

Value tileir::testIsSmall(ImplicitLocOpBuilder &builder, scf::ParallelOp loop) {
  Value count = countOps(builder, loop, loop);
  if (matchPattern(count, m_Constant()))
    return nullptr;
  Value isSmall = arith::CmpIOp::create(
      builder, arith::CmpIPredicate::ult, count,
      arith::ConstantIndexOp::create(builder, kMinThreadedOps));
  Value isSingle = arith::ConstantIntOp::create(builder, 1, 1);
  for (auto [lower, upper] :
       llvm::zip(loop.getLowerBound(), loop.getUpperBound()))
    isSingle = builder.createOrFold<arith::AndIOp>(
        arith::CmpIOp::create(builder, arith::CmpIPredicate::sle,
                              builder.createOrFold<arith::SubIOp>(upper, lower),
                              arith::ConstantIndexOp::create(builder, 1)),
        isSingle);
  return arith::OrIOp::create(builder, isSmall, isSingle);
}
