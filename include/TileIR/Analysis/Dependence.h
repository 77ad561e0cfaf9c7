//===- Dependence.h - Which accesses keep their order -----------*- C++ -*-===//

#ifndef TILEIR_ANALYSIS_DEPENDENCE_H
#define TILEIR_ANALYSIS_DEPENDENCE_H

#include "TileIR/Analysis/Access.h"
#include "TileIR/Index/Prover.h"

namespace mlir::tileir {

/// Where a loop variable of the second access lies against one of the first.
struct Direction {
  enum Sign { Earlier, Same, Later };
  Direction(Value variable, Sign sign) : Direction(variable, variable, sign) {}
  Direction(Value first, Value second, Sign sign)
      : first(first), second(second), sign(sign) {}

  Value first, second;
  Sign sign;
};

/// Two executions of accesses, one a write, that may touch the same element.
struct Conflict {
  Operation *first, *second;
  /// For each, values of the loop variables around it, outermost first. Empty
  /// if there is a `doubt` instead.
  SmallVector<int64_t> firstIteration, secondIteration;
  /// What could not be analysed, if anything.
  StringRef doubt;
};

/// Whether two accesses may conflict, within one run of the ops that hold them.
/// What is computed outside those scopes is the same for both. The work that
/// all questions about the pair share is done once.
class AccessPair {
public:
  AccessPair(const Access &first, const Access &second, Operation *scope)
      : AccessPair(first, scope, second, scope) {}
  AccessPair(const Access &first, Operation *firstScope, const Access &second,
             Operation *secondScope);

  /// Whether they can't conflict in any direction, for a plain reason.
  bool isUnrelated() const { return !prover; }

  /// A conflict in which all of `directions` hold, unless there is provably
  /// none.
  std::optional<Conflict> find(ArrayRef<Direction> directions = {}) const;

private:
  void assumeSameElement(const Access &first, const Access &second);

  Operation *firstOp, *secondOp;
  std::optional<Prover> prover;
  StringRef doubt;
};

} // namespace mlir::tileir

#endif // TILEIR_ANALYSIS_DEPENDENCE_H
