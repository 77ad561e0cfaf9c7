//===- Term.cpp - What wrapping integer code computes ---------------------===//

#include "TileIR/Index/Term.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace mlir::tileir::terms {

//===----------------------------------------------------------------------===//
// Numbers
//===----------------------------------------------------------------------===//

Integer getPowerOfTwo(unsigned exponent) {
  return fromBits(APInt::getOneBitSet(exponent + 1, exponent), false);
}

APInt toBits(const Integer &number, unsigned width) {
  constexpr unsigned kDigitWidth = 32;
  Integer base = getPowerOfTwo(kDigitWidth), rest = number;
  APInt bits(llvm::alignTo(width, kDigitWidth), 0);
  for (unsigned position = 0; position < width; position += kDigitWidth) {
    bits.insertBits(int64_t(mod(rest, base)), position, kDigitWidth);
    rest = floorDiv(rest, base);
  }
  return bits.trunc(width);
}

Integer fromBits(const APInt &bits, bool isSigned) {
  if (isSigned ? bits.isSignedIntN(64) : bits.isIntN(63))
    return Integer(isSigned ? bits.getSExtValue() : bits.getZExtValue());
  return Integer(isSigned ? bits : bits.zext(bits.getBitWidth() + 1));
}

/// `number` in the machine-word form if it fits, which is far quicker.
static Integer compact(const Integer &number) {
  return number > INT64_MIN && number < INT64_MAX ? Integer(int64_t(number))
                                                  : number;
}

Interval operator*(const Interval &lhs, const Interval &rhs) {
  auto [low, high] = std::minmax({lhs.low * rhs.low, lhs.low * rhs.high,
                                  lhs.high * rhs.low, lhs.high * rhs.high});
  return {low, high};
}

Interval Encoding::getRange() const {
  if (isSigned)
    return {fromBits(APInt::getSignedMinValue(width), true),
            fromBits(APInt::getSignedMaxValue(width), true)};
  return {Integer(0), fromBits(APInt::getMaxValue(width), false)};
}

//===----------------------------------------------------------------------===//
// Term
//===----------------------------------------------------------------------===//

size_t Term::Hash::operator()(const Term &term) const {
  // Upstream's hash tells apart the short and long forms of one number.
  auto digest = [](const Integer &number) { return int64_t(number % 65521); };
  size_t hash = digest(term.offset);
  for (const auto &[atom, coefficient] : term.monomials)
    hash = (hash * 1000003 + atom->id) * 65599 + digest(coefficient);
  return hash;
}

Term::Term(const Atom *atom, Integer coefficient) {
  if (coefficient != 0)
    monomials.push_back({atom, coefficient});
}

Term operator+(const Term &lhs, const Term &rhs) {
  Term sum = lhs.offset + rhs.offset;
  const Term::Monomial *left = lhs.monomials.begin();
  for (const Term::Monomial &right : rhs.monomials) {
    while (left != lhs.monomials.end() && left->atom->id < right.atom->id)
      sum.monomials.push_back(*left++);
    if (left == lhs.monomials.end() || left->atom != right.atom)
      sum.monomials.push_back(right);
    else if (Integer total = left++->coefficient + right.coefficient;
             total != 0)
      sum.monomials.push_back({right.atom, total});
  }
  sum.monomials.append(left, lhs.monomials.end());
  return sum;
}

Term operator-(const Term &lhs, const Term &rhs) { return lhs + -rhs; }

Term operator*(Term term, const Integer &factor) {
  if (factor == 0)
    return 0;
  term.offset *= factor;
  for (Term::Monomial &monomial : term.monomials)
    monomial.coefficient *= factor;
  return term;
}

Term Term::divideBy(const Integer &divisor) const {
  Term quotient = *this;
  quotient.offset = floorDiv(offset, divisor);
  for (Monomial &monomial : quotient.monomials)
    monomial.coefficient /= divisor;
  return quotient;
}

bool Term::operator<(const Term &other) const {
  if (isConstant() != other.isConstant())
    return other.isConstant();
  for (auto [left, right] : llvm::zip(monomials, other.monomials))
    if (left != right)
      return left.atom != right.atom ? left.atom->id < right.atom->id
                                     : left.coefficient < right.coefficient;
  if (monomials.size() != other.monomials.size())
    return monomials.size() < other.monomials.size();
  return offset < other.offset;
}

Integer Term::getCoefficient(const Atom *atom) const {
  for (const Monomial &monomial : monomials)
    if (monomial.atom == atom)
      return monomial.coefficient;
  return Integer(0);
}

const Atom *Term::getAtom() const {
  return monomials.size() == 1 && monomials[0].coefficient == 1 && offset == 0
             ? monomials[0].atom
             : nullptr;
}

Integer Term::getContent() const {
  Integer content(0);
  for (const Monomial &monomial : monomials)
    content = gcd(content, abs(monomial.coefficient));
  return content;
}

Interval Term::getRange() const {
  Interval range = {offset, offset};
  for (const auto &[atom, coefficient] : monomials) {
    const auto &[low, high] = atom->range;
    range.low += coefficient * (coefficient > 0 ? low : high);
    range.high += coefficient * (coefficient > 0 ? high : low);
  }
  return range;
}

unsigned Term::getSize() const {
  unsigned size = 0;
  for (const Monomial &monomial : monomials)
    size += monomial.atom->size;
  return size;
}

Integer Term::getMagnitude() const {
  Integer magnitude = abs(offset);
  for (const auto &[atom, coefficient] : monomials)
    magnitude = std::max({magnitude, abs(coefficient), atom->magnitude});
  return magnitude;
}

//===----------------------------------------------------------------------===//
// Atom
//===----------------------------------------------------------------------===//

SmallVector<const Atom *, 4> Atom::getFactors() const {
  if (kind != Product)
    return {this};
  return llvm::map_to_vector<4>(operands, std::mem_fn(&Term::getAtom));
}

static Interval computeQuotientRange(const Atom &atom) {
  auto [low, high] = atom.getDividend().getRange();
  if (atom.isConstantQuotient()) {
    const Integer &divisor = atom.getDivisor().getOffset();
    if (atom.kind == Atom::FloorDiv)
      return {floorDiv(low, divisor), floorDiv(high, divisor)};
    return {low / divisor, high / divisor};
  }
  if (atom.getDivisor().getRange().low >= 0)
    return {std::min(low, Integer(0)), std::max(high, Integer(0))};
  Integer magnitude = std::max(abs(low), abs(high));
  return {-magnitude, magnitude};
}

static Interval computeRange(const Atom &atom) {
  if (atom.isCondition())
    return {Integer(0), Integer(1)};
  if (atom.kind == Atom::Wrap)
    return atom.encoding.getRange();
  if (atom.isQuotient())
    return computeQuotientRange(atom);

  ArrayRef<Term> operands =
      ArrayRef(atom.operands).drop_front(atom.kind == Atom::Select);
  Interval range = operands[0].getRange();
  for (const Term &operand : operands.drop_front()) {
    Interval next = operand.getRange();
    if (atom.kind == Atom::Product) {
      range = range * next;
      continue;
    }
    range.low = atom.kind == Atom::Max ? std::max(range.low, next.low)
                                       : std::min(range.low, next.low);
    range.high = atom.kind == Atom::Min ? std::min(range.high, next.high)
                                        : std::max(range.high, next.high);
  }
  if (atom.kind == Atom::Product && operands.size() == 2 &&
      operands[0] == operands[1])
    range.low = std::max(range.low, Integer(0));
  return range;
}

//===----------------------------------------------------------------------===//
// AtomTable
//===----------------------------------------------------------------------===//

Term AtomTable::makeSymbol(Value value, Encoding encoding, Interval range) {
  atoms.push_back({Atom::Symbol,
                   {},
                   encoding,
                   value,
                   {compact(range.low), compact(range.high)},
                   unsigned(atoms.size())});
  return Term(&atoms.back());
}

Term AtomTable::get(Atom::Kind kind, ArrayRef<Term> operands,
                    Encoding encoding) {
  size_t hash = kind;
  for (const Term &operand : operands)
    hash = llvm::hash_combine(hash, Term::Hash()(operand));
  for (auto [_, atom] : llvm::make_range(byHash.equal_range(hash)))
    if (atom->kind == kind && atom->encoding == encoding &&
        ArrayRef(atom->operands) == operands)
      return Term(atom);

  Atom &atom =
      atoms.emplace_back(Atom{kind, SmallVector<Term, 0>(operands), encoding});
  atom.id = atoms.size() - 1;
  auto [low, high] = computeRange(atom);
  atom.range = {compact(low), compact(high)};
  for (const Term &operand : operands) {
    atom.size += operand.getSize();
    atom.magnitude = std::max(atom.magnitude, operand.getMagnitude());
  }
  byHash.emplace(hash, &atom);
  return Term(&atom);
}

Term AtomTable::getProduct(SmallVector<const Atom *, 4> factors) {
  if (factors.size() <= 1)
    return factors.empty() ? Term(1) : Term(factors[0]);
  llvm::sort(factors, [](auto *lhs, auto *rhs) { return lhs->id < rhs->id; });
  return get(Atom::Product, llvm::map_to_vector<4>(factors, [](auto *factor) {
               return Term(factor);
             }));
}

Term AtomTable::multiply(const Term &lhs, const Term &rhs) {
  Term product = lhs * rhs.getOffset() + rhs.dropOffset() * lhs.getOffset();
  for (const Term::Monomial &left : lhs.getMonomials()) {
    for (const Term::Monomial &right : rhs.getMonomials()) {
      SmallVector<const Atom *, 4> factors = left.atom->getFactors();
      factors.append(right.atom->getFactors());
      product = product +
                getProduct(factors) * (left.coefficient * right.coefficient);
    }
  }
  return product;
}

AtomTable::Division AtomTable::divide(const Term &dividend,
                                      const Term &divisor) {
  assert(!divisor.isConstant() && "long division needs a leading atom");
  const Term::Monomial &leading = divisor.getMonomials().back();
  SmallVector<const Atom *, 4> needed = leading.atom->getFactors();
  Division result = {0, dividend};
  for (size_t steps = dividend.getMonomials().size(); steps > 0; --steps) {
    // The highest power goes first, because taking it away adds lower ones.
    Term digit = 0;
    int64_t highestPower = -1;
    for (const auto &[atom, coefficient] : result.remainder.getMonomials()) {
      SmallVector<const Atom *, 4> factors = atom->getFactors();
      int64_t power = llvm::count(factors, needed.back());
      auto takeFactor = [&](const Atom *factor) {
        auto *found = llvm::find(factors, factor);
        return found != factors.end() && factors.erase(found);
      };
      if (power > highestPower && coefficient % leading.coefficient == 0 &&
          llvm::all_of(needed, takeFactor)) {
        digit = getProduct(factors) * (coefficient / leading.coefficient);
        highestPower = power;
      }
    }
    if (digit == 0)
      break;
    result = {result.quotient + digit,
              result.remainder - multiply(digit, divisor)};
  }
  return result;
}

static bool mayHideLowBits(const Atom *atom) {
  return atom->kind == Atom::Wrap || atom->kind == Atom::Select;
}

Term AtomTable::getLowBits(const Atom *atom, unsigned width) {
  if (atom->kind == Atom::Wrap && atom->encoding.width >= width)
    return getLowBits(atom->operands[0], width);
  if (atom->kind == Atom::Select) {
    Term ifTrue = getLowBits(atom->operands[1], width);
    Term ifFalse = getLowBits(atom->operands[2], width);
    return ifTrue == ifFalse
               ? ifTrue
               : get(Atom::Select, {atom->operands[0], ifTrue, ifFalse});
  }
  if (atom->kind != Atom::Product ||
      llvm::none_of(atom->getFactors(), mayHideLowBits))
    return Term(atom);

  // Multiplying out wrapped sums grows exponentially with their number.
  constexpr size_t kMaxMonomials = 32;
  Term product = 1;
  for (const Atom *factor : atom->getFactors()) {
    product = multiply(product, getLowBits(factor, width));
    if (product.getMonomials().size() > kMaxMonomials)
      return Term(atom);
  }
  return product;
}

Term AtomTable::getLowBits(const Term &term, unsigned width) {
  Encoding encoding = {width, width > 1};
  Interval range = encoding.getRange();
  auto isReduced = [&](const Integer &number) {
    return range.low <= number && number <= range.high;
  };
  Term result = term;
  for (const auto &[atom, coefficient] : term.getMonomials())
    if (llvm::any_of(atom->getFactors(), mayHideLowBits))
      result = result + (getLowBits(atom, width) - Term(atom)) * coefficient;

  if (isReduced(result.getOffset()) &&
      llvm::all_of(result.getMonomials(), [&](const Term::Monomial &monomial) {
        return isReduced(monomial.coefficient);
      }))
    return result;
  auto reduce = [&](const Integer &number) {
    return fromBits(toBits(number, width), encoding.isSigned);
  };
  Term reduced = reduce(result.getOffset());
  for (const auto &[atom, coefficient] : result.getMonomials())
    reduced = reduced + Term(atom, reduce(coefficient));
  return reduced;
}

} // namespace mlir::tileir::terms
