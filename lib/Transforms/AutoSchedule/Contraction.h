//===- Contraction.h - Recognising contractions -----------------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_AUTOSCHEDULE_CONTRACTION_H
#define TILEIR_LIB_TRANSFORMS_AUTOSCHEDULE_CONTRACTION_H

#include "Model.h"

namespace mlir::tileir {

/// A nest that reduces, for each iteration of some independent loops, a
/// function of operands that each ignore one of those loops. Whatever the
/// operators and types, a tile of results then shares what it loads.
struct Contraction {
  /// The contraction that is all of the independent loops `band`, but for plain
  /// statements before and after its reduction.
  static std::optional<Contraction> match(ArrayRef<ForOp> band);
  /// Likewise, where the reducing loops may hold several. Empty if any of their
  /// statements is no contraction.
  static SmallVector<Contraction, 1> matchAll(ArrayRef<ForOp> band);

  /// The independent loops, by which operands use them if `column` runs along
  /// the lanes of vectors.
  struct Roles {
    SmallVector<ForOp> batches, rows, columns;
  };
  /// Nothing unless there are both rows and columns.
  std::optional<Roles> getRoles(ForOp column) const;

  SmallVector<ForOp> independent, reducing;
  Reduction reduction;
  SmallVector<Access, 2> operands;
};

/// The statements of the perfect nest `loops`, if each is a reduction over all
/// of them.
SmallVector<Reduction, 1> getReductionsOver(ArrayRef<ForOp> loops);

/// Whether some reduction in `nest` has two operands that each ignore one of
/// the other loops there.
bool holdsContraction(ForOp nest);

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_AUTOSCHEDULE_CONTRACTION_H
