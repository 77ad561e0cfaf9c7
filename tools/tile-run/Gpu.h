//===- Gpu.h - Device memory for arguments ----------------------*- C++ -*-===//

#ifndef TILEIR_LIB_TOOLS_TILE_RUN_GPU_H
#define TILEIR_LIB_TOOLS_TILE_RUN_GPU_H

#include "TileIR/Runtime/Cuda.h"

#include "llvm/Support/Error.h"

namespace mlir::tileir {

/// The first GPU, whose context stays current on this thread.
class Gpu {
public:
  static llvm::Expected<Gpu> open();

  /// The memory lasts until it is freed, or the process ends.
  llvm::Expected<char *> allocate(size_t bytes) const;
  void free(void *buffer) const;
  /// In either direction. Returns when the copy is done.
  llvm::Error copy(char *target, const char *source, size_t bytes) const;

private:
  llvm::Error check(cuda::Result result) const;

  cuda::Driver driver;
};

} // namespace mlir::tileir

#endif // TILEIR_LIB_TOOLS_TILE_RUN_GPU_H
