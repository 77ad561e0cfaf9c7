//===- TermOrder.cpp - Normal forms of extrema and conditions -------------===//

#include "TileIR/Index/TermAlgebra.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace mlir::tileir::terms {

//===----------------------------------------------------------------------===//
// Extrema
//===----------------------------------------------------------------------===//

SmallVector<Term, 4> Algebra::splitExtremum(Atom::Kind kind, const Term &term) {
  auto isExtremum = [](const Term::Monomial &monomial) {
    return monomial.atom->isExtremum();
  };
  if (llvm::count_if(term.getMonomials(), isExtremum) != 1)
    return {term};
  const Term::Monomial &found = *llvm::find_if(term.getMonomials(), isExtremum);
  if (found.atom->kind != (found.coefficient > 0 ? kind : getDual(kind)))
    return {term};
  Term rest = term - Term(found.atom, found.coefficient);
  return llvm::map_to_vector<4>(found.atom->operands, [&](const Term &operand) {
    return operand * found.coefficient + rest;
  });
}

/// Joins the operands that are selects on one condition, arm by arm.
void Algebra::mergeSelects(Atom::Kind kind, SmallVectorImpl<Term> &operands) {
  auto asSelect = [](const Term &term) {
    const Atom *atom = term.getAtom();
    return atom && atom->kind == Atom::Select ? atom : nullptr;
  };
  for (size_t i = 0; i < operands.size(); ++i) {
    for (size_t j = operands.size() - 1; j > i; --j) {
      const Atom *lhs = asSelect(operands[i]), *rhs = asSelect(operands[j]);
      if (!lhs || !rhs || lhs->operands[0] != rhs->operands[0])
        continue;
      Term ifTrue = getExtremum(kind, {lhs->operands[1], rhs->operands[1]});
      Term ifFalse = getExtremum(kind, {lhs->operands[2], rhs->operands[2]});
      operands[i] = select(lhs->operands[0], ifTrue, ifFalse);
      operands.erase(operands.begin() + j);
    }
  }
}

/// Takes out the addend and the factor that the operands share.
Term Algebra::factorExtremum(Atom::Kind kind, SmallVector<Term, 4> operands) {
  Term addend = 0;
  for (auto [atom, shared] : operands[0].getMonomials()) {
    for (const Term &operand : operands) {
      Integer own = operand.getCoefficient(atom);
      shared = shared > 0 ? std::clamp(own, Integer(0), shared)
                          : std::clamp(own, shared, Integer(0));
    }
    addend = addend + Term(atom, shared);
  }
  for (Term &operand : operands)
    operand = operand - addend;

  Term first = *llvm::min_element(operands);
  Integer factor(0);
  for (Term &operand : operands) {
    operand = operand - first.getOffset();
    factor = gcd(gcd(factor, operand.getContent()), abs(operand.getOffset()));
  }
  if (factor == 0)
    return addend + first;
  if (!first.isConstant() && first.getMonomials().front().coefficient < 0) {
    factor = -factor;
    kind = getDual(kind);
  }
  for (Term &operand : operands)
    operand = operand.divideBy(factor);
  llvm::sort(operands);
  return addend + first.getOffset() + get(kind, operands) * factor;
}

bool Algebra::dominates(Atom::Kind kind, const Term &winner,
                        const Term &loser) const {
  return facts.provesNonNegative(kind == Atom::Min ? loser - winner
                                                   : winner - loser);
}

/// `min(a, max(b, min(c, a)))` is `min(a, max(b, c))`. Changes one operand.
bool Algebra::dropRepeatedBound(Atom::Kind kind,
                                MutableArrayRef<Term> operands) {
  for (Term &operand : operands) {
    SmallVector<Term, 4> parts = splitExtremum(getDual(kind), operand);
    for (Term &part : parts) {
      SmallVector<Term, 4> bounds = splitExtremum(kind, part);
      if (parts.size() == 1 || bounds.size() == 1)
        continue;
      auto *repeated = llvm::find_if(bounds, [&](const Term &bound) {
        return llvm::any_of(operands, [&](const Term &outer) {
          return &outer != &operand && dominates(kind, outer, bound);
        });
      });
      if (repeated == bounds.end())
        continue;
      bounds.erase(repeated);
      part = getExtremum(kind, bounds);
      Term simpler = getExtremum(getDual(kind), parts);
      if (simpler.getSize() >= operand.getSize())
        return false;
      operand = simpler;
      return true;
    }
  }
  return false;
}

Term Algebra::getExtremum(Atom::Kind kind, ArrayRef<Term> operands) {
  // Comparing is quadratic, so wider extrema stay nested.
  constexpr size_t kMaxFlattened = 8;
  SmallVector<Term, 4> kept;
  for (const Term &operand : operands) {
    SmallVector<Term, 4> parts = splitExtremum(kind, operand);
    if (parts.size() > kMaxFlattened)
      parts = {operand};
    llvm::erase_if(parts, [&](const Term &part) {
      return llvm::any_of(
          kept, [&](const Term &old) { return dominates(kind, old, part); });
    });
    llvm::erase_if(kept, [&](const Term &old) {
      return llvm::any_of(
          parts, [&](const Term &part) { return dominates(kind, part, old); });
    });
    kept.append(parts);
  }
  // A fact may be about an operand as a whole.
  if (kept.size() > 2 && operands.size() == 2 && !facts.isEmpty())
    for (int winner : {0, 1})
      if (dominates(kind, operands[winner], operands[1 - winner]))
        return operands[winner];
  if (kept.size() > 1 && dropRepeatedBound(kind, kept))
    return getExtremum(kind, kept);
  mergeSelects(kind, kept);
  return kept.size() == 1 ? kept[0] : factorExtremum(kind, kept);
}

Term Algebra::combineAtoms(const Term &term) {
  for (const auto &[atom, coefficient] : term.getMonomials()) {
    if (atom->kind == Atom::FloorDiv && atom->isConstantQuotient()) {
      const Integer &divisor = atom->getDivisor().getOffset();
      if (coefficient % divisor != 0)
        continue;
      Term residue = facts.reduce(atom->getDividend(), divisor);
      if (residue.isConstant())
        return combineAtoms(term - Term(atom, coefficient) +
                            (atom->getDividend() - residue) *
                                (coefficient / divisor));
    }
    if (atom->kind != Atom::Min || atom->operands.size() != 2)
      continue;
    for (const auto &[other, otherCoefficient] : term.getMonomials())
      if (other->kind == Atom::Max && other->operands == atom->operands &&
          otherCoefficient == coefficient)
        return combineAtoms(term + (atom->operands[0] + atom->operands[1] -
                                    Term(atom) - Term(other)) *
                                       coefficient);
  }
  return term;
}

//===----------------------------------------------------------------------===//
// Conditions
//===----------------------------------------------------------------------===//

Term Algebra::decide(const Term &condition) const {
  if (facts.provesNonNegative(condition - 1))
    return 1;
  return facts.provesNonNegative(-condition) ? Term(0) : condition;
}

/// `min(a, b) >= 0` is `b >= 0` if a is known to pass.
std::optional<Term> Algebra::compareOperands(const Term &term) {
  for (Atom::Kind kind : {Atom::Min, Atom::Max}) {
    SmallVector<Term, 4> operands = splitExtremum(kind, term);
    size_t before = operands.size();
    if (before == 1)
      continue;
    llvm::erase_if(operands, [&](const Term &operand) {
      return facts.provesNonNegative(kind == Atom::Min ? operand
                                                       : -operand - 1);
    });
    if (operands.empty())
      return Term(kind == Atom::Min ? 1 : 0);
    if (operands.size() < before)
      return isNonNegative(getExtremum(kind, operands));
  }
  return std::nullopt;
}

Term Algebra::isNonNegative(const Term &term) {
  if (facts.provesNonNegative(term))
    return 1;
  if (facts.provesNonNegative(-term - 1))
    return 0;
  if (std::optional<Term> simpler = compareOperands(term))
    return *simpler;
  Term reduced = term.divideBy(term.getContent());
  bool isNegated = reduced.getMonomials().front().coefficient < 0;
  if (isNegated)
    reduced = -reduced - 1;

  Term result;
  const Atom *atom = reduced.dropOffset().getAtom();
  if (atom && atom->isConstantQuotient()) {
    const Integer &divisor = atom->getDivisor().getOffset();
    Integer least = -reduced.getOffset() * divisor;
    if (atom->kind == Atom::TruncDiv && least <= 0)
      least -= divisor - 1;
    result = isNonNegative(atom->getDividend() - least);
  } else {
    result = decide(get(Atom::NonNegative, reduced));
  }
  return isNegated ? 1 - result : result;
}

Term Algebra::isZero(const Term &difference, unsigned width) {
  if (facts.provesNonZero(difference))
    return 0;
  if (facts.provesWithin(difference, {}))
    return 1;
  Integer content = difference.getContent();
  if (difference.getOffset() % content != 0)
    return 0;
  Term exact = difference.divideBy(content);

  // At either end of its range, a quotient need only be compared one way.
  if (exact.getMonomials().size() == 1 &&
      exact.getMonomials()[0].atom->isConstantQuotient())
    for (const Term &side : {exact, -exact})
      if (facts.provesNonNegative(side))
        return isNonNegative(-side);

  Term bits = getLowBits(exact, width);
  Integer period = getPowerOfTwo(width);
  Term residue = facts.reduce(bits, gcd(period, facts.getStride(bits)));
  if (residue.isConstant() && residue != 0)
    return 0;
  if (bits.isConstant())
    return 1;
  // An odd factor has an inverse.
  Integer odd = bits.getContent() / gcd(bits.getContent(), period);
  if (bits.getMonomials().front().coefficient < 0)
    odd = -odd;
  APInt offset = toBits(bits.getOffset(), width) *
                 toBits(odd, width).multiplicativeInverse();
  bits = bits.dropOffset().divideBy(odd) + fromBits(offset, width > 1);
  if (bits != exact && bits != -exact &&
      facts.provesWithin(bits, {1 - period, period - 1}) &&
      facts.provesNonZero(bits))
    return 0;
  return decide(get(Atom::Zero, bits, {width}));
}

Term Algebra::select(const Term &condition, const Term &ifTrue,
                     const Term &ifFalse) {
  if (condition.isConstant())
    return condition == 0 ? ifFalse : ifTrue;
  if (condition.getMonomials().front().coefficient < 0)
    return select(1 - condition, ifFalse, ifTrue);
  auto getArm = [&](const Term &arm, int position) {
    const Atom *atom = arm.getAtom();
    return atom && atom->kind == Atom::Select && atom->operands[0] == condition
               ? atom->operands[position]
               : arm;
  };
  Term first = getArm(ifTrue, 1), second = getArm(ifFalse, 2);
  return first == second ? first
                         : get(Atom::Select, {condition, first, second});
}

} // namespace mlir::tileir::terms
