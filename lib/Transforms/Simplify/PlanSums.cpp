//===- PlanSums.cpp - Recipes for sums and products -----------------------===//

#include "Planner.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::tileir::terms {

static bool isAllNegative(const Term &term) {
  return llvm::all_of(term.getMonomials(), [](const Term::Monomial &monomial) {
    return monomial.coefficient < 0;
  });
}

const Recipe *Planner::scale(const Recipe *part, const Integer &factor) {
  if (factor == 1)
    return part;
  Type type = part->type;
  if (factor == -1 && !isAffine())
    return make({Recipe::Sub, type, {makeConstant(Integer(0), type), part}});
  return make({Recipe::Mul, type, {part, makeConstant(factor, type)}});
}

/// `part * factor + wanted`.
const Recipe *Planner::combine(const Recipe *part, const Integer &factor,
                               const Term &wanted) {
  if (!part)
    return nullptr;
  Type type = part->type;
  Term rest = normalize(wanted, type);
  if (rest == 0)
    return scale(part, factor);
  if (factor != -1 && rest.isConstant())
    return make({Recipe::Add, type, {scale(part, factor), plan(rest, type)}});
  if (factor != -1 && isAllNegative(rest))
    return make({Recipe::Sub, type, {scale(part, factor), plan(-rest, type)}});
  return make({factor < 0 ? Recipe::Sub : Recipe::Add,
               type,
               {plan(rest, type), scale(part, abs(factor))}});
}

/// Splits off the offset, or the newest atom with those of its coefficient.
/// Older atoms are summed first, where they may be invariant in a loop.
void Planner::offerSums(Choice &choice, const Term &term, Type type) {
  if (term.getOffset() != 0 && !isAllNegative(term)) {
    choice.offer(
        combine(plan(term.dropOffset(), type), Integer(1), term.getOffset()));
    return;
  }
  const auto &[newest, factor] = term.getMonomials().back();
  auto offerGroup = [&](const Term &group, const Integer &multiple) {
    choice.offer(combine(plan(group, type), multiple, term - group * multiple));
  };
  if (abs(factor) == 1) {
    offerGroup(Term(newest), factor);
    // One negation of all that is subtracted is cheaper in an affine map.
    Term subtracted = 0;
    for (const auto &[atom, coefficient] : term.getMonomials())
      if (coefficient == -1)
        subtracted = subtracted + Term(atom);
    if (isAffine() && subtracted.getMonomials().size() > 1)
      offerGroup(subtracted, Integer(-1));
    return;
  }
  Term group = 0;
  for (const auto &[atom, coefficient] : term.getMonomials())
    if (abs(coefficient) == abs(factor))
      group = group + Term(atom, coefficient / factor);
  offerGroup(group, factor);

  // A common factor pays if what is left of the sum already exists.
  Integer content = gcd(term.getContent(), abs(term.getOffset()));
  if (canExplore() && content > 1 && content != abs(factor))
    offerGroup(term.divideBy(content), content);
}

/// Builds on a multiple of a source, if that leaves fewer atoms.
void Planner::offerReuse(Choice &choice, const Term &term, Type type) {
  constexpr size_t kMaxTried = 4;
  struct Reuse {
    Value value;
    Integer factor;
    Term rest;
    /// An estimate of the cost, then the position, which breaks ties.
    std::pair<size_t, size_t> rank;
  };
  SmallVector<Reuse, 0> reuses;
  for (const Source &source : sources) {
    if (!source.isWorthReusing || source.value.getType() != type ||
        !isAvailable(source) || source.term.isConstant())
      continue;
    const auto &[atom, own] = source.term.getMonomials().back();
    Integer wanted = term.getCoefficient(atom);
    if (wanted == 0 || wanted % own != 0)
      continue;
    Term rest = normalize(term - source.term * (wanted / own), type);
    if (rest.getMonomials().size() < term.getMonomials().size())
      reuses.push_back(
          {source.value,
           wanted / own,
           rest,
           {2 * rest.getSize() + (rest != 0) + source.price, reuses.size()}});
  }
  llvm::sort(reuses, [](const Reuse &lhs, const Reuse &rhs) {
    return lhs.rank < rhs.rank;
  });
  for (const Reuse &reuse : ArrayRef(reuses).take_front(kMaxTried))
    choice.offer(combine(makeExisting(reuse.value), reuse.factor, reuse.rest));
}

/// Divides `term` by its commonest factor, by what that leaves, and by sources.
void Planner::offerFactorings(Choice &choice, const Term &term, Type type) {
  llvm::SmallMapVector<const Atom *, unsigned, 8> counts;
  for (const Term::Monomial &monomial : term.getMonomials())
    if (monomial.atom->kind == Atom::Product)
      for (const Atom *factor : llvm::SetVector<const Atom *>(
               llvm::from_range, monomial.atom->getFactors()))
        ++counts[factor];
  if (counts.empty() || (!canExplore() && !term.getAtom()))
    return;
  for (auto &[factor, count] : counts) {
    count += term.getCoefficient(factor) != 0;
    if (factor->isQuotient() && !factor->isConstantQuotient())
      offerRemainders(choice, factor, term, type);
  }

  auto offerDivisor = [&](const Term &divisor) {
    auto [quotient, rest] = algebra.divide(term, divisor);
    if (quotient.isConstant() ||
        rest.getMonomials().size() >= term.getMonomials().size())
      return quotient;
    Integer sign(isAllNegative(quotient) && rest != 0 ? -1 : 1);
    const Recipe *product =
        make({Recipe::Mul,
              type,
              {plan(divisor, type), plan(quotient * sign, type)}});
    choice.offer(combine(product, sign, rest));
    return quotient;
  };
  Term cofactor =
      offerDivisor(Term(llvm::max_element(counts, llvm::less_second())->first));
  if (!canExplore())
    return;
  if (!cofactor.isConstant() && !cofactor.getAtom())
    offerDivisor(cofactor.divideBy(
        gcd(cofactor.getContent(), abs(cofactor.getOffset()))));
  for (const Source &source : sources)
    if (canExplore() && source.value.getType() == type &&
        !source.term.isConstant() && !source.term.getAtom() &&
        llvm::all_of(source.term.getMonomials(), [&](const auto &monomial) {
          return counts.contains(monomial.atom);
        }))
      offerDivisor(source.term);
}

} // namespace mlir::tileir::terms
