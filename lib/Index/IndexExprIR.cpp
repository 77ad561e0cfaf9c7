//===- IndexExprIR.cpp - Index expressions from ops -----------------------===//

#include "TileIR/Index/IndexExpr.h"
#include "TileIR/Index/SubscriptReader.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tileir;

/// A heavier expression stays a symbol: each `mod` of a chain doubles its size.
static constexpr unsigned kMaxWeight = 64;

static IndexExpr orSymbol(const IndexExpr &expr, Value value) {
  return expr.isValid() && expr.getWeight() <= kMaxWeight
             ? expr
             : IndexExpr::symbol(value);
}

static bool fitsIndex(Type type) {
  return type.isIndex() ||
         (type.isInteger() && type.getIntOrFloatBitWidth() <= 64);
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
           if (!isSmall(term.coefficient) ||
               term.atom.getKind() == Atom::Kind::Product)
             return false;
           if (term.atom.getKind() == Atom::Kind::Symbol)
             return countsFromNonNegative(term.atom.getValue());
           return llvm::all_of(term.atom.getOperands(), isPlainlyNonNegative);
         });
}

/// The value that an allocation or a view was given as a size, if any.
static OpFoldResult getSizeOperand(Value memref, unsigned dimension) {
  auto type = cast<MemRefType>(memref.getType());
  if (!type.isDynamicDim(dimension))
    return Builder(type.getContext()).getIndexAttr(type.getDimSize(dimension));
  Operation *op = memref.getDefiningOp();
  if (auto expand = dyn_cast_or_null<memref::ExpandShapeOp>(op))
    return expand.getMixedOutputShape()[dimension];
  if (!isa_and_nonnull<memref::AllocOp, memref::AllocaOp>(op))
    return nullptr;
  return op->getOperand(type.getDynamicDimIndex(dimension));
}

namespace {
/// Reads the ops behind a value, up to a budget that bounds time and stack.
class Reader {
public:
  virtual ~Reader() = default;

  virtual IndexExpr read(Value value) {
    Operation *op = value.getDefiningOp();
    return op && budget-- > 0 ? orSymbol(readOp(op), value)
                              : IndexExpr::symbol(value);
  }

  SmallVector<IndexExpr> readMap(AffineMap map, ValueRange operands) {
    SmallVector<IndexExpr> inputs =
        llvm::map_to_vector(operands, [&](Value value) { return read(value); });
    return llvm::map_to_vector(map.getResults(), [&](AffineExpr result) {
      return evaluate(result, inputs, map.getNumDims());
    });
  }

  virtual IndexExpr readOp(Operation *op);

protected:
  virtual bool mayWrap(arith::ArithIntegerOverflowFlagsInterface op) {
    // Narrow integers wrap in ordinary use, unless their op says otherwise.
    return !op.hasNoSignedWrap() && !op->getResult(0).getType().isIndex();
  }

  virtual IndexExpr multiply(const IndexExpr &lhs, const IndexExpr &rhs) {
    return lhs.getConstant() || rhs.getConstant()
               ? IndexExpr::multiply(lhs, rhs)
               : IndexExpr::invalid();
  }

  /// The quotient of `op`, a division or remainder that rounds toward zero.
  virtual IndexExpr divide(Operation *op, const IndexExpr &lhs,
                           int64_t divisor) {
    return isPlainlyNonNegative(lhs) ? lhs.floorDiv(divisor)
                                     : IndexExpr::invalid();
  }

private:
  IndexExpr evaluate(AffineExpr expr, ArrayRef<IndexExpr> inputs,
                     unsigned numDims);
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
  auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
  if (flags && mayWrap(flags))
    return IndexExpr::invalid();

  IndexExpr lhs = read(op->getOperand(0)), rhs = read(op->getOperand(1));
  int64_t number = asDivisor(rhs);
  return TypeSwitch<Operation *, IndexExpr>(op)
      .Case([&](arith::AddIOp) { return lhs + rhs; })
      .Case([&](arith::SubIOp) { return lhs - rhs; })
      .Case([&](arith::MulIOp) { return multiply(lhs, rhs); })
      .Case([&](arith::MinSIOp) { return IndexExpr::min(lhs, rhs); })
      .Case([&](arith::MaxSIOp) { return IndexExpr::max(lhs, rhs); })
      .Case([&](arith::FloorDivSIOp) { return lhs.floorDiv(number); })
      .Case([&](arith::CeilDivSIOp) { return lhs.ceilDiv(number); })
      .Case<arith::DivSIOp, arith::DivUIOp>(
          [&](auto) { return divide(op, lhs, number); })
      .Case<arith::RemSIOp, arith::RemUIOp>(
          [&](auto) { return lhs - divide(op, lhs, number) * number; })
      .Case([&](arith::ShLIOp) {
        return number > 0 && number < 32 ? lhs * (int64_t(1) << number)
                                         : IndexExpr::invalid();
      });
}

IndexExpr Reader::readOp(Operation *op) {
  if (op->getNumResults() != 1 || !fitsIndex(op->getResult(0).getType()))
    return IndexExpr::invalid();
  if (std::optional<int64_t> constant = getConstantIntValue(op->getResult(0)))
    return IndexExpr() + *constant;

  auto reduce = [&](auto affineOp, auto combine) {
    SmallVector<IndexExpr> results =
        readMap(affineOp.getAffineMap(), affineOp.getOperands());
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
        if (!type || position < 0 || position >= type.getRank())
          return IndexExpr::invalid();
        auto size = dyn_cast_if_present<Value>(
            getSizeOperand(dim.getSource(), position));
        return size ? read(size) : IndexExpr::sizeOf(dim.getSource(), position);
      })
      .Default([](Operation *) { return IndexExpr::invalid(); });
}

IndexExpr IndexExpr::of(OpFoldResult value) {
  if (auto attribute = dyn_cast<Attribute>(value))
    return cast<IntegerAttr>(attribute).getValue().getSExtValue();
  return Reader().read(cast<Value>(value));
}

SmallVector<IndexExpr, 4> IndexExpr::of(AffineMap map, ValueRange operands) {
  return Reader().readMap(map, operands);
}

IndexExpr IndexExpr::sizeOf(Value memref, unsigned dimension) {
  if (OpFoldResult size = getSizeOperand(memref, dimension))
    return of(size);
  if (auto collapse = memref.getDefiningOp<memref::CollapseShapeOp>()) {
    SmallVector<ReassociationIndices> groups =
        collapse.getReassociationIndices();
    MemRefType source = collapse.getSrcType();
    auto isDynamic = [&](int64_t part) { return source.isDynamicDim(part); };
    if (llvm::count_if(groups[dimension], isDynamic) == 1) {
      IndexExpr product = 1;
      for (int64_t part : groups[dimension])
        product = multiply(product, sizeOf(collapse.getSrc(), part));
      if (product.isValid())
        return product;
    }
  }
  return IndexExpr(Atom(Atom::Kind::Size, memref, dimension, {}));
}

//===----------------------------------------------------------------------===//
// Subscripts
//===----------------------------------------------------------------------===//

/// Reads one op, whose operands are read already.
class SubscriptReader::Step : public Reader {
public:
  explicit Step(SubscriptReader &owner) : owner(owner) {}

  IndexExpr read(Value value) override {
    auto known = owner.values.find(value);
    if (known != owner.values.end())
      return known->second;
    missing.push_back(value);
    return IndexExpr::symbol(value);
  }

  IndexExpr readOp(Operation *op) override;

  /// The operands that have to be read first.
  SmallVector<Value> missing;

private:
  bool mayWrap(arith::ArithIntegerOverflowFlagsInterface op) override {
    return owner.narrowIntegersWrap ? Reader::mayWrap(op)
                                    : op->getResult(0).getType().isInteger(1);
  }

  IndexExpr multiply(const IndexExpr &lhs, const IndexExpr &rhs) override {
    return lhs.getWeight() * rhs.getWeight() <= kMaxWeight
               ? IndexExpr::multiply(lhs, rhs)
               : IndexExpr::invalid();
  }

  bool isNonNegative(const IndexExpr &expr, Operation *op) {
    return missing.empty() &&
           (isPlainlyNonNegative(expr) || owner.isNonNegative(expr, op));
  }

  IndexExpr divide(Operation *op, const IndexExpr &lhs,
                   int64_t divisor) override {
    if (divisor <= 0 || isNonNegative(lhs, op) ||
        (isa<arith::RemUIOp>(op) && llvm::isPowerOf2_64(divisor)))
      return lhs.floorDiv(divisor);
    if (isa<arith::DivUIOp, arith::RemUIOp>(op))
      return IndexExpr::invalid();
    return IndexExpr::max(lhs, 0).floorDiv(divisor) -
           IndexExpr::max(lhs * -1, 0).floorDiv(divisor);
  }

  SubscriptReader &owner;
};

IndexExpr SubscriptReader::Step::readOp(Operation *op) {
  if (!llvm::all_of(op->getResultTypes(), fitsIndex))
    return IndexExpr::invalid();
  auto readOperand = [&](unsigned position) {
    Value operand = op->getOperand(position);
    return fitsIndex(operand.getType()) ? read(operand) : IndexExpr::invalid();
  };
  auto readUnsigned = [&](unsigned position) {
    IndexExpr operand = readOperand(position);
    return isNonNegative(operand, op) ? operand : IndexExpr::invalid();
  };
  auto readPowerOfTwo = [&]() -> int64_t {
    int64_t amount = readOperand(1).getConstant().value_or(-1);
    return amount >= 0 && amount < 32 ? int64_t(1) << amount : 0;
  };
  return TypeSwitch<Operation *, IndexExpr>(op)
      .Case([&](arith::IndexCastOp cast) {
        // A cast to fewer than 32 bits is written to drop some.
        unsigned enough = owner.narrowIntegersWrap ? 64 : 32;
        return ConstantIntRanges::getStorageBitwidth(cast.getType()) >= enough
                   ? readOperand(0)
                   : IndexExpr::invalid();
      })
      .Case<arith::ExtUIOp, arith::IndexCastUIOp>([&](Operation *) {
        return op->getOperand(0).getType().isIndex() ? IndexExpr::invalid()
                                                     : readUnsigned(0);
      })
      .Case([&](arith::MinUIOp) {
        return IndexExpr::min(readUnsigned(0), readUnsigned(1));
      })
      .Case([&](arith::MaxUIOp) {
        return IndexExpr::max(readUnsigned(0), readUnsigned(1));
      })
      .Case([&](arith::ShRSIOp) {
        return readOperand(0).floorDiv(readPowerOfTwo());
      })
      .Case([&](arith::ShRUIOp) {
        return readUnsigned(0).floorDiv(readPowerOfTwo());
      })
      .Case([&](arith::AndIOp) {
        IndexExpr size = readOperand(1) + 1;
        return llvm::isPowerOf2_64(asDivisor(size))
                   ? readOperand(0).mod(asDivisor(size))
                   : IndexExpr::invalid();
      })
      .Case([&](affine::AffineLinearizeIndexOp linearize) {
        IndexExpr sum;
        for (auto [index, size] :
             llvm::zip(linearize.getMultiIndex(), linearize.getPaddedBasis()))
          sum = multiply(sum, !size              ? 0
                              : isa<Value>(size) ? read(cast<Value>(size))
                                                 : IndexExpr::of(size)) +
                read(index);
        return sum;
      })
      .Default([&](Operation *) { return Reader::readOp(op); });
}

/// One digit of the result of `delinearize`, if its basis is constant.
static IndexExpr getDigit(affine::AffineDelinearizeIndexOp delinearize,
                          IndexExpr number, unsigned position) {
  SmallVector<OpFoldResult> basis = delinearize.getPaddedBasis();
  IndexExpr unit = 1;
  for (OpFoldResult size : ArrayRef(basis).drop_front(position + 1))
    unit = unit * asDivisor(IndexExpr::of(size));
  number = number.floorDiv(asDivisor(unit));
  return position ? number.mod(asDivisor(IndexExpr::of(basis[position])))
                  : number;
}

IndexExpr SubscriptReader::read(Value root) {
  // A stack of its own, because a chain of ops may be of any length.
  SmallVector<Value> pending = {root};
  while (!pending.empty()) {
    Value value = pending.back();
    // Until it is read it stands for itself, which ends cycles in graph
    // regions.
    bool isNew = values.try_emplace(value, IndexExpr::symbol(value)).second;
    Step step(*this);
    IndexExpr expr = IndexExpr::invalid();
    if (auto digits = value.getDefiningOp<affine::AffineDelinearizeIndexOp>())
      expr = getDigit(digits, step.read(digits.getLinearIndex()),
                      cast<OpResult>(value).getResultNumber());
    else if (Operation *op = value.getDefiningOp())
      expr = step.readOp(op);
    if (isNew && !step.missing.empty()) {
      pending.append(step.missing);
      continue;
    }
    values[pending.pop_back_val()] = orSymbol(expr, value);
  }
  return values[root];
}

IndexExpr SubscriptReader::refine(const IndexExpr &expr) {
  return expr.replace([&](const Atom &atom) -> std::optional<IndexExpr> {
    if (atom.getKind() != Atom::Kind::Symbol ||
        !atom.getValue().getDefiningOp())
      return std::nullopt;
    auto known = values.find(atom.getValue());
    return known != values.end() ? known->second : read(atom.getValue());
  });
}

std::pair<IndexExpr, IndexExpr> tileir::getKnownRange(Value value) {
  std::pair range(IndexExpr::invalid(), IndexExpr::invalid());
  auto op = value.getDefiningOp<InferIntRangeInterface>();
  if (!op || !fitsIndex(value.getType()))
    return range;
  SmallVector<IntegerValueRange> operands;
  for (Value operand : op->getOperands()) {
    APInt constant;
    operands.push_back(matchPattern(operand, m_ConstantInt(&constant))
                           ? ConstantIntRanges::constant(constant)
                           : IntegerValueRange::getMaxRange(operand));
  }
  op.inferResultRangesFromOptional(
      operands, [&](Value result, const IntegerValueRange &inferred) {
        if (result != value || inferred.isUninitialized())
          return;
        // The limits of wide types say nothing, and are costly to reason with.
        if (const APInt &low = inferred.getValue().smin(); low.isSignedIntN(31))
          range.first = low.getSExtValue();
        if (const APInt &high = inferred.getValue().smax();
            high.isSignedIntN(31))
          range.second = high.getSExtValue();
      });
  return range;
}
