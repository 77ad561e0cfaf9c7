//===- Hazards.h - When threads depend on each other ------------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_GPU_HAZARDS_H
#define TILEIR_LIB_TRANSFORMS_GPU_HAZARDS_H

#include "TileIR/Analysis/Access.h"
#include "TileIR/Dialect/Tile/TileOps.h"

namespace mlir::tileir {

/// The accesses inside `op`, in a kernel whose buffers are pooled, that another
/// thread of the block could see.
SmallVector<Access, 0> getVisibleAccesses(Operation *op);

/// Whether `first` in one thread and `second` in another may touch the same
/// memory, one of them writing. Each runs in its scope, and what is outside
/// both scopes is the same for the two. With `laterIn`, the second is in a
/// later iteration of that loop.
bool needsBarrier(const Access &first, Operation *firstScope,
                  const Access &second, Operation *secondScope,
                  ForOp laterIn = nullptr);

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_GPU_HAZARDS_H
