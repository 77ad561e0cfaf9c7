//===- IndexInterfaces.h - Accesses and domains -----------------*- C++ -*-===//
//
// The analyses see ops only through these interfaces and through memory
// effects. A dialect that implements them gets all of the analyses.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_INTERFACES_INDEXINTERFACES_H
#define TILEIR_INTERFACES_INDEXINTERFACES_H

#include "TileIR/Index/IndexExpr.h"

#include "mlir/IR/OpDefinition.h"

namespace mlir::tileir {

/// When a region runs, relative to the op that holds it.
struct IterationDomain {
  /// A variable that goes from `lower` up to, and without, `upper`. What is not
  /// known of it is an invalid expression.
  struct Loop {
    Value variable;
    IndexExpr lower, upper, step;
  };
  /// Outermost first.
  SmallVector<Loop, 1> loops;
  /// Each is 0 or more whenever the region runs.
  SmallVector<IndexExpr, 1> conditions;
  /// Whether the region also runs whenever all the conditions hold.
  bool isExact = true;
  /// What else is 0 or more there, from tests that are no plain bounds. In
  /// these `min` stands for "and", and `max` for "or".
  SmallVector<IndexExpr, 0> consequences = {};
  /// Whether each iteration ends before the next starts.
  bool isOrdered = true;
  /// Whether the region runs on another device than its op.
  bool isOffloaded = false;
};

/// Implements the interfaces for upstream's ops.
void registerIndexInterfaceModels(DialectRegistry &registry);

} // namespace mlir::tileir

namespace mlir::OpTrait {
template <typename Op>
class RestrictedBuffer : public TraitBase<Op, RestrictedBuffer> {};
} // namespace mlir::OpTrait

#include "TileIR/Interfaces/IndexInterfaces.h.inc"

#endif // TILEIR_INTERFACES_INDEXINTERFACES_H
