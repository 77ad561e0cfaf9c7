//===- DeviceMath.cpp - Math without a library ----------------------------===//

#include "TileIR/Conversion/NVVM.h"
#include "TileIR/Transforms/ApproximateMath.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tileir;

/// Whether LLVM makes exact PTX instructions of the math op.
static bool hasInstructions(Operation *op) {
  using namespace math;
  return isa<AbsFOp, AbsIOp, CeilOp, CopySignOp, CountLeadingZerosOp,
             CountTrailingZerosOp, CtPopOp, FloorOp, FmaOp, IsFiniteOp, IsNaNOp,
             RoundEvenOp, RoundOp, RsqrtOp, SqrtOp, TruncOp>(op);
}

static bool isWideFloat(Type type) {
  auto element = dyn_cast<FloatType>(getElementTypeOrSelf(type));
  return element && element.getWidth() > 64;
}

/// LLVM calls the compiler's runtime for these.
static bool convertsWideInteger(Operation *op) {
  auto isWide = [](Value value) {
    return getElementTypeOrSelf(value).getIntOrFloatBitWidth() > 64;
  };
  return isa<arith::FPToSIOp, arith::FPToUIOp, arith::SIToFPOp,
             arith::UIToFPOp>(op) &&
         (isWide(op->getOperand(0)) || isWide(op->getResult(0)));
}

static LogicalResult expand(RewriterBase &rewriter, Operation *op) {
  if (llvm::any_of(op->getResultTypes(), isWideFloat) ||
      llvm::any_of(op->getOperandTypes(), isWideFloat))
    return emitError(op->getLoc(), "a GPU has no floats wider than 64 bits");
  if (convertsWideInteger(op))
    return emitError(op->getLoc(), "a GPU cannot convert between floats and "
                                   "integers wider than 64 bits");
  // LLVM's remainder for PTX is wrong once the quotient is rounded.
  if (!isa<arith::RemFOp>(op) &&
      (!isa<math::MathDialect>(op->getDialect()) || hasInstructions(op)))
    return success();

  if (succeeded(approximateMath(rewriter, op, Libm::Absent)))
    return success();
  return emitError(op->getLoc(), "cannot compile '")
         << op->getName()
         << "' for a GPU: it has no instruction and no inline approximation";
}

LogicalResult tileir::expandDeviceMath(RewriterBase &rewriter,
                                       Operation *root) {
  WalkResult walk = root->walk(
      [&](Operation *op) -> WalkResult { return expand(rewriter, op); });
  return failure(walk.wasInterrupted());
}
