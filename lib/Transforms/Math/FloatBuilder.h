//===- FloatBuilder.h - Arithmetic that LLVM may not reorder ----*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_MATH_FLOATBUILDER_H
#define TILEIR_LIB_TRANSFORMS_MATH_FLOATBUILDER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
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
  Value integer(int64_t value) {
    return splat(bitsType,
                 builder.getIntegerAttr(getElementTypeOrSelf(bitsType), value));
  }

  Value add(Value x, Value y) { return make<arith::AddFOp>(x, y); }
  Value sub(Value x, Value y) { return make<arith::SubFOp>(x, y); }
  Value mul(Value x, Value y) { return make<arith::MulFOp>(x, y); }
  Value div(Value x, Value y) { return make<arith::DivFOp>(x, y); }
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

private:
  Value splat(Type resultType, TypedAttr element) {
    if (auto vector = dyn_cast<VectorType>(resultType))
      element = DenseElementsAttr::get(vector, ArrayRef<Attribute>(element));
    return make<arith::ConstantOp>(element);
  }

  OpBuilder &builder;
  Location loc;
  Type type, bitsType;
};

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_MATH_FLOATBUILDER_H
