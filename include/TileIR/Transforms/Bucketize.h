//===- Bucketize.h - Lowering tile.bucketize --------------------*- C++ -*-===//

#ifndef TILEIR_TRANSFORMS_BUCKETIZE_H
#define TILEIR_TRANSFORMS_BUCKETIZE_H

#include "TileIR/Dialect/Tile/TileOps.h"

namespace mlir::tileir {

/// Replaces `op` by a binary search, in scf, arith and memref ops.
void lowerBucketize(RewriterBase &rewriter, BucketizeOp op);

} // namespace mlir::tileir

#endif // TILEIR_TRANSFORMS_BUCKETIZE_H
