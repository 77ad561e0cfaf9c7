//===- IndexExpr.cpp - Arithmetic on index expressions --------------------===//

#include "TileIR/Index/IndexExpr.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tileir;

Atom::Atom(Kind kind, Value value, int64_t number, ArrayRef<IndexExpr> operands)
    : kind(kind), value(value), number(number) {
  if (!operands.empty())
    this->operands = std::make_shared<std::vector<IndexExpr>>(operands.vec());
  for (const IndexExpr &operand : operands)
    weight += operand.getWeight();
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

bool Atom::anyAtom(function_ref<bool(const Atom &)> predicate) const {
  return predicate(*this) ||
         llvm::any_of(getOperands(), [&](const IndexExpr &operand) {
           return operand.anyAtom(predicate);
         });
}

bool Atom::operator==(const Atom &other) const {
  if (kind != other.kind || value != other.value || number != other.number ||
      weight != other.weight)
    return false;
  if (operands == other.operands)
    return true;
  if (kind == Kind::Quotient)
    return *operands == *other.operands;
  return std::is_permutation(operands->begin(), operands->end(),
                             other.operands->begin(), other.operands->end());
}

IndexExpr IndexExpr::counter(unsigned number) {
  return IndexExpr(Atom(Atom::Kind::Counter, {}, number, {}));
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

// Parts are added up, because their order does not count.
llvm::hash_code hash_value(const Atom &atom) { // NOLINT
  size_t sum = 0;
  for (const IndexExpr &operand : atom.getOperands())
    sum += hash_value(operand);
  return llvm::hash_combine(atom.kind, atom.value, atom.number, sum);
}

llvm::hash_code hash_value(const IndexExpr &expr) { // NOLINT
  size_t sum = 0;
  for (const IndexExpr::Term &term : expr.terms)
    sum += llvm::hash_combine(term.atom, term.coefficient);
  return llvm::hash_combine(sum, expr.constant);
}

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

static SmallVector<IndexExpr> getFactors(const Atom &atom) {
  if (atom.getKind() == Atom::Kind::Product)
    return llvm::to_vector(atom.getOperands());
  return {IndexExpr(atom)};
}

IndexExpr IndexExpr::multiply(const IndexExpr &lhs, const IndexExpr &rhs) {
  if (!rhs.valid)
    return invalid();
  IndexExpr sum = lhs * rhs.constant;
  for (const Term &right : rhs.terms) {
    IndexExpr row = IndexExpr(right.atom) * lhs.constant;
    for (const Term &left : lhs.terms) {
      SmallVector<IndexExpr> factors = getFactors(left.atom);
      factors.append(getFactors(right.atom));
      row = std::move(row) +
            IndexExpr(Atom(Atom::Kind::Product, {}, 0, factors)) *
                left.coefficient;
    }
    sum = std::move(sum) + row * right.coefficient;
  }
  return sum;
}

IndexExpr IndexExpr::quotient(const IndexExpr &lhs, const IndexExpr &rhs) {
  if (std::optional<int64_t> divisor = rhs.getConstant())
    return lhs.floorDiv(*divisor);
  if (!lhs.valid || !rhs.valid)
    return invalid();
  return IndexExpr(Atom(Atom::Kind::Quotient, {}, 0, {lhs, rhs}));
}

std::pair<IndexExpr, IndexExpr> IndexExpr::factorOut(const Atom &factor) const {
  IndexExpr multiple, rest = valid ? constant : invalid();
  for (const Term &term : terms) {
    SmallVector<IndexExpr> factors = getFactors(term.atom);
    auto *match = llvm::find(factors, IndexExpr(factor));
    if (match == factors.end()) {
      rest.terms.push_back(term);
      continue;
    }
    *match = term.coefficient;
    multiple =
        std::move(multiple) + llvm::accumulate(factors, IndexExpr(1), multiply);
  }
  return {multiple, rest};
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

unsigned IndexExpr::getWeight() const {
  unsigned weight = 0;
  for (const Term &term : terms)
    weight += term.atom.weight;
  return weight;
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

bool IndexExpr::anyAtom(function_ref<bool(const Atom &)> predicate) const {
  return llvm::any_of(
      terms, [&](const Term &term) { return term.atom.anyAtom(predicate); });
}

bool IndexExpr::uses(const Atom &atom) const {
  return anyAtom([&](const Atom &used) { return used == atom; });
}

IndexExpr IndexExpr::replace(
    function_ref<std::optional<IndexExpr>(const Atom &)> replacement) const {
  auto replaceAtom = [&](const Atom &atom) {
    if (std::optional<IndexExpr> replaced = replacement(atom))
      return *replaced;
    if (!atom.operands)
      return IndexExpr(atom);
    SmallVector<IndexExpr, 2> operands;
    for (const IndexExpr &operand : *atom.operands)
      operands.push_back(operand.replace(replacement));
    switch (atom.kind) {
    case Atom::Kind::FloorDiv:
      return operands[0].floorDiv(atom.number);
    case Atom::Kind::Quotient:
      return quotient(operands[0], operands[1]);
    case Atom::Kind::Product:
      return llvm::accumulate(operands, IndexExpr(1), multiply);
    default:
      return extremum(atom.kind, operands[0], operands[1]);
    }
  };
  IndexExpr result = valid ? constant : invalid();
  for (const Term &term : terms)
    result = std::move(result) + replaceAtom(term.atom) * term.coefficient;
  return result;
}

IndexExpr IndexExpr::replace(const Atom &atom,
                             const IndexExpr &replacement) const {
  return replace([&](const Atom &used) {
    return used == atom ? std::optional(replacement) : std::nullopt;
  });
}

IndexExpr IndexExpr::substitute(
    function_ref<std::optional<IndexExpr>(Value)> replace) const {
  return this->replace([&](const Atom &atom) {
    std::optional<IndexExpr> replacement =
        atom.value ? replace(atom.value) : std::nullopt;
    if (replacement && atom.kind == Atom::Kind::Size)
      replacement = sizeOf(replacement->getSymbol(), atom.number);
    return replacement;
  });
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

void IndexExpr::print(raw_ostream &os,
                      function_ref<std::string(const Atom &)> getName) const {
  // Divisions always have parentheses, so no atom needs more as an operand.
  auto printAtom = [&](const Atom &atom) {
    bool isCall = atom.kind == Atom::Kind::Min || atom.kind == Atom::Kind::Max;
    auto printOperands = [&](StringRef separator) {
      llvm::ListSeparator between(separator);
      for (const IndexExpr &operand : *atom.operands) {
        bool isBare = isCall || (operand.terms.size() == 1 &&
                                 operand == IndexExpr(operand.terms[0].atom));
        operand.print(os << between << (isBare ? "" : "("), getName);
        os << (isBare ? "" : ")");
      }
    };
    if (!atom.operands) {
      os << getName(atom);
    } else if (atom.kind == Atom::Kind::Product) {
      printOperands(" * ");
    } else {
      os << (!isCall ? "(" : atom.kind == Atom::Kind::Min ? "min(" : "max(");
      printOperands(isCall ? ", " : " floordiv ");
      if (atom.kind == Atom::Kind::FloorDiv)
        os << " floordiv " << atom.number;
      os << ')';
    }
  };
  for (auto [position, term] : llvm::enumerate(terms)) {
    int64_t factor = position ? std::abs(term.coefficient) : term.coefficient;
    if (position)
      os << (term.coefficient < 0 ? " - " : " + ");
    if (factor != 1)
      os << factor << " * ";
    printAtom(term.atom);
  }
  if (terms.empty())
    os << constant;
  else if (constant)
    os << (constant < 0 ? " - " : " + ") << std::abs(constant);
}
