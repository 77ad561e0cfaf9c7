//===- TermDivision.cpp - Normal forms of quotients and wrapping ----------===//

#include "TileIR/Index/TermAlgebra.h"

namespace mlir::tileir::terms {

Term Algebra::wrap(const Term &term, Encoding encoding) {
  Interval range = encoding.getRange();
  if (facts.provesWithin(term, range))
    return term;
  Term bits = getLowBits(term, encoding.width);
  if (const Atom *atom = bits.getAtom(); atom && atom->kind == Atom::Select)
    return select(atom->operands[0], wrap(atom->operands[1], encoding),
                  wrap(atom->operands[2], encoding));

  // Facts about a symbol may be about how this encoding reads it.
  Term reread = bits;
  for (const auto &[atom, coefficient] : bits.getMonomials())
    if (!facts.isEmpty() && !range.contains(atom->range) && bits != Term(atom))
      reread = reread + (get(Atom::Wrap, Term(atom), encoding) - Term(atom)) *
                            coefficient;
  if (reread != bits && facts.provesWithin(reread, range))
    return reread;

  // All values may have wrapped, and the same number of times.
  Integer period = getPowerOfTwo(encoding.width);
  auto [low, high] = facts.getRange(bits);
  Integer excess = floorDiv(low - range.low, period) * period;
  if (high - excess <= range.high)
    return bits - excess;
  return get(Atom::Wrap, bits, encoding);
}

/// The quotient with coefficient 1 that is the only atom of `term`, or null.
static const Atom *getInnerQuotient(const Term &term, Atom::Kind rounding) {
  const Atom *atom = term.dropOffset().getAtom();
  return atom && atom->kind == rounding && atom->isConstantQuotient() ? atom
                                                                      : nullptr;
}

/// `(4*x + y) / 8` is `4*x / 8` if y is from 0 to 3. Gives the new dividend.
std::optional<Term> Algebra::dropSmallTerms(const Term &dividend,
                                            const Integer &divisor) {
  SmallVector<Integer, 4> strides;
  SmallVector<Integer, 4> units = {divisor};
  for (const auto &[atom, coefficient] : dividend.getMonomials()) {
    strides.push_back(gcd(divisor, facts.getStride(Term(atom, coefficient))));
    if (strides.back() > 1 && !llvm::is_contained(units, strides.back()))
      units.push_back(strides.back());
  }
  llvm::sort(units, std::greater<>());
  for (const Integer &unit : units) {
    // A multiple of a quotient may be what makes a remainder small.
    SmallVector<Term, 2> candidates = {dividend};
    for (auto [monomial, stride] :
         llvm::zip(dividend.getMonomials(), strides)) {
      Term part(monomial.atom, monomial.coefficient);
      if (stride % unit != 0 || facts.reduce(part, unit) != 0)
        continue;
      Term withPart = candidates.front();
      for (Term &candidate : candidates)
        candidate = candidate - part;
      if (monomial.atom->isQuotient() && monomial.coefficient < 0)
        candidates.push_back(withPart);
    }
    for (const Term &small : candidates) {
      auto [low, high] = facts.getRange(small);
      Integer floor = floorDiv(low, unit) * unit;
      if (high < floor + unit && small != floor)
        return dividend - small + floor;
    }
  }
  return std::nullopt;
}

/// `min(4*x + 1, 8) / 4` is `min(x, 2)`. Applies if it adds no division.
std::optional<Term> Algebra::divideOperands(Atom::Kind rounding,
                                            const Term &dividend,
                                            const Integer &divisor) {
  for (Atom::Kind kind : {Atom::Min, Atom::Max}) {
    SmallVector<Term, 4> operands = splitExtremum(kind, dividend);
    if (operands.size() == 1 || llvm::any_of(operands, [&](const Term &term) {
          return term.getContent() % divisor != 0 &&
                 !getInnerQuotient(term, rounding);
        }))
      continue;
    for (Term &operand : operands)
      operand = getQuotient(rounding, operand, divisor);
    return getExtremum(kind, operands);
  }
  return std::nullopt;
}

Term Algebra::floorDivide(const Term &dividend, const Integer &divisor) {
  Term whole = floorDiv(dividend.getOffset(), divisor);
  for (const auto &[atom, coefficient] : dividend.getMonomials())
    if (coefficient % divisor == 0)
      whole = whole + Term(atom, coefficient / divisor);
  Term rest = dividend - whole * divisor;
  if (rest.isConstant())
    return whole;

  if (Integer common = gcd(rest.getContent(), divisor); common > 1)
    return whole + floorDivide(rest.divideBy(common), divisor / common);
  // Taking multiples out of a remainder hides how small it is.
  if (!whole.isConstant()) {
    auto [low, high] = facts.getRange(dividend);
    if (floorDiv(low, divisor) == floorDiv(high, divisor))
      return floorDiv(low, divisor);
  }
  if (std::optional<Term> rounder = dropSmallTerms(rest, divisor))
    return whole + floorDivide(*rounder, divisor);
  if (const Atom *inner = getInnerQuotient(rest, Atom::FloorDiv)) {
    const Integer &first = inner->getDivisor().getOffset();
    return whole + floorDivide(inner->getDividend() + rest.getOffset() * first,
                               first * divisor);
  }
  if (std::optional<Term> inside =
          divideOperands(Atom::FloorDiv, rest, divisor))
    return whole + *inside;
  return whole + get(Atom::FloorDiv, {rest, divisor});
}

Term Algebra::truncDivide(const Term &dividend, const Integer &divisor) {
  if (dividend.isConstant())
    return dividend.getOffset() / divisor;
  Integer common =
      gcd(gcd(dividend.getContent(), abs(dividend.getOffset())), divisor);
  if (common == divisor)
    return dividend.divideBy(divisor);
  auto [low, high] = facts.getRange(dividend);
  if (low / divisor == high / divisor)
    return low / divisor;
  if (low >= 0 || facts.reduce(dividend, divisor) == 0)
    return floorDivide(dividend, divisor);
  if (common > 1)
    return truncDivide(dividend.divideBy(common), divisor / common);
  if (dividend.getMonomials().front().coefficient < 0 &&
      getInnerQuotient(-dividend, Atom::TruncDiv))
    return -truncDivide(-dividend, divisor);
  if (const Atom *inner = getInnerQuotient(dividend, Atom::TruncDiv);
      inner && dividend.getOffset() == 0)
    return truncDivide(inner->getDividend(),
                       inner->getDivisor().getOffset() * divisor);

  // Multiples of the divisor come out only if the sign stays. It does for a
  // remainder, which has the sign of its own dividend.
  Term whole = dividend.getOffset() / divisor;
  for (const auto &[atom, coefficient] : dividend.getMonomials()) {
    if (coefficient % divisor != 0)
      continue;
    whole = whole + Term(atom, coefficient / divisor);
    Term original = dividend - Term(atom, coefficient);
    if (atom->kind == Atom::TruncDiv && coefficient < 0 &&
        truncDivide(original, -coefficient) == Term(atom))
      return truncDivide(original, divisor) + Term(atom, coefficient / divisor);
  }
  if (Term rest = dividend - whole * divisor;
      high <= 0 && whole != 0 && facts.provesNonNegative(-rest))
    return whole + truncDivide(rest, divisor);
  if (std::optional<Term> inside =
          divideOperands(Atom::TruncDiv, dividend, divisor))
    return *inside;
  return get(Atom::TruncDiv, {dividend, divisor});
}

Term Algebra::divideBySymbol(Atom::Kind rounding, const Term &dividend,
                             const Term &divisor) {
  auto [whole, rest] = divide(dividend, divisor);
  auto isProperRemainder = [&](const Term &term) {
    return term == 0 || (facts.provesNonNegative(term) &&
                         facts.provesNonNegative(divisor - term - 1));
  };
  if (rest == 0)
    return whole;
  if (isProperRemainder(dividend))
    return 0;
  if (rounding == Atom::TruncDiv) {
    if (whole != 0 && -whole == get(rounding, {rest, divisor}))
      return 0;
    if (!facts.provesNonNegative(dividend) || !facts.provesNonNegative(divisor))
      return get(rounding, {dividend, divisor});
  }
  if (rest.getMonomials().size() >= dividend.getMonomials().size())
    return get(Atom::FloorDiv, {dividend, divisor});
  return isProperRemainder(rest) ? whole
                                 : whole + get(Atom::FloorDiv, {rest, divisor});
}

Term Algebra::getQuotient(Atom::Kind rounding, const Term &dividend,
                          const Term &divisor) {
  if (!divisor.isConstant())
    return divideBySymbol(rounding, dividend, divisor);
  const Integer &number = divisor.getOffset();
  if (rounding == Atom::FloorDiv)
    return number > 0 ? floorDivide(dividend, number)
                      : floorDivide(-dividend, -number);
  return number > 0 ? truncDivide(dividend, number)
                    : -truncDivide(dividend, -number);
}

Term Algebra::getCeilQuotient(const Term &dividend, const Term &divisor) {
  if (!divisor.isConstant())
    return -getQuotient(Atom::FloorDiv, -dividend, divisor);
  const Integer &number = divisor.getOffset();
  return number > 0 ? floorDivide(dividend + (number - 1), number)
                    : -floorDivide(dividend, -number);
}

Term Algebra::getRemainder(Atom::Kind rounding, const Term &dividend,
                           const Term &divisor) {
  if (divisor.isConstant()) {
    Term residue = facts.reduce(dividend, abs(divisor.getOffset()));
    if (residue == 0 || (residue.isConstant() && rounding == Atom::FloorDiv &&
                         divisor.getOffset() > 0))
      return residue;
  }
  return combineAtoms(
      dividend - multiply(getQuotient(rounding, dividend, divisor), divisor));
}

} // namespace mlir::tileir::terms
