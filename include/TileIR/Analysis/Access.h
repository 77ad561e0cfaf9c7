//===- Access.h - What code reads and writes --------------------*- C++ -*-===//

#ifndef TILEIR_ANALYSIS_ACCESS_H
#define TILEIR_ANALYSIS_ACCESS_H

#include "TileIR/Index/IndexExpr.h"

namespace mlir::tileir {

/// One read or one write by an op.
struct Access {
  Operation *op;
  /// Null if the op may touch anything that it can reach.
  Value memref;
  bool isWrite;
  /// Absent if the op may touch any element.
  std::optional<SmallVector<IndexExpr>> subscripts = std::nullopt;
  /// How many elements it spans along each of the last dimensions.
  SmallVector<int64_t> shape = {};

  /// Whether both are subscripted alike, on the same memref.
  bool hasSameAddress(const Access &other) const {
    return subscripts && memref == other.memref &&
           subscripts == other.subscripts && shape == other.shape;
  }
};

/// Appends the accesses of `op` and of all that it holds, in program order.
/// Freeing a buffer counts as writing all of it.
void collectAccesses(Operation *op, SmallVectorImpl<Access> &accesses);
SmallVector<Access, 0> collectAccesses(Operation *op);

/// Appends the accesses of `op`, leaving out those of the ops that it holds.
void collectOwnAccesses(Operation *op, SmallVectorImpl<Access> &accesses);

/// The access of an op that makes just one, such as a load or a store.
Access getAccess(Operation *op);

} // namespace mlir::tileir

#endif // TILEIR_ANALYSIS_ACCESS_H
