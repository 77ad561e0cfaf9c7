//===- Expand.h - Carrying out the marks of a schedule ----------*- C++ -*-===//

#ifndef TILEIR_TRANSFORMS_EXPAND_H
#define TILEIR_TRANSFORMS_EXPAND_H

#include "TileIR/Dialect/Tile/TileOps.h"

namespace mlir::tileir {

/// Marks an `scf.parallel` whose threads take iterations as they become free.
inline constexpr llvm::StringLiteral kBalancedAttr = "tile.balanced";

/// Replaces the tile loops and guards in `root` by scf ops.
void lowerLoops(RewriterBase &rewriter, Operation *root);

} // namespace mlir::tileir

#endif // TILEIR_TRANSFORMS_EXPAND_H
