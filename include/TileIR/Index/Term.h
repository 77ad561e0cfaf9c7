//===- Term.h - What wrapping integer code computes -------------*- C++ -*-===//
//
// A term is a polynomial over the unbounded integers, so every identity of
// algebra holds for it. Wrapping is spelled out where it can't be ruled out:
//
//   addi %x, 3 overflow<nsw>     x + 3
//   addi %x, 3                   wrap(x + 3)
//   remsi %x, 8                  x - 8*trunc(x / 8)
//   extui %x                     unsigned-wrap(x)
//
// A remainder has no form of its own, which is why digits join by themselves.
// `IndexExpr` is the cheaper form for code that is taken not to overflow.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_INDEX_TERM_H
#define TILEIR_INDEX_TERM_H

#include "mlir/IR/Value.h"
#include "llvm/ADT/DynamicAPInt.h"

#include <deque>
#include <optional>
#include <unordered_map>

namespace mlir::tileir::terms {

using Integer = llvm::DynamicAPInt;

Integer getPowerOfTwo(unsigned exponent);
/// The low `width` bits of `number`.
APInt toBits(const Integer &number, unsigned width);
Integer fromBits(const APInt &bits, bool isSigned);

/// The integers from `low` to `high`, both included.
struct Interval {
  Integer low, high;

  bool contains(const Interval &other) const {
    return low <= other.low && other.high <= high;
  }
  friend Interval operator*(const Interval &lhs, const Interval &rhs);
};

/// A way to read bits as a number.
struct Encoding {
  unsigned width = 0;
  bool isSigned = false;

  Interval getRange() const;
  bool operator==(const Encoding &) const = default;
};

struct Atom;

/// A constant plus multiples of atoms.
class Term {
public:
  struct Monomial {
    const Atom *atom;
    Integer coefficient;
    bool operator==(const Monomial &) const = default;
  };
  struct Hash {
    size_t operator()(const Term &term) const;
  };

  Term(int constant = 0) : offset(constant) {}
  Term(const Integer &constant) : offset(constant) {}
  explicit Term(const Atom *atom, Integer coefficient = Integer(1));

  friend Term operator+(const Term &lhs, const Term &rhs);
  friend Term operator-(const Term &lhs, const Term &rhs);
  friend Term operator*(Term term, const Integer &factor);
  Term operator-() const { return *this * Integer(-1); }
  /// Divides the coefficients, exactly, and the offset, rounding down.
  Term divideBy(const Integer &divisor) const;
  bool operator==(const Term &) const = default;
  /// An order in which the offset counts least, and constants come last.
  bool operator<(const Term &other) const;

  /// From the oldest atom to the newest.
  ArrayRef<Monomial> getMonomials() const { return monomials; }
  const Integer &getOffset() const { return offset; }
  Term dropOffset() const { return *this - offset; }
  bool isConstant() const { return monomials.empty(); }
  Integer getCoefficient(const Atom *atom) const;
  /// The atom, if the term is just that.
  const Atom *getAtom() const;
  /// The greatest common divisor of the coefficients; 0 for a constant.
  Integer getContent() const;

  /// Bounds that hold without any facts.
  Interval getRange() const;
  /// The number of atoms in the term, written out as a tree.
  unsigned getSize() const;
  /// The greatest magnitude of any number in the term, at any depth.
  Integer getMagnitude() const;

private:
  SmallVector<Monomial, 2> monomials;
  Integer offset;
};

/// A part of a term that is not a sum. Equal atoms are one object.
struct Atom {
  enum Kind {
    Symbol,      ///< `value`, read in `encoding`.
    Product,     ///< Of two or more atoms that are not products.
    Wrap,        ///< The low bits of the operand, read in `encoding`.
    FloorDiv,    ///< A constant divisor is 2 or more.
    TruncDiv,    ///< Likewise.
    Min,         ///< Of two or more operands.
    Max,         ///< Likewise.
    NonNegative, ///< 1 if the operand is 0 or more, else 0.
    Zero,        ///< 1 if the operand's bits in `encoding` are all 0, else 0.
    Select,      ///< The second operand if the first is 1, else the third.
  };

  bool isQuotient() const { return kind == FloorDiv || kind == TruncDiv; }
  bool isConstantQuotient() const {
    return isQuotient() && getDivisor().isConstant();
  }
  bool isExtremum() const { return kind == Min || kind == Max; }
  bool isCondition() const { return kind == NonNegative || kind == Zero; }
  const Term &getDividend() const { return operands[0]; }
  const Term &getDivisor() const { return operands[1]; }
  /// The factors of a product; any other atom is its own only factor.
  SmallVector<const Atom *, 4> getFactors() const;

  Kind kind;
  SmallVector<Term, 0> operands;
  Encoding encoding;
  Value value;
  Interval range;
  /// Counts atoms in the order of their making, so results are repeatable.
  unsigned id = 0;
  unsigned size = 1;
  Integer magnitude;
};

/// `Max` for `Min`, and the reverse.
inline Atom::Kind getDual(Atom::Kind kind) {
  return kind == Atom::Min ? Atom::Max : Atom::Min;
}

/// Owns atoms, and does the arithmetic that needs no facts.
class AtomTable {
public:
  /// A new unknown, which stands for `value`.
  Term makeSymbol(Value value, Encoding encoding, Interval range);
  /// The atom as given, not simplified.
  Term get(Atom::Kind kind, ArrayRef<Term> operands, Encoding encoding = {});

  Term multiply(const Term &lhs, const Term &rhs);
  /// Long division: `dividend` is `quotient * divisor + remainder`.
  struct Division {
    Term quotient, remainder;
  };
  Division divide(const Term &dividend, const Term &divisor);

  /// The normal form of all terms that agree with `term` in `width` low bits.
  Term getLowBits(const Term &term, unsigned width);

private:
  Term getProduct(SmallVector<const Atom *, 4> factors);
  Term getLowBits(const Atom *atom, unsigned width);

  std::deque<Atom> atoms;
  std::unordered_multimap<size_t, const Atom *> byHash;
};

} // namespace mlir::tileir::terms

#endif // TILEIR_INDEX_TERM_H
