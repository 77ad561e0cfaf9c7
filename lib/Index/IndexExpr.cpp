//===- IndexExpr.cpp - Arithmetic on index expressions --------------------===//

#include "TileIR/Index/IndexExpr.h"

#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tileir;

Atom::Atom(Kind kind, Value value, int64_t number, ArrayRef<IndexExpr> operands)
    : kind(kind), value(value), number(number) {
  if (!operands.empty())
    this->operands = std::make_shared<std::vector<IndexExpr>>(operands.vec());
}

ArrayRef<IndexExpr> Atom::getOperands() const {
  return operands ? ArrayRef<IndexExpr>(*operands) : ArrayRef<IndexExpr>();
}

bool Atom::anyValue(function_ref<bool(Value)> predicate) const {
  if (value)
    return predicate(value);
  return llvm::any_of(getOperands(), [&](const IndexExpr &operand) {
    return operand.anyValue(predicate);
  });
}

bool Atom::operator==(const Atom &other) const {
  return kind == other.kind && value == other.value && number == other.number &&
         (operands == other.operands || getOperands() == other.getOperands());
}

IndexExpr IndexExpr::symbol(Value value) {
  return IndexExpr(Atom(Atom::Kind::Symbol, value, 0, {}));
}

IndexExpr IndexExpr::invalid() {
  IndexExpr result;
  result.valid = false;
  return result;
}

/// The most negative value counts as overflow, so that all can be negated.
static bool addOverflows(int64_t &sum, int64_t addend) {
  return llvm::AddOverflow(sum, addend, sum) || sum == INT64_MIN;
}

static bool mulOverflows(int64_t &product, int64_t factor) {
  return llvm::MulOverflow(product, factor, product) || product == INT64_MIN;
}

namespace mlir::tileir {

IndexExpr operator+(IndexExpr lhs, const IndexExpr &rhs) {
  if (!lhs.valid || !rhs.valid || addOverflows(lhs.constant, rhs.constant))
    return IndexExpr::invalid();
  for (const IndexExpr::Term &term : rhs.terms) {
    auto *match = llvm::find_if(lhs.terms, [&](const IndexExpr::Term &other) {
      return other.atom == term.atom;
    });
    if (match == lhs.terms.end())
      lhs.terms.push_back(term);
    else if (addOverflows(match->coefficient, term.coefficient))
      return IndexExpr::invalid();
    else if (match->coefficient == 0)
      lhs.terms.erase(match);
  }
  return lhs;
}

IndexExpr operator-(IndexExpr lhs, const IndexExpr &rhs) {
  return std::move(lhs) + rhs * -1;
}

IndexExpr operator*(IndexExpr lhs, int64_t factor) {
  if (!lhs.valid || mulOverflows(lhs.constant, factor))
    return IndexExpr::invalid();
  if (factor == 0)
    return 0;
  for (IndexExpr::Term &term : lhs.terms)
    if (mulOverflows(term.coefficient, factor))
      return IndexExpr::invalid();
  return lhs;
}

} // namespace mlir::tileir

IndexExpr IndexExpr::floorDiv(int64_t divisor) const {
  if (!valid || divisor <= 0)
    return invalid();
  // Whole multiples of the divisor leave the numerator, and a factor that the
  // rest shares with the divisor cancels.
  IndexExpr whole(llvm::divideFloorSigned(constant, divisor));
  IndexExpr rest(llvm::mod(constant, divisor));
  int64_t common = divisor;
  for (const Term &term : terms) {
    if (term.coefficient % divisor == 0) {
      whole.terms.push_back({term.atom, term.coefficient / divisor});
    } else {
      rest.terms.push_back(term);
      common = std::gcd(common, term.coefficient);
    }
  }
  if (rest.terms.empty())
    return whole;
  rest.constant /= common;
  for (Term &term : rest.terms)
    term.coefficient /= common;
  return whole +
         IndexExpr(Atom(Atom::Kind::FloorDiv, {}, divisor / common, rest));
}

IndexExpr IndexExpr::ceilDiv(int64_t divisor) const {
  return (*this + divisor - 1).floorDiv(divisor);
}

IndexExpr IndexExpr::mod(int64_t divisor) const {
  return *this - floorDiv(divisor) * divisor;
}

IndexExpr IndexExpr::extremum(Atom::Kind kind, const IndexExpr &lhs,
                              const IndexExpr &rhs) {
  if (!lhs.valid || !rhs.valid)
    return invalid();
  if (std::optional<int64_t> difference = (lhs - rhs).getConstant())
    return (*difference < 0) == (kind == Atom::Kind::Min) ? lhs : rhs;
  return IndexExpr(Atom(kind, {}, 0, {lhs, rhs}));
}

IndexExpr IndexExpr::min(const IndexExpr &lhs, const IndexExpr &rhs) {
  return extremum(Atom::Kind::Min, lhs, rhs);
}

IndexExpr IndexExpr::max(const IndexExpr &lhs, const IndexExpr &rhs) {
  return extremum(Atom::Kind::Max, lhs, rhs);
}

bool IndexExpr::operator==(const IndexExpr &other) const {
  return valid && other.valid && constant == other.constant &&
         std::is_permutation(terms.begin(), terms.end(), other.terms.begin(),
                             other.terms.end(),
                             [](const Term &lhs, const Term &rhs) {
                               return lhs.coefficient == rhs.coefficient &&
                                      lhs.atom == rhs.atom;
                             });
}

std::optional<int64_t> IndexExpr::getConstant() const {
  if (!valid || !terms.empty())
    return std::nullopt;
  return constant;
}

Value IndexExpr::getSymbol() const {
  if (constant != 0 || terms.size() != 1 || terms[0].coefficient != 1 ||
      terms[0].atom.kind != Atom::Kind::Symbol)
    return nullptr;
  return terms[0].atom.value;
}

int64_t IndexExpr::getCoefficient(Value value) const {
  for (const Term &term : terms)
    if (term.atom.kind == Atom::Kind::Symbol && term.atom.value == value)
      return term.coefficient;
  return 0;
}

bool IndexExpr::anyValue(function_ref<bool(Value)> predicate) const {
  return llvm::any_of(
      terms, [&](const Term &term) { return term.atom.anyValue(predicate); });
}

bool IndexExpr::uses(Value value) const {
  return anyValue([&](Value used) { return used == value; });
}

IndexExpr IndexExpr::substitute(
    function_ref<std::optional<IndexExpr>(Value)> replace) const {
  auto substituteAtom = [&](const Atom &atom) {
    if (atom.value) {
      std::optional<IndexExpr> replacement = replace(atom.value);
      if (!replacement)
        return IndexExpr(atom);
      return atom.kind == Atom::Kind::Symbol
                 ? *replacement
                 : sizeOf(replacement->getSymbol(), atom.number);
    }
    IndexExpr first = atom.getOperands()[0].substitute(replace);
    if (atom.kind == Atom::Kind::FloorDiv)
      return first.floorDiv(atom.number);
    return extremum(atom.kind, first,
                    atom.getOperands()[1].substitute(replace));
  };
  IndexExpr result = valid ? constant : invalid();
  for (const Term &term : terms)
    result = std::move(result) + substituteAtom(term.atom) * term.coefficient;
  return result;
}

IndexExpr IndexExpr::substitute(Value value,
                                const IndexExpr &replacement) const {
  return substitute([&](Value used) {
    return used == value ? std::optional(replacement) : std::nullopt;
  });
}

SmallVector<IndexExpr, 4> IndexExpr::splitMinimum() const {
  // A sum of minima splits into the product of their operand counts.
  constexpr size_t maxParts = 16;
  SmallVector<IndexExpr> parts = {*this};
  for (size_t i = 0; i < parts.size() && parts.size() < maxParts;) {
    const auto *term = llvm::find_if(parts[i].terms, [](const Term &term) {
      return term.atom.kind ==
             (term.coefficient > 0 ? Atom::Kind::Min : Atom::Kind::Max);
    });
    if (term == parts[i].terms.end()) {
      ++i;
      continue;
    }
    auto [atom, coefficient] = *term;
    IndexExpr rest = parts[i] - IndexExpr(atom) * coefficient;
    parts[i] = rest + atom.getOperands()[0] * coefficient;
    parts.push_back(rest + atom.getOperands()[1] * coefficient);
  }
  return parts;
}
