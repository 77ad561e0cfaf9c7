//===- Nest.h - A perfect nest, to be rearranged ----------------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_SCHEDULE_NEST_H
#define TILEIR_LIB_TRANSFORMS_SCHEDULE_NEST_H

#include "Legality.h"

#include "TileIR/Analysis/Reduction.h"

namespace mlir::tileir {

/// Loops with only values and guards between them, whose extents stay the same
/// all through.
class Nest {
public:
  /// The nest from the outermost of `members` to the innermost.
  static llvm::Expected<Nest> get(ArrayRef<ForOp> members);

  /// Outermost first.
  ArrayRef<ForOp> getLoops() const { return loops; }

  /// Checks that the iterations may run with the loops in this order.
  llvm::Error checkOrder(ArrayRef<ForOp> order);
  /// Checks that they may run sorted by `keys`, and else in their old order.
  llvm::Error checkOrder(ArrayRef<IndexExpr> keys);

  /// Nests the loops in `order`, with all else inside the last. The nest is
  /// spent afterwards.
  void permute(RewriterBase &rewriter, ArrayRef<ForOp> order) &&;

private:
  using Search = function_ref<std::optional<Conflict>(const AccessPair &)>;
  llvm::Error checkDependences(Search findReversed);

  /// The loops and the guards.
  SmallVector<Operation *> chain;
  SmallVector<ForOp> loops;
  /// Those whose updates change order.
  SmallVector<Reduction, 1> reductions;
};

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_SCHEDULE_NEST_H
