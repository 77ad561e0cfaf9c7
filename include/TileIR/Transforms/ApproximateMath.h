//===- ApproximateMath.h - Inline math functions ----------------*- C++ -*-===//

#ifndef TILEIR_TRANSFORMS_APPROXIMATEMATH_H
#define TILEIR_TRANSFORMS_APPROXIMATEMATH_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::tileir {

/// Whether the code will be able to call the C library's math functions.
enum class Libm { Present, Absent };

/// Replaces `op` by arithmetic, if it is one of the functions in docs/math.md,
/// on scalars or vectors. Where libm is present, it needs the `afn` flag.
LogicalResult approximateMath(RewriterBase &rewriter, Operation *op,
                              Libm libm = Libm::Present);

/// Adds `approximateMath` as a pattern.
void populateApproximateMathPatterns(RewritePatternSet &patterns,
                                     Libm libm = Libm::Present);

} // namespace mlir::tileir

#endif // TILEIR_TRANSFORMS_APPROXIMATEMATH_H
