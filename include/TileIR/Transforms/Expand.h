//===- Expand.h - Carrying out a schedule's marks ---------------*- C++ -*-===//
//
// Schedules only mark loops and guard tails. These steps, in this order, turn
// that into code.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_TRANSFORMS_EXPAND_H
#define TILEIR_TRANSFORMS_EXPAND_H

#include "TileIR/Dialect/Tile/TileOps.h"

namespace mlir::tileir {

/// Turns the guards in `root` into loop bounds where it can. A tile of vector,
/// interleaved or unrolled loops with other guards gets two versions: one
/// without them for where all pass, and one for the edge.
void resolveGuards(RewriterBase &rewriter, Operation *root);

/// An op that iterations can't run in step.
struct Obstacle {
  Operation *op;
  StringRef reason;
};

/// What keeps `expandLockstep` from handling `loop`, were it of kind `kind`.
/// Dependences are not looked at.
std::optional<Obstacle> findLockstepObstacle(ForOp loop, LoopKind kind);

/// Replaces a vector or interleaved loop, and all such inside it, by vector ops
/// and copies. Guards and conditions become masks. The marks must be legal.
void expandLockstep(RewriterBase &rewriter, ForOp loop);

/// Marks an `scf.parallel` whose threads take iterations as they become free.
inline constexpr llvm::StringLiteral kBalancedAttr = "tile.balanced";

/// Replaces the tile loops and guards in `root` by scf ops.
void lowerLoops(RewriterBase &rewriter, Operation *root);

} // namespace mlir::tileir

#endif // TILEIR_TRANSFORMS_EXPAND_H
