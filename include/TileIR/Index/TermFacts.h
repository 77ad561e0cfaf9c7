//===- TermFacts.h - Bounds and multiples of terms --------------*- C++ -*-===//

#ifndef TILEIR_INDEX_TERMFACTS_H
#define TILEIR_INDEX_TERMFACTS_H

#include "TileIR/Index/Term.h"

namespace mlir::tileir::terms {

/// A stack of facts about terms, and what follows from them. Each question
/// takes a bounded number of steps, after which the answer is "not proved".
/// `LinearSystem` is stronger, but the limits of a 64-bit type overflow it.
class Facts {
public:
  /// Forgets, when it ends, whatever was assumed during its life.
  class Scope {
  public:
    explicit Scope(Facts &facts) : facts(facts), size(facts.stack.size()) {}
    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;
    ~Scope();

  private:
    Facts &facts;
    size_t size;
  };

  void assumeNonNegative(const Term &term);
  void assumeZero(const Term &term);
  /// States that `atom - base` is a multiple of `modulus`.
  void assumeCongruent(const Atom *atom, Term base, Integer modulus);
  /// Whether `assumeZero` was ever called, so that a term may be one number.
  bool hasEqualities() const { return hasAssumedZero; }
  bool isEmpty() const { return stack.empty() && premises.empty(); }

  bool provesNonNegative(const Term &term) const;
  bool provesWithin(const Term &term, const Interval &range) const;
  bool provesFit(const Term &term, Encoding encoding) const {
    return provesWithin(term, encoding.getRange());
  }
  bool provesNonZero(const Term &term) const;
  Interval getRange(const Term &term) const;

  /// A simpler term that differs from `term` by a multiple of `modulus`.
  Term reduce(const Term &term, const Integer &modulus) const;
  /// A number of which any two values of `term` are a multiple apart.
  Integer getStride(const Term &term) const;

  /// More terms that are 0 or more. Unlike the stack they are cheap to swap,
  /// for the facts that hold only as long as one value is not poison.
  SmallVector<const Term *, 0> premises;

private:
  class Search;
  /// If `atom` is set, it is congruent to `term`; if not, `term` is 0 or more.
  struct Fact {
    Term term;
    const Atom *atom = nullptr;
    Integer modulus;
  };
  Term reduce(const Atom *atom, const Integer &modulus) const;
  Integer getStride(const Atom *atom) const;

  std::deque<Fact> stack;
  DenseMap<const Atom *, SmallVector<const Fact *, 2>> bounds, congruences;
  bool hasAssumedZero = false;
};

} // namespace mlir::tileir::terms

#endif // TILEIR_INDEX_TERMFACTS_H
