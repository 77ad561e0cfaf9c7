//===- Footprint.h - Accesses seen through views ----------------*- C++ -*-===//

#ifndef TILEIR_ANALYSIS_FOOTPRINT_H
#define TILEIR_ANALYSIS_FOOTPRINT_H

#include "TileIR/Analysis/Access.h"
#include "TileIR/Index/Prover.h"
#include "TileIR/Index/SubscriptReader.h"

namespace mlir::tileir {

/// The elements that an access touches, in the dimensions of the memref that
/// its views lead back to. A load of 8 lanes at `[i, j]`, through a subview
/// that starts at `[2, 0]`, has the subscripts `[i + 2, j + c0]` and the
/// extents
/// `[8]`: one element for each value of the counter `c0` from 0 to 7.
struct Footprint {
  /// The origin of the buffer, unless a view on the way can't be followed. Null
  /// if nothing is known of the elements.
  Value memref;
  SmallVector<IndexExpr, 2> subscripts;
  /// How many values each counter takes.
  SmallVector<IndexExpr, 0> extents;
  /// The values that `SubscriptReader` has looked into, and what it found.
  SmallVector<std::pair<Value, IndexExpr>, 0> definitions;
  /// Whether different subscripts are different elements.
  bool hasDistinctElements = false;
  /// Whether the op touches all of these elements whenever it runs.
  bool isExact = false;

  /// Tells `prover` the ranges of the counters, and the definitions.
  void assume(Prover &prover, bool primed) const;
};

/// Finds footprints, and remembers the views and subscripts that it has seen.
/// It must not outlive a change to them.
class FootprintReader {
public:
  FootprintReader();

  Footprint read(const Access &access);
  /// All of `memref`, with one counter for each of its dimensions.
  Footprint read(Value memref);

  /// `getBuffer`, with one value for all the uses of a global.
  Value getBuffer(Value memref);
  /// The size of a dimension, in terms of what the memref was made from.
  IndexExpr getSize(Value memref, unsigned dimension);

  /// Looks deeper into `expr`, which is part of a subscript.
  IndexExpr refineSubscript(const IndexExpr &expr);
  /// Looks deeper into any other expression.
  IndexExpr refine(const IndexExpr &expr);

private:
  struct View {
    Value buffer;
    Footprint footprint;
  };
  const View &getView(Value memref);
  View describe(Value memref);
  IndexExpr refineSizes(const IndexExpr &expr);
  /// `refineSubscript`, noting the definitions in `footprint`.
  IndexExpr refineFor(Footprint &footprint, const IndexExpr &expr);
  std::optional<SmallVector<IndexExpr>> followView(Value view,
                                                   Footprint &footprint);

  SubscriptReader subscripts, others;
  DenseMap<Value, std::unique_ptr<View>> views;
  DenseMap<Attribute, Value> globals;
};

} // namespace mlir::tileir

#endif // TILEIR_ANALYSIS_FOOTPRINT_H
