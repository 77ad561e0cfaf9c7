//===- IndexExprIR.cpp - Index expressions from and to ops ----------------===//

#include "TileIR/Index/IndexExpr.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tileir;

static IndexExpr multiply(const IndexExpr &lhs, const IndexExpr &rhs) {
  if (std::optional<int64_t> factor = rhs.getConstant())
    return lhs * *factor;
  if (std::optional<int64_t> factor = lhs.getConstant())
    return rhs * *factor;
  return IndexExpr::invalid();
}

static int64_t asDivisor(const IndexExpr &expr) {
  return expr.getConstant().value_or(0);
}

/// Whether `value` is the variable of a loop that starts at 0 or above.
static bool countsFromNonNegative(Value value) {
  auto loop = dyn_cast_or_null<LoopLikeOpInterface>(
      value.getParentBlock()->getParentOp());
  if (!loop || loop.getSingleInductionVar() != value ||
      !value.getType().isIndex())
    return false;
  std::optional<OpFoldResult> start = loop.getSingleLowerBound();
  return start && getConstantIntValue(*start).value_or(-1) >= 0;
}

/// A cheap test that looks only at the terms. Large coefficients fail it: they
/// are the mark of a hash, which wraps on purpose.
static bool isPlainlyNonNegative(const IndexExpr &expr) {
  auto isSmall = [](int64_t number) { return llvm::isUInt<24>(number); };
  return expr.isValid() && isSmall(expr.getOffset()) &&
         llvm::all_of(expr.getTerms(), [&](const IndexExpr::Term &term) {
           if (!isSmall(term.coefficient))
             return false;
           if (term.atom.getKind() == Atom::Kind::Symbol)
             return countsFromNonNegative(term.atom.getValue());
           return llvm::all_of(term.atom.getOperands(), isPlainlyNonNegative);
         });
}

namespace {
/// Reads the ops behind a value, up to a budget that bounds time and stack.
class Reader {
public:
  IndexExpr read(Value value) {
    Operation *op = value.getDefiningOp();
    IndexExpr expr = op && budget-- > 0 ? readOp(op) : IndexExpr::invalid();
    return expr.isValid() ? expr : IndexExpr::symbol(value);
  }

  SmallVector<IndexExpr> read(AffineMap map, ValueRange operands) {
    SmallVector<IndexExpr> inputs =
        llvm::map_to_vector(operands, [&](Value value) { return read(value); });
    return llvm::map_to_vector(map.getResults(), [&](AffineExpr result) {
      return evaluate(result, inputs, map.getNumDims());
    });
  }

private:
  static IndexExpr evaluate(AffineExpr expr, ArrayRef<IndexExpr> inputs,
                            unsigned numDims);
  IndexExpr readOp(Operation *op);
  IndexExpr readBinary(Operation *op);

  int budget = 200;
};
} // namespace

IndexExpr Reader::evaluate(AffineExpr expr, ArrayRef<IndexExpr> inputs,
                           unsigned numDims) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return IndexExpr() + constant.getValue();
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return inputs[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return inputs[numDims + symbol.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expr);
  IndexExpr lhs = evaluate(binary.getLHS(), inputs, numDims);
  IndexExpr rhs = evaluate(binary.getRHS(), inputs, numDims);
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return lhs + rhs;
  case AffineExprKind::Mul:
    return multiply(lhs, rhs);
  case AffineExprKind::FloorDiv:
    return lhs.floorDiv(asDivisor(rhs));
  case AffineExprKind::CeilDiv:
    return lhs.ceilDiv(asDivisor(rhs));
  default:
    return lhs.mod(asDivisor(rhs));
  }
}

IndexExpr Reader::readBinary(Operation *op) {
  // Narrow integers wrap in ordinary use, unless their op says otherwise.
  auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
  if (flags && !flags.hasNoSignedWrap() &&
      !op->getResult(0).getType().isIndex())
    return IndexExpr::invalid();

  IndexExpr lhs = read(op->getOperand(0)), rhs = read(op->getOperand(1));
  int64_t number = asDivisor(rhs);
  auto asNonNegative = [&] {
    return isPlainlyNonNegative(lhs) ? lhs : IndexExpr::invalid();
  };
  return TypeSwitch<Operation *, IndexExpr>(op)
      .Case([&](arith::AddIOp) { return lhs + rhs; })
      .Case([&](arith::SubIOp) { return lhs - rhs; })
      .Case([&](arith::MulIOp) { return multiply(lhs, rhs); })
      .Case([&](arith::MinSIOp) { return IndexExpr::min(lhs, rhs); })
      .Case([&](arith::MaxSIOp) { return IndexExpr::max(lhs, rhs); })
      .Case([&](arith::FloorDivSIOp) { return lhs.floorDiv(number); })
      .Case([&](arith::CeilDivSIOp) { return lhs.ceilDiv(number); })
      .Case<arith::DivSIOp, arith::DivUIOp>(
          [&](auto) { return asNonNegative().floorDiv(number); })
      .Case<arith::RemSIOp, arith::RemUIOp>(
          [&](auto) { return asNonNegative().mod(number); })
      .Case([&](arith::ShLIOp) {
        return number > 0 && number < 32 ? lhs * (int64_t(1) << number)
                                         : IndexExpr::invalid();
      });
}

IndexExpr Reader::readOp(Operation *op) {
  auto fitsIndex = [](Type type) {
    return type.isIndex() ||
           (type.isInteger() && type.getIntOrFloatBitWidth() <= 64);
  };
  if (op->getNumResults() != 1 || !fitsIndex(op->getResult(0).getType()))
    return IndexExpr::invalid();
  if (std::optional<int64_t> constant = getConstantIntValue(op->getResult(0)))
    return IndexExpr() + *constant;

  auto reduce = [&](auto affineOp, auto combine) {
    SmallVector<IndexExpr> results =
        read(affineOp.getAffineMap(), affineOp.getOperands());
    IndexExpr result = results.front();
    for (const IndexExpr &next : llvm::drop_begin(results))
      result = combine(result, next);
    return result;
  };
  return TypeSwitch<Operation *, IndexExpr>(op)
      .Case<affine::AffineApplyOp, affine::AffineMinOp>(
          [&](auto op) { return reduce(op, IndexExpr::min); })
      .Case([&](affine::AffineMaxOp op) { return reduce(op, IndexExpr::max); })
      .Case<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::ShLIOp,
            arith::MinSIOp, arith::MaxSIOp, arith::FloorDivSIOp,
            arith::CeilDivSIOp, arith::DivSIOp, arith::DivUIOp, arith::RemSIOp,
            arith::RemUIOp>([&](Operation *op) { return readBinary(op); })
      .Case<arith::IndexCastOp, arith::ExtSIOp>([&](auto widen) {
        bool keepsValue =
            fitsIndex(widen.getIn().getType()) &&
            (widen.getType().isIndex() || !widen.getIn().getType().isIndex());
        return keepsValue ? read(widen.getIn()) : IndexExpr::invalid();
      })
      .Case([&](memref::DimOp dim) {
        auto type = dyn_cast<MemRefType>(dim.getSource().getType());
        int64_t position = dim.getConstantIndex().value_or(-1);
        return type && position >= 0 && position < type.getRank()
                   ? IndexExpr::sizeOf(dim.getSource(), position)
                   : IndexExpr::invalid();
      })
      .Default([](Operation *) { return IndexExpr::invalid(); });
}

IndexExpr IndexExpr::of(OpFoldResult value) {
  if (auto attribute = dyn_cast<Attribute>(value))
    return cast<IntegerAttr>(attribute).getValue().getSExtValue();
  return Reader().read(cast<Value>(value));
}

SmallVector<IndexExpr, 4> IndexExpr::of(AffineMap map, ValueRange operands) {
  return Reader().read(map, operands);
}

IndexExpr IndexExpr::sizeOf(Value memref, unsigned dimension) {
  auto type = cast<MemRefType>(memref.getType());
  if (!type.isDynamicDim(dimension))
    return type.getDimSize(dimension);
  if (isa_and_nonnull<memref::AllocOp, memref::AllocaOp>(
          memref.getDefiningOp()))
    return of(
        memref.getDefiningOp()->getOperand(type.getDynamicDimIndex(dimension)));
  return IndexExpr(Atom(Atom::Kind::Size, memref, dimension, {}));
}

/// Builds the ops of an atom that affine expressions have no form for.
static Value materializeAtom(OpBuilder &builder, Location loc,
                             const Atom &atom) {
  Value value = atom.getValue();
  if (atom.getKind() == Atom::Kind::Size)
    return memref::DimOp::create(builder, loc, value, atom.getNumber());
  if (atom.getKind() == Atom::Kind::Symbol)
    return value.getType().isIndex()
               ? value
               : arith::IndexCastOp::create(builder, loc,
                                            builder.getIndexType(), value);
  Value lhs = atom.getOperands()[0].materialize(builder, loc);
  Value rhs = atom.getOperands()[1].materialize(builder, loc);
  if (atom.getKind() == Atom::Kind::Min)
    return arith::MinSIOp::create(builder, loc, lhs, rhs);
  return arith::MaxSIOp::create(builder, loc, lhs, rhs);
}

static AffineExpr toAffine(OpBuilder &builder, Location loc,
                           const IndexExpr &expr,
                           SmallVectorImpl<Value> &operands) {
  AffineExpr sum = builder.getAffineConstantExpr(0);
  for (const auto &[atom, coefficient] : expr.getTerms()) {
    if (atom.getKind() == Atom::Kind::FloorDiv) {
      sum = sum + toAffine(builder, loc, atom.getOperands()[0], operands)
                          .floorDiv(atom.getNumber()) *
                      coefficient;
      continue;
    }
    Value value = materializeAtom(builder, loc, atom);
    unsigned position = llvm::find(operands, value) - operands.begin();
    if (position == operands.size())
      operands.push_back(value);
    sum = sum + builder.getAffineDimExpr(position) * coefficient;
  }
  return sum + expr.getOffset();
}

Value IndexExpr::materialize(OpBuilder &builder, Location loc) const {
  assert(valid && "an invalid expression has no value");
  if (terms.empty())
    return arith::ConstantIndexOp::create(builder, loc, constant);
  SmallVector<Value> operands;
  AffineExpr expr = toAffine(builder, loc, *this, operands);
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return operands[dim.getPosition()];
  return affine::AffineApplyOp::create(
      builder, loc, AffineMap::get(operands.size(), 0, expr), operands);
}
