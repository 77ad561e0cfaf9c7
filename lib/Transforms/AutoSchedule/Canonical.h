//===- Canonical.h - One form for each computation --------------*- C++ -*-===//
//
// The same computation can be written with its loops in many orders, fused or
// apart. These steps bring all of them to one form: independent loops outside,
// in the order of the result's storage, and around all that is done to one
// element: its start, its reduction and what follows.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_LIB_TRANSFORMS_AUTOSCHEDULE_CANONICAL_H
#define TILEIR_LIB_TRANSFORMS_AUTOSCHEDULE_CANONICAL_H

#include "TileIR/Transforms/AutoSchedule.h"

namespace mlir::tileir {

/// Turns `script` to `function`, and gives that a version for separate
/// arguments. Returns the blocks to schedule: none if the function already has
/// marks, or is too large to analyse.
SmallVector<Block *> startSchedule(ScriptWriter &script, func::FuncOp function);

/// Starts the schedule, and takes its blocks through all of the steps below.
SmallVector<Block *> makeCanonical(ScriptWriter &script, func::FuncOp function,
                                   int64_t cacheBytes);

/// Moves each temporary of `block` into the deepest loop that can own it.
void privatizeTemporaries(ScriptWriter &script, Block *block);

/// Cuts the nests of `block` into as many as there can be, and orders the
/// loops of each. Data larger than `cacheBytes` is worth reading only once.
void separateNests(ScriptWriter &script, Block *block, int64_t cacheBytes);

/// Joins the nests of `block` that share data, and shrinks temporaries to what
/// is live at once.
void joinNests(ScriptWriter &script, Block *block, int64_t cacheBytes);

/// Cuts the perfect nest `band` before statement `position` of its body,
/// expanding the temporaries that both parts use. Returns the second nest, or
/// nothing if that is refused.
SmallVector<ForOp> distributeBand(ScriptWriter &script, ArrayRef<ForOp> band,
                                  int64_t position);

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_AUTOSCHEDULE_CANONICAL_H
