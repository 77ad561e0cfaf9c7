//===- Promotion.h - Keeping elements in SSA values -------------*- C++ -*-===//

#ifndef TILEIR_TRANSFORMS_PROMOTION_H
#define TILEIR_TRANSFORMS_PROMOTION_H

#include "TileIR/Index/IndexExpr.h"

#include "mlir/IR/PatternMatch.h"

namespace mlir::tileir {

/// One element, or one whole vector of them, that can stay in an SSA value for
/// stretches of code, with the plan for doing so.
struct PromotionCandidate {
  /// Where the element's value comes from, at some point of the program.
  struct Source {
    enum Kind {
      Undefined,   ///< Nothing that is used depends on it.
      False,       ///< A flag that says that no store has run.
      True,        ///< A flag that says that one has.
      Transferred, ///< What the load or the store `op` moves.
      NewLoad,     ///< The result of `newLoads[number]`.
      Argument,    ///< `carries[number]`, on entry to `region`.
      Result,      ///< `carries[number]`, after its op.
    };
    Kind kind = Undefined;
    Operation *op = nullptr;
    unsigned number = 0, region = 0;
    bool operator==(const Source &) const = default;
  };

  /// A value that a loop or a branch has to pass on, if it is used.
  struct Carry {
    Operation *op;
    Type type;
    Source entry;
    /// At the end of each region.
    SmallVector<Source, 2> exits;
  };

  /// Passes if, for any of the lists, each region in it would be entered. With
  /// no list, it always passes.
  using Test = SmallVector<SmallVector<Region *, 2>, 0>;

  /// A load just before the op `point`, or a store just after it.
  struct NewAccess {
    Operation *point;
    /// An access to the element inside `point`, and its address.
    Operation *model;
    Value memref;
    SmallVector<IndexExpr, 2> subscripts;
    Test test;
    /// For a store: what it writes, and whether it does.
    Source value = {}, flag = {Source::True};
  };

  /// The op in which the candidate was found.
  Operation *root;
  /// The type of the element or vector.
  Type type;
  SmallVector<std::pair<Operation *, Source>, 0> removedLoads;
  SmallVector<Operation *, 0> removedStores;
  SmallVector<NewAccess, 0> newLoads, newStores;
  SmallVector<Carry, 0> carries;
};

/// The candidates inside `root`, which is left as it is.
std::vector<PromotionCandidate> findPromotionCandidates(Operation *root);

/// Carries out one, some or all of the candidates of one search. The rest of
/// them are stale after that.
void promote(RewriterBase &rewriter, ArrayRef<PromotionCandidate> candidates);

/// Promotes inside `root` until no candidate is left. Tells if there was any.
bool promoteScalars(RewriterBase &rewriter, Operation *root);

} // namespace mlir::tileir

#endif // TILEIR_TRANSFORMS_PROMOTION_H
