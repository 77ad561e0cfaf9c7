//===- Expr.cpp - Integers that may depend on run-time values -------------===//

#include "Internal.h"
#include "TileIR/Layout/Text.h"

using namespace mlir::tileir::layout;
using Kind = Expr::Atom::Kind;

/// Nested layouts can double an expression at each level.
static constexpr size_t kMaxAtomText = 1 << 16;

bool Expr::Term::operator==(const Term &other) const {
  return coefficient == other.coefficient && atom->text == other.atom->text;
}

Expr Expr::get(Atom atom) {
  Expr result;
  result.failure = atom.operand.failure;
  if (atom.text.size() > kMaxAtomText)
    result.failure = "a run-time expression is longer than 65536 characters";
  if (result.failure)
    return result;
  if (atom.range.min && atom.range.min == atom.range.max)
    return *atom.range.min;
  result.terms.push_back({1, std::make_shared<const Atom>(std::move(atom))});
  return result;
}

Expr Expr::variable(StringRef name, std::optional<int64_t> bound) {
  Range range = {0, std::nullopt};
  if (bound)
    range.max = *bound - 1;
  return get({Kind::Variable, ("?" + name).str(), range});
}

uint64_t Expr::getStep() const {
  uint64_t step = 0;
  for (const Term &term : terms)
    step = std::gcd(step, magnitude(term.coefficient));
  return step;
}

bool Expr::isMultipleOf(int64_t divisor) const {
  return constant % divisor == 0 && getStep() % divisor == 0;
}

Expr::Range Expr::getRange() const {
  if (failure)
    return {};
  auto extend = [](std::optional<int64_t> &end, std::optional<int64_t> atomEnd,
                   int64_t coefficient) {
    if (end && atomEnd && fits(*end + Wide(*atomEnd) * coefficient))
      end = *end + Wide(*atomEnd) * coefficient;
    else
      end.reset();
  };
  Range range = {constant, constant};
  for (const auto &[coefficient, atom] : terms) {
    auto [min, max] = atom->range;
    extend(range.min, coefficient > 0 ? min : max, coefficient);
    extend(range.max, coefficient > 0 ? max : min, coefficient);
  }
  return range;
}

Error Expr::check() const { return failure ? fail(failure) : Error::success(); }

Expr &Expr::add(const Expr &other, int64_t factor) {
  if (this == &other)
    return add(Expr(other), factor);
  auto accumulate = [&](int64_t &sum, int64_t addend) {
    Wide exact = sum + Wide(addend) * factor;
    if (!fits(exact))
      failure = kOverflow;
    sum = int64_t(exact);
  };
  if (other.failure)
    failure = other.failure;
  accumulate(constant, other.constant);
  for (const Term &term : other.terms) {
    auto slot = llvm::partition_point(terms, [&](const Term &mine) {
      return mine.atom->text < term.atom->text;
    });
    if (slot == terms.end() || slot->atom->text != term.atom->text)
      slot = terms.insert(slot, {0, term.atom});
    accumulate(slot->coefficient, term.coefficient);
    if (slot->coefficient == 0)
      terms.erase(slot);
  }
  return *this;
}

std::pair<Expr, Expr> Expr::split(int64_t divisor) const {
  Expr quotient = llvm::divideFloorSigned(constant, divisor);
  Expr remainder = llvm::mod(constant, divisor);
  quotient.failure = remainder.failure = failure;
  for (const Term &term : terms) {
    if (term.coefficient % divisor == 0)
      quotient.terms.push_back({term.coefficient / divisor, term.atom});
    else
      remainder.terms.push_back(term);
  }
  return {std::move(quotient), std::move(remainder)};
}

int64_t Expr::findCleanFactor(int64_t divisor) const {
  if (const Atom *lone = getLoneAtom(); lone && !lone->range.max)
    return 1;
  auto isClean = [&](int64_t factor) {
    auto [min, max] = split(factor).second.getRange();
    return min && max && *min >= 0 && *max < factor;
  };
  if (isClean(divisor))
    return divisor;
  int64_t best = 1;
  for (const Term &term : terms) {
    int64_t factor = std::gcd(magnitude(term.coefficient), uint64_t(divisor));
    if (factor > best && isClean(factor))
      best = factor;
  }
  return best;
}

const Expr::Atom *Expr::getLoneAtom() const {
  bool isLone = constant == 0 && terms.size() == 1 && terms[0].coefficient == 1;
  return isLone && !failure ? terms[0].atom.get() : nullptr;
}

/// `lone` is all of `operand`, or null. It saves printing in the usual case.
static std::string describe(std::string text, const Expr &operand,
                            const Expr::Atom *lone, int64_t divisor) {
  text += '(';
  text += lone ? lone->text : toText(operand);
  text += ',';
  text += std::to_string(divisor);
  text += ')';
  return text;
}

Expr Expr::floorDiv(int64_t divisor) const {
  if (divisor == 1 || failure)
    return *this;
  auto [quotient, rest] = split(divisor);
  if (rest.isConstant())
    return quotient;
  if (int64_t factor = rest.findCleanFactor(divisor); factor > 1)
    return quotient + rest.split(factor).first.floorDiv(divisor / factor);
  const Atom *inner = rest.getLoneAtom();
  if (inner && inner->kind == Kind::FloorDiv &&
      fits(Wide(inner->divisor) * divisor))
    return quotient + inner->operand.floorDiv(inner->divisor * divisor);

  Range range = rest.getRange();
  for (std::optional<int64_t> *end : {&range.min, &range.max})
    if (*end)
      *end = llvm::divideFloorSigned(**end, divisor);
  return std::move(quotient) +
         get({Kind::FloorDiv, describe("div", rest, inner, divisor), range,
              rest, divisor});
}

Expr Expr::mod(int64_t divisor) const {
  Expr rest = split(divisor).second;
  if (rest.terms.empty() || failure)
    return rest;
  if (int64_t factor = rest.findCleanFactor(divisor); factor > 1) {
    auto [high, low] = rest.split(factor);
    return high.mod(divisor / factor) * factor + low;
  }
  const Atom *inner = rest.getLoneAtom();
  if (inner && inner->kind == Kind::Mod && inner->divisor % divisor == 0)
    return inner->operand.mod(divisor);
  return get({Kind::Mod, describe("mod", rest, inner, divisor),
              Range{0, divisor - 1}, rest, divisor});
}

Expr Expr::swizzled(Swizzle swizzle) const {
  if (isConstant())
    return swizzle(constant);
  // Small addresses have no bit in the field that is read.
  auto [min, max] = getRange();
  int64_t mask = swizzle.getSourceMask();
  if (mask == 0 || (min && max && *min >= 0 && *max < (mask & -mask)))
    return *this;
  Range range;
  if (min && *min >= 0)
    range.min = 0;
  return get({Kind::Swizzle, toText(swizzle) + "(" + toText(*this) + ")", range,
              *this, 1, swizzle});
}

Expr Expr::substitute(StringRef name, int64_t value) const {
  auto bindAtom = [&](const Atom &atom) -> Expr {
    if (atom.kind == Kind::Variable)
      return atom.getVariableName() == name ? Expr(value) : get(atom);
    Expr operand = atom.operand.substitute(name, value);
    if (atom.kind == Kind::Swizzle)
      return operand.swizzled(atom.swizzle);
    return atom.kind == Kind::Mod ? operand.mod(atom.divisor)
                                  : operand.floorDiv(atom.divisor);
  };
  Expr result = constant;
  result.failure = failure;
  for (const Term &term : terms)
    result.add(bindAtom(*term.atom), term.coefficient);
  return result;
}
