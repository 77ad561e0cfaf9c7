//===- Invert.cpp - From subscripts back to variables ---------------------===//
//
// Each quotient of an unknown becomes an unknown itself, which leaves linear
// equations. Those are taken apart digit by digit, as far as the unknowns'
// ranges allow, and combined by Gaussian elimination where they don't.
//
//===----------------------------------------------------------------------===//

#include "TileIR/Index/Invert.h"

#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tileir;

using Term = IndexExpr::Term;

static bool isUnknown(const Atom &atom) {
  return atom.getKind() == Atom::Kind::Counter;
}

static bool isDivision(const Atom &atom) {
  return atom.getKind() == Atom::Kind::FloorDiv;
}

bool tileir::hasDivision(const IndexExpr &expr) {
  return expr.anyAtom(isDivision);
}

static IndexExpr sum(ArrayRef<Term> terms) {
  IndexExpr total;
  for (const auto &[atom, coefficient] : terms)
    total = total + IndexExpr(atom) * coefficient;
  return total;
}

static int64_t getCommonFactor(ArrayRef<Term> terms) {
  int64_t factor = 0;
  for (const Term &term : terms)
    factor = std::gcd(factor, term.coefficient);
  return factor;
}

/// The terms of unknowns, by rising size of their coefficients.
static SmallVector<Term> getUnknownTerms(const IndexExpr &expr) {
  SmallVector<Term> terms(llvm::make_filter_range(
      expr.getTerms(), [](const Term &term) { return isUnknown(term.atom); }));
  llvm::sort(terms, [](const Term &lhs, const Term &rhs) {
    return std::abs(lhs.coefficient) < std::abs(rhs.coefficient);
  });
  return terms;
}

namespace {
struct Interval {
  int64_t low, high;
  bool spansLessThan(int64_t width) const { return high - low < width; }
};

class Solver {
public:
  Solver(ArrayRef<IndexExpr> given, ArrayRef<std::optional<int64_t>> sizes);
  std::optional<SmallVector<IndexExpr>> solve();

private:
  struct Equation {
    IndexExpr zero;
    bool isPivot = false;
  };

  IndexExpr addUnknown(std::optional<Interval> range);
  std::optional<Interval> getRange(const IndexExpr &expr) const;
  void replace(const Atom &atom, const IndexExpr &replacement);

  bool removeOneDivision();
  bool takeApart(size_t position);
  bool splitOffHighDigits(size_t position, ArrayRef<Term> terms);
  bool solveModulo(const IndexExpr &zero, ArrayRef<Term> terms);
  bool eliminate();

  SmallVector<std::optional<Interval>> ranges;
  SmallVector<Equation> equations;
  /// Of the caller's counters, in terms of the unknowns that are left.
  SmallVector<IndexExpr> values;
};
} // namespace

Solver::Solver(ArrayRef<IndexExpr> given,
               ArrayRef<std::optional<int64_t>> sizes) {
  for (const IndexExpr &zero : given)
    equations.push_back({zero});
  for (std::optional<int64_t> size : sizes) {
    IndexExpr counter = IndexExpr::counter(ranges.size());
    values.push_back(counter);
    ranges.push_back(size ? std::optional(Interval{0, *size - 1})
                          : std::nullopt);
    if (size && *size <= 1)
      replace(counter.getTerms().front().atom, 0);
  }
}

IndexExpr Solver::addUnknown(std::optional<Interval> range) {
  if (range && range->low == range->high)
    return range->low;
  ranges.push_back(range);
  return IndexExpr::counter(ranges.size() - 1);
}

std::optional<Interval> Solver::getRange(const IndexExpr &expr) const {
  IndexExpr low = expr.getOffset(), high = low;
  for (const auto &[atom, coefficient] : expr.getTerms()) {
    if (!isUnknown(atom) || !ranges[atom.getNumber()])
      return std::nullopt;
    auto [least, most] = *ranges[atom.getNumber()];
    low = low + IndexExpr(coefficient > 0 ? least : most) * coefficient;
    high = high + IndexExpr(coefficient > 0 ? most : least) * coefficient;
  }
  if (!(high - low).isValid())
    return std::nullopt;
  return Interval{low.getOffset(), high.getOffset()};
}

void Solver::replace(const Atom &atom, const IndexExpr &replacement) {
  for (Equation &equation : equations)
    equation.zero = equation.zero.replace(atom, replacement);
  for (IndexExpr &value : values)
    value = value.replace(atom, replacement);
}

/// Takes an innermost division, and the largest of those: `i floordiv 16` makes
/// digits of `i` that `i floordiv 4` only has to split further.
bool Solver::removeOneDivision() {
  auto dividesUnknown = [](const Atom &atom) {
    return isDivision(atom) && atom.anyAtom(isUnknown);
  };
  std::optional<Atom> chosen;
  for (const Equation &equation : equations)
    equation.zero.anyAtom([&](const Atom &atom) {
      if (dividesUnknown(atom) &&
          !atom.getOperands()[0].anyAtom(dividesUnknown) &&
          (!chosen || atom.getNumber() > chosen->getNumber()))
        chosen = atom;
      return false;
    });
  if (!chosen)
    return false;

  const IndexExpr &dividend = chosen->getOperands()[0];
  int64_t divisor = chosen->getNumber();
  std::optional<Interval> range = getRange(dividend);
  if (range)
    range = {llvm::divideFloorSigned(range->low, divisor),
             llvm::divideFloorSigned(range->high, divisor)};
  IndexExpr quotient = addUnknown(range);
  replace(*chosen, quotient);
  if (quotient.getConstant())
    return true;
  IndexExpr zero =
      dividend - quotient * divisor - addUnknown(Interval{0, divisor - 1});
  if (const Term &first = dividend.getTerms().front();
      dividend == IndexExpr(first.atom) && isUnknown(first.atom))
    replace(first.atom, dividend - zero);
  else
    equations.push_back({zero});
  return true;
}

/// Where the low terms together stay below a factor of the others, they are the
/// remainder, and the others the quotient.
bool Solver::splitOffHighDigits(size_t position, ArrayRef<Term> terms) {
  IndexExpr known = sum(terms) - equations[position].zero;
  for (size_t count = terms.size(); count-- > 1;) {
    IndexExpr low = sum(terms.take_front(count));
    int64_t unit = getCommonFactor(terms.drop_front(count));
    std::optional<Interval> range = getRange(low);
    if (!range || !range->spansLessThan(unit))
      continue;
    IndexExpr quotient = (known - range->low).floorDiv(unit);
    equations[position] = {low + quotient * unit - known};
    equations.push_back(
        {sum(terms.drop_front(count)).floorDiv(unit) - quotient});
    return true;
  }
  return false;
}

/// Finds an unknown that stays below a factor of all the other coefficients.
bool Solver::solveModulo(const IndexExpr &zero, ArrayRef<Term> terms) {
  IndexExpr known = sum(terms) - zero;
  for (auto [i, term] : llvm::enumerate(terms)) {
    int64_t modulus = std::gcd(getCommonFactor(terms.take_front(i)),
                               getCommonFactor(terms.drop_front(i + 1)));
    std::optional<Interval> range = ranges[term.atom.getNumber()];
    if (!range || !range->spansLessThan(modulus) || modulus > INT32_MAX)
      continue;
    // Euclid's algorithm. All coefficients together have no common factor.
    int64_t inverse = 0, next = 1;
    for (int64_t a = modulus, b = llvm::mod(term.coefficient, modulus); b;
         a = std::exchange(b, a % b))
      inverse = std::exchange(next, inverse - a / b * next);
    replace(term.atom,
            (known * inverse - range->low).mod(modulus) + range->low);
    return true;
  }
  return false;
}

bool Solver::takeApart(size_t position) {
  IndexExpr &zero = equations[position].zero;
  SmallVector<Term> terms = getUnknownTerms(zero);
  if (terms.empty())
    return false;
  IndexExpr known = sum(terms) - zero;
  if (terms.size() == 1) {
    int64_t factor = terms[0].coefficient;
    replace(terms[0].atom,
            (factor < 0 ? known * -1 : known).floorDiv(std::abs(factor)));
    return true;
  }
  if (int64_t factor = getCommonFactor(terms); factor > 1) {
    zero = sum(terms).floorDiv(factor) - known.floorDiv(factor);
    return true;
  }
  return splitOffHighDigits(position, terms) || solveModulo(zero, terms);
}

/// Takes the widest unknown of some equation out of all the others.
bool Solver::eliminate() {
  auto getWidth = [&](const Term &term) {
    std::optional<Interval> range = ranges[term.atom.getNumber()];
    return range ? range->high - range->low : INT64_MAX;
  };
  for (Equation &pivot : equations) {
    SmallVector<Term> terms = getUnknownTerms(pivot.zero);
    if (terms.empty() || std::exchange(pivot.isPivot, true))
      continue;
    const Term &widest =
        *llvm::max_element(terms, [&](const Term &lhs, const Term &rhs) {
          return getWidth(lhs) < getWidth(rhs);
        });
    for (Equation &other : equations)
      for (const Term &term : getUnknownTerms(other.zero))
        if (&other != &pivot && term.atom == widest.atom)
          other.zero =
              other.zero * widest.coefficient - pivot.zero * term.coefficient;
    return true;
  }
  return false;
}

std::optional<SmallVector<IndexExpr>> Solver::solve() {
  while (removeOneDivision())
    ;
  llvm::erase_if(equations, [](const Equation &equation) {
    return (equation.zero - sum(getUnknownTerms(equation.zero)))
        .anyAtom(isUnknown);
  });
  // Taking an equation apart lets it be a pivot again, so steps are counted.
  for (size_t steps = 16 * ranges.size(); steps > 0; --steps)
    if (llvm::none_of(llvm::seq(equations.size()),
                      [&](size_t position) { return takeApart(position); }) &&
        !eliminate())
      break;
  if (llvm::any_of(values, [](const IndexExpr &value) {
        return !value.isValid() || value.anyAtom(isUnknown);
      }))
    return std::nullopt;
  return values;
}

std::optional<SmallVector<IndexExpr>>
tileir::solveForCounters(ArrayRef<IndexExpr> equations,
                         ArrayRef<std::optional<int64_t>> sizes) {
  return Solver(equations, sizes).solve();
}

static IndexExpr divide(const IndexExpr &dividend, int64_t divisor,
                        const Prover &prover) {
  if (divisor == 1 || !dividend.isValid())
    return dividend;
  SmallVector<int64_t> units = {divisor};
  for (const Term &term : dividend.getTerms())
    units.push_back(std::gcd(divisor, term.coefficient));
  llvm::sort(units, std::greater<>());
  units.erase(llvm::unique(units), units.end());

  for (int64_t unit : units) {
    IndexExpr high = llvm::divideFloorSigned(dividend.getOffset(), unit);
    for (const auto &[atom, coefficient] : dividend.getTerms())
      if (coefficient % unit == 0)
        high = high + IndexExpr(atom) * (coefficient / unit);
    IndexExpr low = dividend - high * unit;
    if (unit == 1 || !low.isValid())
      break;
    if (prover.provesAtMost(low, unit - 1) && prover.provesAtMost(0, low))
      return divide(high, divisor / unit, prover);
    // A quotient of a quotient is one quotient.
    if (unit == divisor && low.getTerms().size() == 1)
      if (const Atom &inner = low.getTerms().front().atom;
          isDivision(inner) && low == IndexExpr(inner) &&
          llvm::isInt<31>(divisor) && llvm::isInt<31>(inner.getNumber()))
        return high + divide(inner.getOperands()[0],
                             inner.getNumber() * divisor, prover);
  }
  return dividend.floorDiv(divisor);
}

IndexExpr tileir::simplifyDivisions(const IndexExpr &expr,
                                    const Prover &prover) {
  IndexExpr simple =
      expr.replace([&](const Atom &atom) -> std::optional<IndexExpr> {
        if (!isDivision(atom))
          return std::nullopt;
        return divide(simplifyDivisions(atom.getOperands()[0], prover),
                      atom.getNumber(), prover);
      });
  return simple.isValid() ? simple : expr;
}
