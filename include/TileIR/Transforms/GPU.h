//===- GPU.h - Host code and kernels ----------------------------*- C++ -*-===//
//
// On a GPU every buffer is device memory, so the host may measure and view one,
// but only a kernel may load or store.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_TRANSFORMS_GPU_H
#define TILEIR_TRANSFORMS_GPU_H

#include "TileIR/Dialect/Tile/TileOps.h"
#include "TileIR/Target/GpuTarget.h"

#include "mlir/IR/BuiltinOps.h"

namespace mlir::tileir {

/// The bound loops of one kernel.
struct BoundNest {
  /// Reads the nest whose outermost bound loop is `root`. Emits an error if its
  /// threads would have to wait for each other, or `target` can't launch them.
  static FailureOr<BoundNest> get(ForOp root, const GpuTarget &target);

  ForOp root;
  /// Along x, y and z; null for an axis that nothing is bound to.
  std::array<ForOp, 3> blocks, threads;
  std::array<int32_t, 3> blockSize = {1, 1, 1};
};

/// Whether the `memref.alloc` or `alloca` is one that every thread can afford
/// to have in private memory.
bool fitsThread(Operation *allocation);

/// Moves all that touches memory into the kernels of a new `gpu.module`, and
/// launches them in its place. Launches are ordered, as on one stream. Marks
/// must be legal.
LogicalResult outlineKernels(RewriterBase &rewriter, ModuleOp module,
                             const GpuTarget &target);

} // namespace mlir::tileir

#endif // TILEIR_TRANSFORMS_GPU_H
