//===- AccessSpace.h - An access over the loops of a scope ------*- C++ -*-===//

#ifndef TILEIR_ANALYSIS_ACCESSSPACE_H
#define TILEIR_ANALYSIS_ACCESSSPACE_H

#include "TileIR/Analysis/Footprint.h"

namespace mlir::tileir {

/// Tells which symbols and sizes a result may be written in.
using ParameterTest = function_ref<bool(const Atom &)>;

/// Whether `expr` is valid, and has parameters but no other symbol or counter.
bool isParametric(const IndexExpr &expr, ParameterTest isParameter);

/// The elements that an access touches in one run of a scope. Each loop between
/// the two has become a counter of its iterations, outermost first, after the
/// counters of the access's own footprint.
struct AccessSpace {
  SmallVector<IndexExpr, 2> subscripts;
  /// How many values each counter takes, perhaps in terms of earlier counters.
  SmallVector<IndexExpr, 2> sizes;
  /// Where the variable of each loop with a step of 1 starts; 0 for the rest.
  SmallVector<IndexExpr, 2> starts;
  /// Each is 0 or more where the access runs.
  SmallVector<IndexExpr, 0> conditions;
  /// Whether the access runs for all values of the counters.
  bool isUnconditional = true;

  /// The scope is one run of the block `scope`, which holds `op`.
  static AccessSpace get(Operation *op, const Footprint &footprint,
                         Block *scope, FootprintReader &reader);

  /// What holds of the counters, as expressions that are 0 or more.
  SmallVector<IndexExpr> getConstraints() const;
};

/// `offset + Σ stride * t`, where each `t` runs from 0 to its `size - 1`.
struct StridedForm {
  struct Loop {
    IndexExpr size, stride;
  };
  IndexExpr offset;
  SmallVector<Loop, 2> loops;

  /// The form of `expr`, with a loop for each of the counters that have
  /// `sizes`, if it has one in the parameters. Only the sizes of loops that
  /// move it are known to be in the parameters.
  static std::optional<StridedForm>
  get(IndexExpr expr, ArrayRef<IndexExpr> sizes, ParameterTest isParameter);

  /// Drops loops of size 1, sorts by falling magnitude of stride, and merges
  /// neighbours that continue each other. Loops that don't move come last, as
  /// one.
  void normalize();
};

/// The normal form of the row-major positions that a load, a store or an atomic
/// visits in its buffer, over the loops inside the block `scope`.
std::optional<StridedForm> getNormalForm(const Access &access, Block *scope,
                                         ParameterTest isParameter,
                                         FootprintReader &reader);

} // namespace mlir::tileir

#endif // TILEIR_ANALYSIS_ACCESSSPACE_H
