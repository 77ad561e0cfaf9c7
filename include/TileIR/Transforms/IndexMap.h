//===- IndexMap.h - One-to-one maps of subscripts ---------------*- C++ -*-===//

#ifndef TILEIR_TRANSFORMS_INDEXMAP_H
#define TILEIR_TRANSFORMS_INDEXMAP_H

#include "TileIR/Dialect/Layout/LayoutDialect.h"
#include "TileIR/Index/Prover.h"

#include "llvm/Support/Error.h"

namespace mlir::tileir {

/// An injective quasi-affine map from the indices of one shape into another.
class IndexMap {
public:
  /// Checks `map` on `shape`. A result `e mod k` has extent k, and any other
  /// its maximum plus one. A dynamic dimension must be a result by itself.
  static llvm::Expected<IndexMap> get(AffineMap map, ArrayRef<int64_t> shape);

  /// To the addresses of `layout`, before its swizzle.
  static IndexMap getAddresses(layout::MemoryAttr layout);
  /// To the digits of `layout`, by falling stride.
  static IndexMap getDigits(layout::MemoryAttr layout);

  ArrayRef<int64_t> getSourceShape() const { return source; }
  ArrayRef<int64_t> getTargetShape() const { return target; }
  /// The dimension that the dynamic result `result` is.
  unsigned getSourceOf(unsigned result) const {
    return map.getDimPosition(result);
  }
  /// Whether some index of the target is the image of none.
  bool hasHoles() const;

  SmallVector<IndexExpr> apply(ArrayRef<IndexExpr> indices) const;

  /// The target's extents, given the source's.
  SmallVector<IndexExpr> getTargetSizes(ArrayRef<IndexExpr> sizes) const;

  struct Preimage {
    SmallVector<IndexExpr> indices;
    /// All are 0 or more exactly if the place is no hole.
    SmallVector<IndexExpr> conditions;
  };
  /// What goes to `place`, whose entries are symbols inside the target, if a
  /// closed form is found. Maps that only move digits about always have one.
  std::optional<Preimage> invert(ArrayRef<IndexExpr> place) const;

private:
  IndexMap(AffineMap map, ArrayRef<int64_t> source, ArrayRef<int64_t> target)
      : map(map), source(source), target(target) {}

  AffineMap map;
  SmallVector<int64_t> source, target;
};

/// Index symbols that belong to no code, for asking questions before there is
/// any. They must outlive the expressions that use them.
class ScratchSymbols {
public:
  ScratchSymbols(MLIRContext *context, size_t count);

  ArrayRef<IndexExpr> get() const { return symbols; }
  /// `expr`, with `values` in place of the symbols.
  IndexExpr bind(const IndexExpr &expr, ValueRange values) const;

private:
  Block owner;
  SmallVector<IndexExpr> symbols;
};

} // namespace mlir::tileir

#endif // TILEIR_TRANSFORMS_INDEXMAP_H
