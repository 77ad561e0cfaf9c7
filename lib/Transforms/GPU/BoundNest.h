//===- BoundNest.h - Which bindings make a kernel ---------------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_GPU_BOUNDNEST_H
#define TILEIR_LIB_TRANSFORMS_GPU_BOUNDNEST_H

#include "TileIR/Transforms/GPU.h"

namespace mlir::tileir {

/// The bound loops of one kernel.
struct BoundNest {
  /// Reads the nest whose outermost bound loop is `root`. Emits an error if its
  /// blocks would have to wait for each other, or `target` can't launch it.
  static FailureOr<BoundNest> get(ForOp root, const GpuTarget &target);

  ForOp root;
  /// Along x, y and z; null for an axis that nothing is bound to.
  std::array<ForOp, 3> blocks;
  ForOp cluster;
  /// Enough threads for the longest loop on each axis.
  std::array<int32_t, 3> threads = {1, 1, 1};
};

/// Marks the buffers of `kernel` that several threads use as shared, and moves
/// to registers those in which each thread keeps to its own slice.
LogicalResult assignBuffers(RewriterBase &rewriter, gpu::LaunchOp kernel);

/// Gives each statement that is not bound to some axis of threads to thread 0
/// of that axis, by a loop of one iteration.
LogicalResult assignStatements(RewriterBase &rewriter, gpu::LaunchOp kernel);

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_GPU_BOUNDNEST_H
