//===- Circular.cpp - Sines, tangents and their inverses ------------------===//

#include "Approximations.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tileir;
using std::numbers::pi;

/// Below this, the number of quarter turns times a part of pi / 2 is exact.
static constexpr double kModestAngle = 1 << 20;
/// What the double nearest to pi / 2 lacks.
static constexpr double kHalfPiLow = 6.123233995736766e-17;

/// Cody and Waite's way: subtract the quarter turns part by part.
Approximations::Angle Approximations::reduceModest(Value a,
                                                   const FloatFormat &source) {
  Value large = number(std::ldexp(1.5, format.fractionBits));
  Value sum = madd(a, number(2 / pi), large), n = sub(sum, large);
  Value rest = madd(n, number(-kHalfPi[0]), a);
  if (&source != &format)
    return {toBits(sum), madd(n, number(-kHalfPi[1] - kHalfPi[2]), rest)};
  Pair first = addOrdered(rest, mul(n, number(-kHalfPi[1])));
  Pair second = addOrdered(first.high, mul(n, number(-kHalfPi[2])));
  Value lost = madd(n, number(-kHalfPi[3]), add(first.low, second.low));
  return {toBits(sum), add(second.high, lost)};
}

/// Payne and Hanek's way. Of the product of a = m 2^e and 2 / pi, only the part
/// below 4 counts, and 192 bits of 2 / pi give that to 2^-126.
Approximations::Angle Approximations::reduceHuge(Value a,
                                                 const FloatFormat &source) {
  auto shiftLeft = [&](Value x, int64_t bits) {
    return make<arith::ShLIOp>(x, integer(bits, x.getType()));
  };
  auto shiftRight = [&](Value x, int64_t bits) {
    return make<arith::ShRUIOp>(x, integer(bits, x.getType()));
  };
  auto keep = [&](Value x, int bits) {
    return make<arith::AndIOp>(x, integer((int64_t(1) << bits) - 1));
  };
  int width = format.fractionBits;
  Value m =
      make<arith::OrIOp>(keep(toBits(a), width), integer(int64_t(1) << width));
  // Where those bits start in the table: at the one worth 2^(1 - e).
  Value start = make<arith::AddIOp>(shiftRight(toBits(a), width),
                                    integer(62 - format.exponentBias - width));

  // A table in memory would be slow on a GPU, and a gather in a vector.
  SmallVector<Value> words;
  size_t lastWord = (62 + source.exponentBias - width) / 64;
  for (uint64_t word : kTwoOverPi.take_front(lastWord + 4))
    words.push_back(integer(word));
  for (size_t step = llvm::bit_floor(lastWord); step > 0; step /= 2) {
    Value skips = hasBit(start, 64 * step);
    for (size_t i = 0; i < step + 3 && i + step < words.size(); ++i)
      words[i] = select(skips, words[i + step], words[i]);
    words.truncate(step + 3);
  }
  Type wide = getIntegerType(128);
  Value shift = keep(start, 6);
  auto getWindow = [&](size_t i) {
    Value low = make<arith::ShRUIOp>(shiftRight(words[i + 1], 1),
                                     make<arith::SubIOp>(integer(63), shift));
    return make<arith::ExtUIOp>(
        wide, make<arith::OrIOp>(make<arith::ShLIOp>(words[i], shift), low));
  };
  m = make<arith::ExtUIOp>(wide, m);
  Value high = shiftLeft(getWindow(0), 64);
  high = make<arith::MulIOp>(m, make<arith::OrIOp>(high, getWindow(1)));
  Value turns = make<arith::AddIOp>(
      high, shiftRight(make<arith::MulIOp>(m, getWindow(2)), 64));

  // Two bits of quarter turns, and a signed fraction in three exact pieces.
  auto getWord = [&](int64_t from) {
    return make<arith::TruncIOp>(bitsType, shiftRight(turns, from));
  };
  auto toFloat = [&](Value piece, int from) {
    return mul(make<arith::SIToFPOp>(type, piece),
               number(std::ldexp(1, from - 126)));
  };
  Value top = make<arith::ShRSIOp>(getWord(62), integer(22));
  Pair fraction =
      addOrdered(toFloat(top, 84), toFloat(keep(getWord(42), 42), 42));
  Value low = add(fraction.low, toFloat(keep(getWord(0), 42), 0));
  Pair rest = mulExactly(fraction.high, number(pi / 2));
  low = madd(low, number(pi / 2),
             madd(fraction.high, number(kHalfPiLow), rest.low));
  return {shiftRight(make<arith::AddIOp>(getWord(125), integer(1)), 1),
          select(isBelow(a, kInfinity), add(rest.high, low), number(kNaN))};
}

Value Approximations::oddPolynomial(ArrayRef<double> coefficients, Value x,
                                    Value z) {
  return madd(mul(polynomial(coefficients, z), z), x, x);
}

template <typename LibmOp>
Value Approximations::onCircle(
    Value x, function_ref<Value(Value, Value, Value)> finish) {
  Approximations doubles = onDoubles();
  Value a = doubles.convert(abs(x)), isHuge = isAbove(abs(x), kModestAngle);
  // Only where some lane needs it, replaces the huge lanes of `values`.
  auto redoHuge = [&](ValueRange values, auto redo) {
    OpBuilder::InsertionGuard restore(builder);
    auto branch = scf::IfOp::create(builder, loc, values.getTypes(),
                                    isAny(isHuge), /*withElseRegion=*/true);
    builder.setInsertionPointToStart(branch.thenBlock());
    SmallVector<Value> results = redo();
    for (auto [result, modest] : llvm::zip(results, values))
      result = select(isHuge, result, modest);
    scf::YieldOp::create(builder, loc, results);
    builder.setInsertionPointToStart(branch.elseBlock());
    scf::YieldOp::create(builder, loc, values);
    return branch.getResults();
  };

  Angle angle = doubles.reduceModest(a, format);
  if (!hasLibm) {
    ValueRange redone = redoHuge({angle.quarters, angle.rest}, [&] {
      Angle huge = doubles.reduceHuge(a, format);
      return SmallVector<Value>{huge.quarters, huge.rest};
    });
    angle = {redone[0], redone[1]};
  }
  Value r = convert(angle.rest), z = mul(r, r);
  Value sine = oddPolynomial(format.sin, r, z);
  Value cosine =
      madd(madd(polynomial(format.cos, z), z, number(-0.5)), z, number(1));
  Value result =
      finish(isDouble() ? angle.quarters
                        : make<arith::TruncIOp>(bitsType, angle.quarters),
             sine, cosine);
  if (!hasLibm)
    return result;
  return redoHuge(result, [&] { return SmallVector<Value>{make<LibmOp>(x)}; })
      .front();
}

Value Approximations::sin(Value x) {
  return onCircle<math::SinOp>(x, [&](Value n, Value sine, Value cosine) {
    Value size = select(hasBit(n, 1), cosine, sine);
    return select(make<arith::XOrIOp>(hasBit(n, 2), hasSignBit(x)), neg(size),
                  size);
  });
}

Value Approximations::cos(Value x) {
  return onCircle<math::CosOp>(x, [&](Value n, Value sine, Value cosine) {
    Value size = select(hasBit(n, 1), neg(sine), cosine);
    return select(hasBit(n, 2), neg(size), size);
  });
}

Value Approximations::tan(Value x) {
  return onCircle<math::TanOp>(x, [&](Value n, Value sine, Value cosine) {
    Value isOdd = hasBit(n, 1);
    Value size =
        div(select(isOdd, neg(cosine), sine), select(isOdd, sine, cosine));
    return select(hasSignBit(x), neg(size), size);
  });
}

Value Approximations::subtractFromQuarters(double quarters, Value x) {
  double high = isDouble() ? pi / 2 : double(float(pi / 2));
  double low = pi / 2 - high + kHalfPiLow;
  return sub(number(quarters * high), sub(x, number(quarters * low)));
}

Value Approximations::asinOrHalfAcos(Value x, Value isSmall) {
  Value a = abs(x);
  Value z = select(isSmall, mul(a, a), madd(a, number(-0.5), number(0.5)));
  return oddPolynomial(format.asin, select(isSmall, a, sqrt(z)), z);
}

Value Approximations::asin(Value x) {
  Value isSmall = isBelow(abs(x), 0.5), angle = asinOrHalfAcos(x, isSmall);
  return copySign(
      select(isSmall, angle, subtractFromQuarters(1, add(angle, angle))), x);
}

Value Approximations::acos(Value x) {
  Value isSmall = isBelow(abs(x), 0.5), angle = asinOrHalfAcos(x, isSmall);
  Value twice = add(angle, angle);
  return select(isSmall, subtractFromQuarters(1, copySign(angle, x)),
                select(isBelow(x, 0), subtractFromQuarters(2, twice), twice));
}

Value Approximations::atan(Value x) {
  Value a = abs(x), isSteep = isAbove(a, 1);
  Value slope = select(isSteep, div(number(1), a), a);
  Value angle = oddPolynomial(format.atan, slope, mul(slope, slope));
  return copySign(select(isSteep, subtractFromQuarters(1, angle), angle), x);
}

Value Approximations::atan2(Value y, Value x) {
  Value rise = abs(y), run = abs(x), isSteep = isLess(run, rise);
  Value slope = div(select(isSteep, run, rise), select(isSteep, rise, run));
  // Two zeros, or two infinities, would divide to a NaN.
  slope =
      select(equals(rise, run), select(equals(run, 0), run, number(1)), slope);
  Value angle = oddPolynomial(format.atan, slope, mul(slope, slope));
  Value flat = select(hasSignBit(x), subtractFromQuarters(2, angle), angle);
  return copySign(
      select(isSteep, subtractFromQuarters(1, copySign(angle, x)), flat), y);
}
