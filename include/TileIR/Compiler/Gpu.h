//===- Gpu.h - Device memory for calls --------------------------*- C++ -*-===//

#ifndef TILEIR_COMPILER_GPU_H
#define TILEIR_COMPILER_GPU_H

#include "TileIR/Runtime/Cuda.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace mlir::tileir {

/// A GPU's primary context, which CUDA's runtime and PyTorch use too.
class Gpu {
public:
  static llvm::Expected<Gpu> open(int ordinal = 0);

  /// Runs `work` with the context current on this thread.
  llvm::Error enter(llvm::function_ref<cuda::Result()> work) const;

  /// The memory lasts until it is freed, or the process ends.
  llvm::Expected<char *> allocate(size_t bytes) const;
  /// Takes effect once `stream` has done the work that it has now.
  void free(void *buffer, cuda::Handle stream = nullptr) const;
  /// In either direction. Returns when the copy is done.
  llvm::Error copy(char *target, const char *source, size_t bytes) const;

private:
  explicit Gpu(cuda::Handle context) : context(context) {}

  cuda::Handle context;
};

} // namespace mlir::tileir

#endif // TILEIR_COMPILER_GPU_H
