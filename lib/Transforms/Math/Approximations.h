//===- Approximations.h - Math functions as arithmetic ----------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_MATH_APPROXIMATIONS_H
#define TILEIR_LIB_TRANSFORMS_MATH_APPROXIMATIONS_H

#include "FloatBuilder.h"
#include "Formats.h"

#include <cmath>
#include <limits>
#include <numbers>

namespace mlir::tileir {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

// ln 2 in two parts. The first is so short that its product with an exponent is
// exact, with or without a fused multiply-add.
inline constexpr double kLn2High = 0x1.62e4p-1;
inline constexpr double kLn2Low = 1.4286068203094173e-6;

/// The functions on f32 or f64, and vectors of them.
class Approximations : FloatBuilder {
public:
  /// With `hasLibm`, rare arguments may be left to the library.
  Approximations(OpBuilder &builder, Location loc, Type type, bool hasLibm)
      : FloatBuilder(builder, loc, type),
        format(isDouble() ? kDoubleFormat : kSingleFormat), hasLibm(hasLibm) {}

  // Exponential.cpp
  Value exp(Value x);
  Value exp2(Value x);
  Value expm1(Value x);
  Value tanh(Value x);
  Value cosh(Value x);
  Value sinh(Value x);
  Value erf(Value x);
  Value log(Value x);
  Value log2(Value x);
  Value log10(Value x);
  Value log1p(Value x);
  Value atanh(Value x);
  Value asinh(Value x);
  Value acosh(Value x);
  Value erfc(Value x);

  // Circular.cpp. The first three branch for huge arguments.
  Value sin(Value x);
  Value cos(Value x);
  Value tan(Value x);
  Value asin(Value x);
  Value acos(Value x);
  Value atan(Value x);
  Value atan2(Value y, Value x);

  // Power.cpp
  Value pow(Value x, Value y);
  Value cbrt(Value x);
  /// Exact, with a loop.
  Value remainder(Value x, Value y);

private:
  /// An integer n as a float, and a power of two made from it.
  struct Rounded {
    Value value, power;
  };

  bool isDouble() const { return getElementTypeOrSelf(type).isF64(); }
  /// The same functions on f64, with as many lanes.
  Approximations onDoubles() {
    return {builder, loc, withElementType(type, builder.getF64Type()), hasLibm};
  }
  Value convert(Value x) {
    if (x.getType() == type)
      return x;
    return isDouble() ? make<arith::ExtFOp>(type, x)
                      : make<arith::TruncFOp>(type, x);
  }

  /// Past this, 1 vanishes beside e^x.
  double saturation() const {
    return (format.fractionBits + 4) * std::numbers::ln2;
  }

  /// n = round(x * factor), and 2^(n + powerShift). Adding a large number
  /// rounds, and leaves the power's biased exponent in the low bits.
  Rounded roundProduct(Value x, double factor, int powerShift = 0);
  /// x + n * factor * ln 2. The parts come in the order that rounds least: a
  /// subtraction cancels, and an addition grows.
  Value addMultipleOfLn2(Value x, Value n, double factor);
  /// e^x as the product of e^r 2^n and 2^n, where x = 2n ln 2 + r. That product
  /// overflows and underflows by itself, which saves more than the wider range
  /// of r costs.
  std::pair<Value, Value> expFactors(Value x);
  /// e^x / 2, which is finite for a little longer than e^x.
  Value halfExp(Value x);
  /// (e^(scale r) - 1) / scale, for |scale r| <= ln 2 / 2.
  Value expm1NearZero(Value r, double scale = 1);
  /// (e^(scale x) - 1) / scale, for |scale x| up to about `saturation`. One
  /// step of reduction serves callers that flatten out as x grows.
  Value scaledExpm1(Value x, double scale);
  /// n and m, where x = 2^n m and m is within a factor of sqrt(2) of 1.
  std::pair<Value, Value> splitExponent(Value x);
  /// That n, and ln m.
  std::pair<Value, Value> logTerms(Value x);
  /// `result` where x is positive and finite, and its logarithm elsewhere.
  Value withLogLimits(Value x, Value result);
  /// Like `expFactors`, but slower and more exact.
  std::pair<Value, Value> preciseExpFactors(Pair x);
  /// ln(1 + x), unless `isLarge`; then ln(2 (1 + large)).
  Value logOfSumOrDouble(Value x, Value isLarge, Value large);

  /// An angle of `quarters` times pi / 2, modulo four, plus `rest`.
  struct Angle {
    Value quarters, rest;
  };
  /// Both work on f64, for what was of the format `source`.
  Angle reduceModest(Value a, const FloatFormat &source);
  Angle reduceHuge(Value a, const FloatFormat &source);
  /// `finish` gets the quarter turns in |x|, and the sine and cosine of the
  /// rest.
  template <typename LibmOp>
  Value onCircle(Value x, function_ref<Value(Value, Value, Value)> finish);
  /// x + x z P(z), for z = x^2.
  Value oddPolynomial(ArrayRef<double> coefficients, Value x, Value z);
  /// `quarters` times pi / 2, less x.
  Value subtractFromQuarters(double quarters, Value x);
  /// The arcsine of |x| if `isSmall`, and else half its arccosine.
  Value asinOrHalfAcos(Value x, Value isSmall);

  /// ln x of a double, to 66 bits or more.
  Pair preciseLog(Value x);
  Value isInteger(Value x);

  const FloatFormat &format;
  bool hasLibm;
};

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_MATH_APPROXIMATIONS_H
