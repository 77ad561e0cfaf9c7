//===- TermAlgebra.h - Terms in their normal form ---------------*- C++ -*-===//

#ifndef TILEIR_INDEX_TERMALGEBRA_H
#define TILEIR_INDEX_TERMALGEBRA_H

#include "TileIR/Index/Term.h"
#include "TileIR/Index/TermFacts.h"

namespace mlir::tileir::terms {

/// Makes terms in normal form. Each result equals what was asked for, as an
/// unbounded integer, wherever `facts` hold. Whether it can be computed without
/// overflow is a question for whoever turns it into ops.
class Algebra : public AtomTable {
public:
  Facts facts;

  /// The low bits of `term`, read in `encoding`.
  Term wrap(const Term &term, Encoding encoding);

  /// A `FloorDiv` or `TruncDiv`. The divisor must not be 0.
  Term getQuotient(Atom::Kind rounding, const Term &dividend,
                   const Term &divisor);
  Term getCeilQuotient(const Term &dividend, const Term &divisor);
  Term getRemainder(Atom::Kind rounding, const Term &dividend,
                    const Term &divisor);

  /// A `Min` or `Max`.
  Term getExtremum(Atom::Kind kind, ArrayRef<Term> operands);
  /// The terms of which `term` is the `kind`: only itself, if it is none.
  static SmallVector<Term, 4> splitExtremum(Atom::Kind kind, const Term &term);

  /// Conditions are terms that are 0 or 1.
  Term isNonNegative(const Term &term);
  /// Whether two values of `width` bits, `difference` apart, are equal.
  Term isZero(const Term &difference, unsigned width);
  Term select(const Term &condition, const Term &ifTrue, const Term &ifFalse);
  /// `condition`, or a constant if the facts settle it.
  Term decide(const Term &condition) const;

  /// Applies the rules that look at several atoms of a sum, or at an atom with
  /// its coefficient: `min(a, b) + max(a, b)`, and `x / c * c` if c divides x.
  Term combineAtoms(const Term &term);

private:
  Term floorDivide(const Term &dividend, const Integer &divisor);
  Term truncDivide(const Term &dividend, const Integer &divisor);
  Term divideBySymbol(Atom::Kind rounding, const Term &dividend,
                      const Term &divisor);
  std::optional<Term> dropSmallTerms(const Term &dividend,
                                     const Integer &divisor);
  std::optional<Term> divideOperands(Atom::Kind rounding, const Term &dividend,
                                     const Integer &divisor);
  bool dominates(Atom::Kind kind, const Term &winner, const Term &loser) const;
  bool dropRepeatedBound(Atom::Kind kind, MutableArrayRef<Term> operands);
  void mergeSelects(Atom::Kind kind, SmallVectorImpl<Term> &operands);
  Term factorExtremum(Atom::Kind kind, SmallVector<Term, 4> operands);
  std::optional<Term> compareOperands(const Term &term);
};

} // namespace mlir::tileir::terms

#endif // TILEIR_INDEX_TERMALGEBRA_H
