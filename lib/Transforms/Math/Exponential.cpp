//===- Exponential.cpp - Exponentials and logarithms ----------------------===//

#include "Approximations.h"

using namespace mlir;
using namespace mlir::tileir;
using std::numbers::ln2;
using std::numbers::log2e;

Value Approximations::exp(Value x) {
  auto [partial, power] = expFactors(x);
  return mul(partial, power);
}

Value Approximations::exp2(Value x) {
  // Two powers of two, since one could not overflow or underflow gradually.
  double limit = 2 * (format.exponentBias - 1);
  x = clamp(x, -limit, limit);
  Rounded first = roundProduct(x, 0.5);
  Value rest = sub(x, first.value);
  Rounded second = roundProduct(rest, 1);
  Value r = mul(sub(rest, second.value), number(ln2));
  return mul(madd(expm1NearZero(r), first.power, first.power), second.power);
}

Value Approximations::expm1(Value x) {
  // Half the result, as 2^n itself overflows a little before the result does.
  Value bounded = clamp(x, -saturation(), (format.exponentBias + 1.25) * ln2);
  Rounded n = roundProduct(bounded, log2e, /*powerShift=*/-1);
  Value r = addMultipleOfLn2(bounded, n.value, -1);
  Value half = madd(n.power, expm1NearZero(r), sub(n.power, number(0.5)));
  Value isTiny = isBelow(abs(x), std::ldexp(1, -format.fractionBits - 1));
  return select(isTiny, x, add(half, half));
}

Value Approximations::tanh(Value x) {
  // With h = (e^2x - 1) / 2, tanh x = h / (h + 1), and nothing cancels.
  Value h = scaledExpm1(atMost(abs(x), saturation() / 2), 2);
  return copySign(div(h, add(h, number(1))), x);
}

Value Approximations::cosh(Value x) {
  Value half = halfExp(abs(x));
  return add(half, div(number(0.25), half));
}

Value Approximations::sinh(Value x) {
  Value a = abs(x), t = expm1(a);
  Value small = mul(add(t, div(t, add(t, number(1)))), number(0.5));
  return copySign(select(isBelow(a, saturation()), small, halfExp(a)), x);
}

Value Approximations::erf(Value x) {
  Value a = atMost(abs(x), format.erfLimit);
  Value small = madd(a, polynomial(format.erfSmall, mul(a, a)), a);
  Value logOfRest = polynomial(format.erfLarge, sub(a, number(1)));
  Value minusLarge = scaledExpm1(logOfRest, 1);
  return copySign(select(isBelow(a, 1), small, minusLarge), x);
}

Value Approximations::log(Value x) {
  auto [exponent, logOfRest] = logTerms(x);
  return withLogLimits(x, addMultipleOfLn2(logOfRest, exponent, 1));
}

Value Approximations::log2(Value x) {
  auto [exponent, logOfRest] = logTerms(x);
  return withLogLimits(x, madd(logOfRest, number(log2e), exponent));
}

Value Approximations::log10(Value x) {
  return mul(log(x), number(std::numbers::log10e));
}

Value Approximations::log1p(Value x) {
  // What rounding 1 + x loses is put back, to first order.
  Value sum = add(x, number(1));
  Value lost = div(sub(x, sub(sum, number(1))), sum);
  auto [exponent, logOfRest] = logTerms(sum);
  Value result = addMultipleOfLn2(add(logOfRest, lost), exponent, 1);
  return select(equals(sum, 1), x, withLogLimits(sum, result));
}

Value Approximations::atanh(Value x) {
  Value a = abs(x);
  Value twice = log1p(div(add(a, a), sub(number(1), a)));
  return copySign(mul(twice, number(0.5)), x);
}

Approximations::Rounded Approximations::roundProduct(Value x, double factor,
                                                     int powerShift) {
  Value large = number(std::ldexp(1.5, format.fractionBits) +
                       format.exponentBias + powerShift);
  Value sum = madd(x, number(factor), large);
  Value bits = make<arith::ShLIOp>(toBits(sum), integer(format.fractionBits));
  return {sub(sum, large), fromBits(bits)};
}

Value Approximations::addMultipleOfLn2(Value x, Value n, double factor) {
  auto [first, second] =
      factor < 0 ? std::pair(kLn2High, kLn2Low) : std::pair(kLn2Low, kLn2High);
  x = madd(n, number(factor * first), x);
  return madd(n, number(factor * second), x);
}

std::pair<Value, Value> Approximations::expFactors(Value x) {
  double limit = 2 * format.exponentBias * ln2;
  x = clamp(x, -limit, limit);
  Rounded n = roundProduct(x, log2e / 2);
  Value r = addMultipleOfLn2(x, n.value, -2);
  Value expOfR = madd(polynomial(format.exp, r), r, number(1));
  return {mul(expOfR, n.power), n.power};
}

Value Approximations::halfExp(Value x) {
  auto [partial, power] = expFactors(x);
  return mul(partial, mul(power, number(0.5)));
}

Value Approximations::expm1NearZero(Value r, double scale) {
  SmallVector<double> coefficients;
  for (auto [degree, coefficient] : llvm::enumerate(format.expm1))
    coefficients.push_back(coefficient * std::pow(scale, degree + 1));
  return madd(polynomial(coefficients, r), mul(r, r), r);
}

Value Approximations::scaledExpm1(Value x, double scale) {
  Rounded n = roundProduct(x, scale * log2e);
  Value r = madd(n.value, number(-ln2 / scale), x);
  Value offset = madd(n.power, number(1 / scale), number(-1 / scale));
  return madd(n.power, expm1NearZero(r, scale), offset);
}

std::pair<Value, Value> Approximations::splitExponent(Value x) {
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
  return {exponent, m};
}

std::pair<Value, Value> Approximations::logTerms(Value x) {
  auto [exponent, m] = splitExponent(x);
  // ln(1 + f) = 2 atanh(s) with s = f / (2 + f). Writing 2s as f - sf keeps
  // the rounding of s out of the leading term.
  Value f = sub(m, number(1));
  Value s = div(f, add(f, number(2)));
  Value z = mul(s, s);
  Value tail = madd(z, polynomial(format.log, z), make<arith::NegFOp>(f));
  return {exponent, madd(s, tail, f)};
}

Value Approximations::withLogLimits(Value x, Value result) {
  result = select(isBelow(x, kInfinity), result, x);
  result = select(equals(x, 0), number(-kInfinity), result);
  return select(isBelow(x, 0), number(kNaN), result);
}

std::pair<Value, Value> Approximations::preciseExpFactors(Pair x) {
  double limit = 2 * (format.exponentBias - 2) * ln2;
  Value low = select(isBelow(abs(x.high), limit), x.low, number(0));
  Value high = clamp(x.high, -limit, limit);
  Rounded first = roundProduct(high, log2e / 2);
  Rounded second = roundProduct(madd(high, number(log2e), neg(first.value)), 1);
  Value r = addMultipleOfLn2(high, add(first.value, second.value), -1);
  return {madd(expm1NearZero(add(r, low)), first.power, first.power),
          second.power};
}

Value Approximations::erfc(Value x) {
  Value small =
      sub(number(1), madd(x, polynomial(format.erfSmall, mul(x, x)), x));
  Value a = atMost(abs(x), format.erfcLimit);
  Value q = div(sub(a, number(3)), add(a, number(3)));
  Value ratio = div(add(polynomial(format.erfc, q), number(1)),
                    madd(a, number(2), number(1)));
  auto [partial, power] = preciseExpFactors(mulExactly(neg(a), a));
  Value large = mul(mul(partial, ratio), power);
  return select(isBelow(a, 0.5), small,
                select(isBelow(x, 0), sub(number(2), large), large));
}

Value Approximations::logOfSumOrDouble(Value x, Value isLarge, Value large) {
  Value logarithm = log1p(select(isLarge, large, x));
  return select(isLarge, add(logarithm, number(ln2)), logarithm);
}

Value Approximations::asinh(Value x) {
  // Past the bound, 1 vanishes beside the square, which could overflow.
  Value a = abs(x), square = mul(a, a);
  Value isLarge = isAbove(a, std::ldexp(4, format.fractionBits / 2));
  Value excess = div(square, add(sqrt(add(square, number(1))), number(1)));
  return copySign(logOfSumOrDouble(add(a, excess), isLarge, sub(a, number(1))),
                  x);
}

Value Approximations::acosh(Value x) {
  Value t = sub(x, number(1));
  Value isLarge = isAbove(x, std::ldexp(4, format.fractionBits / 2));
  Value root = sqrt(madd(t, t, add(t, t)));
  return select(isBelow(x, 1), number(kNaN),
                logOfSumOrDouble(add(t, root), isLarge, t));
}
