//===- Kernel.h - A kernel while it is shaped -------------------*- C++ -*-===//
//
// Between `formKernels` and `outlineKernels`, a kernel is a `gpu.launch` of
// one-dimensional blocks, around loops that still say how they are bound.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_TRANSFORMS_KERNEL_H
#define TILEIR_TRANSFORMS_KERNEL_H

#include "TileIR/Dialect/Tile/TileOps.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::tileir {

/// On a launch: how many threads share its tiles and loops, if the block has
/// others too, which only copy.
inline constexpr llvm::StringLiteral kWorkersAttr = "tile.workers";
/// On a launch: its workers along x, y and z.
inline constexpr llvm::StringLiteral kThreadShapeAttr = "tile.thread_shape";
/// On an allocation: all threads of a block share it.
inline constexpr llvm::StringLiteral kSharedAttr = "tile.shared";
/// On an access: the tensor memory accelerator can make it.
inline constexpr llvm::StringLiteral kTensorMapAttr = "tile.tensor_map";

/// On a loop and its products: each product runs on into the next iteration,
/// and the last are waited for after the loop.
inline constexpr llvm::StringLiteral kOverlapsAttr = "tile.overlaps";

int64_t getWorkers(gpu::LaunchOp kernel);
inline bool hasProducer(gpu::LaunchOp kernel) {
  return kernel->hasAttr(kWorkersAttr);
}
ArrayRef<int32_t> getThreadShape(gpu::LaunchOp kernel);

/// Whether `loop` is the outermost of a kernel, and asks for persistent blocks.
bool isPersistent(ForOp loop);

/// 0, 1 or 2, for x, y or z. Warps lie along y.
unsigned getAxis(ForOp loop);

/// The loops on threads around `op`, along x, y and z; null where there is
/// none.
std::array<ForOp, 3> getThreadLoopsAround(Operation *op);
bool holdsThreadLoops(Operation *op);

/// The ops of type `Op` inside `root`, in the order of the text.
template <typename Op>
SmallVector<Op> collectOps(Operation *root) {
  SmallVector<Op> ops;
  root->walk<WalkOrder::PreOrder>([&](Op op) { ops.push_back(op); });
  return ops;
}

//===----------------------------------------------------------------------===//
// Building device code
//===----------------------------------------------------------------------===//

/// An i32.
Value getInt(ImplicitLocOpBuilder &b, int64_t number);

/// The i32 numbers of the thread and of its warp in the block. The assembler
/// knows that the second is the same for all lanes.
Value getThreadNumber(ImplicitLocOpBuilder &b);
Value getWarpNumber(ImplicitLocOpBuilder &b);

/// Builds `body` so that it runs if `condition` holds or is null.
void buildIf(ImplicitLocOpBuilder &b, Value condition,
             function_ref<void()> body);

/// Builds `body` for one thread of warp `number`, always the same. After any
/// other way to single one out, the assembler no longer trusts lanes to run
/// together.
void buildForLeader(ImplicitLocOpBuilder &b, int64_t number,
                    function_ref<void()> body);

/// Orders this thread's accesses to shared memory before those of TMA and
/// `wgmma`.
void fenceAsyncProxy(ImplicitLocOpBuilder &b);

//===----------------------------------------------------------------------===//
// Shared memory
//===----------------------------------------------------------------------===//

/// Whether `memref` is in shared memory.
bool isShared(Value memref);
/// Whether it is known to be in the device's memory instead.
bool isInGlobalMemory(Value memref);

/// A new buffer in shared memory, by default row-major.
Value createShared(ImplicitLocOpBuilder &b, ArrayRef<int64_t> shape,
                   Type elementType);

/// The bytes that a buffer of static shape takes.
int64_t getBufferBytes(Value buffer);
/// The multiple of bytes at which it has to start.
int64_t getBufferAlignment(Value buffer);

/// The most that the shared buffers in `kernel` take, before they are pooled.
int64_t countSharedBytes(gpu::LaunchOp kernel);

/// Whether `buffer` is a row-major allocation in shared memory that no op would
/// notice a layout on.
bool takesAnyLayout(Value buffer);
void setLayout(Value buffer, const layout::Layout &layout);

/// Gives `buffer`, if it takes any layout, one that tensor cores can read.
void useMatrixLayout(Value buffer);

/// The bytes in a row of the swizzle, if `buffer` has a layout that tensor
/// cores and TMA know; 0 if it is row-major.
std::optional<int64_t> getSwizzleBytes(Value buffer);

/// The address of `buffer`, an allocation or a place in shared memory.
Value getSharedPointer(ImplicitLocOpBuilder &b, Value buffer);

} // namespace mlir::tileir

#endif // TILEIR_TRANSFORMS_KERNEL_H
