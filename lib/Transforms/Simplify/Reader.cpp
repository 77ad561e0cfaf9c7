//===- Reader.cpp - Integer values as terms -------------------------------===//

#include "Reader.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

namespace mlir::tileir::terms {

// A value past these limits becomes a symbol, which bounds the work for an op.
constexpr size_t kMaxMonomials = 24;
constexpr size_t kMaxDegree = 6;
constexpr unsigned kMaxTermSize = 96;
constexpr size_t kMaxPremises = 32;

static bool isTooLarge(const Term &term, unsigned width) {
  auto hasHighDegree = [](const Term::Monomial &monomial) {
    return monomial.atom->kind == Atom::Product &&
           monomial.atom->operands.size() > kMaxDegree;
  };
  return term.getMonomials().size() > kMaxMonomials ||
         llvm::any_of(term.getMonomials(), hasHighDegree) ||
         term.getSize() > kMaxTermSize ||
         (term.getMagnitude() > INT32_MAX &&
          term.getMagnitude() > getPowerOfTwo(2 * width));
}

unsigned getWidth(Type type) {
  if (isa<VectorType, RankedTensorType>(type) &&
      cast<ShapedType>(type).hasStaticShape())
    type = getElementTypeOrSelf(type);
  if (type.isIndex())
    return IndexType::kInternalStorageBitWidth;
  return type.isSignlessInteger() ? type.getIntOrFloatBitWidth() : 0;
}

Type getBooleanLike(Type type) {
  Type boolean = IntegerType::get(type.getContext(), 1);
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? shaped.clone(boolean) : boolean;
}

SmallVector<Value> getUsedOperands(AffineMap map, ValueRange operands) {
  SmallVector<Value> used;
  map.walkExprs([&](AffineExpr expr) {
    if (auto dim = dyn_cast<AffineDimExpr>(expr))
      used.push_back(operands[dim.getPosition()]);
    else if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
      used.push_back(operands[map.getNumDims() + symbol.getPosition()]);
  });
  return used;
}

//===----------------------------------------------------------------------===//
// Readings
//===----------------------------------------------------------------------===//

void Reader::record(Value value, Reading reading) {
  readings[value] = &storage.emplace_back(std::move(reading));
}

const Reading &Reader::read(Value value) {
  if (const Reading *known = readings.lookup(value))
    return *known;
  Operation *op = value.getDefiningOp();
  if (op && (lookBack > 0 || op->hasTrait<OpTrait::ConstantLike>())) {
    lookBack -= lookBack > 0;
    visit(op);
  } else {
    record(value, makeSymbol(value, ConstantIntRanges::maxRange(
                                        getWidth(value.getType()))));
  }
  return *readings.lookup(value);
}

Term Reader::readAs(Value value, bool isSigned) {
  const Reading &reading = read(value);
  if (reading.exact[isSigned])
    return *reading.exact[isSigned];
  return algebra.wrap(reading.exact[!isSigned].value_or(reading.bits),
                      {getWidth(value.getType()), isSigned});
}

void Reader::assumeNotPoison(ValueRange values) {
  SmallVector<const Term *, 0> merged;
  for (Value value : values)
    for (const Term *premise : read(value).premises)
      if (!llvm::is_contained(merged, premise))
        merged.push_back(premise);
  if (merged.size() > kMaxPremises) {
    // Each operand has its newest first, and keeps an equal share.
    merged.clear();
    for (Value value : values)
      llvm::append_range(merged, ArrayRef(read(value).premises)
                                     .take_front(kMaxPremises / values.size()));
  }
  algebra.facts.premises = std::move(merged);
}

void Reader::addPremise(const Term &term) {
  if (term.isConstant() || term.getRange().low >= 0)
    return;
  auto &premises = algebra.facts.premises;
  Term premise = term.divideBy(term.getContent());
  // Of two bounds on one sum, only the tighter is worth its place.
  auto *same = llvm::find_if(premises, [&](const Term *old) {
    return old->getMonomials() == premise.getMonomials();
  });
  if (same != premises.end()) {
    if ((*same)->getOffset() <= premise.getOffset())
      return;
    premises.erase(same);
  }
  premises.insert(premises.begin(), &premiseStorage.emplace_back(premise));
}

void Reader::addPremises(const Term &term, const Interval &range) {
  addPremise(term - range.low);
  addPremise(range.high - term);
}

void Reader::state(Reading &reading, const Term &term, Encoding encoding,
                   bool fits) {
  Term combined = algebra.combineAtoms(term);
  if (algebra.facts.hasEqualities())
    if (auto [low, high] = algebra.facts.getRange(combined); low == high)
      combined = low;
  if (fits)
    addPremises(combined, encoding.getRange());
  if (fits || algebra.facts.provesFit(combined, encoding))
    reading.exact[encoding.isSigned] = combined;
  // A reading that is exact in the other encoding has the better bits.
  if (reading.exact[encoding.isSigned] || !reading.exact[!encoding.isSigned])
    reading.bits = algebra.getLowBits(
        algebra.combineAtoms(algebra.getLowBits(combined, encoding.width)),
        encoding.width);
}

Reading Reader::readExact(const Term &term, Encoding encoding) {
  Reading reading;
  state(reading, term, encoding, /*fits=*/true);
  return reading;
}

Reading Reader::makeSymbol(Value value, const ConstantIntRanges &range) {
  Encoding encoding = {range.umin().getBitWidth()};
  encoding.isSigned =
      encoding.width > 1 &&
      (range.smax() - range.smin()).ule(range.umax() - range.umin());
  Interval bounds = encoding.isSigned ? Interval{fromBits(range.smin(), true),
                                                 fromBits(range.smax(), true)}
                                      : Interval{fromBits(range.umin(), false),
                                                 fromBits(range.umax(), false)};
  if (bounds.low > bounds.high)
    bounds = encoding.getRange();
  Term term = bounds.low == bounds.high
                  ? Term(bounds.low)
                  : algebra.makeSymbol(value, encoding, bounds);
  Reading reading = {algebra.getLowBits(term, encoding.width)};
  reading.exact[encoding.isSigned] = term;
  return reading;
}

ConstantIntRanges Reader::getRange(Value value) {
  unsigned width = getWidth(value.getType());
  if (width == 0)
    return ConstantIntRanges::maxRange(
        ConstantIntRanges::getStorageBitwidth(value.getType()));
  assumeNotPoison(value);
  auto getView = [&](bool isSigned) {
    Interval limits = Encoding{width, isSigned}.getRange();
    auto [low, high] = algebra.facts.getRange(readAs(value, isSigned));
    low = std::clamp(low, limits.low, limits.high);
    return ConstantIntRanges::range(
        toBits(low, width), toBits(std::clamp(high, low, limits.high), width),
        isSigned);
  };
  ConstantIntRanges range = getView(true);
  return range.smin().isNonNegative() ? range
                                      : range.intersection(getView(false));
}

void Reader::inferRanges(Operation *op) {
  auto inference = dyn_cast<InferIntRangeInterface>(op);
  if (!inference)
    return;
  SmallVector<IntegerValueRange> operands;
  for (Value operand : op->getOperands())
    operands.emplace_back(getRange(operand));
  inference.inferResultRangesFromOptional(
      operands, [&](Value value, const IntegerValueRange &range) {
        unsigned width = getWidth(value.getType());
        if (width > 0 && !range.isUninitialized() &&
            range.getValue().umin().getBitWidth() == width)
          record(value, makeSymbol(value, range.getValue()));
      });
}

void Reader::visit(Operation *op) {
  auto isInteger = [](Value value) { return getWidth(value.getType()) > 0; };
  if (op->getNumRegions() == 0 && llvm::none_of(op->getResults(), isInteger))
    return;
  llvm::SaveAndRestore outerPremises(algebra.facts.premises, {});

  std::optional<Reading> reading;
  if (op->getNumResults() == 1 && isInteger(op->getResult(0)) &&
      llvm::all_of(op->getOperands(), isInteger))
    reading = readOp(op);
  if (!reading) {
    inferRanges(op);
    for (Value result : llvm::make_filter_range(op->getResults(), isInteger))
      if (!readings.contains(result))
        record(result, makeSymbol(result, ConstantIntRanges::maxRange(
                                              getWidth(result.getType()))));
    return;
  }

  Value result = op->getResult(0);
  reading->premises = algebra.facts.premises;
  for (Value operand : op->getOperands())
    reading->height = std::max(reading->height, read(operand).height + 1);
  unsigned width = getWidth(result.getType());
  for (std::optional<Term> &exact : reading->exact)
    if (exact && isTooLarge(*exact, width))
      exact.reset();
  record(result, *reading);
  if (isTooLarge(reading->bits, width))
    record(result, makeSymbol(result, getRange(result)));
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

Term Reader::multiply(const Term &lhs, const Term &rhs) {
  Term product = algebra.multiply(lhs, rhs);
  if (!lhs.isConstant() && !rhs.isConstant())
    addPremises(product,
                algebra.facts.getRange(lhs) * algebra.facts.getRange(rhs));
  return product;
}

/// The constant amount of a shift, if that doesn't make it poison.
static std::optional<unsigned> getShift(const Term &amount, unsigned width) {
  if (!amount.isConstant() || amount.getOffset() >= int64_t(width) ||
      amount.getOffset() < 0)
    return std::nullopt;
  return int64_t(amount.getOffset());
}

std::optional<Reading> Reader::readRingOp(Operation *op) {
  auto flags = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
  unsigned width = getWidth(op->getResult(0).getType());
  Reading reading;
  for (bool isSigned : {true, false}) {
    bool fits = isSigned ? flags.hasNoSignedWrap() : flags.hasNoUnsignedWrap();
    if (!fits && reading.exact[true])
      break;
    Term term = readAs(op->getOperand(0), isSigned);
    if (isa<arith::ShLIOp>(op)) {
      std::optional<unsigned> shift =
          getShift(readAs(op->getOperand(1), false), width);
      if (!shift)
        return std::nullopt;
      term = term * getPowerOfTwo(*shift);
    } else if (!isa<arith::TruncIOp>(op)) {
      Term rhs = readAs(op->getOperand(1), isSigned);
      if (!isa<arith::MulIOp>(op))
        term = isa<arith::AddIOp>(op) ? term + rhs : term - rhs;
      else if (term.getMonomials().size() * rhs.getMonomials().size() <=
               kMaxMonomials)
        term = multiply(term, rhs);
      else
        return std::nullopt;
    }
    state(reading, term, {width, isSigned}, fits);
  }
  return reading;
}

/// States what is known of the remainder of a division by a variable.
void Reader::addDivisionPremises(Atom::Kind rounding, const Term &dividend,
                                 const Term &divisor, unsigned width) {
  if (divisor.isConstant())
    return;
  Term quotient = algebra.getQuotient(rounding, dividend, divisor);
  Term rest = dividend - algebra.multiply(quotient, divisor);
  auto [low, high] = algebra.facts.getRange(divisor);
  bool hasPositiveDividend = algebra.facts.provesNonNegative(dividend);
  Integer largest = std::max(abs(low), abs(high)) - 1;
  addPremises(rest, {-largest, largest});
  if (rounding == Atom::TruncDiv)
    addPremises(dividend - rest, Encoding{width, true}.getRange());
  if (rounding == Atom::TruncDiv ? hasPositiveDividend : low >= 0)
    addPremise(rest);
  if (low < 0)
    return;
  addPremise(divisor - 1 - rest);
  addPremise(divisor - 1 + rest);
  if (hasPositiveDividend) {
    addPremise(dividend - quotient);
    addPremise(dividend - rest);
  }
}

std::optional<Reading> Reader::readDivision(Operation *op) {
  using namespace arith;
  Encoding encoding = {getWidth(op->getResult(0).getType()),
                       !isa<DivUIOp, RemUIOp, CeilDivUIOp, ShRUIOp>(op)};
  Term dividend = readAs(op->getOperand(0), encoding.isSigned);
  Term divisor = readAs(op->getOperand(1), encoding.isSigned);
  if (isa<ShRUIOp, ShRSIOp>(op)) {
    std::optional<unsigned> shift = getShift(divisor, encoding.width);
    if (!shift)
      return std::nullopt;
    divisor = getPowerOfTwo(*shift);
  }
  if (divisor == 0)
    return std::nullopt;
  if (isa<CeilDivSIOp, CeilDivUIOp>(op)) {
    addDivisionPremises(Atom::FloorDiv, -dividend, divisor, encoding.width);
    return readExact(algebra.getCeilQuotient(dividend, divisor), encoding);
  }
  Atom::Kind rounding =
      isa<DivSIOp, RemSIOp>(op) ? Atom::TruncDiv : Atom::FloorDiv;
  addDivisionPremises(rounding, dividend, divisor, encoding.width);
  return readExact(isa<RemSIOp, RemUIOp>(op)
                       ? algebra.getRemainder(rounding, dividend, divisor)
                       : algebra.getQuotient(rounding, dividend, divisor),
                   encoding);
}

/// Reads the bitwise ops that are arithmetic in disguise.
std::optional<Reading> Reader::readBitwise(Operation *op) {
  Value lhs = op->getOperand(0), rhs = op->getOperand(1);
  if (read(lhs).bits.isConstant())
    std::swap(lhs, rhs);
  unsigned width = getWidth(lhs.getType());
  Encoding natural = {width, width > 1};
  if (lhs == rhs)
    return isa<arith::XOrIOp>(op) ? readExact(0, natural) : read(lhs);
  if (!read(rhs).bits.isConstant())
    return std::nullopt;

  APInt mask = toBits(read(rhs).bits.getOffset(), width);
  Term ones = fromBits(APInt::getAllOnes(width), natural.isSigned);
  if (mask.isZero())
    return read(isa<arith::AndIOp>(op) ? rhs : lhs);
  if (mask.isAllOnes())
    return isa<arith::XOrIOp>(op)
               ? readExact(ones - readAs(lhs, natural.isSigned), natural)
               : read(isa<arith::AndIOp>(op) ? lhs : rhs);
  if (!isa<arith::AndIOp>(op) || !(mask.isMask() || (~mask).isMask()))
    return std::nullopt;
  Term whole = readAs(lhs, false);
  Term low = algebra.getRemainder(
      Atom::FloorDiv, whole, fromBits(mask.isMask() ? mask : ~mask, false) + 1);
  return readExact(mask.isMask() ? low : whole - low, {width, false});
}

/// Reads a select between the sides of its own comparison, to both of which
/// the same may have been added.
std::optional<Term> Reader::readChoice(arith::SelectOp op) {
  auto test = op.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!test || test.getLhs().getType() != op.getType())
    return std::nullopt;
  unsigned width = getWidth(op.getType());
  Term ifTrue = read(op.getTrueValue()).bits;
  Term ifFalse = read(op.getFalseValue()).bits;
  auto differBy = [&](const Term &difference) {
    return algebra.getLowBits(ifTrue - ifFalse - difference, width) == 0;
  };

  using Predicate = arith::CmpIPredicate;
  Predicate predicate = test.getPredicate();
  bool isSigned = predicate < Predicate::ult;
  Term lhs = readAs(test.getLhs(), isSigned);
  Term rhs = readAs(test.getRhs(), isSigned);
  if (predicate == Predicate::eq || predicate == Predicate::ne) {
    if (!differBy(lhs - rhs) && !differBy(rhs - lhs))
      return std::nullopt;
    return predicate == Predicate::eq ? ifFalse : ifTrue;
  }
  // The condition is `slack >= 0`, and just as much `slack + 1 > 0`.
  Term slack = getSlack({predicate, test.getLhs(), test.getRhs()});
  for (const Term &excess : {slack, slack + 1}) {
    for (Atom::Kind kind : {Atom::Max, Atom::Min}) {
      Term difference = kind == Atom::Max ? excess : -excess;
      if (!differBy(difference))
        continue;
      // Starting from a side keeps the operands in their range.
      Term side = algebra.getLowBits(ifFalse - lhs, width) == 0 ? lhs : rhs;
      return algebra.getExtremum(kind, {side, side + difference}) +
             algebra.getLowBits(ifFalse - side, width);
    }
  }
  return std::nullopt;
}

std::optional<Reading> Reader::readSelect(arith::SelectOp op) {
  if (isa<ShapedType>(op.getType()) !=
      isa<ShapedType>(op.getCondition().getType()))
    return std::nullopt;
  if (std::optional<bool> holds = decide(op.getCondition())) {
    Value chosen = *holds ? op.getTrueValue() : op.getFalseValue();
    assumeNotPoison({op.getCondition(), chosen});
    return read(chosen);
  }

  // The arm that is not chosen may be poison, so it promises nothing.
  assumeNotPoison(op.getCondition());
  unsigned width = getWidth(op.getType());
  if (std::optional<Term> choice = readChoice(op)) {
    Reading reading;
    state(reading, *choice, {width, width > 1}, /*fits=*/false);
    return reading;
  }
  Reading reading;
  for (bool isSigned : {false, true})
    state(reading,
          algebra.select(readAs(op.getCondition(), false),
                         readAs(op.getTrueValue(), isSigned),
                         readAs(op.getFalseValue(), isSigned)),
          {width, isSigned}, /*fits=*/true);
  return reading;
}

std::optional<Reading> Reader::readOp(Operation *op) {
  using namespace arith;
  unsigned width = getWidth(op->getResult(0).getType());
  if (APInt constant; matchPattern(op, m_ConstantInt(&constant)))
    return makeSymbol(op->getResult(0),
                      ConstantIntRanges::constant(constant.sextOrTrunc(width)));
  if (!isa_and_nonnull<ArithDialect, affine::AffineDialect>(op->getDialect()))
    return std::nullopt;

  assumeNotPoison(op->getOperands());
  auto readExtremum = [&](Atom::Kind kind, bool isSigned) {
    return readExact(
        algebra.getExtremum(kind, {readAs(op->getOperand(0), isSigned),
                                   readAs(op->getOperand(1), isSigned)}),
        {width, isSigned});
  };
  auto readCast = [&](bool isSigned) {
    Reading reading;
    state(reading, readAs(op->getOperand(0), isSigned), {width, isSigned},
          getWidth(op->getOperand(0).getType()) <= width);
    return reading;
  };
  auto readAffine = [&](AffineMap map,
                        Atom::Kind kind) -> std::optional<Reading> {
    std::optional<SmallVector<Term>> results = readMap(map, op->getOperands());
    if (!results || results->empty())
      return std::nullopt;
    return readExact(results->size() == 1 ? results->front()
                                          : algebra.getExtremum(kind, *results),
                     {width, true});
  };
  return TypeSwitch<Operation *, std::optional<Reading>>(op)
      .Case<AddIOp, SubIOp, MulIOp, ShLIOp, TruncIOp>(
          [&](auto) { return readRingOp(op); })
      .Case<DivSIOp, DivUIOp, RemSIOp, RemUIOp, FloorDivSIOp, CeilDivSIOp,
            CeilDivUIOp, ShRSIOp, ShRUIOp>(
          [&](auto) { return readDivision(op); })
      .Case<AndIOp, OrIOp, XOrIOp>([&](auto) { return readBitwise(op); })
      .Case([&](MinSIOp) { return readExtremum(Atom::Min, true); })
      .Case([&](MaxSIOp) { return readExtremum(Atom::Max, true); })
      .Case([&](MinUIOp) { return readExtremum(Atom::Min, false); })
      .Case([&](MaxUIOp) { return readExtremum(Atom::Max, false); })
      .Case<ExtSIOp, IndexCastOp>([&](auto) { return readCast(true); })
      .Case<ExtUIOp, IndexCastUIOp>([&](auto) { return readCast(false); })
      .Case([&](CmpIOp test) {
        return readExact(
            compare({test.getPredicate(), test.getLhs(), test.getRhs()}), {1});
      })
      .Case([&](SelectOp select) { return readSelect(select); })
      .Case<affine::AffineApplyOp, affine::AffineMinOp>(
          [&](auto op) { return readAffine(op.getAffineMap(), Atom::Min); })
      .Case([&](affine::AffineMaxOp op) {
        return readAffine(op.getAffineMap(), Atom::Max);
      })
      .Default([](Operation *) { return std::nullopt; });
}

//===----------------------------------------------------------------------===//
// Affine maps
//===----------------------------------------------------------------------===//

static constexpr Encoding kIndex = {IndexType::kInternalStorageBitWidth, true};

std::optional<Term> Reader::readExpr(AffineExpr expr, ArrayRef<Term> inputs,
                                     unsigned numDims) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return Integer(constant.getValue());
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return inputs[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return inputs[numDims + symbol.getPosition()];

  auto binary = cast<AffineBinaryOpExpr>(expr);
  std::optional<Term> lhs = readExpr(binary.getLHS(), inputs, numDims);
  std::optional<Term> rhs = readExpr(binary.getRHS(), inputs, numDims);
  if (!lhs || !rhs || isTooLarge(*lhs, kIndex.width) ||
      isTooLarge(*rhs, kIndex.width))
    return std::nullopt;
  if (expr.getKind() == AffineExprKind::Add)
    return algebra.combineAtoms(*lhs + *rhs);
  if (expr.getKind() == AffineExprKind::Mul)
    return algebra.combineAtoms(multiply(*lhs, *rhs));

  if (rhs->isConstant() && rhs->getOffset() <= 0)
    return std::nullopt;
  // Sums, and their low bits, come out right even if a part overflows. The
  // planner relies on that, so only other dividends are known to fit.
  bool isRemainder = expr.getKind() == AffineExprKind::Mod;
  if (!isRemainder || !rhs->isConstant() ||
      getPowerOfTwo(kIndex.width) % rhs->getOffset() != 0)
    addPremises(*lhs, kIndex.getRange());
  addPremise(*rhs - 1);
  bool isCeiling = expr.getKind() == AffineExprKind::CeilDiv;
  addDivisionPremises(Atom::FloorDiv, isCeiling ? -*lhs : *lhs, *rhs,
                      kIndex.width);
  if (isCeiling)
    return algebra.getCeilQuotient(*lhs, *rhs);
  return isRemainder ? algebra.getRemainder(Atom::FloorDiv, *lhs, *rhs)
                     : algebra.getQuotient(Atom::FloorDiv, *lhs, *rhs);
}

std::optional<SmallVector<Term>> Reader::readMap(AffineMap map,
                                                 ValueRange operands) {
  assumeNotPoison(getUsedOperands(map, operands));
  SmallVector<Term> inputs = llvm::map_to_vector(
      operands, [&](Value operand) { return readAs(operand, true); });
  SmallVector<Term> results;
  for (AffineExpr expr : map.getResults()) {
    std::optional<Term> result = readExpr(expr, inputs, map.getNumDims());
    if (!result || isTooLarge(*result, kIndex.width) ||
        results.size() == kMaxMonomials)
      return std::nullopt;
    addPremises(*result, kIndex.getRange());
    results.push_back(*result);
  }
  return results;
}

} // namespace mlir::tileir::terms
