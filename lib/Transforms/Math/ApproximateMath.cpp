//===- ApproximateMath.cpp - Inline math functions ------------------------===//

#include "TileIR/Transforms/ApproximateMath.h"
#include "TileIR/Transforms/Passes.h"

#include "Approximations.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_APPROXIMATEMATHPASS
#include "TileIR/Transforms/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

/// Builds one result of an op from its operands.
using Form = std::function<Value(Approximations &, ValueRange)>;

static SmallVector<Form, 2> of(Value (Approximations::*function)(Value)) {
  return {[=](Approximations &math, ValueRange operands) {
    return (math.*function)(operands[0]);
  }};
}

static SmallVector<Form, 2> of(Value (Approximations::*function)(Value,
                                                                 Value)) {
  return {[=](Approximations &math, ValueRange operands) {
    return (math.*function)(operands[0], operands[1]);
  }};
}

/// A form for each result of `op`, or none.
static SmallVector<Form, 2> getForms(Operation *op) {
  using A = Approximations;
  return llvm::TypeSwitch<Operation *, SmallVector<Form, 2>>(op)
      .Case([](math::AcosOp) { return of(&A::acos); })
      .Case([](math::AcoshOp) { return of(&A::acosh); })
      .Case([](math::AsinOp) { return of(&A::asin); })
      .Case([](math::AsinhOp) { return of(&A::asinh); })
      .Case([](math::AtanOp) { return of(&A::atan); })
      .Case([](math::Atan2Op) { return of(&A::atan2); })
      .Case([](math::AtanhOp) { return of(&A::atanh); })
      .Case([](math::CbrtOp) { return of(&A::cbrt); })
      .Case([](math::CosOp) { return of(&A::cos); })
      .Case([](math::CoshOp) { return of(&A::cosh); })
      .Case([](math::ErfOp) { return of(&A::erf); })
      .Case([](math::ErfcOp) { return of(&A::erfc); })
      .Case([](math::ExpOp) { return of(&A::exp); })
      .Case([](math::Exp2Op) { return of(&A::exp2); })
      .Case([](math::ExpM1Op) { return of(&A::expm1); })
      .Case([](math::LogOp) { return of(&A::log); })
      .Case([](math::Log10Op) { return of(&A::log10); })
      .Case([](math::Log1pOp) { return of(&A::log1p); })
      .Case([](math::Log2Op) { return of(&A::log2); })
      .Case([](math::PowFOp) { return of(&A::pow); })
      .Case([](math::SinOp) { return of(&A::sin); })
      .Case([](math::SinhOp) { return of(&A::sinh); })
      .Case([](math::TanOp) { return of(&A::tan); })
      .Case([](math::TanhOp) { return of(&A::tanh); })
      .Case([](math::SincosOp) {
        return SmallVector<Form, 2>{of(&A::sin)[0], of(&A::cos)[0]};
      })
      .Case([](arith::RemFOp) { return of(&A::remainder); })
      .Default([](Operation *) { return SmallVector<Form, 2>(); });
}

/// Whether `op` may be inlined though libm has it, and gains by that.
static bool beatsLibm(Operation *op) {
  arith::FastMathFlagsAttr flags =
      cast<arith::ArithFastMathInterface>(op).getFastMathFlagsAttr();
  if (!flags || isa<arith::RemFOp>(op) ||
      !bitEnumContainsAll(flags.getValue(), arith::FastMathFlags::afn))
    return false;
  // These win only by sharing their work among lanes, and a power needs many.
  auto vector = dyn_cast<VectorType>(op->getResult(0).getType());
  int64_t lanes = vector ? vector.getNumElements() : 1;
  if (isa<math::PowFOp>(op))
    return lanes >= (getElementTypeOrSelf(op->getResult(0)).isF64() ? 4 : 8);
  return lanes > 1 || !isa<math::AcoshOp, math::CosOp, math::ErfcOp,
                           math::SinOp, math::SincosOp>(op);
}

LogicalResult tileir::approximateMath(RewriterBase &rewriter, Operation *op,
                                      Libm libm) {
  SmallVector<Form, 2> forms = getForms(op);
  if (forms.empty())
    return rewriter.notifyMatchFailure(op, "has no approximation");
  if (libm == Libm::Present && !beatsLibm(op))
    return rewriter.notifyMatchFailure(op, "lacks afn, or is faster in libm");
  Type type = op->getResult(0).getType(), element = getElementTypeOrSelf(type);
  bool isHalf = element.isF16() || element.isBF16();
  if (isa<TensorType>(type) || !(isHalf || element.isF32() || element.isF64()))
    return rewriter.notifyMatchFailure(op, "has an unsupported type");

  Location loc = op->getLoc();
  rewriter.setInsertionPoint(op);
  Type working = isHalf ? withElementType(type, rewriter.getF32Type()) : type;
  SmallVector<Value> operands(op->getOperands()), results;
  if (isHalf)
    for (Value &operand : operands)
      operand = arith::ExtFOp::create(rewriter, loc, working, operand);
  Approximations math(rewriter, loc, working, libm == Libm::Present);
  for (const Form &form : forms) {
    Value &result = results.emplace_back(form(math, operands));
    if (isHalf)
      result = arith::TruncFOp::create(rewriter, loc, type, result);
  }
  rewriter.replaceOp(op, results);
  return success();
}

namespace {
struct ApproximateMath
    : OpInterfaceRewritePattern<arith::ArithFastMathInterface> {
  ApproximateMath(MLIRContext *context, Libm libm)
      : OpInterfaceRewritePattern(context), libm(libm) {}

  LogicalResult matchAndRewrite(arith::ArithFastMathInterface op,
                                PatternRewriter &rewriter) const override {
    return approximateMath(rewriter, op, libm);
  }

  Libm libm;
};

struct ApproximateMathPass
    : tileir::impl::ApproximateMathPassBase<ApproximateMathPass> {
  using Base::Base;

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateApproximateMathPatterns(patterns,
                                    noLibm ? Libm::Absent : Libm::Present);
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace

void tileir::populateApproximateMathPatterns(RewritePatternSet &patterns,
                                             Libm libm) {
  patterns.add<ApproximateMath>(patterns.getContext(), libm);
}
