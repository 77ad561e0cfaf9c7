//===- LinearSystem.h - Integer linear constraints --------------*- C++ -*-===//

#ifndef TILEIR_INDEX_LINEARSYSTEM_H
#define TILEIR_INDEX_LINEARSYSTEM_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"

#include <array>
#include <cstdint>

namespace mlir::tileir {

/// A constant plus multiples of numbered variables.
struct LinearForm {
  struct Term {
    unsigned variable;
    int64_t coefficient;
  };
  SmallVector<Term, 4> terms;
  int64_t constant = 0;

  /// Adds `factor` times `other`. False, and meaningless, after an overflow.
  [[nodiscard]] bool add(const LinearForm &other, int64_t factor = 1);

  /// The value for these values of the variables, unless it overflows.
  std::optional<int64_t> evaluate(ArrayRef<int64_t> values) const;
};

/// A conjunction of linear constraints on integer variables.
class LinearSystem {
public:
  struct Answer {
    enum Kind { Empty, Solved, Unknown } kind;
    /// When solved, a value for each variable.
    SmallVector<int64_t> solution = {};
  };

  /// A new variable, as a form.
  LinearForm addVariable() { return {{{numVariables++, 1}}}; }
  void addNonNegative(LinearForm form);
  void addZero(LinearForm form);
  /// Requires that at least one of the two is zero.
  void addEitherZero(LinearForm first, LinearForm second) {
    choices.push_back({std::move(first), std::move(second)});
  }

  /// Bounds propagation and a greedy search answer most questions. The rest go
  /// to Presburger, which can't be interrupted, if they are small enough.
  Answer solve() const;

private:
  struct Constraint {
    LinearForm form;
    bool isEquality;
  };
  class Propagator;
  void add(LinearForm form, bool isEquality);
  Answer solveByCases(unsigned &budget) const;
  Answer solveWithoutChoices() const;
  Answer solveExactly(const Propagator &bounds) const;

  SmallVector<Constraint, 0> constraints;
  SmallVector<std::array<LinearForm, 2>, 0> choices;
  unsigned numVariables = 0;
  bool contradictory = false;
};

} // namespace mlir::tileir

#endif // TILEIR_INDEX_LINEARSYSTEM_H
