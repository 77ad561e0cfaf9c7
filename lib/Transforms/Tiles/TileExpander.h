//===- TileExpander.h - Writing tile ops as loops ---------------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_TILES_TILEEXPANDER_H
#define TILEIR_LIB_TRANSFORMS_TILES_TILEEXPANDER_H

#include "TileIR/Dialect/Tile/TileOps.h"

#include "mlir/IR/PatternMatch.h"

namespace mlir::tileir {

/// Builds the loops of tile ops, which it must be given in program order. It
/// leaves erasing them to the caller.
class TileExpander {
public:
  explicit TileExpander(RewriterBase &rewriter) : rewriter(rewriter) {}

  void expand(Operation *op);
  /// Starts the relays of `op`, before the ops that it holds are expanded.
  void enter(Operation *op);
  /// Hands on what the regions of `op` yield.
  void leave(Operation *op);
  /// Frees each temporary after its last use.
  void finish();

private:
  using Builder = ImplicitLocOpBuilder;
  using Indices = SmallVector<Value>;
  using ElementFn = function_ref<Value(Builder &, ValueRange)>;

  Builder getBuilderAt(Operation *op);
  /// A temporary in the shape of `tile`, allocated before `op`.
  Value allocate(Value tile, Operation *op);
  /// Gives `tile` a temporary, and computes each of its elements.
  void define(Builder &b, Value tile, ElementFn compute);
  void copy(Builder &b, Value tile, Value buffer);
  /// An element of a tile, repeated where its extent is 1, or of a memref.
  Value read(Builder &b, Value tile, ValueRange indices);

  /// Moves `b` to where the element exists, and returns its subscripts.
  Indices enterWindow(Builder &b, const Window &window, ValueRange indices);
  Value load(Builder &b, const Window &window, Value like, Value fill);
  void expandWrite(Builder &b, Operation *op, Value tile);
  void expandGather(Builder &b, GatherOp op);
  void expandReduce(Builder &b, ReduceOp op);
  void expandDot(Builder &b, DotOp op);

  RewriterBase &rewriter;
  DenseMap<Value, Value> buffers;
  SmallVector<Value> temporaries;
};

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_TILES_TILEEXPANDER_H
