//===- LowerLayouts.h - Laid-out memrefs to flat ones -----------*- C++ -*-===//

#ifndef TILEIR_TRANSFORMS_LOWERLAYOUTS_H
#define TILEIR_TRANSFORMS_LOWERLAYOUTS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::tileir {

/// On a public function's flattened arguments and results: the text of the type
/// that they had, which tells callers how to arrange the array.
inline constexpr llvm::StringLiteral kLaidOutAttr = "tile.laid_out";

/// The loops that copies become.
enum class CopyLoops { Scf, Tile };

/// Whether a tile op in `root` accesses a laid-out memref.
bool hasTileOpOnLayout(Operation *root);

/// Replaces each memref with a `#layout.memory` in `root` by the flat array
/// that holds it, and each `layout.apply` by arithmetic. Function signatures
/// change, so `root` must hold the callers too. Fails, with an error, at an op
/// that cannot work on the flat array.
///
/// Tile ops need the layouts, so this does nothing while any has one.
LogicalResult lowerLayouts(RewriterBase &rewriter, Operation *root,
                           CopyLoops copyLoops = CopyLoops::Scf);

} // namespace mlir::tileir

#endif // TILEIR_TRANSFORMS_LOWERLAYOUTS_H
