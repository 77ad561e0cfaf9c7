//===- ExpandFloats.cpp - Floats that processors lack ---------------------===//

#include "TileIR/Conversion/Lowering.h"
#include "TileIR/Conversion/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_EXPANDFLOATSPASS
#include "TileIR/Conversion/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;
using arith::CmpFPredicate;
using arith::CmpIPredicate;

static bool isEmulated(Type type) {
  auto element = dyn_cast<FloatType>(getElementTypeOrSelf(type));
  return element && (element.isBF16() || element.getWidth() <= 8);
}

/// LLVM cannot select `maximumf` or `minimumf` of these.
static bool isWiderThanDouble(Type type) {
  auto element = dyn_cast<FloatType>(getElementTypeOrSelf(type));
  return element && element.getWidth() > 64;
}

/// Upstream converts this one, which has neither sign nor mantissa.
static bool isScale(Type type) {
  return isa<Float8E8M0FNUType>(getElementTypeOrSelf(type));
}

static Type withElement(Type like, Type element) {
  auto vector = dyn_cast<VectorType>(like);
  return vector ? vector.clone(element) : element;
}

static unsigned getWidth(Type type) {
  return getElementTypeOrSelf(type).getIntOrFloatBitWidth();
}

static Type getBitsType(Type type) {
  return withElement(type, IntegerType::get(type.getContext(), getWidth(type)));
}

namespace {
/// The encoding of a float type: a sign bit, an exponent and a mantissa.
struct Format {
  explicit Format(Type scalarOrVector)
      : type(cast<FloatType>(getElementTypeOrSelf(scalarOrVector))),
        semantics(type.getFloatSemantics()), width(type.getWidth()),
        mantissaBits(APFloat::semanticsPrecision(semantics) - 1),
        minExponent(APFloat::semanticsMinExponent(semantics)),
        signBit(uint64_t(1) << (width - 1)) {}

  /// The bits of `value`, once rounded.
  uint64_t encode(double value) const {
    APFloat rounded(value);
    bool isInexact;
    rounded.convert(semantics, APFloat::rmNearestTiesToEven, &isInexact);
    return rounded.bitcastToAPInt().getZExtValue();
  }
  uint64_t getLargest() const {
    return APFloat::getLargest(semantics).bitcastToAPInt().getZExtValue();
  }
  /// Whether the bits of a negative zero mean NaN instead.
  bool lacksNegativeZero() const { return encode(-0.0) == 0; }

  FloatType type;
  const llvm::fltSemantics &semantics;
  int width, mantissaBits, minExponent;
  uint64_t signBit;
};

/// Converts between a narrow format and f32 or f64, lane by lane.
class Converter {
public:
  Converter(OpBuilder &builder, Location loc, Type narrowType, Type wideType)
      : b(loc, builder), narrow(narrowType), wide(wideType),
        narrowType(narrowType), wideType(wideType),
        narrowBitsType(getBitsType(narrowType)),
        bitsType(getBitsType(wideType)),
        shift(wide.mantissaBits - narrow.mantissaBits),
        rebias(int64_t(narrow.minExponent - wide.minExponent)
               << wide.mantissaBits),
        smallest(std::ldexp(1.0, narrow.minExponent - narrow.mantissaBits)) {}

  Value extend(Value value);
  /// Rounds to nearest, ties to even.
  Value truncate(Value value);

private:
  Value bits(uint64_t value) {
    return createScalarOrSplatConstant(b, b.getLoc(), bitsType,
                                       APInt(wide.width, value));
  }
  Value real(double value) {
    return arith::BitcastOp::create(b, wideType, bits(wide.encode(value)));
  }
  template <typename Op>
  Value apply(Value lhs, uint64_t rhs) {
    return Op::create(b, lhs, bits(rhs));
  }
  /// `lhs predicate rhs ? then : otherwise`
  Value choose(Value lhs, CmpIPredicate predicate, uint64_t rhs, Value then,
               Value otherwise) {
    return arith::SelectOp::create(
        b, arith::CmpIOp::create(b, predicate, lhs, bits(rhs)), then,
        otherwise);
  }

  ImplicitLocOpBuilder b;
  Format narrow, wide;
  Type narrowType, wideType, narrowBitsType, bitsType;
  int shift;
  /// What to add to the bits of an exponent to widen it. If nothing, the wide
  /// format's subnormals and infinities are the narrow one's too.
  uint64_t rebias;
  double smallest;
};
} // namespace

Value Converter::extend(Value value) {
  Value code = arith::ExtUIOp::create(
      b, bitsType, arith::BitcastOp::create(b, narrowBitsType, value));
  if (rebias == 0)
    return arith::BitcastOp::create(b, wideType,
                                    apply<arith::ShLIOp>(code, shift));

  Value magnitude = apply<arith::AndIOp>(code, narrow.signBit - 1);
  Value normal =
      apply<arith::AddIOp>(apply<arith::ShLIOp>(magnitude, shift), rebias);
  Value subnormal = arith::BitcastOp::create(
      b, bitsType,
      arith::MulFOp::create(b, arith::SIToFPOp::create(b, wideType, magnitude),
                            real(smallest)));
  Value result = choose(magnitude, CmpIPredicate::ult, 1 << narrow.mantissaBits,
                        subnormal, normal);

  Value nan = bits(wide.encode(NAN));
  result =
      choose(magnitude, CmpIPredicate::ugt, narrow.getLargest(), nan, result);
  if (APFloat::semanticsHasInf(narrow.semantics))
    result = choose(magnitude, CmpIPredicate::eq, narrow.encode(INFINITY),
                    bits(wide.encode(INFINITY)), result);
  if (narrow.lacksNegativeZero())
    result = choose(code, CmpIPredicate::eq, narrow.signBit, nan, result);

  Value sign = apply<arith::ShLIOp>(apply<arith::AndIOp>(code, narrow.signBit),
                                    wide.width - narrow.width);
  return arith::BitcastOp::create(b, wideType,
                                  arith::OrIOp::create(b, result, sign));
}

Value Converter::truncate(Value value) {
  Value raw = arith::BitcastOp::create(b, bitsType, value);
  Value magnitude = apply<arith::AndIOp>(raw, wide.signBit - 1);
  Value isOdd =
      apply<arith::AndIOp>(apply<arith::ShRUIOp>(magnitude, shift), 1);
  Value rounded = arith::AddIOp::create(
      b, magnitude,
      apply<arith::AddIOp>(isOdd, (uint64_t(1) << (shift - 1)) - 1));
  Value code =
      apply<arith::ShRUIOp>(apply<arith::SubIOp>(rounded, rebias), shift);

  if (rebias != 0) {
    // Adding this leaves the count of smallest steps in the low bits.
    double aligner = std::ldexp(smallest, wide.mantissaBits);
    Value sum = arith::AddFOp::create(
        b, arith::BitcastOp::create(b, wideType, magnitude), real(aligner));
    Value subnormal = apply<arith::SubIOp>(
        arith::BitcastOp::create(b, bitsType, sum), wide.encode(aligner));
    code = choose(magnitude, CmpIPredicate::ult,
                  wide.encode(std::ldexp(1.0, narrow.minExponent)), subnormal,
                  code);
    code =
        choose(code, CmpIPredicate::ugt, narrow.getLargest(),
               bits(narrow.encode(std::numeric_limits<double>::max())), code);
  }
  if (APFloat::semanticsHasNaN(narrow.semantics))
    code = choose(magnitude, CmpIPredicate::ugt, wide.encode(INFINITY),
                  bits(narrow.encode(NAN)), code);

  Value sign = apply<arith::ShRUIOp>(apply<arith::AndIOp>(raw, wide.signBit),
                                     wide.width - narrow.width);
  Value result = arith::OrIOp::create(b, code, sign);
  if (narrow.lacksNegativeZero())
    result = choose(code, CmpIPredicate::eq, 0, code, result);
  return arith::BitcastOp::create(
      b, narrowType, arith::TruncIOp::create(b, narrowBitsType, result));
}

/// Builds a conversion between any two float types.
static Value convert(OpBuilder &b, Location loc, Value value, Type type) {
  if (value.getType() == type)
    return value;
  if (getWidth(value.getType()) < getWidth(type))
    return arith::ExtFOp::create(b, loc, type, value);
  return arith::TruncFOp::create(b, loc, type, value);
}

static void expandConversion(RewriterBase &rewriter, Operation *op) {
  Location loc = op->getLoc();
  Value value = op->getOperand(0);
  Type type = op->getResult(0).getType();
  if (isScale(value.getType()) || isScale(type) ||
      (!isEmulated(value.getType()) && !isEmulated(type)))
    return;

  Type f32 = withElement(type, rewriter.getF32Type());
  if (isEmulated(value.getType()))
    value = Converter(rewriter, loc, value.getType(), f32).extend(value);
  if (isEmulated(type)) {
    Type wide = getWidth(value.getType()) <= 32
                    ? f32
                    : withElement(type, rewriter.getF64Type());
    value = convert(rewriter, loc, value, wide);
    value = Converter(rewriter, loc, type, wide).truncate(value);
  }
  rewriter.replaceOp(op, convert(rewriter, loc, value, type));
}

/// Folds the bits of a large 64-bit integer that f64 would round away into the
/// last that it keeps, so that only the rounding after that counts.
static Value makeExactInF64(ImplicitLocOpBuilder b, Value value,
                            bool isSigned) {
  auto constant = [&](int64_t number) {
    return createScalarOrSplatConstant(b, b.getLoc(), value.getType(), number);
  };
  Value lowBits = constant((1 << 11) - 1);
  Value sticky = arith::AddIOp::create(
      b, arith::AndIOp::create(b, value, lowBits), lowBits);
  Value folded = arith::AndIOp::create(
      b, arith::OrIOp::create(b, value, sticky), constant(-(1 << 11)));
  Value magnitude = isSigned ? math::AbsIOp::create(b, value) : value;
  Value isExact = arith::CmpIOp::create(b, CmpIPredicate::ult, magnitude,
                                        constant(int64_t(1) << 53));
  return arith::SelectOp::create(b, isExact, value, folded);
}

/// Does `op` on wider floats, and rounds its results.
static void widen(RewriterBase &rewriter, Operation *op) {
  Location loc = op->getLoc();
  // In f32, these would round twice.
  Type wide =
      isa<arith::SIToFPOp, arith::UIToFPOp, math::FmaOp, vector::FMAOp>(op)
          ? Type(rewriter.getF64Type())
          : rewriter.getF32Type();
  Operation *widened = op->clone();
  for (OpOperand &operand : widened->getOpOperands())
    if (Type type = operand.get().getType(); isEmulated(type))
      operand.set(
          convert(rewriter, loc, operand.get(), withElement(type, wide)));
  if (isa<arith::SIToFPOp, arith::UIToFPOp>(op) &&
      getWidth(op->getOperand(0).getType()) == 64)
    widened->setOperand(0, makeExactInF64({loc, rewriter}, op->getOperand(0),
                                          isa<arith::SIToFPOp>(op)));
  rewriter.insert(widened);

  SmallVector<Value> results(widened->getResults());
  for (Value &result : results) {
    if (Type type = result.getType(); isEmulated(type)) {
      result.setType(withElement(type, wide));
      result = convert(rewriter, loc, result, type);
    }
  }
  rewriter.replaceOp(op, results);
}

static double getIdentity(vector::CombiningKind kind) {
  switch (kind) {
  case vector::CombiningKind::ADD:
    return -0.0;
  case vector::CombiningKind::MUL:
    return 1;
  case vector::CombiningKind::MINIMUMF:
    return INFINITY;
  case vector::CombiningKind::MAXIMUMF:
    return -INFINITY;
  default:
    return NAN;
  }
}

/// Each step of a reduction rounds, so each becomes an op. `root` is the
/// reduction, or the mask around it.
static void unrollReduction(RewriterBase &rewriter, Operation *root) {
  auto masked = dyn_cast<vector::MaskOp>(root);
  auto op = dyn_cast_or_null<vector::ReductionOp>(
      masked ? masked.getMaskableOp() : root);
  if (!op || !(isEmulated(op.getType()) || isWiderThanDouble(op.getType())) ||
      isa<vector::MaskOp>(root->getParentOp()))
    return;
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Value total = op.getAcc();
  if (masked && !total)
    total = arith::ConstantOp::create(
        b, b.getFloatAttr(op.getType(), getIdentity(op.getKind())));
  for (int64_t lane : llvm::seq(op.getSourceVectorType().getNumElements())) {
    Value term = vector::ExtractOp::create(
        b, op.getVector(),
        SmallVector<int64_t>(op.getSourceVectorType().getRank(), lane));
    Value next = total ? vector::makeArithReduction(b, b.getLoc(), op.getKind(),
                                                    total, term)
                       : term;
    if (masked)
      next = arith::SelectOp::create(
          b, vector::ExtractOp::create(b, masked.getMask(), lane), next, total);
    total = next;
  }
  rewriter.replaceOp(root, total);
}

/// LLVM takes a rounding mode as a promise about the processor's state. So
/// round to nearest, and step to the neighbour when that was the wrong way.
static void expandDirectedRounding(RewriterBase &rewriter, arith::TruncFOp op) {
  std::optional<arith::RoundingMode> mode = op.getRoundingmode();
  if (!mode || isScale(op.getType()))
    return;
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Value exact = op.getIn();
  Value nearest = arith::TruncFOp::create(b, op.getType(), exact);
  if (mode == arith::RoundingMode::to_nearest_even)
    return rewriter.replaceOp(op, nearest);

  auto extend = [&](Value value) -> Value {
    return arith::ExtFOp::create(b, exact.getType(), value);
  };
  auto isLess = [&](Value lhs, Value rhs) -> Value {
    return arith::CmpFOp::create(b, CmpFPredicate::OLT, lhs, rhs);
  };
  Type bitsType = getBitsType(op.getType());
  Value code = arith::BitcastOp::create(b, bitsType, nearest);
  Value one = createScalarOrSplatConstant(b, b.getLoc(), bitsType, 1);
  Value inward = arith::BitcastOp::create(b, op.getType(),
                                          arith::SubIOp::create(b, code, one));
  Value outward = arith::BitcastOp::create(b, op.getType(),
                                           arith::AddIOp::create(b, code, one));
  Value rounded = extend(nearest);
  Value isTooLarge =
      isLess(math::AbsFOp::create(b, exact), math::AbsFOp::create(b, rounded));
  Value neighbour = arith::SelectOp::create(b, isTooLarge, inward, outward);

  Value isWrong = isTooLarge;
  if (mode == arith::RoundingMode::upward) {
    isWrong = isLess(rounded, exact);
  } else if (mode == arith::RoundingMode::downward) {
    isWrong = isLess(exact, rounded);
  } else if (mode == arith::RoundingMode::to_nearest_away) {
    isWrong = arith::CmpFOp::create(
        b, CmpFPredicate::OEQ, arith::SubFOp::create(b, exact, rounded),
        arith::SubFOp::create(b, extend(outward), exact));
  }
  rewriter.replaceOpWithNewOp<arith::SelectOp>(op, isWrong, neighbour, nearest);
}

static void expandWideExtremum(RewriterBase &rewriter, Operation *op) {
  Value lhs = op->getOperand(0), rhs = op->getOperand(1);
  if (!isWiderThanDouble(lhs.getType()))
    return;
  ImplicitLocOpBuilder b(op->getLoc(), rewriter);
  auto choose = [&](CmpFPredicate predicate, Value then, Value otherwise) {
    return arith::SelectOp::create(
        b, arith::CmpFOp::create(b, predicate, lhs, rhs), then, otherwise);
  };
  // Equal numbers differ at most in the sign of zero.
  bool isMaximum = isa<arith::MaximumFOp>(op);
  Value lhsBits = arith::BitcastOp::create(b, getBitsType(lhs.getType()), lhs);
  Value rhsBits = arith::BitcastOp::create(b, lhsBits.getType(), rhs);
  Value tie = arith::BitcastOp::create(
      b, lhs.getType(),
      isMaximum ? Value(arith::AndIOp::create(b, lhsBits, rhsBits))
                : arith::OrIOp::create(b, lhsBits, rhsBits));
  Value result =
      choose(isMaximum ? CmpFPredicate::OGT : CmpFPredicate::OLT, lhs, rhs);
  result = choose(CmpFPredicate::OEQ, tie, result);
  Value nan = arith::AddFOp::create(b, lhs, rhs);
  rewriter.replaceOp(op, choose(CmpFPredicate::UNO, nan, result));
}

/// `printf` takes nothing narrower than f32.
static void widenPrint(RewriterBase &rewriter, vector::PrintOp op) {
  Value value = op.getSource();
  if (value && isa<FloatType>(value.getType()) &&
      getWidth(value.getType()) < 32)
    rewriter.modifyOpInPlace(op, [&] {
      op->setOperand(
          0, convert(rewriter, op.getLoc(), value, rewriter.getF32Type()));
    });
}

static bool computesOnEmulatedFloats(Operation *op) {
  bool computes = isa<vector::FMAOp>(op) ||
                  (isa_and_present<arith::ArithDialect, math::MathDialect>(
                       op->getDialect()) &&
                   !isa<arith::BitcastOp, arith::ConstantOp, arith::ExtFOp,
                        arith::SelectOp, arith::TruncFOp>(op));
  return computes && (llvm::any_of(op->getOperandTypes(), isEmulated) ||
                      llvm::any_of(op->getResultTypes(), isEmulated));
}

void tileir::expandFloats(RewriterBase &rewriter, Operation *root) {
  auto applyUpstream = [&](void (*populate)(RewritePatternSet &)) {
    RewritePatternSet patterns(root->getContext());
    populate(patterns);
    walkAndApplyPatterns(root, std::move(patterns));
  };
  // What is normal depends on the type, so this comes before widening.
  expandCompositeMath(rewriter, root);
  applyUpstream(arith::populateExpandScalingExtTruncPatterns);
  root->walk([&](Operation *op) {
    rewriter.setInsertionPoint(op);
    if (isa<vector::MaskOp, vector::ReductionOp>(op))
      unrollReduction(rewriter, op);
    else if (auto truncation = dyn_cast<arith::TruncFOp>(op))
      expandDirectedRounding(rewriter, truncation);
    else if (auto print = dyn_cast<vector::PrintOp>(op))
      widenPrint(rewriter, print);
  });
  root->walk([&](Operation *op) {
    rewriter.setInsertionPoint(op);
    if (computesOnEmulatedFloats(op))
      widen(rewriter, op);
    else if (isa<arith::MaximumFOp, arith::MinimumFOp>(op))
      expandWideExtremum(rewriter, op);
  });
  applyUpstream(arith::populateExpandF8E8M0Patterns);
  root->walk([&](Operation *op) {
    rewriter.setInsertionPoint(op);
    if (isa<arith::ExtFOp, arith::TruncFOp>(op))
      expandConversion(rewriter, op);
  });
}

namespace {
struct ExpandFloatsPass : tileir::impl::ExpandFloatsPassBase<ExpandFloatsPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    expandFloats(rewriter, getOperation());
  }
};
} // namespace
