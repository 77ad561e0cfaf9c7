//===- KernelBuilder.h - One kernel and its launch --------------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_GPU_KERNELBUILDER_H
#define TILEIR_LIB_TRANSFORMS_GPU_KERNELBUILDER_H

#include "TileIR/Transforms/GPU.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::tileir {

/// Makes the kernels of one host function.
class KernelBuilder {
public:
  /// `kernels` is the table of a `gpu.module`.
  KernelBuilder(RewriterBase &rewriter, SymbolTable &kernels,
                func::FuncOp function)
      : rewriter(rewriter), kernels(kernels), function(function) {}

  LogicalResult outline(gpu::LaunchOp op);

  /// Outlines the ops from `first` to `last`, for one thread. What they only
  /// compute stays on the host as well, if it is needed there.
  LogicalResult outlineSerial(Operation *first, Operation *last);

  /// Copies to the host those results of kernels that it uses itself.
  void finish();

private:
  bool canRepeat(Operation *op) const;
  Value createCell(Type type, Location loc);
  gpu::GPUFuncOp createKernel(Location loc, int32_t threads);
  LogicalResult launch(gpu::GPUFuncOp kernel, gpu::KernelDim3 grid,
                       Value sharedBytes = {},
                       std::optional<gpu::KernelDim3> cluster = {});

  RewriterBase &rewriter;
  SymbolTable &kernels;
  func::FuncOp function;
  unsigned numKernels = 0;
  /// Rank-0 buffers, each of which holds one result of a kernel.
  llvm::SetVector<Value> cells;
};

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_GPU_KERNELBUILDER_H
