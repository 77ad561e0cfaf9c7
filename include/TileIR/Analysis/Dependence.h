//===- Dependence.h - Which accesses keep their order -----------*- C++ -*-===//

#ifndef TILEIR_ANALYSIS_DEPENDENCE_H
#define TILEIR_ANALYSIS_DEPENDENCE_H

#include "TileIR/Analysis/Access.h"
#include "TileIR/Index/Prover.h"

namespace mlir::tileir {

class FootprintReader;
class NonlinearFacts;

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
  /// With a `reader`, it reads subscripts in depth and takes accesses to be in
  /// bounds, which is more precise and takes longer.
  AccessPair(const Access &first, Operation *firstScope, const Access &second,
             Operation *secondScope, FootprintReader *reader = nullptr);

  /// Whether they can't conflict in any direction, for a plain reason.
  bool isUnrelated() const { return !prover; }

  /// A conflict in which all of `directions` hold, unless there is provably
  /// none. `narrow` may state more, with the second access's side primed.
  std::optional<Conflict>
  find(ArrayRef<Direction> directions = {},
       function_ref<void(Prover &)> narrow = nullptr) const;

private:
  void assumeSameElement(const Access &first, const Access &second);
  void compareFootprints(const Access &first, const Access &second,
                         FootprintReader &reader,
                         function_ref<bool(Value)> varies);

  Operation *firstOp, *secondOp;
  std::optional<Prover> prover;
  std::shared_ptr<NonlinearFacts> nonlinear;
  StringRef doubt;
};

/// A run of `from` and a later one of `to` that may touch one element.
struct Dependence {
  enum Kind { ReadAfterWrite, WriteAfterRead, WriteAfterWrite };
  Kind kind;
  /// Positions among the function's `getMemoryOps`.
  unsigned from, to;
  /// The depth of the outermost common loop whose iteration differs, if any.
  std::optional<unsigned> carrier;

  auto operator<=>(const Dependence &) const = default;
};

/// The ops inside `root` that have no regions and read or write memory, in
/// pre-order. Deallocations and barriers are not among them.
SmallVector<Operation *, 0> getMemoryOps(Operation *root);

/// The variable of each dimension of a loop, or one null for a loop that has
/// none. Empty for any other op. Each counts for one level of depth.
SmallVector<Value> getLoopLevels(Operation *op);

/// Every dependence inside `root`, sorted, with parallel loops taken to run in
/// order.
std::vector<Dependence> findDependences(Operation *root);

} // namespace mlir::tileir

#endif // TILEIR_ANALYSIS_DEPENDENCE_H
