//===- FloatBuilder.h - Arithmetic that LLVM may not reorder ----*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_MATH_FLOATBUILDER_H
#define TILEIR_LIB_TRANSFORMS_MATH_FLOATBUILDER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::tileir {

/// `type`, a scalar or a vector, with elements of type `element`.
inline Type withElementType(Type type, Type element) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.clone(element) : element;
}

/// Builds ops on one float type, scalar or vector, and on its bits. Range
/// reductions depend on each rounding, so no op gets a fast-math flag but for
/// the `contract` in `madd`.
class FloatBuilder {
public:
  FloatBuilder(OpBuilder &builder, Location loc, Type type)
      : builder(builder), loc(loc), type(type),
        bitsType(withElementType(
            type, builder.getIntegerType(
                      getElementTypeOrSelf(type).getIntOrFloatBitWidth()))) {}

protected:
  template <typename Op, typename... Args>
  Value make(Args... args) {
    return Op::create(builder, loc, args...);
  }

  Value number(double value) {
    return splat(type, builder.getFloatAttr(getElementTypeOrSelf(type), value));
  }
  Value integer(int64_t value) { return integer(value, bitsType); }
  /// Of the scalar or vector type `like`.
  Value integer(int64_t value, Type like) {
    return splat(like,
                 builder.getIntegerAttr(getElementTypeOrSelf(like), value));
  }
  Type getIntegerType(unsigned width) {
    return withElementType(type, builder.getIntegerType(width));
  }

  Value add(Value x, Value y) { return make<arith::AddFOp>(x, y); }
  Value sub(Value x, Value y) { return make<arith::SubFOp>(x, y); }
  Value mul(Value x, Value y) { return make<arith::MulFOp>(x, y); }
  Value div(Value x, Value y) { return make<arith::DivFOp>(x, y); }
  Value neg(Value x) { return make<arith::NegFOp>(x); }
  Value sqrt(Value x) { return make<math::SqrtOp>(x); }
  Value abs(Value x) { return make<math::AbsFOp>(x); }
  Value copySign(Value x, Value sign) {
    return make<math::CopySignOp>(x, sign);
  }

  /// x * y + z, fused where the processor can. `math.fma` would be a call to
  /// libm where it cannot.
  Value madd(Value x, Value y, Value z) {
    constexpr auto contract = arith::FastMathFlags::contract;
    return make<arith::AddFOp>(make<arith::MulFOp>(x, y, contract), z,
                               contract);
  }

  Value polynomial(ArrayRef<double> coefficients, Value x) {
    Value sum = number(coefficients.back());
    for (double coefficient : llvm::reverse(coefficients.drop_back()))
      sum = madd(sum, x, number(coefficient));
    return sum;
  }

  /// A number held as a rounded part and what the rounding lost.
  struct Pair {
    Value high, low;
  };
  /// For an `x` that is 0 or has no smaller exponent than `y`.
  Pair addOrdered(Value x, Value y) {
    Value sum = add(x, y);
    return {sum, add(sub(x, sum), y)};
  }
  /// Halves of the factors multiply exactly, fused or not.
  Pair mulExactly(Value x, Value y) {
    unsigned precision =
        cast<FloatType>(getElementTypeOrSelf(type)).getFPMantissaWidth();
    Value mask = integer(-(int64_t(1) << (precision + 1) / 2));
    auto halve = [&](Value whole) -> Pair {
      Value high = fromBits(make<arith::AndIOp>(toBits(whole), mask));
      return {high, sub(whole, high)};
    };
    Pair a = halve(x), b = halve(y);
    Value product = mul(x, y), lost = madd(a.high, b.high, neg(product));
    lost = madd(a.low, b.high, madd(a.high, b.low, lost));
    return {product, madd(a.low, b.low, lost)};
  }

  /// The comparisons are all false for a NaN.
  Value isBelow(Value x, double bound) {
    return make<arith::CmpFOp>(arith::CmpFPredicate::OLT, x, number(bound));
  }
  Value isAbove(Value x, double bound) {
    return make<arith::CmpFOp>(arith::CmpFPredicate::OGT, x, number(bound));
  }
  Value equals(Value x, double value) {
    return make<arith::CmpFOp>(arith::CmpFPredicate::OEQ, x, number(value));
  }
  Value isLess(Value x, Value y) {
    return make<arith::CmpFOp>(arith::CmpFPredicate::OLT, x, y);
  }
  Value equals(Value x, Value y) {
    return make<arith::CmpFOp>(arith::CmpFPredicate::OEQ, x, y);
  }
  Value isEitherNaN(Value x, Value y) {
    return make<arith::CmpFOp>(arith::CmpFPredicate::UNO, x, y);
  }
  Value hasSignBit(Value x) {
    return make<arith::CmpIOp>(arith::CmpIPredicate::slt, toBits(x),
                               integer(0));
  }
  Value hasBit(Value bits, int64_t mask) {
    return make<arith::CmpIOp>(
        arith::CmpIPredicate::ne,
        make<arith::AndIOp>(bits, integer(mask, bits.getType())),
        integer(0, bits.getType()));
  }
  /// Whether `condition` holds in some lane.
  Value isAny(Value condition) {
    auto vector = dyn_cast<VectorType>(condition.getType());
    if (!vector)
      return condition;
    if (vector.getRank() != 1)
      condition = make<vector::ShapeCastOp>(
          VectorType::get(vector.getNumElements(), vector.getElementType(),
                          vector.isScalable()),
          condition);
    return make<vector::ReductionOp>(vector::CombiningKind::OR, condition);
  }
  Value select(Value condition, Value x, Value y) {
    return make<arith::SelectOp>(condition, x, y);
  }

  /// Keeps a NaN, and unlike `arith.minimumf` is one instruction on x86.
  Value atMost(Value x, double bound) {
    return select(isAbove(x, bound), number(bound), x);
  }
  Value clamp(Value x, double low, double high) {
    return atMost(select(isBelow(x, low), number(low), x), high);
  }

  Value toBits(Value x) { return make<arith::BitcastOp>(bitsType, x); }
  Value fromBits(Value bits) { return make<arith::BitcastOp>(type, bits); }

  /// Goes through i32, since AVX2 cannot convert vectors of i64.
  Value fromSmallInteger(Value value) {
    Type narrow = withElementType(type, builder.getI32Type());
    if (narrow != bitsType)
      value = make<arith::TruncIOp>(narrow, value);
    return make<arith::SIToFPOp>(type, value);
  }

  OpBuilder &builder;
  Location loc;
  Type type, bitsType;

private:
  Value splat(Type resultType, TypedAttr element) {
    if (auto vector = dyn_cast<VectorType>(resultType))
      element = DenseElementsAttr::get(vector, ArrayRef<Attribute>(element));
    return make<arith::ConstantOp>(element);
  }
};

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_MATH_FLOATBUILDER_H
