//===- ApproximateMath.h - Inline math functions ----------------*- C++ -*-===//

#ifndef TILEIR_TRANSFORMS_APPROXIMATEMATH_H
#define TILEIR_TRANSFORMS_APPROXIMATEMATH_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::tileir {

/// Replaces `op` by branch-free arithmetic, if it is one of the functions in
/// docs/math.md, on scalars or vectors, and has the `afn` flag.
LogicalResult approximateMath(RewriterBase &rewriter, Operation *op);

/// Adds `approximateMath` as a pattern.
void populateApproximateMathPatterns(RewritePatternSet &patterns);

} // namespace mlir::tileir

#endif // TILEIR_TRANSFORMS_APPROXIMATEMATH_H
