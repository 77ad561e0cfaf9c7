//===- Expr.h - Integers that may depend on run-time values -----*- C++ -*-===//

#ifndef TILEIR_LAYOUT_EXPR_H
#define TILEIR_LAYOUT_EXPR_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace mlir::tileir::layout {

/// XORs address bits [base + shift, base + shift + bits) into bits
/// [base, base + bits); if `outer`, the low field into the high one.
struct Swizzle {
  int64_t base;
  int64_t bits;
  int64_t shift;
  bool outer = false;

  /// The bits that are read.
  int64_t getSourceMask() const {
    return ((int64_t(1) << bits) - 1) << (outer ? base : base + shift);
  }
  /// Addresses move only within aligned blocks of this size.
  int64_t getBlockSize() const {
    return int64_t(1) << (base + bits + (outer ? shift : 0));
  }
  /// The pattern repeats after this many addresses.
  int64_t getPeriod() const { return int64_t(1) << (base + bits + shift); }

  int64_t operator()(int64_t address) const {
    int64_t field = address & getSourceMask();
    return address ^ (outer ? field << shift : field >> shift);
  }
  bool operator==(const Swizzle &) const = default;
};

/// A constant plus multiples of atoms: variables, and quotients, remainders
/// and swizzles of other expressions. Arithmetic simplifies as it goes, using
/// the bounds of the variables. It never wraps: an overflow sticks to the
/// result, and `check` reports it.
class Expr {
public:
  struct Atom;
  struct Term {
    int64_t coefficient;
    std::shared_ptr<const Atom> atom;
    bool operator==(const Term &other) const;
  };
  /// Inclusive bounds, where they are known.
  struct Range {
    std::optional<int64_t> min;
    std::optional<int64_t> max;
  };

  Expr(int64_t constant = 0) : constant(constant) {}

  /// A non-negative run-time integer, less than `bound` if there is one. All
  /// uses of a name must agree on the bound.
  static Expr variable(llvm::StringRef name, std::optional<int64_t> bound = {});

  bool isConstant() const { return terms.empty() && !failure; }
  bool isZero() const { return isConstant() && constant == 0; }
  int64_t getConstant() const { return constant; }
  llvm::ArrayRef<Term> getTerms() const { return terms; }
  /// The greatest common divisor of the coefficients; 0 for a constant.
  uint64_t getStep() const;
  bool isMultipleOf(int64_t divisor) const;
  Range getRange() const;
  llvm::Error check() const;

  /// Adds `factor * other`.
  Expr &add(const Expr &other, int64_t factor = 1);
  friend Expr operator+(Expr lhs, const Expr &rhs) { return lhs.add(rhs); }
  friend Expr operator-(Expr lhs, const Expr &rhs) { return lhs.add(rhs, -1); }
  friend Expr operator*(const Expr &lhs, int64_t factor) {
    return Expr().add(lhs, factor);
  }
  /// Division by a positive number, rounding down.
  Expr floorDiv(int64_t divisor) const;
  Expr mod(int64_t divisor) const;
  Expr swizzled(Swizzle swizzle) const;
  /// Substitutes `value` for the variable `name`.
  Expr substitute(llvm::StringRef name, int64_t value) const;

  bool operator==(const Expr &) const = default;

private:
  static Expr get(Atom atom);
  /// Returns q and r with `*this == divisor * q + r`, and as little in r as
  /// the coefficients allow.
  std::pair<Expr, Expr> split(int64_t divisor) const;
  /// A factor g of `divisor` whose split leaves 0 <= r < g; at worst 1.
  int64_t findCleanFactor(int64_t divisor) const;
  const Atom *getLoneAtom() const;

  int64_t constant;
  /// Sorted by the atoms' text, without zero coefficients.
  std::vector<Term> terms;
  const char *failure = nullptr;
};

struct Expr::Atom {
  enum class Kind { Variable, FloorDiv, Mod, Swizzle };
  Kind kind;
  /// How the atom prints, which also identifies it.
  std::string text;
  Range range;
  Expr operand;
  int64_t divisor = 1;
  Swizzle swizzle = {};

  llvm::StringRef getVariableName() const {
    return llvm::StringRef(text).drop_front();
  }
};

} // namespace mlir::tileir::layout

#endif // TILEIR_LAYOUT_EXPR_H
