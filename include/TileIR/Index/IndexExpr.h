//===- IndexExpr.h - Subscripts in a normal form ----------------*- C++ -*-===//

#ifndef TILEIR_INDEX_INDEXEXPR_H
#define TILEIR_INDEX_INDEXEXPR_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/Value.h"

#include <memory>
#include <optional>

namespace mlir::tileir {

class IndexExpr;

/// A part of an index expression that is not linear in anything smaller.
class Atom {
public:
  enum class Kind {
    Symbol,   ///< An integer SSA value, read as signed.
    Size,     ///< The run-time size of dimension `getNumber()` of a memref.
    FloorDiv, ///< The one operand divided by the positive `getNumber()`.
    Min,
    Max,
    // `IndexExpr::of` gives none of the rest.
    Product,  ///< Two or more operands, each a single atom, multiplied.
    Quotient, ///< One operand divided by a positive other, rounded down.
    Counter,  ///< An analysis's own variable, told apart by `getNumber()`.
  };

  Kind getKind() const { return kind; }
  /// The value of a symbol, or the memref of a size.
  Value getValue() const { return value; }
  int64_t getNumber() const { return number; }
  ArrayRef<IndexExpr> getOperands() const;

  /// Whether `predicate` holds for any SSA value in the atom.
  bool anyValue(function_ref<bool(Value)> predicate) const;

  /// Whether `predicate` holds for the atom or for any inside it.
  bool anyAtom(function_ref<bool(const Atom &)> predicate) const;

  bool operator==(const Atom &other) const;
  friend llvm::hash_code hash_value(const Atom &atom); // NOLINT

private:
  friend class IndexExpr;
  Atom(Kind kind, Value value, int64_t number, ArrayRef<IndexExpr> operands);

  Kind kind;
  unsigned weight = 1;
  Value value;
  int64_t number;
  std::shared_ptr<const std::vector<IndexExpr>> operands;
};

/// A constant plus a sum of multiples of atoms, over the unbounded integers:
/// `16*io + ii - min(n, 8) + 1`. It is the form of subscripts, loop bounds and
/// guards, whose arithmetic is taken not to overflow.
///
/// A coefficient that leaves int64 makes an expression *invalid*. That spreads
/// through every operation, and nothing can be proved of such an expression.
class IndexExpr {
public:
  struct Term {
    Atom atom;
    int64_t coefficient;
  };

  IndexExpr(int64_t constant = 0) : constant(constant) {}
  explicit IndexExpr(Atom atom) : terms{{std::move(atom), 1}} {}

  /// What `value` computes, as far as arith and affine ops show it. The result
  /// is valid: whatever can't be expressed stays a symbol.
  static IndexExpr of(OpFoldResult value);
  /// The results of `map` on `operands`.
  static SmallVector<IndexExpr, 4> of(AffineMap map, ValueRange operands);
  /// The size of a dimension of a ranked memref.
  static IndexExpr sizeOf(Value memref, unsigned dimension);
  /// `value` itself, not looked into.
  static IndexExpr symbol(Value value);
  static IndexExpr counter(unsigned number);
  static IndexExpr invalid();

  friend IndexExpr operator+(IndexExpr lhs, const IndexExpr &rhs);
  friend IndexExpr operator-(IndexExpr lhs, const IndexExpr &rhs);
  friend IndexExpr operator*(IndexExpr lhs, int64_t factor);
  IndexExpr floorDiv(int64_t divisor) const;
  IndexExpr ceilDiv(int64_t divisor) const;
  IndexExpr mod(int64_t divisor) const;
  /// The product, multiplied out.
  static IndexExpr multiply(const IndexExpr &lhs, const IndexExpr &rhs);
  /// `lhs` divided by `rhs`, which must be positive, rounded down.
  static IndexExpr quotient(const IndexExpr &lhs, const IndexExpr &rhs);
  static IndexExpr min(const IndexExpr &lhs, const IndexExpr &rhs);
  static IndexExpr max(const IndexExpr &lhs, const IndexExpr &rhs);

  /// Equal forms, whatever the order of their terms.
  bool operator==(const IndexExpr &other) const;
  friend llvm::hash_code hash_value(const IndexExpr &expr); // NOLINT

  bool isValid() const { return valid; }
  ArrayRef<Term> getTerms() const { return terms; }
  int64_t getOffset() const { return constant; }
  std::optional<int64_t> getConstant() const;
  /// The number of atoms at any depth.
  unsigned getWeight() const;
  /// The value, if the expression is just that symbol.
  Value getSymbol() const;
  /// The multiple of `value` in the sum, leaving out uses inside other atoms.
  int64_t getCoefficient(Value value) const;

  /// Whether `predicate` holds for any SSA value in the expression.
  bool anyValue(function_ref<bool(Value)> predicate) const;
  bool uses(Value value) const;
  /// Whether `predicate` holds for any atom, at any depth.
  bool anyAtom(function_ref<bool(const Atom &)> predicate) const;
  bool uses(const Atom &atom) const;

  /// `q` and `r` such that the expression is `q * factor + r`, where `r` has
  /// the terms that are no multiple of `factor`.
  std::pair<IndexExpr, IndexExpr> factorOut(const Atom &factor) const;

  /// Replaces each outermost atom for which `replacement` gives an expression.
  IndexExpr replace(
      function_ref<std::optional<IndexExpr>(const Atom &)> replacement) const;
  IndexExpr replace(const Atom &atom, const IndexExpr &replacement) const;

  /// Replaces each SSA value for which `replace` gives an expression. For the
  /// memref of a size, it has to be a symbol: another memref.
  IndexExpr
  substitute(function_ref<std::optional<IndexExpr>(Value)> replace) const;
  IndexExpr substitute(Value value, const IndexExpr &replacement) const;

  /// `a` and `b` for `min(a, b)` or a positive multiple of it plus other terms;
  /// `-a` and `-b` for `-max(a, b)`. The expression is the least of them.
  SmallVector<IndexExpr, 4> splitMinimum() const;

  /// Builds ops that compute the expression, which must be valid and have no
  /// counter, as an index.
  Value materialize(OpBuilder &builder, Location loc) const;

  /// Prints in the syntax of affine maps, with `min(a, b)` and `max(a, b)`.
  /// `getName` names symbols, sizes and counters.
  void print(raw_ostream &os,
             function_ref<std::string(const Atom &)> getName) const;

private:
  static IndexExpr extremum(Atom::Kind kind, const IndexExpr &lhs,
                            const IndexExpr &rhs);

  /// In order of first appearance, so that generated code is repeatable.
  SmallVector<Term, 2> terms;
  int64_t constant = 0;
  bool valid = true;
};

} // namespace mlir::tileir

#endif // TILEIR_INDEX_INDEXEXPR_H
