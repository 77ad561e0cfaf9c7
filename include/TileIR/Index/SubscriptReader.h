//===- SubscriptReader.h - Reading subscripts in depth ----------*- C++ -*-===//

#ifndef TILEIR_INDEX_SUBSCRIPTREADER_H
#define TILEIR_INDEX_SUBSCRIPTREADER_H

#include "TileIR/Index/IndexExpr.h"

namespace mlir::tileir {

/// Reads more of a subscript than `IndexExpr::of` does, on the ground that the
/// arithmetic behind a subscript does not overflow at any width. It follows
/// chains of any length, narrow integers, products of symbols, shifts, masks
/// and divisions of either sign. It remembers what it has read, so it must not
/// outlive a change to those ops.
class SubscriptReader {
public:
  /// Tells whether an expression is 0 or more wherever an op runs.
  using SignTest = std::function<bool(const IndexExpr &, Operation *)>;
  /// What is read need not be a subscript if `narrowIntegersWrap`: then, as in
  /// `IndexExpr::of`, only arithmetic on `index` is taken not to overflow.
  SubscriptReader(SignTest isNonNegative, bool narrowIntegersWrap)
      : isNonNegative(std::move(isNonNegative)),
        narrowIntegersWrap(narrowIntegersWrap) {}

  /// `expr`, with each symbol replaced by what it computes.
  IndexExpr refine(const IndexExpr &expr);

private:
  class Step;
  IndexExpr read(Value root);

  SignTest isNonNegative;
  bool narrowIntegersWrap;
  DenseMap<Value, IndexExpr> values;
};

/// The least and the greatest that `value` can be, as its op alone tells
/// through `InferIntRangeInterface`. Each is a constant, or invalid.
std::pair<IndexExpr, IndexExpr> getKnownRange(Value value);

} // namespace mlir::tileir

#endif // TILEIR_INDEX_SUBSCRIPTREADER_H
