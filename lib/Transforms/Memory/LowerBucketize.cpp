//===- LowerBucketize.cpp - Lowering tile.bucketize -----------------------===//

#include "TileIR/Transforms/Bucketize.h"
#include "TileIR/Transforms/Passes.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_LOWERBUCKETIZEPASS
#include "TileIR/Transforms/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

/// Whether the result is `position` or less. It never is for a NaN.
static Value isAtOrBefore(OpBuilder &builder, BucketizeOp op, Value position) {
  Location loc = op.getLoc();
  if (op.getSorter())
    position = getValueOrCreateCastToIndexLike(
        builder, loc, builder.getIndexType(),
        memref::LoadOp::create(builder, loc, op.getSorter(), position));
  Value boundary =
      memref::LoadOp::create(builder, loc, op.getBoundaries(), position);
  if (isa<FloatType>(boundary.getType()))
    return arith::CmpFOp::create(builder, loc,
                                 op.getRight() ? arith::CmpFPredicate::OGT
                                               : arith::CmpFPredicate::OGE,
                                 boundary, op.getValue());
  return arith::CmpIOp::create(builder, loc,
                               op.getRight() ? arith::CmpIPredicate::sgt
                                             : arith::CmpIPredicate::sge,
                               boundary, op.getValue());
}

void tileir::lowerBucketize(RewriterBase &rewriter, BucketizeOp op) {
  OpBuilder::InsertionGuard restore(rewriter);
  rewriter.setInsertionPoint(op);
  Location loc = op.getLoc();
  Value zero = arith::ConstantIndexOp::create(rewriter, loc, 0);
  Value one = arith::ConstantIndexOp::create(rewriter, loc, 1);
  Value count =
      rewriter.createOrFold<memref::DimOp>(loc, op.getBoundaries(), zero);

  // The result lies from the first carried value to the second.
  auto test = [&](OpBuilder &builder, Location, ValueRange range) {
    Value isOpen = arith::CmpIOp::create(
        builder, loc, arith::CmpIPredicate::slt, range[0], range[1]);
    scf::ConditionOp::create(builder, loc, isOpen, range);
  };
  auto halve = [&](OpBuilder &builder, Location, ValueRange range) {
    Value sum = arith::AddIOp::create(builder, loc, range[0], range[1]);
    Value middle = arith::ShRUIOp::create(builder, loc, sum, one);
    Value next = arith::AddIOp::create(builder, loc, middle, one);
    Value isLeft = isAtOrBefore(builder, op, middle);
    Value low = arith::SelectOp::create(builder, loc, isLeft, range[0], next);
    Value high =
        arith::SelectOp::create(builder, loc, isLeft, middle, range[1]);
    scf::YieldOp::create(builder, loc, ValueRange{low, high});
  };
  SmallVector<Value> all = {zero, count};
  auto search = scf::WhileOp::create(rewriter, loc, ValueRange(all).getTypes(),
                                     all, test, halve);
  rewriter.replaceOp(op, getValueOrCreateCastToIndexLike(
                             rewriter, loc, op.getType(), search.getResult(0)));
}

namespace {
struct LowerBucketizePass
    : tileir::impl::LowerBucketizePassBase<LowerBucketizePass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation()->walk([&](BucketizeOp op) { lowerBucketize(rewriter, op); });
  }
};
} // namespace
