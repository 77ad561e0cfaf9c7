//===- Power.cpp - Powers, roots and remainders ---------------------------===//

#include "Approximations.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tileir;

FloatBuilder::Pair Approximations::preciseLog(Value x) {
  auto multiply = [&](Pair a, Pair b) -> Pair {
    Pair product = mulExactly(a.high, b.high);
    return {product.high,
            madd(a.high, b.low, madd(a.low, b.high, product.low))};
  };
  // ln m = 2s + s^3 (2/3 + s^2 P(s^2)), with s = (m - 1) / (m + 1).
  auto [exponent, m] = splitExponent(x);
  Value f = sub(m, number(1));
  Pair divisor = addOrdered(number(2), f);
  Value rough = div(f, divisor.high);
  Pair back = mulExactly(rough, divisor.high);
  Value missed =
      madd(neg(rough), divisor.low, sub(sub(f, back.high), back.low));
  Pair s = {rough, div(missed, divisor.high)}, z = multiply(s, s);

  constexpr double twoThirdsLow = 0x1p-53 / 3;
  Pair factor =
      addOrdered(number(2.0 / 3), mul(z.high, polynomial(kPreciseLog, z.high)));
  factor.low = madd(z.low, number(kPreciseLog[0]),
                    add(factor.low, number(twoThirdsLow)));
  Pair tail = multiply(multiply(z, s), factor);
  Pair ofM = addOrdered(add(s.high, s.high), tail.high);
  Pair whole = addOrdered(mul(exponent, number(kLn2High)), ofM.high);
  Value low = add(madd(s.low, number(2), tail.low), add(ofM.low, whole.low));
  return addOrdered(whole.high, madd(exponent, number(kLn2Low), low));
}

/// True for an infinity too.
Value Approximations::isInteger(Value x) {
  double large = std::ldexp(1, format.fractionBits);
  Value a = atMost(abs(x), large);
  return equals(sub(add(a, number(large)), number(large)), a);
}

Value Approximations::pow(Value x, Value y) {
  // A larger exponent takes any base but 1 out of range all the same.
  Value a = abs(x), bounded = clamp(y, -0x1p70, 0x1p70), size;
  if (isDouble()) {
    Pair logarithm = preciseLog(a),
         product = mulExactly(logarithm.high, bounded);
    product.low = madd(logarithm.low, bounded, product.low);
    auto [partial, power] = preciseExpFactors(product);
    size = mul(partial, power);
  } else {
    Approximations doubles = onDoubles();
    auto [exponent, logOfRest] = doubles.logTerms(doubles.convert(a));
    Value logarithm =
        doubles.madd(exponent, doubles.number(std::numbers::ln2), logOfRest);
    size =
        convert(doubles.exp(doubles.mul(logarithm, doubles.convert(bounded))));
  }

  Value isZero = equals(a, 0);
  Value isLimit = make<arith::OrIOp>(isZero, equals(a, kInfinity));
  Value limit = select(make<arith::XOrIOp>(isZero, isBelow(y, 0)), number(0),
                       number(kInfinity));
  Value isWhole = isInteger(y);
  Value real = select(isWhole, size, select(isBelow(x, 0), number(kNaN), size));
  size = select(isLimit, limit, real);
  Value odd = select(isInteger(mul(y, number(0.5))), size, copySign(size, x));
  Value result =
      select(isEitherNaN(x, y), add(x, y), select(isWhole, odd, size));
  return select(make<arith::OrIOp>(equals(x, 1), equals(y, 0)), number(1),
                result);
}

Value Approximations::cbrt(Value x) {
  int width = format.fractionBits, third = (width + 2) / 3;
  Value isTiny = isBelow(abs(x), std::ldexp(1, 1 - format.exponentBias));
  Value a =
      mul(abs(x), select(isTiny, number(std::ldexp(1, 3 * third)), number(1)));

  // A third of the bits is a third of the exponent, and within 6% of the root.
  // Their upper half will do, and divides faster.
  int dropped = isDouble() ? 32 : 0;
  Type narrow = getIntegerType(32);
  Value bits = toBits(a);
  if (isDouble())
    bits =
        make<arith::TruncIOp>(narrow, make<arith::ShRUIOp>(bits, integer(32)));
  // Lowering the bias a little halves the error.
  int64_t bias =
      std::ldexp(format.exponentBias * 2.0 / 3 - 0.033, width - dropped);
  bits = make<arith::AddIOp>(make<arith::DivUIOp>(bits, integer(3, narrow)),
                             integer(bias, narrow));
  if (isDouble())
    bits =
        make<arith::ShLIOp>(make<arith::ExtUIOp>(bitsType, bits), integer(32));

  // Each of Newton's steps doubles the right bits.
  Value root = fromBits(bits);
  for (int right = 5; right < width + 3; right *= 2)
    root = madd(sub(div(a, mul(root, root)), root), number(1.0 / 3), root);
  root = mul(root, select(isTiny, number(std::ldexp(1, -third)), number(1)));
  Value isRegular = make<arith::AndIOp>(isAbove(a, 0), isBelow(a, kInfinity));
  return select(isRegular, copySign(root, x), x);
}

/// Long division of the significands, as many bits at a time as 64 hold.
Value Approximations::remainder(Value x, Value y) {
  int width = format.fractionBits;
  Type wide = getIntegerType(64);
  auto constant = [&](int64_t value) { return integer(value, wide); };
  struct Parts {
    Value significand, exponent;
  };
  auto takeApart = [&](Value positive) -> Parts {
    Value bits = toBits(positive);
    if (!isDouble())
      bits = make<arith::ExtUIOp>(wide, bits);
    // A subnormal has the exponent of the least normal, and no leading one.
    Value exponent = make<arith::MaxSIOp>(
        make<arith::ShRUIOp>(bits, constant(width)), constant(1));
    Value below = make<arith::SubIOp>(exponent, constant(1));
    return {
        make<arith::SubIOp>(bits, make<arith::ShLIOp>(below, constant(width))),
        exponent};
  };
  Value a = abs(x), b = abs(y);
  Value isDefined = make<arith::AndIOp>(isBelow(a, kInfinity), isAbove(b, 0));
  Parts dividend = takeApart(select(isDefined, a, number(1)));
  Parts divisor = takeApart(select(isDefined, b, number(1)));
  Value distance = make<arith::MaxSIOp>(
      make<arith::SubIOp>(dividend.exponent, divisor.exponent), constant(0));

  auto step = [&](OpBuilder &, Location, ValueRange state) {
    Value bits = make<arith::MinSIOp>(state[1], constant(63 - width));
    Value rest = make<arith::RemUIOp>(make<arith::ShLIOp>(state[0], bits),
                                      divisor.significand);
    Value left = make<arith::SubIOp>(state[1], bits);
    Value goesOn = isAny(
        make<arith::CmpIOp>(arith::CmpIPredicate::sgt, left, constant(0)));
    scf::ConditionOp::create(builder, loc, goesOn, ValueRange{rest, left});
  };
  auto again = [&](OpBuilder &, Location, ValueRange state) {
    scf::YieldOp::create(builder, loc, state);
  };
  Value rest = scf::WhileOp::create(builder, loc, TypeRange{wide, wide},
                                    ValueRange{dividend.significand, distance},
                                    step, again)
                   .getResult(0);

  Value power = make<arith::ShLIOp>(divisor.exponent, constant(width));
  if (!isDouble())
    power = make<arith::TruncIOp>(bitsType, power);
  Value size =
      mul(mul(make<arith::SIToFPOp>(type, rest), number(std::ldexp(1, -width))),
          fromBits(power));
  return select(isDefined, select(isLess(a, b), x, copySign(size, x)),
                number(kNaN));
}
