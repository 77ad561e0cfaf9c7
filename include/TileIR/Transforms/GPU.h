//===- GPU.h - From bound loops to kernels ----------------------*- C++ -*-===//
//
// On a GPU every buffer is device memory, so the host may measure and view one,
// but only a kernel may load or store. These steps, in this order, make the
// kernels. Those that can fail emit an error when they do.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_TRANSFORMS_GPU_H
#define TILEIR_TRANSFORMS_GPU_H

#include "TileIR/Target/GpuTarget.h"
#include "TileIR/Transforms/Kernel.h"

#include "mlir/IR/BuiltinOps.h"

namespace mlir::tileir {

/// Whether the `memref.alloc` or `alloca` is one that every thread can afford
/// to have in private memory.
bool fitsThread(Operation *allocation);

/// Puts a `gpu.launch` around each nest of bound loops in `root`, and settles
/// which of its buffers are shared and which thread runs each statement. Tile
/// ops anywhere else become loops. Marks must be legal.
LogicalResult formKernels(RewriterBase &rewriter, Operation *root,
                          const GpuTarget &target);

/// Chooses the instruction for each `tile.dot`, and brings its factors into the
/// shared buffers and layouts that it needs.
void stageOperands(RewriterBase &rewriter, gpu::LaunchOp kernel,
                   const GpuTarget &target);

/// If wide accesses need arguments to be aligned, lets the host test that, and
/// launch a copy of `kernel` that assumes nothing where they are not.
void versionOnAlignment(RewriterBase &rewriter, gpu::LaunchOp kernel,
                        const GpuTarget &target);

/// Makes the copies in loops with stages run ahead of their use: on a producer
/// warp where TMA can make them, and otherwise as groups of `cp.async`. Any
/// `tile.copy` that is left is one that `cp.async` can make.
void pipelineCopies(RewriterBase &rewriter, gpu::LaunchOp kernel,
                    const GpuTarget &target);

/// Gives each tile a layout, and converts where ops disagree. Whatever has to
/// cross between warps goes through new shared buffers.
LogicalResult inferLayouts(RewriterBase &rewriter, gpu::LaunchOp kernel);

/// In a kernel with a producer, lets TMA make the stores that nothing waits
/// for, as far as shared memory has room for them.
void storeAsynchronously(RewriterBase &rewriter, gpu::LaunchOp kernel,
                         const GpuTarget &target);

/// Places the shared buffers in one pool. Those that are never live together
/// may take the same bytes.
LogicalResult poolSharedMemory(RewriterBase &rewriter, gpu::LaunchOp kernel,
                               const GpuTarget &target);

/// Puts a barrier between any two accesses by which threads may depend on each
/// other, and waits for asynchronous copies before it.
LogicalResult placeBarriers(RewriterBase &rewriter, gpu::LaunchOp kernel);

/// Moves each launch's code, and all else that touches memory, into the kernels
/// of a new `gpu.module`. Launches are ordered, as on one stream. Tiles and
/// bound loops must have been lowered.
LogicalResult outlineKernels(RewriterBase &rewriter, ModuleOp module);

} // namespace mlir::tileir

#endif // TILEIR_TRANSFORMS_GPU_H
