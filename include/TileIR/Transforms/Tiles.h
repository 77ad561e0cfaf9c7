//===- Tiles.h - Tile ops as loops ------------------------------*- C++ -*-===//

#ifndef TILEIR_TRANSFORMS_TILES_H
#define TILEIR_TRANSFORMS_TILES_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::tileir {

/// Replaces each tile op inside `root` by the loops that define it, and each
/// tile by a temporary. Ops for which `isKept` holds stay as they are, with all
/// that they hold. Only splats and iotas may be used across that border, or
/// come from outside `root`.
void expandTiles(RewriterBase &rewriter, Operation *root,
                 function_ref<bool(Operation *)> isKept = nullptr);

} // namespace mlir::tileir

#endif // TILEIR_TRANSFORMS_TILES_H
