//===- MathToLibm.cpp - Math ops as libm computes them --------------------===//

#include "TileIR/Conversion/Lowering.h"
#include "TileIR/Conversion/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_MATHTOLIBMPASS
#include "TileIR/Conversion/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

/// The function for doubles that computes `op`. Exact ops, such as `sqrt` and
/// `floor`, have none here: LLVM makes instructions of them.
static StringRef getLibmName(Operation *op) {
  using namespace math;
  if (isa<PowFOp>(op))
    return "pow";
  if (isa<AcosOp, AcoshOp, AsinOp, AsinhOp, AtanOp, Atan2Op, AtanhOp, CbrtOp,
          CosOp, CoshOp, ErfOp, ErfcOp, ExpOp, Exp2Op, ExpM1Op, LogOp, Log10Op,
          Log1pOp, Log2Op, SinOp, SinhOp, TanOp, TanhOp>(op))
    return op->getName().stripDialect();
  return "";
}

static StringRef getLibmSuffix(Type type) {
  return type.isF32() ? "f" : type.isF80() ? "l" : type.isF128() ? "f128" : "";
}

static FailureOr<LLVM::LLVMFuncOp> declare(OpBuilder &b, ModuleOp module,
                                           Operation *op, Type type) {
  FailureOr<LLVM::LLVMFuncOp> function = LLVM::lookupOrCreateFn(
      b, module, (getLibmName(op) + getLibmSuffix(type)).str(),
      SmallVector<Type>(op->getNumOperands(), type), type);
  if (failed(function))
    return failure();
  function->setPassthroughAttr(b.getStrArrayAttr({"nobuiltin"}));
  function->setMemoryEffectsAttr(b.getAttr<LLVM::MemoryEffectsAttr>(
      SmallVector<LLVM::ModRefInfo>(6, LLVM::ModRefInfo::NoModRef)));
  function->setNoUnwind(true);
  function->setWillReturn(true);
  return function;
}

static Value callOnScalars(ImplicitLocOpBuilder &b, LLVM::LLVMFuncOp function,
                           SmallVector<Value> operands) {
  Type type = operands.front().getType();
  if (!type.isF16())
    return LLVM::CallOp::create(b, function, operands).getResult();
  for (Value &operand : operands)
    operand = arith::ExtFOp::create(b, b.getF32Type(), operand);
  return arith::TruncFOp::create(b, type, callOnScalars(b, function, operands));
}

static LogicalResult convertToCalls(RewriterBase &rewriter, ModuleOp module,
                                    Operation *op) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Type type = op->getResult(0).getType();
  Type element = getElementTypeOrSelf(type);
  FailureOr<LLVM::LLVMFuncOp> function =
      declare(b, module, op, element.isF16() ? b.getF32Type() : element);
  if (failed(function))
    return failure();
  if (type == element) {
    rewriter.replaceOp(op, callOnScalars(b, *function, op->getOperands()));
    return success();
  }

  auto vector = cast<VectorType>(type);
  SmallVector<int64_t> strides = computeStrides(vector.getShape());
  Value result = op->getOperand(0);
  for (int64_t lane : llvm::seq(vector.getNumElements())) {
    SmallVector<int64_t> position = delinearize(lane, strides);
    SmallVector<Value> operands;
    for (Value operand : op->getOperands())
      operands.push_back(vector::ExtractOp::create(b, operand, position));
    result = vector::InsertOp::create(b, callOnScalars(b, *function, operands),
                                      result, position);
  }
  rewriter.replaceOp(op, result);
  return success();
}

/// Expands the ops that neither libm nor upstream's conversion has.
static void expandComposite(RewriterBase &rewriter, Operation *op) {
  if (!isa<math::ClampFOp, math::IsInfOp, math::IsNormalOp, math::SincosOp>(op))
    return;
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Value value = op->getOperand(0);
  if (isa<math::SincosOp>(op))
    return rewriter.replaceOp(op, ValueRange{math::SinOp::create(b, value),
                                             math::CosOp::create(b, value)});
  if (auto clamp = dyn_cast<math::ClampFOp>(op)) {
    Value capped = arith::MinimumFOp::create(b, value, clamp.getMax());
    return rewriter.replaceOp(
        op, arith::MaximumFOp::create(b, capped, clamp.getMin()));
  }

  Value magnitude = math::AbsFOp::create(b, value);
  auto compare = [&](arith::CmpFPredicate predicate,
                     const APFloat &bound) -> Value {
    return arith::CmpFOp::create(
        b, predicate, magnitude,
        createScalarOrSplatConstant(b, b.getLoc(), value.getType(), bound));
  };
  const llvm::fltSemantics &semantics =
      cast<FloatType>(getElementTypeOrSelf(value)).getFloatSemantics();
  APFloat largest = APFloat::getLargest(semantics);
  if (isa<math::IsInfOp>(op))
    return rewriter.replaceOp(op, compare(arith::CmpFPredicate::OGT, largest));
  Value isFinite = compare(arith::CmpFPredicate::OLE, largest);
  Value isLarge = compare(arith::CmpFPredicate::OGE,
                          APFloat::getSmallestNormalized(semantics));
  rewriter.replaceOp(op, arith::AndIOp::create(b, isFinite, isLarge));
}

void tileir::expandCompositeMath(RewriterBase &rewriter, Operation *root) {
  root->walk([&](Operation *op) { expandComposite(rewriter, op); });
}

LogicalResult tileir::convertMathToLibm(RewriterBase &rewriter,
                                        ModuleOp module) {
  WalkResult walk = module.walk([&](Operation *op) -> WalkResult {
    return getLibmName(op).empty() ? success()
                                   : convertToCalls(rewriter, module, op);
  });
  return failure(walk.wasInterrupted());
}

namespace {
struct MathToLibmPass : tileir::impl::MathToLibmPassBase<MathToLibmPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    if (failed(convertMathToLibm(rewriter, getOperation())))
      signalPassFailure();
  }
};
} // namespace
