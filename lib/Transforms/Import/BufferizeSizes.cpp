//===- BufferizeSizes.cpp - Sizes that follow from arguments --------------===//
//
// A front end with a dynamic batch computes the same size in many ways, asserts
// that those agree, and broadcasts wherever one of them might be 1.
//
//===----------------------------------------------------------------------===//

#include "TileIR/Dialect/Tile/TileOps.h"
#include "TileIR/Transforms/Bufferize.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tileir;

namespace {
/// `factor` times a dimension of an argument, or a constant if that is null. It
/// is at most the argument's number of elements, so it has not overflowed.
struct Size {
  int64_t factor;
  Value argument = nullptr;
  int64_t dimension = 0;
  bool operator==(const Size &) const = default;
};
using MaybeSize = std::optional<Size>;

/// Is shown the ops of a function in order.
class SizeTracker {
public:
  void record(Operation *op);
  void forget(Value value) { sizes.erase(value); }
  MaybeSize get(OpFoldResult scalar) const;
  MaybeSize get(Value tensor, int64_t dimension) const;

private:
  MaybeSize computeScalar(Operation *op) const;
  MaybeSize computeDimension(OpResult tensor, int64_t dimension) const;

  /// One size for a scalar, and one for each dimension of a tensor.
  DenseMap<Value, SmallVector<MaybeSize, 1>> sizes;
};
} // namespace

static MaybeSize multiply(MaybeSize lhs, MaybeSize rhs) {
  if (!lhs || !rhs || (lhs->argument && rhs->argument))
    return std::nullopt;
  Size product = lhs->argument ? *lhs : *rhs;
  if (llvm::MulOverflow(lhs->factor, rhs->factor, product.factor) ||
      product.factor < 1)
    return std::nullopt;
  if (!product.argument)
    return product;
  uint64_t others = 1;
  for (auto [dimension, size] :
       llvm::enumerate(cast<ShapedType>(product.argument.getType()).getShape()))
    if (int64_t(dimension) != product.dimension)
      others = llvm::SaturatingMultiply<uint64_t>(others,
                                                  std::max<int64_t>(size, 0));
  return uint64_t(product.factor) <= others ? MaybeSize(product) : std::nullopt;
}

MaybeSize SizeTracker::get(OpFoldResult scalar) const {
  if (std::optional<int64_t> constant = getConstantIntValue(scalar))
    return Size{*constant};
  auto found = sizes.find(cast<Value>(scalar));
  return found == sizes.end() || !found->first.getType().isIntOrIndex()
             ? std::nullopt
             : found->second.front();
}

MaybeSize SizeTracker::get(Value tensor, int64_t dimension) const {
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  if (!type || dimension < 0 || dimension >= type.getRank())
    return std::nullopt;
  if (!type.isDynamicDim(dimension))
    return Size{type.getDimSize(dimension)};
  if (auto argument = dyn_cast<BlockArgument>(tensor))
    return Size{1, argument, dimension};
  auto found = sizes.find(tensor);
  return found == sizes.end() ? std::nullopt : found->second[dimension];
}

MaybeSize SizeTracker::computeScalar(Operation *op) const {
  if (auto dim = dyn_cast<tensor::DimOp>(op))
    return get(dim.getSource(), dim.getConstantIndex().value_or(-1));
  if (isa<arith::IndexCastOp>(op))
    return get(op->getOperand(0));
  if (isa<arith::MulIOp>(op))
    return multiply(get(op->getOperand(0)), get(op->getOperand(1)));
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op)) {
    auto product = dyn_cast<AffineBinaryOpExpr>(apply.getMap().getResult(0));
    if (op->getNumOperands() == 1 && product &&
        product.getKind() == AffineExprKind::Mul &&
        isa<AffineDimExpr, AffineSymbolExpr>(product.getLHS()))
      if (auto factor = dyn_cast<AffineConstantExpr>(product.getRHS()))
        return multiply(get(op->getOperand(0)), Size{factor.getValue()});
  }
  if (isa<arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp>(op)) {
    MaybeSize size = get(op->getOperand(0));
    int64_t divisor = getConstantIntValue(op->getOperand(1)).value_or(0);
    if (size && size->argument && divisor > 0 && size->factor % divisor == 0)
      return Size{size->factor / divisor, size->argument, size->dimension};
  }
  return std::nullopt;
}

MaybeSize SizeTracker::computeDimension(OpResult tensor,
                                        int64_t dimension) const {
  Operation *op = tensor.getOwner();
  if (auto empty = dyn_cast<tensor::EmptyOp>(op))
    return get(empty.getMixedSizes()[dimension]);
  if (auto expand = dyn_cast<tensor::ExpandShapeOp>(op))
    return get(expand.getMixedOutputShape()[dimension]);
  if (auto slice = dyn_cast<tensor::ExtractSliceOp>(op);
      slice && slice.getDroppedDims().none())
    return get(slice.getMixedSizes()[dimension]);
  if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(op)) {
    MaybeSize product = Size{1};
    for (int64_t source :
         ReassociationIndices(collapse.getReassociationIndices()[dimension]))
      product = multiply(product, get(collapse.getSrc(), source));
    return product;
  }
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    return get(structured.getDpsInits()[tensor.getResultNumber()], dimension);
  return std::nullopt;
}

void SizeTracker::record(Operation *op) {
  for (OpResult result : op->getResults()) {
    SmallVector<MaybeSize, 1> found;
    if (result.getType().isIndex() || result.getType().isInteger(64))
      found.push_back(computeScalar(op));
    else if (auto type = dyn_cast<RankedTensorType>(result.getType()))
      for (int64_t dimension : llvm::seq(type.getRank()))
        found.push_back(computeDimension(result, dimension));
    if (!found.empty())
      sizes[result] = std::move(found);
  }
}

/// The value of a comparison that the sizes decide.
static std::optional<bool> decide(arith::CmpIOp compare,
                                  const SizeTracker &tracker) {
  MaybeSize lhs = tracker.get(compare.getLhs());
  MaybeSize rhs = tracker.get(compare.getRhs());
  if (!lhs || !lhs->argument)
    return std::nullopt;
  if (compare.getPredicate() == arith::CmpIPredicate::sge && rhs == Size{0})
    return true;
  if (lhs != rhs)
    return std::nullopt;
  APInt same(64, 0);
  return arith::applyCmpPredicate(compare.getPredicate(), same, same);
}

/// The loop of `op` whose index `subscript` is. `n == 1 ? 0 : i` counts, for a
/// loop of n iterations.
static std::optional<int64_t> getLoop(Value subscript, linalg::GenericOp op,
                                      const SizeTracker &tracker) {
  Value size;
  if (auto select = subscript.getDefiningOp<arith::SelectOp>()) {
    auto test = select.getCondition().getDefiningOp<arith::CmpIOp>();
    if (!test || test.getPredicate() != arith::CmpIPredicate::eq ||
        !matchPattern(test.getRhs(), m_One()) ||
        !matchPattern(select.getTrueValue(), m_Zero()))
      return std::nullopt;
    size = test.getLhs();
    subscript = select.getFalseValue();
  }
  auto index = subscript.getDefiningOp<linalg::IndexOp>();
  if (!index || index->getParentOp() != op)
    return std::nullopt;
  MaybeSize extent = tracker.get(op.getOutputs().front(), index.getDim());
  if (!extent || (size && tracker.get(size) != extent))
    return std::nullopt;
  return index.getDim();
}

/// Makes an op that only fetches the elements of a tensor take it as an input,
/// which fusion can see through.
static void raiseFetch(RewriterBase &rewriter, linalg::GenericOp op,
                       SizeTracker &tracker) {
  if (op->getNumOperands() != 1 || op.getNumResults() != 1 ||
      op->hasAttr(TileDialect::kNameAttr) || !isMemoryEffectFree(op) ||
      op.getNumReductionLoops() > 0 ||
      !op.getIndexingMapsArray()[0].isIdentity())
    return;
  auto extract = op.getBody()
                     ->getTerminator()
                     ->getOperand(0)
                     .getDefiningOp<tensor::ExtractOp>();
  if (!extract ||
      op.getRegion().isAncestor(extract.getTensor().getParentRegion()))
    return;
  Value source = extract.getTensor(), output = op.getOutputs().front();
  SmallVector<AffineExpr> subscripts;
  for (auto [dimension, subscript] : llvm::enumerate(extract.getIndices())) {
    std::optional<int64_t> loop = getLoop(subscript, op, tracker);
    if (!loop || tracker.get(source, dimension) != tracker.get(output, *loop))
      return;
    subscripts.push_back(rewriter.getAffineDimExpr(*loop));
  }
  AffineMap maps[] = {
      AffineMap::get(op.getNumLoops(), 0, subscripts, op.getContext()),
      op.getIndexingMapsArray()[0]};
  tracker.forget(op->getResult(0));
  auto raised = rewriter.replaceOpWithNewOp<linalg::GenericOp>(
      op, op.getResultTypes(), source, output, maps, op.getIteratorTypesArray(),
      [](OpBuilder &builder, Location loc, ValueRange elements) {
        linalg::YieldOp::create(builder, loc, elements.front());
      });
  tracker.record(raised);
}

void tileir::unifySizes(RewriterBase &rewriter, func::FuncOp function) {
  SizeTracker tracker;
  SmallVector<std::pair<Size, Value>> firsts;
  for (Operation &op : llvm::make_early_inc_range(function.front())) {
    rewriter.setInsertionPoint(&op);
    tracker.record(&op);
    if (auto compare = dyn_cast<arith::CmpIOp>(op)) {
      if (std::optional<bool> holds = decide(compare, tracker))
        rewriter.replaceOpWithNewOp<arith::ConstantIntOp>(compare, *holds, 1);
    } else if (auto generic = dyn_cast<linalg::GenericOp>(op)) {
      raiseFetch(rewriter, generic, tracker);
    } else if (op.getNumResults() == 1 && op.getResultTypes()[0].isIndex()) {
      MaybeSize size = tracker.get(op.getResult(0));
      if (!size || !size->argument)
        continue;
      auto *first = llvm::find_if(
          firsts, [&](const auto &entry) { return entry.first == *size; });
      if (first == firsts.end())
        firsts.emplace_back(*size, op.getResult(0));
      else
        rewriter.replaceAllUsesWith(op.getResult(0), first->second);
    }
  }
}
