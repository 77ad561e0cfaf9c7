//===- TermFacts.cpp - Bounds and multiples of terms ----------------------===//

#include "TileIR/Index/TermFacts.h"

namespace mlir::tileir::terms {

//===----------------------------------------------------------------------===//
// Assuming
//===----------------------------------------------------------------------===//

Facts::Scope::~Scope() {
  for (; facts.stack.size() > size; facts.stack.pop_back()) {
    const Fact &fact = facts.stack.back();
    if (fact.atom)
      facts.congruences[fact.atom].pop_back();
    else
      for (const Term::Monomial &monomial : fact.term.getMonomials())
        facts.bounds[monomial.atom].pop_back();
  }
}

void Facts::assumeNonNegative(const Term &term) {
  if (term.isConstant() || term.getRange().low >= 0)
    return;
  Term tight = term;
  if (Integer stride = getStride(term); stride > 1)
    if (Term residue = reduce(term, stride); residue.isConstant())
      tight = term - residue;
  stack.push_back({tight.divideBy(tight.getContent())});
  for (const Term::Monomial &monomial : tight.getMonomials())
    bounds[monomial.atom].push_back(&stack.back());
}

void Facts::assumeZero(const Term &term) {
  hasAssumedZero = true;
  assumeNonNegative(term);
  assumeNonNegative(-term);
  // `x - 4*q == 0` makes x a multiple of 4.
  for (const auto &[atom, coefficient] : term.getMonomials()) {
    Term rest = term - Term(atom, coefficient);
    if (abs(coefficient) == 1 && rest.getContent() != 1)
      assumeCongruent(atom, rest.getOffset() * -coefficient, rest.getContent());
  }
}

void Facts::assumeCongruent(const Atom *atom, Term base, Integer modulus) {
  stack.push_back({std::move(base), atom, modulus});
  congruences[atom].push_back(&stack.back());
}

//===----------------------------------------------------------------------===//
// Bounds
//===----------------------------------------------------------------------===//

/// Bounds a term from below by eliminating its atoms, each with a fact that
/// limits it on the side that matters: Fourier-Motzkin, one path at a time.
class Facts::Search {
public:
  /// A search that `stopsAtZero` ends when it has shown the term is 0 or more.
  Search(const Facts &facts, bool stopsAtZero)
      : facts(facts), stopsAtZero(stopsAtZero) {}

  Integer getLowerBound(const Term &term);

private:
  /// At least one of `cases` is 0 or more.
  struct Limit {
    SmallVector<Term, 1> cases;
    const Term *fact = nullptr;
  };
  SmallVector<Limit, 4> getLimits(const Atom *atom, bool fromBelow);
  void addDefinition(SmallVectorImpl<Limit> &limits, const Atom *atom,
                     bool fromBelow);
  bool provesAside(const Term &term);
  Integer eliminate(const Term &term, const Atom *atom, const Limit &limit,
                    bool goesOn);
  bool isDone(const Integer &bound) const { return stopsAtZero && bound >= 0; }

  static constexpr size_t kMaxDepth = 10;
  static constexpr size_t kMaxFactsPerAtom = 12;
  const Facts &facts;
  bool stopsAtZero;
  bool isAside = false;
  int budget = 160;
  /// The facts in use, with null for a definition.
  SmallVector<const Term *, kMaxDepth> path;
};

/// Whether bounding `atom` on that side means going through all its operands.
static bool needsCases(const Atom *atom, bool fromBelow) {
  return atom->kind == Atom::Select ||
         atom->kind == (fromBelow ? Atom::Min : Atom::Max);
}

/// Proves that `term` is 0 or more, unless this is such a side question itself.
bool Facts::Search::provesAside(const Term &term) {
  if (isAside || facts.isEmpty())
    return false;
  Search aside(facts, true);
  aside.isAside = true;
  aside.budget = budget / 4;
  budget -= aside.budget;
  bool holds = aside.getLowerBound(term) >= 0;
  budget += aside.budget;
  return holds;
}

void Facts::Search::addDefinition(SmallVectorImpl<Limit> &limits,
                                  const Atom *atom, bool fromBelow) {
  Integer sign(fromBelow ? 1 : -1);
  if (needsCases(atom, fromBelow)) {
    Limit &limit = limits.emplace_back();
    for (const Term &operand :
         llvm::drop_begin(atom->operands, atom->kind == Atom::Select))
      limit.cases.push_back((Term(atom) - operand) * sign);
  } else if (atom->isExtremum()) {
    for (const Term &operand : atom->operands)
      limits.push_back({{(Term(atom) - operand) * sign}});
  } else if (atom->isConstantQuotient()) {
    const Integer &divisor = atom->getDivisor().getOffset();
    Term excess = (Term(atom, divisor) - atom->getDividend()) * sign;
    // Truncation errs towards 0, so on one side the dividend is a limit.
    if (atom->kind == Atom::TruncDiv && provesAside(Term(atom, -sign) - 1)) {
      limits.push_back({{excess}});
    } else if (atom->kind == Atom::TruncDiv) {
      limits.push_back({{excess + (divisor - 1)}});
      limits.push_back({{excess, Term(atom, sign)}});
    } else if (!fromBelow) {
      limits.push_back({{excess}});
    } else {
      // A dividend that moves in strides can't leave every remainder.
      Integer stride = gcd(divisor, facts.getStride(atom->getDividend()));
      Term residue = facts.reduce(atom->getDividend(), stride);
      limits.push_back(
          {{excess + (residue.isConstant() ? residue + (divisor - stride)
                                           : Term(divisor - 1))}});
    }
  }
}

SmallVector<Facts::Search::Limit, 4> Facts::Search::getLimits(const Atom *atom,
                                                              bool fromBelow) {
  SmallVector<Limit, 4> limits;
  auto consider = [&](const Term *fact) {
    Integer coefficient = fact->getCoefficient(atom);
    if (coefficient != 0 && (coefficient > 0) == fromBelow &&
        !llvm::is_contained(path, fact))
      limits.push_back({{*fact}, fact});
  };
  addDefinition(limits, atom, fromBelow);
  if (auto found = facts.bounds.find(atom); found != facts.bounds.end())
    for (const Fact *fact :
         llvm::reverse(ArrayRef(found->second).take_back(kMaxFactsPerAtom)))
      consider(&fact->term);
  llvm::for_each(facts.premises, consider);
  return limits;
}

Integer Facts::Search::eliminate(const Term &term, const Atom *atom,
                                 const Limit &limit, bool goesOn) {
  std::optional<Integer> least;
  path.push_back(limit.fact);
  for (const Term &fact : limit.cases) {
    Integer scale = abs(fact.getCoefficient(atom));
    Term rest =
        term * scale - fact * abs(term.getCoefficient(atom)) + (scale - 1);
    Integer bound =
        floorDiv(goesOn ? getLowerBound(rest) : rest.getRange().low, scale);
    least = least ? std::min(*least, bound) : bound;
  }
  path.pop_back();
  return *least;
}

Integer Facts::Search::getLowerBound(const Term &term) {
  Integer best = term.getRange().low;
  if (term.isConstant() || isDone(best) || path.size() == kMaxDepth ||
      budget <= 0)
    return best;
  if (Integer content = term.getContent(); content > 1)
    return getLowerBound(term.divideBy(content)) * content +
           mod(term.getOffset(), content);

  // Cases go first, so that each can pick its own limit for the other atoms.
  SmallVector<Term::Monomial, 4> order;
  for (bool hasCases : {true, false})
    for (const Term::Monomial &monomial : llvm::reverse(term.getMonomials()))
      if (needsCases(monomial.atom, monomial.coefficient > 0) == hasCases)
        order.push_back(monomial);
  Term rest = term;
  for (const auto &[atom, coefficient] : order) {
    SmallVector<Limit, 4> limits = getLimits(atom, coefficient > 0);
    for (bool goesOn : {false, true}) {
      for (const Limit &limit : limits) {
        if (goesOn && budget <= 0)
          return best;
        --budget;
        best = std::max(best, eliminate(rest, atom, limit, goesOn));
        if (isDone(best))
          return best;
      }
    }
    // An atom with no limits may yet cancel against another's definition.
    if (!limits.empty())
      rest = rest - Term(atom, coefficient) +
             Term(atom, coefficient).getRange().low;
  }
  return best;
}

bool Facts::provesNonNegative(const Term &term) const {
  return Search(*this, true).getLowerBound(term) >= 0;
}

bool Facts::provesWithin(const Term &term, const Interval &range) const {
  return range.contains(term.getRange()) ||
         (provesNonNegative(term - range.low) &&
          provesNonNegative(range.high - term));
}

bool Facts::provesNonZero(const Term &term) const {
  Term residue = reduce(term, getStride(term));
  return (residue.isConstant() && residue != 0) ||
         provesNonNegative(term - 1) || provesNonNegative(-term - 1);
}

Interval Facts::getRange(const Term &term) const {
  return {Search(*this, false).getLowerBound(term),
          -Search(*this, false).getLowerBound(-term)};
}

//===----------------------------------------------------------------------===//
// Multiples
//===----------------------------------------------------------------------===//

Term Facts::reduce(const Atom *atom, const Integer &modulus) const {
  if (auto found = congruences.find(atom); found != congruences.end())
    for (const Fact *fact : llvm::reverse(found->second))
      if (fact->modulus % modulus == 0)
        return reduce(fact->term, modulus);
  if (atom->kind == Atom::Wrap &&
      getPowerOfTwo(atom->encoding.width) % modulus == 0)
    return reduce(atom->operands[0], modulus);
  if (atom->kind == Atom::Product)
    for (const Term &factor : atom->operands)
      if (reduce(factor, modulus) == 0)
        return 0;
  if (atom->isExtremum() || atom->kind == Atom::Select) {
    Term residue = reduce(atom->operands.back(), modulus);
    if (residue.isConstant() &&
        llvm::all_of(ArrayRef(atom->operands)
                         .drop_front(atom->kind == Atom::Select)
                         .drop_back(),
                     [&](const Term &operand) {
                       return reduce(operand, modulus) == residue;
                     }))
      return residue;
  }
  return Term(atom);
}

Term Facts::reduce(const Term &term, const Integer &modulus) const {
  if (modulus == 0)
    return term;
  Term congruent = term.getOffset();
  for (const auto &[atom, coefficient] : term.getMonomials())
    if (coefficient % modulus != 0)
      congruent =
          congruent +
          reduce(atom, modulus / gcd(modulus, abs(coefficient))) * coefficient;
  Term reduced = mod(congruent.getOffset(), modulus);
  for (const auto &[atom, coefficient] : congruent.getMonomials())
    reduced = reduced + Term(atom, coefficient % modulus);
  return reduced;
}

Integer Facts::getStride(const Atom *atom) const {
  if (auto found = congruences.find(atom);
      found != congruences.end() && !found->second.empty()) {
    const Fact *fact = found->second.back();
    return gcd(fact->modulus, getStride(fact->term));
  }
  if (atom->kind == Atom::Wrap)
    return gcd(getPowerOfTwo(atom->encoding.width),
               getStride(atom->operands[0]));
  if (!atom->isExtremum() && atom->kind != Atom::Select)
    return Integer(1);
  Integer stride(0);
  for (const Term &operand :
       llvm::drop_begin(atom->operands, atom->kind == Atom::Select))
    stride = gcd(gcd(stride, getStride(operand)), abs(operand.getOffset()));
  return reduce(atom, std::max(stride, Integer(1))).isConstant() ? stride
                                                                 : Integer(1);
}

Integer Facts::getStride(const Term &term) const {
  Integer stride(0);
  for (const auto &[atom, coefficient] : term.getMonomials())
    stride = gcd(stride, abs(coefficient) * getStride(atom));
  return stride;
}

} // namespace mlir::tileir::terms
