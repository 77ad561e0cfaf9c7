//===- Exchange.h - Moving elements between warps ---------------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_GPU_EXCHANGE_H
#define TILEIR_LIB_TRANSFORMS_GPU_EXCHANGE_H

#include "TileIR/Transforms/GPU.h"

namespace mlir::tileir {

/// A larger tile is not sent through shared memory just to be accessed faster.
inline constexpr int64_t kMaxExchangeBytes = 64 << 10;

/// Sends through shared buffers the conversions and reductions that warps can't
/// do by themselves, and lays out each shared buffer for how it is accessed.
/// All tiles must have layouts.
void exchangeBetweenWarps(RewriterBase &rewriter, gpu::LaunchOp kernel);

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_GPU_EXCHANGE_H
