//===- LowerVectors.cpp - Vector ops to those that LLVM has ---------------===//

#include "TileIR/Conversion/Lowering.h"
#include "TileIR/Conversion/Passes.h"

#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_LOWERVECTORSPASS
#include "TileIR/Conversion/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

/// Transposes n rows in n log n shuffles, where upstream moves n^2 elements.
/// Each round swaps one bit of the row number with that bit of the lane number.
static LogicalResult transposeByShuffles(vector::TransposeOp op,
                                         PatternRewriter &rewriter) {
  VectorType type = op.getType();
  if (op.getPermutation() != ArrayRef<int64_t>{1, 0} || type.isScalable() ||
      type.getDimSize(0) != type.getDimSize(1) ||
      !llvm::isPowerOf2_64(type.getDimSize(0)))
    return rewriter.notifyMatchFailure(op, "is not a square of side 2^k");

  Location loc = op.getLoc();
  int64_t side = type.getDimSize(0);
  SmallVector<Value> rows;
  for (int64_t row : llvm::seq(side))
    rows.push_back(
        vector::ExtractOp::create(rewriter, loc, op.getVector(), row));

  for (int64_t bit = side / 2; bit > 0; bit /= 2) {
    SmallVector<int64_t> low, high;
    for (int64_t lane : llvm::seq(side)) {
      low.push_back(lane & bit ? side + lane - bit : lane);
      high.push_back(low.back() + bit);
    }
    for (int64_t row : llvm::seq(side)) {
      if (row & bit)
        continue;
      Value first = rows[row], second = rows[row + bit];
      rows[row] = vector::ShuffleOp::create(rewriter, loc, first, second, low);
      rows[row + bit] =
          vector::ShuffleOp::create(rewriter, loc, first, second, high);
    }
  }

  Value result = ub::PoisonOp::create(rewriter, loc, type);
  for (int64_t row : llvm::seq(side))
    result = vector::InsertOp::create(rewriter, loc, rows[row], result, row);
  rewriter.replaceOp(op, result);
  return success();
}

/// LLVM can choose only a lane at run time, so try each row in turn. `Op` is an
/// extraction or an insertion.
template <typename Op>
static LogicalResult selectAmongRows(Op op, PatternRewriter &rewriter) {
  // An insertion's value comes before its vector.
  constexpr unsigned vectorOperand = std::is_same_v<Op, vector::InsertOp>;
  auto type = cast<VectorType>(op->getOperand(vectorOperand).getType());
  ArrayRef<int64_t> position = op.getStaticPosition();
  int64_t dimension =
      llvm::find(position, ShapedType::kDynamic) - position.begin();
  if (!op.hasDynamicPosition() || dimension == type.getRank() - 1)
    return rewriter.notifyMatchFailure(op, "has a fixed row");

  Location loc = op.getLoc();
  SmallVector<int64_t> fixed(position);
  Value result;
  for (int64_t row : llvm::seq(type.getDimSize(dimension))) {
    fixed[dimension] = row;
    auto atRow = cast<Op>(op->clone());
    atRow.setStaticPosition(fixed);
    atRow.getDynamicPositionMutable().erase(0);
    rewriter.insert(atRow);
    Value isChosen = arith::CmpIOp::create(
        rewriter, loc, arith::CmpIPredicate::eq,
        op.getDynamicPosition().front(),
        arith::ConstantIndexOp::create(rewriter, loc, row));
    result = arith::SelectOp::create(rewriter, loc, isChosen, atRow,
                                     result ? result : atRow.getResult());
  }
  rewriter.replaceOp(op, result);
  return success();
}

static void populateStructuredPatterns(RewritePatternSet &patterns) {
  vector::populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
  vector::MaskOp::getCanonicalizationPatterns(patterns, patterns.getContext());
  vector::populateVectorMultiReductionLoweringPatterns(
      patterns, vector::VectorMultiReductionLowering::InnerReduction);
  vector::populateVectorScanLoweringPatterns(patterns);
  vector::populateVectorTransferPermutationMapLoweringPatterns(patterns);
}

static void populateTransferPatterns(RewritePatternSet &patterns) {
  populateVectorToSCFConversionPatterns(
      patterns, VectorTransferToSCFOptions().enableFullUnroll());
}

static void populateOneDimensionalPatterns(RewritePatternSet &patterns) {
  patterns.add(transposeByShuffles, /*benefit=*/2);
  patterns.add(selectAmongRows<vector::ExtractOp>);
  patterns.add(selectAmongRows<vector::InsertOp>);
  populateVectorAccessSplittingPatterns(patterns);
  vector::populateVectorBitCastLoweringPatterns(patterns);
  vector::populateVectorBroadcastLoweringPatterns(patterns);
  vector::populateVectorFromElementsUnrollPatterns(patterns);
  vector::populateVectorGatherLoweringPatterns(patterns);
  vector::populateVectorInsertExtractStridedSliceTransforms(patterns);
  vector::populateVectorInterleaveLoweringPatterns(patterns);
  vector::populateVectorMaskMaterializationPatterns(
      patterns, /*force32BitVectorIndices=*/false);
  vector::populateVectorMaskOpLoweringPatterns(patterns);
  vector::populateVectorRankReducingFMAPattern(patterns);
  vector::populateVectorShapeCastLoweringPatterns(patterns);
  vector::populateVectorStepLoweringPatterns(patterns);
  vector::populateVectorToElementsUnrollPatterns(patterns);
  vector::populateVectorTransferLoweringPatterns(patterns,
                                                 /*maxTransferRank=*/1);
  vector::populateVectorTransposeLoweringPatterns(
      patterns, vector::VectorTransposeLowering::EltWise);
}

void tileir::lowerVectors(Operation *root) {
  IRRewriter rewriter(root->getContext());
  expandContractions(rewriter, root);
  for (auto populate : {populateStructuredPatterns, populateTransferPatterns,
                        populateOneDimensionalPatterns}) {
    RewritePatternSet patterns(root->getContext());
    populate(patterns);
    // Whatever is left, `checkConverted` reports.
    (void)applyPatternsGreedily(root, std::move(patterns));
  }
}

namespace {
struct LowerVectorsPass : tileir::impl::LowerVectorsPassBase<LowerVectorsPass> {
  void runOnOperation() override { lowerVectors(getOperation()); }
};
} // namespace
