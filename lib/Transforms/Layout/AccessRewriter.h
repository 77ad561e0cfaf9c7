//===- AccessRewriter.h - Accesses to rearranged memrefs --------*- C++ -*-===//
//
// What layouts in types and recorded transforms share. Both replace a memref by
// the array that holds it, and then have to rewrite the ops that use it.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_LIB_TRANSFORMS_LAYOUT_ACCESSREWRITER_H
#define TILEIR_LIB_TRANSFORMS_LAYOUT_ACCESSREWRITER_H

#include "TileIR/Index/IndexExpr.h"

#include "mlir/IR/PatternMatch.h"

namespace mlir::tileir {

/// Whether `op` does nothing with memrefs but create, free or hand them on.
bool ignoresLayouts(Operation *op);

/// Rewrites the linalg ops, affine accesses and vector accesses on memrefs that
/// pass `isRearranged` into `memref.load` and `memref.store`. Vector accesses
/// stay where the memref passes `keepsVectors`.
LogicalResult decomposeAccesses(RewriterBase &rewriter, Operation *root,
                                function_ref<bool(Value)> isRearranged,
                                function_ref<bool(Value)> keepsVectors);

class AccessRewriter {
public:
  virtual ~AccessRewriter() = default;

protected:
  explicit AccessRewriter(RewriterBase &rewriter) : rewriter(rewriter) {}

  /// Rewrites `users`, some of whose operands have become arrays.
  LogicalResult rewrite(ArrayRef<Operation *> users);

  /// An op on one element.
  struct ElementAccess {
    Operation *op;
    OpOperand &memref;
    MutableOperandRange indices;
  };

  /// The sizes that the rearranged `memref` had.
  virtual SmallVector<IndexExpr> getLogicalSizes(Value memref) = 0;
  virtual LogicalResult rewriteAccess(ElementAccess access) = 0;
  /// For an op that is no access, and does not ask for a size or the rank.
  virtual LogicalResult rewriteOther(Operation *op) = 0;

  /// Builds `subscript` without the divisions that the loops around `access`
  /// make needless. If there are none, it gives `built` unless that is null.
  Value buildSubscript(const IndexExpr &subscript, Operation *access,
                       Value built = {});
  void redirect(ElementAccess access, Value array, ValueRange subscripts);

  RewriterBase &rewriter;

private:
  void rewriteMeasurement(Operation *op);
};

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_LAYOUT_ACCESSREWRITER_H
