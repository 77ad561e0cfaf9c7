//===- Products.h - The instructions for a product --------------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_GPU_PRODUCTS_H
#define TILEIR_LIB_TRANSFORMS_GPU_PRODUCTS_H

#include "TileIR/Transforms/GPU.h"

namespace mlir::tileir {

/// Rewrites `dot` into what one kind of instruction can do. A `tile.dot` that
/// is left has layouts on all its tiles. It stands for `wgmma` if its second
/// factor is a buffer, and otherwise for one step of `mma.sync`.
void chooseProduct(RewriterBase &rewriter, DotOp dot, const GpuTarget &target);

Value loadWhole(ImplicitLocOpBuilder &b, Value buffer);

/// Whether `window` is all of an allocation in shared memory, as it lies.
bool isWholeSharedBuffer(const Window &window);

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_GPU_PRODUCTS_H
