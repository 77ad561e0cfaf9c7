//===- ApproximateMath.cpp - Inline math functions ------------------------===//

#include "TileIR/Transforms/ApproximateMath.h"
#include "TileIR/Transforms/Passes.h"

#include "FloatBuilder.h"
#include "Formats.h"

#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>
#include <limits>
#include <numbers>

namespace mlir::tileir {
#define GEN_PASS_DEF_APPROXIMATEMATHPASS
#include "TileIR/Transforms/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;
using std::numbers::ln2;
using std::numbers::log2e;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// ln 2 in two parts. The first is so short that its product with an exponent is
// exact, with or without a fused multiply-add.
constexpr double kLn2High = 0x1.62e4p-1;
constexpr double kLn2Low = 1.4286068203094173e-6;

namespace {
/// The functions on f32 or f64, and vectors of them.
class Approximations : FloatBuilder {
public:
  Approximations(OpBuilder &builder, Location loc, Type type)
      : FloatBuilder(builder, loc, type),
        format(getElementTypeOrSelf(type).isF64() ? kDoubleFormat
                                                  : kSingleFormat) {}

  Value exp(Value x) {
    auto [partial, power] = expFactors(x);
    return mul(partial, power);
  }

  Value exp2(Value x) {
    // Two powers of two, since one could not overflow or underflow gradually.
    double limit = 2 * (format.exponentBias - 1);
    x = clamp(x, -limit, limit);
    Rounded first = roundProduct(x, 0.5);
    Value rest = sub(x, first.value);
    Rounded second = roundProduct(rest, 1);
    Value r = mul(sub(rest, second.value), number(ln2));
    return mul(madd(expm1NearZero(r), first.power, first.power), second.power);
  }

  Value expm1(Value x) {
    // Half the result, as 2^n itself overflows a little before the result does.
    Value bounded = clamp(x, -saturation(), (format.exponentBias + 1.25) * ln2);
    Rounded n = roundProduct(bounded, log2e, /*powerShift=*/-1);
    Value r = addMultipleOfLn2(bounded, n.value, -1);
    Value half = madd(n.power, expm1NearZero(r), sub(n.power, number(0.5)));
    Value isTiny = isBelow(abs(x), std::ldexp(1, -format.fractionBits - 1));
    return select(isTiny, x, add(half, half));
  }

  Value tanh(Value x) {
    // With h = (e^2x - 1) / 2, tanh x = h / (h + 1), and nothing cancels.
    Value h = scaledExpm1(atMost(abs(x), saturation() / 2), 2);
    return copySign(div(h, add(h, number(1))), x);
  }

  Value cosh(Value x) {
    Value half = halfExp(abs(x));
    return add(half, div(number(0.25), half));
  }

  Value sinh(Value x) {
    Value a = abs(x), t = expm1(a);
    Value small = mul(add(t, div(t, add(t, number(1)))), number(0.5));
    return copySign(select(isBelow(a, saturation()), small, halfExp(a)), x);
  }

  Value erf(Value x) {
    Value a = atMost(abs(x), format.erfLimit);
    Value small = madd(a, polynomial(format.erfSmall, mul(a, a)), a);
    Value logOfRest = polynomial(format.erfLarge, sub(a, number(1)));
    Value minusLarge = scaledExpm1(logOfRest, 1);
    return copySign(select(isBelow(a, 1), small, minusLarge), x);
  }

  Value log(Value x) {
    auto [exponent, logOfRest] = logTerms(x);
    return withLogLimits(x, addMultipleOfLn2(logOfRest, exponent, 1));
  }

  Value log2(Value x) {
    auto [exponent, logOfRest] = logTerms(x);
    return withLogLimits(x, madd(logOfRest, number(log2e), exponent));
  }

  Value log10(Value x) { return mul(log(x), number(std::numbers::log10e)); }

  Value log1p(Value x) {
    // What rounding 1 + x loses is put back, to first order.
    Value sum = add(x, number(1));
    Value lost = div(sub(x, sub(sum, number(1))), sum);
    auto [exponent, logOfRest] = logTerms(sum);
    Value result = addMultipleOfLn2(add(logOfRest, lost), exponent, 1);
    return select(equals(sum, 1), x, withLogLimits(sum, result));
  }

  Value atanh(Value x) {
    Value a = abs(x);
    Value twice = log1p(div(add(a, a), sub(number(1), a)));
    return copySign(mul(twice, number(0.5)), x);
  }

private:
  /// An integer n as a float, and a power of two made from it.
  struct Rounded {
    Value value, power;
  };

  /// Past this, 1 vanishes beside e^x.
  double saturation() const { return (format.fractionBits + 4) * ln2; }

  /// n = round(x * factor), and 2^(n + powerShift). Adding a large number
  /// rounds, and leaves the power's biased exponent in the low bits.
  Rounded roundProduct(Value x, double factor, int powerShift = 0) {
    Value large = number(std::ldexp(1.5, format.fractionBits) +
                         format.exponentBias + powerShift);
    Value sum = madd(x, number(factor), large);
    Value bits = make<arith::ShLIOp>(toBits(sum), integer(format.fractionBits));
    return {sub(sum, large), fromBits(bits)};
  }

  /// x + n * factor * ln 2. The parts come in the order that rounds least: a
  /// subtraction cancels, and an addition grows.
  Value addMultipleOfLn2(Value x, Value n, double factor) {
    auto [first, second] = factor < 0 ? std::pair(kLn2High, kLn2Low)
                                      : std::pair(kLn2Low, kLn2High);
    x = madd(n, number(factor * first), x);
    return madd(n, number(factor * second), x);
  }

  /// e^x as the product of e^r 2^n and 2^n, where x = 2n ln 2 + r. That product
  /// overflows and underflows by itself, which saves more than the wider range
  /// of r costs.
  std::pair<Value, Value> expFactors(Value x) {
    double limit = 2 * format.exponentBias * ln2;
    x = clamp(x, -limit, limit);
    Rounded n = roundProduct(x, log2e / 2);
    Value r = addMultipleOfLn2(x, n.value, -2);
    Value expOfR = madd(polynomial(format.exp, r), r, number(1));
    return {mul(expOfR, n.power), n.power};
  }

  /// e^x / 2, which is finite for a little longer than e^x.
  Value halfExp(Value x) {
    auto [partial, power] = expFactors(x);
    return mul(partial, mul(power, number(0.5)));
  }

  /// (e^(scale r) - 1) / scale, for |scale r| <= ln 2 / 2.
  Value expm1NearZero(Value r, double scale = 1) {
    SmallVector<double> coefficients;
    for (auto [degree, coefficient] : llvm::enumerate(format.expm1))
      coefficients.push_back(coefficient * std::pow(scale, degree + 1));
    return madd(polynomial(coefficients, r), mul(r, r), r);
  }

  /// (e^(scale x) - 1) / scale, for |scale x| up to about `saturation`. One
  /// step of reduction serves callers that flatten out as x grows.
  Value scaledExpm1(Value x, double scale) {
    Rounded n = roundProduct(x, scale * log2e);
    Value r = madd(n.value, number(-ln2 / scale), x);
    Value offset = madd(n.power, number(1 / scale), number(-1 / scale));
    return madd(n.power, expm1NearZero(r, scale), offset);
  }

  /// n and ln m, where x = 2^n m and m is within a factor of sqrt(2) of 1.
  std::pair<Value, Value> logTerms(Value x) {
    int width = format.fractionBits;
    Value isSubnormal = isBelow(x, std::ldexp(1, 1 - format.exponentBias));
    Value bits =
        toBits(select(isSubnormal, mul(x, number(std::ldexp(1, width))), x));
    Value lowest = toBits(number(std::numbers::sqrt2 / 2));
    Value n =
        make<arith::ShRSIOp>(make<arith::SubIOp>(bits, lowest), integer(width));
    Value m = fromBits(
        make<arith::SubIOp>(bits, make<arith::ShLIOp>(n, integer(width))));
    Value exponent = fromSmallInteger(n);
    exponent = select(isSubnormal, sub(exponent, number(width)), exponent);

    // ln(1 + f) = 2 atanh(s) with s = f / (2 + f). Writing 2s as f - sf keeps
    // the rounding of s out of the leading term.
    Value f = sub(m, number(1));
    Value s = div(f, add(f, number(2)));
    Value z = mul(s, s);
    Value tail = madd(z, polynomial(format.log, z), make<arith::NegFOp>(f));
    return {exponent, madd(s, tail, f)};
  }

  /// `result` where x is positive and finite, and its logarithm elsewhere.
  Value withLogLimits(Value x, Value result) {
    result = select(isBelow(x, kInfinity), result, x);
    result = select(equals(x, 0), number(-kInfinity), result);
    Value nan = number(std::numeric_limits<double>::quiet_NaN());
    return select(isBelow(x, 0), nan, result);
  }

  const FloatFormat &format;
};
} // namespace

using Approximation = Value (Approximations::*)(Value);

static Approximation getApproximation(Operation *op) {
  return llvm::TypeSwitch<Operation *, Approximation>(op)
      .Case([](math::AtanhOp) { return &Approximations::atanh; })
      .Case([](math::CoshOp) { return &Approximations::cosh; })
      .Case([](math::ErfOp) { return &Approximations::erf; })
      .Case([](math::ExpOp) { return &Approximations::exp; })
      .Case([](math::Exp2Op) { return &Approximations::exp2; })
      .Case([](math::ExpM1Op) { return &Approximations::expm1; })
      .Case([](math::LogOp) { return &Approximations::log; })
      .Case([](math::Log10Op) { return &Approximations::log10; })
      .Case([](math::Log1pOp) { return &Approximations::log1p; })
      .Case([](math::Log2Op) { return &Approximations::log2; })
      .Case([](math::SinhOp) { return &Approximations::sinh; })
      .Case([](math::TanhOp) { return &Approximations::tanh; })
      .Default([](Operation *) { return nullptr; });
}

LogicalResult tileir::approximateMath(RewriterBase &rewriter, Operation *op) {
  Approximation approximation = getApproximation(op);
  if (!approximation)
    return rewriter.notifyMatchFailure(op, "has no approximation");
  arith::FastMathFlagsAttr flags =
      cast<arith::ArithFastMathInterface>(op).getFastMathFlagsAttr();
  if (!flags ||
      !bitEnumContainsAll(flags.getValue(), arith::FastMathFlags::afn))
    return rewriter.notifyMatchFailure(op, "lacks the afn flag");
  Value x = op->getOperand(0);
  Type type = x.getType(), element = getElementTypeOrSelf(type);
  bool isHalf = element.isF16() || element.isBF16();
  if (isa<TensorType>(type) || !(isHalf || element.isF32() || element.isF64()))
    return rewriter.notifyMatchFailure(op, "has an unsupported type");

  Location loc = op->getLoc();
  rewriter.setInsertionPoint(op);
  if (isHalf)
    x = arith::ExtFOp::create(rewriter, loc,
                              withElementType(type, rewriter.getF32Type()), x);
  Value result = (Approximations(rewriter, loc, x.getType()).*approximation)(x);
  if (isHalf)
    result = arith::TruncFOp::create(rewriter, loc, type, result);
  rewriter.replaceOp(op, result);
  return success();
}

namespace {
struct ApproximateMath
    : OpInterfaceRewritePattern<arith::ArithFastMathInterface> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(arith::ArithFastMathInterface op,
                                PatternRewriter &rewriter) const override {
    return approximateMath(rewriter, op);
  }
};

struct ApproximateMathPass
    : tileir::impl::ApproximateMathPassBase<ApproximateMathPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateApproximateMathPatterns(patterns);
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace

void tileir::populateApproximateMathPatterns(RewritePatternSet &patterns) {
  patterns.add<ApproximateMath>(patterns.getContext());
}
