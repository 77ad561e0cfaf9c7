//===- Producer.h - The nest that fills a temporary -------------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_SCHEDULE_PRODUCER_H
#define TILEIR_LIB_TRANSFORMS_SCHEDULE_PRODUCER_H

#include "Legality.h"

namespace mlir::tileir {

/// A perfect nest that computes a box of a temporary, an element in each
/// iteration, before anything else uses it. It can be run anywhere that its
/// inputs are unchanged, for any part of the box.
struct Producer {
  static llvm::Expected<Producer> get(Value buffer);

  /// Checks that the inputs stay as they are until `user` has ended.
  llvm::Error checkInputsLastThrough(Operation *user) const;

  /// Outermost first.
  SmallVector<ForOp> loops;
  /// For each dimension, the loop that runs along it, or null, and the
  /// subscript in that loop's first iteration.
  struct Dimension {
    ForOp loop;
    IndexExpr start;
  };
  SmallVector<Dimension> dimensions;
  /// The loads of the buffer after the nest.
  SmallVector<Operation *> consumers;
};

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_SCHEDULE_PRODUCER_H
