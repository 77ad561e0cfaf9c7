//===- BufferizeDecompose.cpp - Tensor ops in bufferizable terms ----------===//

#include "TileIR/Transforms/Bufferize.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tensor/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/Utils/Utils.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tileir;

static LogicalResult decomposeSoftmax(RewriterBase &rewriter,
                                      linalg::SoftmaxOp softmax) {
  if (!softmax.hasPureTensorSemantics())
    return success();
  FailureOr<SmallVector<Value>> results = softmax.decomposeOperation(rewriter);
  if (failed(results))
    return softmax.emitError("cannot decompose this softmax");
  rewriter.replaceOp(softmax, *results);
  return success();
}

/// Replaces `op` by a tensor of the shape of `like`, whose elements `element`
/// builds from their subscripts.
static void
replaceByGenerate(RewriterBase &rewriter, Operation *op, Value like,
                  function_ref<Value(OpBuilder &, ValueRange)> element) {
  Location loc = op->getLoc();
  rewriter.replaceOpWithNewOp<tensor::GenerateOp>(
      op, like.getType(), tensor::createDynamicDimValues(rewriter, loc, like),
      [&](OpBuilder &builder, Location, ValueRange at) {
        tensor::YieldOp::create(builder, loc, element(builder, at));
      });
}

/// A pack element by element, for the run-time tiles that upstream refuses.
static void generatePack(RewriterBase &rewriter, linalg::PackOp pack) {
  Location loc = pack.getLoc();
  Value source = pack.getSource();
  size_t rank = pack.getSourceRank();
  auto element = [&](OpBuilder &b, ValueRange at) -> Value {
    SmallVector<Value> from(at.take_front(rank));
    if (!pack.getOuterDimsPerm().empty())
      applyPermutationToVector(
          from, invertPermutationVector(pack.getOuterDimsPerm()));
    Value inside = arith::ConstantIntOp::create(b, loc, 1, /*width=*/1);
    for (auto [dim, tile, offset] :
         llvm::zip(pack.getInnerDimsPos(), pack.getMixedTiles(),
                   at.drop_front(rank))) {
      Value start = arith::MulIOp::create(
          b, loc, from[dim], getValueOrCreateConstantIndexOp(b, loc, tile));
      from[dim] = arith::AddIOp::create(b, loc, start, offset);
      Value fits =
          arith::CmpIOp::create(b, loc, arith::CmpIPredicate::slt, from[dim],
                                tensor::DimOp::create(b, loc, source, dim));
      inside = arith::AndIOp::create(b, loc, inside, fits);
    }
    if (!pack.getPaddingValue())
      return tensor::ExtractOp::create(b, loc, source, from);
    auto read = [&](OpBuilder &b, Location) {
      Value value = tensor::ExtractOp::create(b, loc, source, from);
      scf::YieldOp::create(b, loc, value);
    };
    auto pad = [&](OpBuilder &b, Location) {
      scf::YieldOp::create(b, loc, pack.getPaddingValue());
    };
    return scf::IfOp::create(b, loc, inside, read, pad).getResult(0);
  };
  replaceByGenerate(rewriter, pack, pack.getDest(), element);
}

static void generateUnpack(RewriterBase &rewriter, linalg::UnPackOp unpack) {
  Location loc = unpack.getLoc();
  auto element = [&](OpBuilder &b, ValueRange at) -> Value {
    SmallVector<Value> from(at), offsets;
    for (auto [dim, tile] :
         llvm::zip(unpack.getInnerDimsPos(), unpack.getMixedTiles())) {
      Value size = getValueOrCreateConstantIndexOp(b, loc, tile);
      from[dim] = arith::DivUIOp::create(b, loc, at[dim], size);
      offsets.push_back(arith::RemUIOp::create(b, loc, at[dim], size));
    }
    if (!unpack.getOuterDimsPerm().empty())
      applyPermutationToVector(from, unpack.getOuterDimsPerm());
    from.append(offsets);
    return tensor::ExtractOp::create(b, loc, unpack.getSource(), from);
  };
  replaceByGenerate(rewriter, unpack, unpack.getDest(), element);
}

static void decomposePack(RewriterBase &rewriter, linalg::PackOp pack) {
  if (ShapedType::isDynamicShape(pack.getStaticInnerTiles()) ||
      !pack.getDestType().hasStaticShape() ||
      failed(linalg::lowerPack(rewriter, pack,
                               /*lowerPadLikeWithInsertSlice=*/false)))
    generatePack(rewriter, pack);
}

static void decomposeUnpack(RewriterBase &rewriter, linalg::UnPackOp unpack) {
  if (ShapedType::isDynamicShape(unpack.getStaticInnerTiles()) ||
      failed(linalg::lowerUnPack(rewriter, unpack,
                                 /*lowerUnpadLikeWithExtractSlice=*/false)))
    generateUnpack(rewriter, unpack);
}

/// The subscripts, in the large tensor of a gather or a scatter, of the element
/// `at` of the small one. That one may have dropped the dimensions `dims`.
static SmallVector<Value> lookUpSubscripts(OpBuilder &b, Location loc,
                                           Value indices,
                                           ArrayRef<int64_t> dims, size_t rank,
                                           ValueRange at) {
  size_t batchRank = cast<ShapedType>(indices.getType()).getRank() - 1;
  SmallVector<Value> subscripts(at.drop_front(batchRank));
  bool hasDropped = subscripts.size() < rank;
  for (auto [position, dim] : llvm::enumerate(dims)) {
    SmallVector<Value> entry(at.take_front(batchRank));
    entry.push_back(arith::ConstantIndexOp::create(b, loc, position));
    Value index = getValueOrCreateCastToIndexLike(
        b, loc, b.getIndexType(),
        tensor::ExtractOp::create(b, loc, indices, entry));
    if (hasDropped)
      subscripts.insert(subscripts.begin() + dim, index);
    else
      subscripts[dim] = index;
  }
  return subscripts;
}

static void decomposeGather(RewriterBase &rewriter, tensor::GatherOp gather) {
  Location loc = gather.getLoc();
  SmallVector<OpFoldResult> sizes =
      tensor::getMixedSizes(rewriter, loc, gather.getIndices());
  sizes.pop_back();
  size_t rank = gather.getSourceType().getRank();
  bool keepsDims = sizes.size() + rank == gather.getType().getShape().size();
  for (size_t dim = 0; dim < rank; ++dim) {
    if (!llvm::is_contained(gather.getGatherDims(), int64_t(dim)))
      sizes.push_back(
          tensor::getMixedSize(rewriter, loc, gather.getSource(), dim));
    else if (keepsDims)
      sizes.push_back(rewriter.getIndexAttr(1));
  }
  Value like = tensor::EmptyOp::create(rewriter, loc, sizes,
                                       gather.getType().getElementType());
  replaceByGenerate(rewriter, gather, like, [&](OpBuilder &b, ValueRange at) {
    return tensor::ExtractOp::create(
               b, loc, gather.getSource(),
               lookUpSubscripts(b, loc, gather.getIndices(),
                                gather.getGatherDims(), rank, at))
        .getResult();
  });
}

static void decomposeScatter(RewriterBase &rewriter,
                             tensor::ScatterOp scatter) {
  Location loc = scatter.getLoc();
  SmallVector<Value> sizes = getValueOrCreateConstantIndexOp(
      rewriter, loc, tensor::getMixedSizes(rewriter, loc, scatter.getSource()));
  SmallVector<Value> zeros(sizes.size(),
                           arith::ConstantIndexOp::create(rewriter, loc, 0));
  SmallVector<Value> ones(sizes.size(),
                          arith::ConstantIndexOp::create(rewriter, loc, 1));
  scf::LoopNest nest = scf::buildLoopNest(
      rewriter, loc, zeros, sizes, ones, ValueRange(scatter.getDest()),
      [&](OpBuilder &b, Location, ValueRange at, ValueRange dest) {
        Value value =
            tensor::ExtractOp::create(b, loc, scatter.getSource(), at);
        SmallVector<Value> to = lookUpSubscripts(
            b, loc, scatter.getIndices(), scatter.getScatterDims(),
            scatter.getDestType().getRank(), at);
        return scf::ValueVector{
            tensor::InsertOp::create(b, loc, value, dest.front(), to)};
      });
  rewriter.replaceOp(scatter, nest.results);
}

/// A splat would become a global of the tensor's full size.
static void decomposeSplat(RewriterBase &rewriter, arith::ConstantOp constant) {
  auto splat = dyn_cast<SplatElementsAttr>(constant.getValue());
  if (!splat || !isa<TensorType>(constant.getType()) ||
      !splat.getElementType().isSignlessIntOrIndexOrFloat())
    return;
  Location loc = constant.getLoc();
  Value element = arith::ConstantOp::create(
      rewriter, loc, cast<TypedAttr>(splat.getSplatValue<Attribute>()));
  Value empty =
      tensor::EmptyOp::create(rewriter, loc, constant.getType(), ValueRange());
  rewriter.replaceOpWithNewOp<linalg::FillOp>(constant, element, empty);
}

/// Whether the op of `use` may need a view of its operand's buffer.
static bool mayTakeView(OpOperand &use) {
  if (auto structured = dyn_cast<linalg::LinalgOp>(use.getOwner()))
    return structured.isDpsInit(&use);
  return !isa<tensor::DimOp, tensor::ExtractOp>(use.getOwner());
}

/// Upstream takes only `restrict` memrefs as tensors. Any other may change
/// while the tensor is in use, so the tensor is a copy. So is one that upstream
/// could not slice, for lack of strides.
static void snapshot(RewriterBase &rewriter, bufferization::ToTensorOp view) {
  auto type = dyn_cast<RankedTensorType>(view.getType());
  auto buffer = dyn_cast<MemRefType>(view.getBuffer().getType());
  if (!type || !buffer ||
      (view.getRestrict() &&
       (buffer.isStrided() || llvm::none_of(view->getUses(), mayTakeView))))
    return;
  rewriter.modifyOpInPlace(view, [&] { view.setRestrict(true); });
  rewriter.setInsertionPointAfter(view);
  auto copy = bufferization::AllocTensorOp::create(
      rewriter, view.getLoc(), type, ValueRange(), view.getResult());
  rewriter.replaceAllUsesExcept(view.getResult(), copy.getResult(), copy);
}

/// `value` as a `type` that differs at most in signedness.
static Value changeSignedness(OpBuilder &b, Location loc, Value value,
                              Type type) {
  if (value.getType() == type)
    return value;
  return UnrealizedConversionCastOp::create(b, loc, type, value).getResult(0);
}

static void decomposeBitcast(RewriterBase &rewriter, tensor::BitcastOp cast) {
  auto from = dyn_cast<RankedTensorType>(cast.getSource().getType());
  if (!from)
    return;
  auto withoutSign = [&](Type type) -> Type {
    return type.isInteger()
               ? rewriter.getIntegerType(type.getIntOrFloatBitWidth())
               : type;
  };
  Location loc = cast.getLoc();
  Type to = cast.getType().getElementType();
  Value empty = tensor::EmptyOp::create(
      rewriter, loc, from.clone(to),
      tensor::createDynamicDimValues(rewriter, loc, cast.getSource()));
  auto map = linalg::MapOp::create(
      rewriter, loc, cast.getSource(), empty,
      [&](OpBuilder &b, Location, ValueRange elements) {
        Value bits = changeSignedness(b, loc, elements.front(),
                                      withoutSign(from.getElementType()));
        bits = b.createOrFold<arith::BitcastOp>(loc, withoutSign(to), bits);
        linalg::YieldOp::create(b, loc, changeSignedness(b, loc, bits, to));
      });
  rewriter.replaceOpWithNewOp<tensor::CastOp>(
      cast, cast.getType(),
      linalg::generalizeNamedOp(rewriter, map)->getResult(0));
}

/// Upstream's rewrite crashes on a dynamic size that it finds to be constant.
static void decomposePad(RewriterBase &rewriter, tensor::PadOp pad) {
  RankedTensorType type = pad.getResultType();
  ReifiedRankedShapedTypeDims sizes;
  if (type.hasStaticShape() || failed(reifyResultShapes(rewriter, pad, sizes)))
    return;
  SmallVector<int64_t> shape(type.getShape());
  for (auto [extent, size] : llvm::zip(shape, sizes.front()))
    if (ShapedType::isDynamic(extent) && isa<Attribute>(size))
      extent = *getConstantIntValue(size);
  rewriter.modifyOpInPlace(pad,
                           [&] { pad.getResult().setType(type.clone(shape)); });
  rewriter.setInsertionPointAfter(pad);
  auto cast = tensor::CastOp::create(rewriter, pad.getLoc(), type, pad);
  rewriter.replaceAllUsesExcept(pad.getResult(), cast.getResult(), cast);
  // Now, before folding makes more sizes constant.
  rewriter.setInsertionPoint(pad);
  (void)linalg::rewriteInDestinationPassingStyle(rewriter, pad);
}

/// Lifting branches to scf passes poison along the paths that ignore a value.
static void decomposePoison(RewriterBase &rewriter, ub::PoisonOp poison) {
  auto type = dyn_cast<RankedTensorType>(poison.getType());
  if (!type)
    return;
  Value zero = arith::ConstantIndexOp::create(rewriter, poison.getLoc(), 0);
  rewriter.replaceOpWithNewOp<tensor::EmptyOp>(
      poison, type, SmallVector<Value>(type.getNumDynamicDims(), zero));
}

/// Upstream discards the contents of an output that the body does not read,
/// even if the op writes only a diagonal of it, or may run no iteration.
static void keepPartialOutputs(RewriterBase &rewriter, linalg::LinalgOp op) {
  Operation *yield = op.getBlock()->getTerminator();
  rewriter.setInsertionPoint(yield);
  for (auto [init, yielded] :
       llvm::zip(op.getDpsInitsMutable(), yield->getOpOperands())) {
    if (!isa<TensorType>(init.get().getType()) ||
        op.getMatchingIndexingMap(&init).isPermutation() ||
        op.payloadUsesValueFromOperand(&init))
      continue;
    auto read = UnrealizedConversionCastOp::create(
        rewriter, op.getLoc(), yielded.get().getType(),
        ValueRange{yielded.get(), op.getMatchingBlockArgument(&init)});
    read->setAttr(kPretendedReadAttr, rewriter.getUnitAttr());
    rewriter.modifyOpInPlace(yield, [&] { yielded.set(read.getResult(0)); });
  }
}

static bool hasAffineOpOnTensors(func::FuncOp function) {
  auto check = [](affine::AffineYieldOp yield) {
    return llvm::any_of(yield.getOperandTypes(), llvm::IsaPred<TensorType>)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return function.walk(check).wasInterrupted();
}

LogicalResult tileir::decomposeTensorOps(RewriterBase &rewriter,
                                         func::FuncOp function) {
  WalkResult walk = function.walk([&](Operation *op) -> WalkResult {
    rewriter.setInsertionPoint(op);
    if (auto softmax = dyn_cast<linalg::SoftmaxOp>(op))
      return decomposeSoftmax(rewriter, softmax);
    llvm::TypeSwitch<Operation *>(op)
        .Case([&](linalg::PackOp op) { decomposePack(rewriter, op); })
        .Case([&](linalg::UnPackOp op) { decomposeUnpack(rewriter, op); })
        .Case([&](tensor::GatherOp op) { decomposeGather(rewriter, op); })
        .Case([&](tensor::ScatterOp op) { decomposeScatter(rewriter, op); })
        .Case([&](arith::ConstantOp op) { decomposeSplat(rewriter, op); })
        .Case([&](tensor::BitcastOp op) { decomposeBitcast(rewriter, op); })
        .Case([&](tensor::PadOp op) { decomposePad(rewriter, op); })
        .Case([&](ub::PoisonOp op) { decomposePoison(rewriter, op); })
        .Case([&](linalg::LinalgOp op) { keepPartialOutputs(rewriter, op); })
        .Case([&](bufferization::ToTensorOp op) { snapshot(rewriter, op); })
        // Every temporary is freed, asked for or not.
        .Case([&](bufferization::DeallocTensorOp op) { rewriter.eraseOp(op); });
    return WalkResult::advance();
  });
  if (walk.wasInterrupted())
    return failure();

  RewritePatternSet patterns(function.getContext());
  linalg::populateElementwiseToLinalgConversionPatterns(patterns);
  linalg::populateConvertToDestinationStylePatterns(patterns);
  tensor::populateDecomposeTensorConcatPatterns(patterns);
  linalg::populateDecomposeWinogradOpsPatterns(patterns);
  // Upstream cannot copy a tensor inside `vector.mask`, or pass one to a
  // function that it does not know.
  vector::populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
  func::CallIndirectOp::getCanonicalizationPatterns(patterns,
                                                    function.getContext());
  if (hasAffineOpOnTensors(function))
    populateAffineToStdConversionPatterns(patterns);
  // What is left at the iteration limit is bufferized as it is.
  (void)applyPatternsGreedily(function, std::move(patterns));
  return success();
}
