//===- PlanOrder.cpp - Recipes for extrema, comparisons and selects -------===//

#include "Planner.h"

#include "llvm/Support/SaveAndRestore.h"

namespace mlir::tileir::terms {

//===----------------------------------------------------------------------===//
// Extrema
//===----------------------------------------------------------------------===//

void Planner::offerExtrema(Choice &choice, const Atom *atom, const Term &term,
                           Type type) {
  offerExtremumVariants(choice, atom, term, type);
  if (atom->operands.size() != 2)
    return;
  // `a + b - min(a, b)` is `max(a, b)`.
  Term dual = algebra.get(getDual(atom->kind), atom->operands);
  Term other = normalize(
      term + (atom->operands[0] + atom->operands[1] - dual - Term(atom)) *
                 term.getCoefficient(atom),
      type);
  if (other.getMonomials().size() < term.getMonomials().size())
    choice.offer(plan(other, type));
}

/// The normal form has its common factor and addend outside. Tries the ways to
/// put them back.
void Planner::offerExtremumVariants(Choice &choice, const Atom *atom,
                                    const Term &term, Type type) {
  constexpr size_t kMaxVariants = 10;
  Integer factor = term.getCoefficient(atom), one(1);
  Term rest = term - Term(atom, factor);
  SmallVector<std::pair<Integer, Term>, 0> variants;
  auto add = [&](const Integer &scale, const Term &shift) {
    if (variants.size() < (canExplore() ? kMaxVariants : 1) &&
        !llvm::is_contained(variants, std::pair(scale, shift)))
      variants.emplace_back(scale, shift);
  };
  add(one, 0);
  add(factor, rest);
  add(factor, rest.getOffset());
  add(factor, 0);
  if (rest.getOffset() % factor == 0)
    add(one, rest.getOffset() / factor);
  Integer sign(factor > 0 ? 1 : -1);
  add(sign, 0);
  for (const Term &operand : atom->operands)
    add(sign, -operand.getOffset() * sign);
  const Term &first = atom->operands.front();
  for (const Integer &scale : {factor, -one, one}) {
    Term scaled = first * scale;
    for (const Source &source : sources)
      for (const Term *number : source.numbers)
        if (number->getMonomials() == scaled.getMonomials())
          add(scale, number->getOffset() - scaled.getOffset());
  }

  for (const auto &[scale, shift] : variants) {
    SmallVector<Term> operands;
    for (const Term &operand : atom->operands)
      operands.push_back(operand * scale + shift);
    if (std::optional<bool> isSigned = chooseSignedness(operands, type, true))
      choice.offer(
          combine(planExtremum(scale > 0 ? atom->kind : getDual(atom->kind),
                               operands, *isSigned, type),
                  factor / scale, rest - shift * (factor / scale)));
  }
}

/// The operands are known to fit.
const Recipe *Planner::planExtremum(Atom::Kind kind, ArrayRef<Term> operands,
                                    bool isSigned, Type type) {
  const Recipe *chain = plan(operands.front(), type);
  for (const Term &operand : operands.drop_front())
    chain = make({kind == Atom::Min ? Recipe::Min : Recipe::Max,
                  type,
                  {chain, plan(operand, type)},
                  isSigned});
  Choice choice;
  choice.offer(chain);
  if (operands.size() > 1 && canExplore())
    offerGroupings(choice, kind, operands, isSigned, type);
  return choice.best;
}

/// The quotient by a constant that `term` is, give or take an offset that can
/// move into its dividend.
static const Atom *asQuotient(const Term &term) {
  const Atom *atom = term.dropOffset().getAtom();
  return atom && atom->isConstantQuotient() &&
                 (atom->kind == Atom::FloorDiv || term.getOffset() == 0)
             ? atom
             : nullptr;
}

/// Joins some operands first, if they have something in common.
void Planner::offerGroupings(Choice &choice, Atom::Kind kind,
                             ArrayRef<Term> operands, bool isSigned,
                             Type type) {
  auto offerGroup = [&](function_ref<bool(const Term &)> isMember,
                        function_ref<Term(ArrayRef<Term>)> join,
                        bool mayTakeAll) {
    SmallVector<Term> members, others = {0};
    for (const Term &operand : operands)
      (isMember(operand) ? members : others).push_back(operand);
    if (members.size() < 2 || (others.size() == 1 && !mayTakeAll))
      return false;
    --budget;
    others[0] = join(members);
    choice.offer(planExtremum(kind, others, isSigned, type));
    return true;
  };
  auto joinPlainly = [&](ArrayRef<Term> members) {
    return algebra.getExtremum(kind, members);
  };

  for (const Source &source : sources) {
    if (operands.size() == 2 || !source.isWorthReusing || source.price > 0)
      continue;
    for (const Term *number : source.numbers) {
      SmallVector<Term, 4> parts = Algebra::splitExtremum(kind, *number);
      auto isOperand = [&](auto &part) {
        return llvm::is_contained(operands, part);
      };
      auto isPart = [&](const Term &operand) {
        return llvm::is_contained(parts, operand);
      };
      if (llvm::all_of(parts, isOperand) &&
          offerGroup(isPart, joinPlainly, false))
        return;
    }
  }

  for (const Term &leader : operands) {
    Integer sign(asQuotient(-leader) ? -1 : 1);
    if (const Atom *quotient = asQuotient(leader * sign)) {
      const Term &divisor = quotient->getDivisor();
      auto isMember = [&](const Term &operand) {
        const Atom *other = asQuotient(operand * sign);
        return other && other->kind == quotient->kind &&
               other->getDivisor() == divisor;
      };
      auto join = [&](ArrayRef<Term> members) {
        SmallVector<Term> dividends;
        for (const Term &member : members)
          dividends.push_back(asQuotient(member * sign)->getDividend() +
                              divisor * member.getOffset() * sign);
        Term joined =
            algebra.getExtremum(sign > 0 ? kind : getDual(kind), dividends);
        return algebra.getQuotient(quotient->kind, joined, divisor) * sign;
      };
      if (offerGroup(isMember, join, true))
        return;
    }

    for (const Term &shared : Algebra::splitExtremum(getDual(kind), leader)) {
      auto isMember = [&](const Term &operand) {
        return operand != shared &&
               llvm::is_contained(
                   Algebra::splitExtremum(getDual(kind), operand), shared);
      };
      auto join = [&](ArrayRef<Term> members) {
        SmallVector<Term> rests;
        for (const Term &member : members) {
          auto parts = Algebra::splitExtremum(getDual(kind), member);
          llvm::erase(parts, shared);
          rests.push_back(algebra.getExtremum(getDual(kind), parts));
        }
        return algebra.getExtremum(getDual(kind), {shared, joinPlainly(rests)});
      };
      if (offerGroup(isMember, join, true))
        return;
    }

    for (const Term::Monomial &monomial : leader.getMonomials()) {
      auto sharesAddend = [&](const Term &operand) {
        return llvm::is_contained(operand.getMonomials(), monomial);
      };
      if (offerGroup(sharesAddend, joinPlainly, false))
        return;
    }
    auto sharesOffset = [&](const Term &operand) {
      return !operand.isConstant() && operand.getOffset() == leader.getOffset();
    };
    auto sharesFactor = [&](const Term &operand) {
      return operand.getContent() == leader.getContent();
    };
    if ((leader.getOffset() != 0 &&
         offerGroup(sharesOffset, joinPlainly, false)) ||
        (leader.getContent() > 1 &&
         offerGroup(sharesFactor, joinPlainly, false)))
      return;
  }
}

//===----------------------------------------------------------------------===//
// Comparisons and selects
//===----------------------------------------------------------------------===//

/// Terms that may serve as `a` in `difference = a - b`.
SmallVector<Term> Planner::getLeftSides(const Term &difference, Type type) {
  constexpr size_t kMaxSides = 8;
  SmallVector<Term> sides;
  auto add = [&](const Term &side) {
    if (sides.size() < kMaxSides && !llvm::is_contained(sides, side))
      sides.push_back(side);
  };
  Term positive = 0;
  for (const auto &[atom, coefficient] : difference.getMonomials())
    if (coefficient > 0)
      positive = positive + Term(atom, coefficient);
  add(positive);
  add(positive + difference.getOffset());
  add(difference.dropOffset());
  auto isPartOf = [](const Term &part, const Term &whole) {
    return llvm::all_of(part.getMonomials(), [&](const auto &monomial) {
      return llvm::is_contained(whole.getMonomials(), monomial);
    });
  };
  for (const Source &source : sources) {
    if (source.value.getType() != type)
      continue;
    for (const Term &number : llvm::make_pointee_range(source.numbers)) {
      if (isPartOf(number, difference))
        add(number);
      else if (isPartOf(-number, difference))
        add(difference + number);
    }
  }
  return sides;
}

const Recipe *Planner::planCondition(const Atom *atom, bool holds, Type type) {
  using Predicate = arith::CmpIPredicate;
  const Term &difference = atom->operands[0];
  Choice choice;
  for (Type operandType : types) {
    auto offer = [&](Predicate predicate, const Term &lhs, const Term &rhs) {
      choice.offer(
          make({.kind = Recipe::Compare,
                .type = type,
                .operands = {plan(lhs, operandType), plan(rhs, operandType)},
                .predicate =
                    holds ? predicate : arith::invertPredicate(predicate)}));
    };
    auto offerOrdering = [&](const Term &lhs, const Term &rhs, bool isStrict) {
      if (auto isSigned = chooseSignedness({lhs, rhs}, operandType, true))
        offer(*isSigned  ? isStrict ? Predicate::sgt : Predicate::sge
              : isStrict ? Predicate::ugt
                         : Predicate::uge,
              lhs, rhs);
    };
    unsigned width = getWidth(operandType);
    if (width == 1)
      continue;
    if (atom->kind == Atom::Zero && width != atom->encoding.width) {
      Integer limit = getPowerOfTwo(std::min(width, atom->encoding.width)) - 1;
      if (!algebra.facts.provesWithin(difference, {-limit, limit}))
        continue;
    }
    for (const Term &lhs : getLeftSides(difference, operandType)) {
      Term rhs = lhs - difference;
      if (atom->kind == Atom::Zero) {
        offer(Predicate::eq, lhs, rhs);
        continue;
      }
      offerOrdering(lhs, rhs, false);
      offerOrdering(lhs, rhs - 1, true);
      offerOrdering(lhs + 1, rhs, true);
    }
  }
  return choice.best;
}

const Recipe *Planner::planSelect(const Atom *atom, Type type) {
  const Term &condition = atom->operands[0];
  auto planArm = [&](const Term &arm, const Term &whenTaken) {
    llvm::SaveAndRestore inArm(guard, guard == 1 ? whenTaken : guard);
    return plan(arm, type);
  };
  const Recipe *ifTrue = planArm(atom->operands[1], condition);
  const Recipe *ifFalse = planArm(atom->operands[2], 1 - condition);
  Type boolean = getBooleanLike(type);
  Choice choice;
  choice.offer(make(
      {Recipe::Select, type, {plan(condition, boolean), ifTrue, ifFalse}}));
  choice.offer(make(
      {Recipe::Select, type, {plan(1 - condition, boolean), ifFalse, ifTrue}}));
  return choice.best;
}

} // namespace mlir::tileir::terms
