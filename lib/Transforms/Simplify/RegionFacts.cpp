//===- RegionFacts.cpp - What conditions and loops tell -------------------===//

#include "Reader.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace mlir::tileir::terms {

using Predicate = arith::CmpIPredicate;

/// How far conditions are followed through `and`, `or` and `not`.
constexpr unsigned kMaxConditionDepth = 8;

static bool isEquality(Predicate predicate) {
  return predicate == Predicate::eq || predicate == Predicate::ne;
}

static AffineMap getConstraints(IntegerSet set) {
  return AffineMap::get(set.getNumDims(), set.getNumSymbols(),
                        set.getConstraints(), set.getContext());
}

/// The value of which `condition` is the negation, or null.
static Value getNegated(Value condition) {
  if (auto flip = condition.getDefiningOp<arith::XOrIOp>())
    for (int side : {0, 1})
      if (matchPattern(flip->getOperand(side), m_One()))
        return flip->getOperand(1 - side);
  return nullptr;
}

//===----------------------------------------------------------------------===//
// Deciding conditions
//===----------------------------------------------------------------------===//

/// A term that is 0 or more where an ordering holds, or 0 where two are equal.
Term Reader::getSlack(const Comparison &comparison) {
  auto [predicate, lhs, rhs] = comparison;
  bool isSigned = predicate < Predicate::ult;
  if (isEquality(predicate))
    isSigned = read(lhs).exact[true] || !read(lhs).exact[false];
  if (isEquality(predicate) && read(lhs).bits.isConstant())
    isSigned = read(rhs).exact[true] || !read(rhs).exact[false];
  Term excess = readAs(lhs, isSigned) - readAs(rhs, isSigned);
  switch (predicate) {
  case Predicate::slt:
  case Predicate::ult:
    return -excess - 1;
  case Predicate::sle:
  case Predicate::ule:
    return -excess;
  case Predicate::sgt:
  case Predicate::ugt:
    return excess - 1;
  default:
    return excess;
  }
}

Term Reader::compare(const Comparison &comparison) {
  Term slack = getSlack(comparison);
  if (!isEquality(comparison.predicate))
    return algebra.isNonNegative(slack);
  unsigned width = getWidth(comparison.lhs.getType());
  Term isEqual = algebra.isZero(slack, width);
  if (!isEqual.isConstant() && !algebra.facts.isEmpty())
    if (Term other = algebra.isZero(readAs(comparison.lhs, false) -
                                        readAs(comparison.rhs, false),
                                    width);
        other.isConstant())
      isEqual = other;
  return comparison.predicate == Predicate::eq ? isEqual : 1 - isEqual;
}

Term Reader::meetsConstraint(const Term &constraint, bool isEquality) {
  return isEquality
             ? algebra.isZero(constraint, IndexType::kInternalStorageBitWidth)
             : algebra.isNonNegative(constraint);
}

static std::optional<bool> getTruth(const Term &condition) {
  return condition.isConstant() ? std::optional(condition != 0) : std::nullopt;
}

/// The ops behind a condition may stand outside of the facts that settle it.
std::optional<bool> Reader::decide(Value condition, unsigned depth) {
  assumeNotPoison(condition);
  if (std::optional<bool> known =
          getTruth(algebra.decide(readAs(condition, false))))
    return known;
  Operation *op = condition.getDefiningOp();
  if (!op || depth == kMaxConditionDepth)
    return std::nullopt;
  if (auto test = dyn_cast<arith::CmpIOp>(op))
    return decide(
        Comparison{test.getPredicate(), test.getLhs(), test.getRhs()});
  if (Value negated = getNegated(condition)) {
    std::optional<bool> holds = decide(negated, depth + 1);
    return holds ? std::optional(!*holds) : std::nullopt;
  }
  if (!isa<arith::AndIOp, arith::OrIOp>(op))
    return std::nullopt;
  bool decisive = isa<arith::OrIOp>(op);
  std::optional<bool> lhs = decide(op->getOperand(0), depth + 1);
  std::optional<bool> rhs = decide(op->getOperand(1), depth + 1);
  if (lhs == decisive || rhs == decisive)
    return decisive;
  return lhs && rhs ? lhs : std::nullopt;
}

std::optional<bool> Reader::decide(const BranchCondition &condition) {
  if (const auto *value = std::get_if<Value>(&condition))
    return getWidth(value->getType()) ? decide(*value, 0) : std::nullopt;
  if (const auto *comparison = std::get_if<Comparison>(&condition)) {
    assumeNotPoison({comparison->lhs, comparison->rhs});
    return getTruth(compare(*comparison));
  }
  auto [set, operands] = std::get<SetMembership>(condition);
  std::optional<SmallVector<Term>> constraints =
      readMap(getConstraints(set), operands);
  if (!constraints)
    return std::nullopt;
  std::optional<bool> result = true;
  for (auto [constraint, isZero] : llvm::zip(*constraints, set.getEqFlags())) {
    std::optional<bool> holds = getTruth(meetsConstraint(constraint, isZero));
    if (holds == false)
      return false;
    if (!holds)
      result.reset();
  }
  return result;
}

//===----------------------------------------------------------------------===//
// Assuming conditions
//===----------------------------------------------------------------------===//

/// Control flow on poison is undefined, so what decides it keeps its promises.
void Reader::keepPremises() {
  for (const Term *premise : llvm::reverse(algebra.facts.premises))
    algebra.facts.assumeNonNegative(*premise);
  algebra.facts.premises.clear();
}

void Reader::assumeNonNegative(const Term &term) {
  algebra.facts.assumeNonNegative(term);
  SmallVector<Term, 4> parts = Algebra::splitExtremum(Atom::Min, term);
  if (parts.size() > 1)
    for (const Term &part : parts)
      assumeNonNegative(part);
}

void Reader::assumeTrue(const Term &condition) {
  algebra.facts.assumeNonNegative(condition - 1);
  for (bool holds : {true, false})
    if (const Atom *atom = (holds ? condition : 1 - condition).getAtom();
        atom && atom->kind == Atom::NonNegative)
      assumeNonNegative(holds ? atom->operands[0] : -atom->operands[0] - 1);
}

void Reader::assume(Comparison comparison, bool holds) {
  auto &[predicate, lhs, rhs] = comparison;
  if (!holds)
    predicate = arith::invertPredicate(predicate);
  assumeNotPoison({lhs, rhs});
  keepPremises();
  Facts &facts = algebra.facts;
  Term condition = compare(comparison), slack = getSlack(comparison);
  Term views[] = {readAs(lhs, false), readAs(rhs, false)};
  assumeTrue(condition);

  if (predicate == Predicate::eq) {
    facts.assumeZero(slack);
    if (Term other = views[0] - views[1]; other != slack)
      facts.assumeZero(other);
  } else if (predicate == Predicate::ne) {
    for (const Term &side :
         {slack, -slack, views[0] - views[1], views[1] - views[0]})
      if (facts.provesNonNegative(side))
        assumeNonNegative(side - 1);
  } else if (slack.getMonomials().size() != 1 ||
             slack.getMonomials()[0].atom->isQuotient()) {
    assumeNonNegative(slack);
  }

  // An unsigned number below a signed one's limit is that signed number.
  if (predicate >= Predicate::ult)
    for (auto [value, view] : llvm::zip(std::array{lhs, rhs}, views))
      if (facts.provesFit(view, {getWidth(lhs.getType()), true}))
        facts.assumeZero(readAs(value, true) - view);
}

void Reader::assume(Value condition, bool holds, unsigned depth) {
  Operation *op = condition.getDefiningOp();
  if (auto test = dyn_cast_or_null<arith::CmpIOp>(op))
    assume({test.getPredicate(), test.getLhs(), test.getRhs()}, holds);
  else if (Value negated = getNegated(condition);
           negated && depth < kMaxConditionDepth)
    assume(negated, !holds, depth + 1);
  else if (depth < kMaxConditionDepth &&
           (holds ? isa_and_nonnull<arith::AndIOp>(op)
                  : isa_and_nonnull<arith::OrIOp>(op)))
    for (Value operand : op->getOperands())
      assume(operand, holds, depth + 1);
  assumeNotPoison(condition);
  Term term = readAs(condition, false);
  algebra.facts.assumeNonNegative(holds ? term - 1 : -term);
}

void Reader::assume(const SetMembership &membership, bool holds) {
  IntegerSet set = membership.set;
  std::optional<SmallVector<Term>> constraints =
      readMap(getConstraints(set), membership.operands);
  if (!constraints || (!holds && constraints->size() != 1))
    return;
  keepPremises();
  for (auto [constraint, isZero] : llvm::zip(*constraints, set.getEqFlags())) {
    Term isMet = meetsConstraint(constraint, isZero);
    assumeTrue(holds ? isMet : 1 - isMet);
    if (!isZero)
      assumeNonNegative(holds ? constraint : -constraint - 1);
    else if (holds)
      algebra.facts.assumeZero(constraint);
  }
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

void Reader::enterLoop(Value variable, const Term &lower, const Term &upper,
                       const Term &step, bool isSigned) {
  Facts &facts = algebra.facts;
  Encoding encoding = {getWidth(variable.getType()), isSigned};
  Integer stride = step.isConstant() ? step.getOffset() : Integer(1);
  // The last value up to `limit` that the steps can land on.
  auto roundDown = [&](const Term &limit) {
    Term excess = facts.reduce(limit - lower, stride);
    return excess.isConstant() ? limit - excess : limit;
  };

  Interval limits = encoding.getRange();
  Integer low = std::clamp(facts.getRange(lower).low, limits.low, limits.high);
  Integer high = std::min(facts.getRange(upper).high, limits.high) - 1;
  high = std::max(roundDown(high).getOffset(), low);
  Reading reading = makeSymbol(
      variable,
      ConstantIntRanges::range(toBits(low, encoding.width),
                               toBits(high, encoding.width), isSigned));
  record(variable, reading);

  Term index = readAs(variable, isSigned);
  if (stride > 1 && index.getAtom())
    facts.assumeCongruent(index.getAtom(), lower, stride);
  assumeNonNegative(index - lower);
  for (const Term &limit : Algebra::splitExtremum(Atom::Min, upper))
    assumeNonNegative(roundDown(limit - 1) - index);
  if (Algebra::splitExtremum(Atom::Min, upper).size() > 1)
    facts.assumeNonNegative(upper - 1 - index);
}

void Reader::enterAffineLoop(Value variable, AffineMap lowerMap,
                             ValueRange lowers, AffineMap upperMap,
                             ValueRange uppers, int64_t step) {
  auto readBound = [&](Atom::Kind kind, AffineMap map,
                       ValueRange operands) -> std::optional<Term> {
    std::optional<SmallVector<Term>> results = readMap(map, operands);
    if (!results || results->empty())
      return std::nullopt;
    keepPremises();
    return algebra.getExtremum(kind, *results);
  };
  std::optional<Term> lower = readBound(Atom::Max, lowerMap, lowers);
  std::optional<Term> upper = readBound(Atom::Min, upperMap, uppers);
  if (lower && upper && step > 0)
    enterLoop(variable, *lower, *upper, Integer(step), /*isSigned=*/true);
}

void Reader::enter(Region &region) {
  Operation *op = region.getParentOp();
  if (auto branch = dyn_cast<ConditionalOpInterface>(op)) {
    std::visit(
        [&](const auto &condition) {
          assume(condition, region.getRegionNumber() == 0);
        },
        branch.getBranchCondition());
    return;
  }

  // The loop interface has no way to state a bound that is an affine map.
  if (auto loop = dyn_cast<affine::AffineForOp>(op))
    return enterAffineLoop(loop.getInductionVar(), loop.getLowerBoundMap(),
                           loop.getLowerBoundOperands(),
                           loop.getUpperBoundMap(),
                           loop.getUpperBoundOperands(), loop.getStepAsInt());
  if (auto loop = dyn_cast<affine::AffineParallelOp>(op)) {
    for (auto [i, step] : llvm::enumerate(loop.getSteps()))
      enterAffineLoop(loop.getIVs()[i], loop.getLowerBoundMap(i),
                      loop.getLowerBoundsOperands(), loop.getUpperBoundMap(i),
                      loop.getUpperBoundsOperands(), step);
    return;
  }

  auto loop = dyn_cast<LoopLikeOpInterface>(op);
  if (!loop)
    return;
  auto variables = loop.getLoopInductionVars();
  auto lowers = loop.getLoopLowerBounds(), uppers = loop.getLoopUpperBounds(),
       steps = loop.getLoopSteps();
  if (!variables || !lowers || !uppers || !steps)
    return;
  auto counted = dyn_cast<scf::ForOp>(op);
  bool isSigned = !counted || !counted.getUnsignedCmp();
  auto readBound = [&](OpFoldResult bound) -> Term {
    auto value = dyn_cast<Value>(bound);
    if (!value)
      return fromBits(cast<IntegerAttr>(cast<Attribute>(bound)).getValue(),
                      isSigned);
    assumeNotPoison(value);
    keepPremises();
    return readAs(value, isSigned);
  };
  for (auto [variable, lower, upper, step] :
       llvm::zip(*variables, *lowers, *uppers, *steps)) {
    if (variable.getParentRegion() != &region || !getWidth(variable.getType()))
      continue;
    // Only scf is known to forbid counting down.
    Term stride = readBound(step);
    if (isa<scf::SCFDialect>(op->getDialect()))
      algebra.facts.assumeNonNegative(stride - 1);
    if (algebra.facts.provesNonNegative(stride - 1))
      enterLoop(variable, readBound(lower), readBound(upper), stride, isSigned);
  }
}

} // namespace mlir::tileir::terms
