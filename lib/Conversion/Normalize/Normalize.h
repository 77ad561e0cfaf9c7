//===- Normalize.h - The larger steps of normalizeInput ---------*- C++ -*-===//

#ifndef TILEIR_LIB_CONVERSION_NORMALIZE_NORMALIZE_H
#define TILEIR_LIB_CONVERSION_NORMALIZE_NORMALIZE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::tileir {

/// Makes plain loops of the parallel ones that have no dimension, or whose
/// reductions upstream cannot lower.
void serializeOddParallelLoops(RewriterBase &rewriter, Operation *root);

/// Replaces the affine maps that lay out memrefs by strides, or else by
/// `#layout.memory`. Fails on a map that neither can express.
LogicalResult replaceAffineLayouts(Operation *root);

/// Inlines and erases the functions that take or return tiles. Fails on a tile
/// in any op that the compiler can't follow it through.
LogicalResult inlineTileCalls(RewriterBase &rewriter, ModuleOp module);

} // namespace mlir::tileir

#endif // TILEIR_LIB_CONVERSION_NORMALIZE_NORMALIZE_H
