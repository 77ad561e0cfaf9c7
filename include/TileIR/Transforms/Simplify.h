//===- Simplify.h - Cheaper integer and min/max expressions -----*- C++ -*-===//

#ifndef TILEIR_TRANSFORMS_SIMPLIFY_H
#define TILEIR_TRANSFORMS_SIMPLIFY_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::tileir {

/// Rewrites the expressions inside `root` to cheaper ones, folds the branches
/// that the facts decide, and erases dead and duplicate ops, until nothing is
/// left to do. Uses only the facts that `root` and the ops inside it give.
/// Tells whether anything changed. The arith dialect has to be loaded.
bool simplify(RewriterBase &rewriter, Operation *root);

/// Adds the same rules as patterns. These see only the ops that feed the one
/// they match, and leave dead and duplicate ops to the driver.
void populateSimplifyPatterns(RewritePatternSet &patterns,
                              PatternBenefit benefit = 1);

} // namespace mlir::tileir

#endif // TILEIR_TRANSFORMS_SIMPLIFY_H
