//===- NVVM.h - The steps from kernels to the nvvm dialect ------*- C++ -*-===//

#ifndef TILEIR_CONVERSION_NVVM_H
#define TILEIR_CONVERSION_NVVM_H

#include "TileIR/Target/GpuTarget.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::tileir {

/// Turns the launches in `module`, once their barriers are placed, into the
/// code of one thread. No tile, bound loop or laid-out memref is left.
LogicalResult lowerTiles(RewriterBase &rewriter, ModuleOp module,
                         const GpuTarget &target);

/// One parameter of a kernel in PTX.
struct KernelParameter {
  enum Kind { Number, Address, Offset, Size, Stride };
  Kind kind;
  /// Of a size or stride.
  int64_t dimension = 0;

  bool operator==(const KernelParameter &) const = default;
};

/// The parameters through which a kernel takes a value of `type`. For a memref
/// they are its address, and what its type leaves open of the rest.
SmallVector<KernelParameter> getKernelParameters(Type type);

/// Cuts the memref descriptors of `kernel`, whose arguments were of `types`,
/// down to those parameters, and widens integers to sizes that PTX has.
void trimKernelParameters(RewriterBase &rewriter, LLVM::LLVMFuncOp kernel,
                          TypeRange types);

/// Inlines the math functions in `root` that PTX has no instruction for. Emits
/// an error at any op that a GPU can't compute without a library.
LogicalResult expandDeviceMath(RewriterBase &rewriter, Operation *root);

/// The lowered kernels of `module`, in the order that the runtime counts them.
SmallVector<StringRef> getKernelNames(ModuleOp module);

LogicalResult lowerLaunches(RewriterBase &rewriter, ModuleOp module);

void bindToStream(RewriterBase &rewriter, ModuleOp module, bool simulate);

/// Like `checkConverted`, for what `--tile-gpu-pipeline` leaves.
LogicalResult checkConvertedForGpu(ModuleOp module);

} // namespace mlir::tileir

#endif // TILEIR_CONVERSION_NVVM_H
