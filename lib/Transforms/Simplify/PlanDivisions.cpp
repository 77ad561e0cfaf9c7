//===- PlanDivisions.cpp - Recipes for quotients and remainders -----------===//

#include "Planner.h"

namespace mlir::tileir::terms {

/// Dividends that differ from the normal one by a multiple of the divisor. One
/// of them may fit its type, or be cheap, where the normal one is not.
SmallVector<Term, 4> Planner::getCongruentDividends(const Term &dividend,
                                                    const Integer &divisor) {
  constexpr size_t kMaxDividends = 5;
  SmallVector<Term, 4> dividends = {dividend};
  auto add = [&](const Term &other) {
    if (dividends.size() < kMaxDividends &&
        !llvm::is_contained(dividends, other))
      dividends.push_back(other);
  };
  if (dividend.isConstant())
    return dividends;
  if (dividend.getOffset() != 0)
    add(dividend - divisor);
  for (const Source &source : llvm::reverse(sources)) {
    for (const Term &number : llvm::make_pointee_range(source.numbers)) {
      if (number.getCoefficient(dividend.getMonomials().front().atom) == 0)
        continue;
      Term difference = number - dividend;
      if (gcd(difference.getContent(), abs(difference.getOffset())) % divisor ==
          0)
        add(number);
    }
  }
  return dividends;
}

/// A division by a variable is undefined for some operands, so it is made only
/// from those of a division that is there already.
const Recipe *Planner::planDivisionBySymbol(Recipe recipe, const Term &dividend,
                                            const Term &divisor) {
  auto isNumber = [&](Value value, const Term &term, bool isSigned) {
    return value.getType() == recipe.type &&
           reader.readAs(value, isSigned) == term;
  };
  for (Operation *op : divisions) {
    Value lhs = op->getOperand(0), rhs = op->getOperand(1);
    if (!isNumber(rhs, divisor, recipe.isSigned))
      continue;
    if (!recipe.isSigned) {
      recipe.operands = {plan(dividend, recipe.type), makeExisting(rhs)};
      return make(recipe);
    }
    // The least number divided by -1 has to be ruled out as well.
    bool isRuledOut =
        recipe.kind == Recipe::Remainder ||
        llvm::any_of(divisions, [&](Operation *other) {
          return isa<arith::DivSIOp>(other) && other->getOperand(1) == rhs &&
                 reader.read(other->getResult(0)).exact[true] == recipe.term;
        });
    if (isa<arith::DivSIOp, arith::RemSIOp>(op) && isRuledOut &&
        isNumber(lhs, dividend, true) && isNoMorePoisonous(lhs)) {
      recipe.operands = {makeExisting(lhs), makeExisting(rhs)};
      return make(recipe);
    }
  }
  return nullptr;
}

const Recipe *Planner::planDivision(Recipe::Kind kind, Atom::Kind rounding,
                                    const Term &dividend, const Term &divisor,
                                    const Term &result, Type type) {
  bool truncates = rounding == Atom::TruncDiv;
  if (truncates && isAffine())
    return nullptr;
  unsigned width = getWidth(type);
  Integer number = divisor.isConstant() ? divisor.getOffset() : Integer(0);
  bool isPowerOfTwo = number > 0 && number < getPowerOfTwo(width) &&
                      getPowerOfTwo(width) % number == 0;
  Recipe recipe = {.kind = kind, .type = type, .term = result};

  // The low bits of a dividend are right even if it wraps.
  if (kind != Recipe::Remainder || truncates || !isPowerOfTwo) {
    bool shifts =
        kind == Recipe::FloorDiv && isPowerOfTwo && hasSeenShift && !isAffine();
    SmallVector<Term, 2> operands = {dividend, divisor};
    if (shifts) {
      recipe.kind = Recipe::ShiftRight;
      operands.pop_back();
    }
    std::optional<bool> isSigned = chooseSignedness(operands, type, truncates);
    // Arith has no signed remainder that floors.
    if (!isSigned || (truncates && !*isSigned) ||
        (kind == Recipe::Remainder && !isAffine() && *isSigned != truncates))
      return nullptr;
    recipe.isSigned = *isSigned;
  }
  if (!divisor.isConstant() && !isAffine())
    return planDivisionBySymbol(recipe, dividend, divisor);
  recipe.operands = {
      plan(dividend, type),
      recipe.kind == Recipe::ShiftRight
          ? makeConstant(Integer(toBits(number, width).logBase2()), type)
          : plan(divisor, type)};
  return make(recipe);
}

void Planner::offerQuotients(Choice &choice, const Atom *atom, const Term &term,
                             Type type) {
  Integer factor = term.getCoefficient(atom);
  const Term &dividend = atom->getDividend(), &divisor = atom->getDivisor();
  // Offers a division that gives `sign * atom + excess`.
  auto offer = [&](Recipe::Kind kind, const Term &lhs, const Term &rhs,
                   int sign, const Term &excess) {
    Term result = Term(atom, Integer(sign)) + excess;
    Term rest = normalize(term - result * (factor * sign), type);
    if (rest.getMonomials().size() < term.getMonomials().size())
      choice.offer(
          combine(planDivision(kind, atom->kind, lhs, rhs, result, type),
                  factor * sign, rest));
  };
  if (atom->kind == Atom::TruncDiv) {
    offer(Recipe::TruncDiv, dividend, divisor, 1, 0);
    if (factor == -1 && divisor.isConstant())
      offer(Recipe::TruncDiv, dividend, -divisor, -1, 0);
    return;
  }
  if (!divisor.isConstant() || !canExplore()) {
    offer(Recipe::FloorDiv, dividend, divisor, 1, 0);
    if (factor < 0)
      offer(Recipe::CeilDiv, -dividend, divisor, -1, 0);
    return;
  }

  const Integer &number = divisor.getOffset();
  SmallVector<Term, 4> dividends = getCongruentDividends(dividend, number);
  if (term.getOffset() != 0 && term.getOffset() % factor == 0)
    dividends.push_back(dividend + term.getOffset() / factor * number);
  for (const Term &other : dividends)
    offer(Recipe::FloorDiv, other, divisor, 1,
          (other - dividend).divideBy(number));
  Term lowered = dividend - (number - 1);
  for (const Term &other : getCongruentDividends(lowered, number))
    offer(Recipe::CeilDiv, other, divisor, 1,
          (other - lowered).divideBy(number));
}

/// Finds the remainders of which a multiple of the quotient `atom` is a part.
void Planner::offerRemainders(Choice &choice, const Atom *atom,
                              const Term &term, Type type) {
  auto offer = [&](const Term &dividend, const Term &divisor,
                   const Integer &factor) {
    Term remainder = dividend - algebra.multiply(Term(atom), divisor);
    Term rest = normalize(term - remainder * factor, type);
    if (rest.getMonomials().size() >= term.getMonomials().size())
      return;
    SmallVector<Term, 4> dividends = {dividend};
    if (atom->kind == Atom::FloorDiv && divisor.isConstant()) {
      dividends = getCongruentDividends(dividend, divisor.getOffset());
      dividends.push_back(algebra.facts.reduce(dividend, divisor.getOffset()));
    }
    for (const Term &other : dividends)
      choice.offer(combine(planDivision(Recipe::Remainder, atom->kind, other,
                                        divisor, remainder, type),
                           factor, rest));
  };

  if (!atom->isConstantQuotient()) {
    Term divisor = normalize(atom->getDivisor(), type);
    if (divisor.isConstant())
      return;
    Term multiple =
        algebra.divide(algebra.divide(term, Term(atom)).quotient, divisor)
            .quotient;
    if (multiple.isConstant() && multiple != 0)
      offer(atom->getDividend(), atom->getDivisor(), -multiple.getOffset());
    return;
  }

  // A digit, `x / a % b`, is `x / a - b * (x / (a * b))`.
  const Integer &divisor = atom->getDivisor().getOffset();
  Integer factor = term.getCoefficient(atom);
  SmallVector<Integer, 2> places = {Integer(1)};
  for (const Term::Monomial &other : term.getMonomials())
    if (other.atom->kind == atom->kind && other.atom->isConstantQuotient())
      places.push_back(other.atom->getDivisor().getOffset());
  for (const Integer &place : places) {
    Integer base = divisor / place;
    if (base > 1 && divisor % place == 0 && factor % base == 0)
      offer(place == 1
                ? atom->getDividend()
                : algebra.getQuotient(atom->kind, atom->getDividend(), place),
            base, -factor / base);
  }
}

} // namespace mlir::tileir::terms
