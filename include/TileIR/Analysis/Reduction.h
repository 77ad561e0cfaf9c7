//===- Reduction.h - Recognising reductions ---------------------*- C++ -*-===//

#ifndef TILEIR_ANALYSIS_REDUCTION_H
#define TILEIR_ANALYSIS_REDUCTION_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::tileir {

/// A statement that loads an element, combines it with other values by one
/// operator, and stores it back. Nothing else sees the values on the way.
struct Reduction {
  memref::LoadOp load;
  memref::StoreOp store;
  /// The ops from the load to the store.
  SmallVector<Operation *, 1> combiners;
  vector::CombiningKind kind;

  /// The reduction that `op` is the load or the store of, if there is one.
  static std::optional<Reduction> match(Operation *op);

  /// Whether the order of the updates is open: the operator is associative, or
  /// its fast-math flags let it count as such.
  bool isReorderable() const;

  /// Drops the promises of no overflow, NaN or infinity, which hold only in the
  /// order written and not for the identity.
  void prepareToReorder(RewriterBase &rewriter) const;

  /// What one run combines the element with: `value`, or in a sum the product
  /// of that and `factor`.
  struct Term {
    /// The two factors, without any extension that both have alike.
    std::pair<Value, Value> getNarrowFactors() const;

    Value value, factor;
    bool isNegated;
  };
  SmallVector<Term, 1> getTerms() const;

  /// The value that changes nothing when combined.
  TypedAttr getIdentity() const;

  /// The flags that all the combiners have, less those. Null for integers.
  arith::FastMathFlagsAttr getFlags() const;
};

} // namespace mlir::tileir

#endif // TILEIR_ANALYSIS_REDUCTION_H
