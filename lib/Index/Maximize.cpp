//===- Maximize.cpp - Symbolic bounds of an expression --------------------===//

#include "TileIR/Index/Maximize.h"

#include "TileIR/Index/SubscriptReader.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tileir;

/// Dropping constraints past this number only loosens the bound.
static constexpr size_t kMaxConstraints = 128;
/// The counter that stands for the objective. Those above it name atoms.
static constexpr unsigned kObjective = 1U << 20;

IndexExpr tileir::getLeast(const IndexExpr &lhs, const IndexExpr &rhs,
                           const Prover &prover) {
  if (!lhs.isValid() || !rhs.isValid())
    return lhs.isValid() ? lhs : rhs;
  if ((lhs - rhs).getConstant())
    return IndexExpr::min(lhs, rhs);
  if (prover.provesAtMost(lhs, rhs))
    return lhs;
  return prover.provesAtMost(rhs, lhs) ? rhs : IndexExpr::min(lhs, rhs);
}

IndexExpr tileir::getGreatest(const IndexExpr &lhs, const IndexExpr &rhs,
                              const Prover &prover) {
  if (!lhs.isValid() || !rhs.isValid())
    return IndexExpr::invalid();
  IndexExpr least = getLeast(lhs, rhs, prover);
  return least == lhs ? rhs : least == rhs ? lhs : IndexExpr::max(lhs, rhs);
}

static bool isCounter(const Atom &atom) {
  return atom.getKind() == Atom::Kind::Counter;
}

static int64_t getCoefficient(const IndexExpr &expr, unsigned counter) {
  for (const auto &[atom, coefficient] : expr.getTerms())
    if (isCounter(atom) && atom.getNumber() == counter)
      return coefficient;
  return 0;
}

/// Divides `constraint` by the common factor of its counters, rounding the
/// rest.
static IndexExpr tighten(const IndexExpr &constraint) {
  int64_t common = 0;
  for (const auto &[atom, coefficient] : constraint.getTerms())
    common = isCounter(atom) ? std::gcd(common, coefficient) : common;
  return common > 1 ? constraint.floorDiv(common) : constraint;
}

namespace {
using Constraints = SmallVector<IndexExpr, 0>;

class Maximizer {
public:
  Maximizer(function_ref<bool(const Atom &)> isParameter, const Prover &context)
      : isParameter(isParameter), context(context) {}

  /// Absent if the constraints can't hold.
  std::optional<IndexExpr> solve(Constraints constraints);

private:
  std::optional<Atom> findNonlinear(ArrayRef<IndexExpr> constraints) const;
  std::optional<IndexExpr> solveByCases(const Constraints &constraints,
                                        const Atom &extremum);
  void nameAtom(Constraints &constraints, const Atom &atom);
  std::optional<IndexExpr> solveLinear(Constraints constraints) const;

  function_ref<bool(const Atom &)> isParameter;
  const Prover &context;
  unsigned nextCounter = kObjective + 1;
  int splitsLeft = 24;
};
} // namespace

/// Adds `constraint`, unless one that differs only by its constant is stronger.
static void add(Constraints &constraints, const IndexExpr &constraint) {
  if (!constraint.isValid() || constraint.getConstant() >= 0)
    return;
  for (IndexExpr &known : constraints) {
    if (known.getTerms().size() != constraint.getTerms().size())
      continue;
    if (std::optional<int64_t> excess = (known - constraint).getConstant()) {
      known = *excess > 0 ? constraint : known;
      return;
    }
  }
  if (constraints.size() < kMaxConstraints)
    constraints.push_back(constraint);
}

static Constraints replaceAll(const Constraints &constraints, const Atom &atom,
                              const IndexExpr &replacement) {
  Constraints result;
  for (const IndexExpr &constraint : constraints)
    add(result, constraint.replace(atom, replacement));
  return result;
}

std::optional<Atom>
Maximizer::findNonlinear(ArrayRef<IndexExpr> constraints) const {
  auto isVariable = [&](const Atom &atom) {
    return isCounter(atom) || (atom.getValue() && !isParameter(atom));
  };
  for (const IndexExpr &constraint : constraints)
    for (const IndexExpr::Term &term : constraint.getTerms())
      if (!isCounter(term.atom) && term.atom.anyAtom(isVariable))
        return term.atom;
  return std::nullopt;
}

/// Replaces `atom` by a new counter, and adds what is known of it.
void Maximizer::nameAtom(Constraints &constraints, const Atom &atom) {
  IndexExpr name = IndexExpr::counter(nextCounter++);
  constraints = replaceAll(constraints, atom, name);
  if (atom.getKind() == Atom::Kind::FloorDiv) {
    IndexExpr remainder = atom.getOperands()[0] - name * atom.getNumber();
    add(constraints, remainder);
    add(constraints, atom.getNumber() - 1 - remainder);
  } else if (atom.getKind() == Atom::Kind::Symbol) {
    auto [low, high] = getKnownRange(atom.getValue());
    add(constraints, name - low);
    add(constraints, high - name);
  }
}

std::optional<IndexExpr> Maximizer::solveByCases(const Constraints &constraints,
                                                 const Atom &extremum) {
  std::optional<IndexExpr> bound;
  int64_t sign = extremum.getKind() == Atom::Kind::Max ? 1 : -1;
  for (unsigned taken : {0, 1}) {
    const IndexExpr &operand = extremum.getOperands()[taken];
    Constraints inCase = replaceAll(constraints, extremum, operand);
    add(inCase, (operand - extremum.getOperands()[1 - taken]) * sign - taken);
    if (std::optional<IndexExpr> found = solve(std::move(inCase)))
      bound = bound ? getGreatest(*bound, *found, context) : found;
  }
  return bound;
}

std::optional<IndexExpr> Maximizer::solve(Constraints given) {
  while (true) {
    Constraints constraints;
    for (const IndexExpr &constraint : given)
      for (const IndexExpr &part : constraint.splitMinimum())
        add(constraints, part);
    std::optional<Atom> atom = findNonlinear(constraints);
    if (!atom)
      return solveLinear(std::move(constraints));
    bool isExtremum = atom->getKind() == Atom::Kind::Min ||
                      atom->getKind() == Atom::Kind::Max;
    if (isExtremum && splitsLeft-- > 0)
      return solveByCases(constraints, *atom);
    nameAtom(constraints, *atom);
    given = std::move(constraints);
  }
}

static Constraints eliminate(const Constraints &constraints, unsigned counter) {
  Constraints result;
  for (const IndexExpr &constraint : constraints)
    if (!getCoefficient(constraint, counter))
      add(result, constraint);
  for (const IndexExpr &lower : constraints) {
    int64_t rise = getCoefficient(lower, counter);
    for (const IndexExpr &upper :
         rise > 0 ? ArrayRef<IndexExpr>(constraints) : ArrayRef<IndexExpr>())
      if (int64_t fall = -getCoefficient(upper, counter); fall > 0)
        add(result, tighten(lower * fall + upper * rise));
  }
  return result;
}

std::optional<IndexExpr> Maximizer::solveLinear(Constraints constraints) const {
  // Inner loops go first, and quotients after what they divide, so that each is
  // rounded as late as can be.
  SmallVector<int64_t> order;
  for (IndexExpr &constraint : constraints) {
    constraint = tighten(constraint);
    for (const IndexExpr::Term &term : constraint.getTerms())
      if (int64_t number = term.atom.getNumber();
          isCounter(term.atom) && number != kObjective)
        order.push_back(number < kObjective ? -number : number);
  }
  llvm::sort(order);
  order.erase(llvm::unique(order), order.end());
  for (int64_t counter : order)
    constraints = eliminate(constraints, std::abs(counter));

  Prover prover = context;
  for (const IndexExpr &constraint : constraints)
    if (!getCoefficient(constraint, kObjective))
      prover.assumeAtMost(0, constraint);
  if (prover.isContradictory())
    return std::nullopt;
  IndexExpr bound = IndexExpr::invalid();
  for (const IndexExpr &constraint : constraints)
    if (getCoefficient(constraint, kObjective) == -1)
      bound =
          getLeast(bound, constraint + IndexExpr::counter(kObjective), prover);
  return bound;
}

IndexExpr tileir::maximize(const IndexExpr &objective,
                           ArrayRef<IndexExpr> constraints,
                           function_ref<bool(const Atom &)> isParameter,
                           const Prover &context) {
  Constraints all = {objective - IndexExpr::counter(kObjective)};
  llvm::append_range(all, constraints);
  // Any bound will do for what never happens.
  return Maximizer(isParameter, context).solve(std::move(all)).value_or(-1);
}
