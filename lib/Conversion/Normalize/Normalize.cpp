//===- Normalize.cpp - Rare input in common terms -------------------------===//

#include "Normalize.h"

#include "TileIR/Conversion/Lowering.h"
#include "TileIR/Conversion/Passes.h"
#include "TileIR/Dialect/Layout/LayoutDialect.h"
#include "TileIR/Transforms/LayoutTransform.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_NORMALIZEINPUTPASS
#include "TileIR/Conversion/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

static bool holdsScalableVectors(Type type) {
  auto find = [](VectorType vector) {
    return vector.isScalable() ? WalkResult::interrupt()
                               : WalkResult::advance();
  };
  return type.walk(find).wasInterrupted();
}

/// Anywhere else, a later pass might drop the request along with its op.
static LogicalResult checkLayoutRequests(Operation *op) {
  if (isa<memref::AllocOp, memref::AllocaOp>(op) ||
      !LayoutRequest::of(op->getDiscardableAttrDictionary()))
    return success();
  return emitError(op->getLoc(), "only the arguments, results and allocations "
                                 "of a func.func can have a layout transform");
}

static LogicalResult checkSupported(Operation *op) {
  if (isa<ModuleOp>(op))
    return emitError(op->getLoc(), "cannot compile a nested module; move its "
                                   "contents to the outermost one");
  auto function = dyn_cast<FunctionOpInterface>(op);
  if (llvm::any_of(op->getResultTypes(), holdsScalableVectors) ||
      (function && holdsScalableVectors(function.getFunctionType())))
    return emitError(op->getLoc(), "cannot compile scalable vectors");
  return checkLayoutRequests(op);
}

/// Upstream decomposes only the softmax of a tensor.
static void moveToTensors(RewriterBase &rewriter, linalg::SoftmaxOp softmax) {
  if (!softmax.hasPureBufferSemantics())
    return;
  ImplicitLocOpBuilder b(softmax.getLoc(), rewriter);
  ShapedType shaped = softmax.getInputOperandType();
  auto type = RankedTensorType::get(shaped.getShape(), shaped.getElementType());
  Value input = bufferization::ToTensorOp::create(
      b, type, softmax.getInput(), /*restrict=*/true, /*writable=*/false);
  Value empty = tensor::EmptyOp::create(
      b, tensor::getMixedSizes(b, b.getLoc(), input), type.getElementType());
  Value result = linalg::SoftmaxOp::create(b, TypeRange(type), input, empty,
                                           softmax.getDimension())
                     ->getResult(0);
  bufferization::MaterializeInDestinationOp::create(b, result,
                                                    softmax.getOutput())
      .setWritable(true);
  rewriter.eraseOp(softmax);
}

/// CSE would replace a masked op by an equal one that has no mask.
static void distinguishMaskedOp(RewriterBase &rewriter, vector::MaskOp mask) {
  if (Operation *op = mask.getMaskableOp())
    rewriter.modifyOpInPlace(op, [&] {
      op->setDiscardableAttr("tile.masked", rewriter.getUnitAttr());
    });
}

static Type withIntegers(Type like, unsigned width) {
  Type element = IntegerType::get(like.getContext(), width);
  auto shaped = dyn_cast<ShapedType>(like);
  return shaped ? shaped.clone(element) : element;
}

/// Upstream has powers only for integers of a stated width.
static void replaceIndicesInPower(RewriterBase &rewriter, Operation *power) {
  if (!getElementTypeOrSelf(power->getOperand(1)).isIndex())
    return;
  ImplicitLocOpBuilder b(power->getLoc(), rewriter);
  auto toInteger = [&](Value value) -> Value {
    return arith::IndexCastOp::create(b, withIntegers(value.getType(), 64),
                                      value);
  };
  Value base = power->getOperand(0), exponent = toInteger(power->getOperand(1));
  if (isa<math::FPowIOp>(power))
    return rewriter.modifyOpInPlace(power,
                                    [&] { power->setOperand(1, exponent); });
  rewriter.replaceOpWithNewOp<arith::IndexCastOp>(
      power, base.getType(),
      math::IPowIOp::create(b, toInteger(base), exponent));
}

/// Upstream lowers the extended ops on at most one dimension.
static bool hasSeveralDimensions(Value value) {
  auto type = dyn_cast<VectorType>(value.getType());
  return type && type.getRank() > 1;
}

static void expandExtendedSum(RewriterBase &rewriter,
                              arith::AddUIExtendedOp op) {
  if (!hasSeveralDimensions(op.getLhs()))
    return;
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Value sum = arith::AddIOp::create(b, op.getLhs(), op.getRhs());
  Value carry =
      arith::CmpIOp::create(b, arith::CmpIPredicate::ult, sum, op.getLhs());
  rewriter.replaceOp(op, {sum, carry});
}

template <typename ExtendOp>
static void expandExtendedProduct(RewriterBase &rewriter, Operation *op) {
  Type type = op->getResult(0).getType();
  auto element = dyn_cast<IntegerType>(getElementTypeOrSelf(type));
  if (!element || !hasSeveralDimensions(op->getResult(0)))
    return;
  ImplicitLocOpBuilder b(op->getLoc(), rewriter);
  Type wide = withIntegers(type, 2 * element.getWidth());
  Value lhs = ExtendOp::create(b, wide, op->getOperand(0));
  Value rhs = ExtendOp::create(b, wide, op->getOperand(1));
  Value product = arith::MulIOp::create(b, lhs, rhs);
  Value shifted = arith::ShRUIOp::create(
      b, product,
      createScalarOrSplatConstant(b, b.getLoc(), wide, element.getWidth()));
  Value low = arith::TruncIOp::create(b, type, product);
  Value high = arith::TruncIOp::create(b, type, shifted);
  rewriter.replaceOp(op, {low, high});
}

LogicalResult tileir::normalizeInput(RewriterBase &rewriter, ModuleOp module) {
  WalkResult checks = module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op == module)
      return WalkResult::advance();
    // The parser gives no location to the body of a named linalg op.
    if (isa<UnknownLoc>(op->getLoc()))
      op->setLoc(op->getParentOp()->getLoc());
    return WalkResult(checkSupported(op));
  });
  if (checks.wasInterrupted() || failed(replaceAffineLayouts(module)) ||
      failed(inlineTileCalls(rewriter, module)))
    return failure();

  serializeOddParallelLoops(rewriter, module);
  expandContractions(rewriter, module);
  module.walk([&](Operation *any) {
    rewriter.setInsertionPoint(any);
    TypeSwitch<Operation *>(any)
        .Case([&](linalg::SoftmaxOp op) { moveToTensors(rewriter, op); })
        .Case([&](vector::MaskOp op) { distinguishMaskedOp(rewriter, op); })
        .Case<math::IPowIOp, math::FPowIOp>(
            [&](Operation *op) { replaceIndicesInPower(rewriter, op); })
        .Case(
            [&](arith::AddUIExtendedOp op) { expandExtendedSum(rewriter, op); })
        .Case([&](arith::MulSIExtendedOp op) {
          expandExtendedProduct<arith::ExtSIOp>(rewriter, op);
        })
        .Case([&](arith::MulUIExtendedOp op) {
          expandExtendedProduct<arith::ExtUIOp>(rewriter, op);
        });
  });
  return success();
}

namespace {
struct NormalizeInputPass
    : tileir::impl::NormalizeInputPassBase<NormalizeInputPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    if (failed(normalizeInput(rewriter, getOperation())))
      signalPassFailure();
  }
};
} // namespace
