//===- Model.h - What schedulers estimate -----------------------*- C++ -*-===//
//
// Estimates only steer choices. Nothing is correct because of them.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_LIB_TRANSFORMS_AUTOSCHEDULE_MODEL_H
#define TILEIR_LIB_TRANSFORMS_AUTOSCHEDULE_MODEL_H

#include "TileIR/Analysis/Access.h"
#include "TileIR/Analysis/Reduction.h"
#include "TileIR/Transforms/LoopUtils.h"
#include "TileIR/Transforms/Schedule.h"

namespace mlir::tileir {

/// The extent of `loop`, or a guess at a large one.
int64_t estimateExtent(ForOp loop);
double estimateIterations(ArrayRef<ForOp> loops);
double estimateBytes(Value memref);

/// What one run of `op` costs, a plain arithmetic op or access being 1.
double estimateWork(Operation *op);

/// How many elements `access` moves with each iteration of `loop`, if fixed.
std::optional<int64_t> getElementStride(const Access &access, ForOp loop);
inline bool isMovedBy(const Access &access, ForOp loop) {
  return getElementStride(access, loop) != 0;
}

/// The loads and stores of `op`, but for those of buffers that it allocates.
SmallVector<Access, 0> getOuterAccesses(Operation *op);

/// The reductions in `loop` whose element another iteration updates as well.
SmallVector<Reduction, 1> getCarriedReductions(ForOp loop);

/// The bytes of the widest number that `op` computes with.
int64_t getWidestElement(Operation *op);

/// The outer loops of the band of `loop` whose iterations are independent.
SmallVector<ForOp> getParallelBand(ForOp loop);

/// The loops that are statements of `block`, or stand under its guards and
/// conditions.
SmallVector<ForOp> getNests(Block *block);

/// The plain temporaries that `block` itself allocates.
SmallVector<Value> getTemporaries(Block *block);

/// `loops` from that in which `access` takes the longest steps to that in which
/// it takes the shortest. Loops that don't move it come first.
SmallVector<ForOp> sortByStride(ArrayRef<ForOp> loops, const Access &access);

/// The least block, a multiple of `unit`, that cuts `extent` in no more parts
/// than `limit` does.
int64_t getEvenBlock(int64_t extent, int64_t limit, int64_t unit);

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_AUTOSCHEDULE_MODEL_H
