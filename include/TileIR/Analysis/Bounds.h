//===- Bounds.h - The boxes that code touches -------------------*- C++ -*-===//

#ifndef TILEIR_ANALYSIS_BOUNDS_H
#define TILEIR_ANALYSIS_BOUNDS_H

#include "TileIR/Analysis/AccessSpace.h"

namespace mlir::tileir {

/// An inclusive range for each dimension of a buffer, understood as clipped to
/// its shape. It is empty if any `low` is above its `high`.
struct Box {
  struct Range {
    IndexExpr low, high;
    bool operator==(const Range &) const = default;
  };
  SmallVector<Range, 2> ranges;
  /// Whether each of its elements is touched, in every run.
  bool isExact = false;
};

/// The one box that is the union of two for all values of their symbols that
/// `context` allows, if one is found.
std::optional<Box> mergeBoxes(const Box &lhs, const Box &rhs,
                              const Prover &context = Prover());

/// Merges boxes of one rank for as long as some can be.
void mergeBoxes(SmallVectorImpl<Box> &boxes, const Prover &context = Prover());

/// All that a scope may read of a buffer, or all that it may write.
struct BufferBounds {
  Value buffer;
  bool isWrite;
  SmallVector<Box, 1> boxes;

  bool isExact() const {
    return llvm::all_of(boxes, std::mem_fn(&Box::isExact));
  }
};

/// Finds the bounds of ops and blocks. It must not outlive a change to them.
class BoundsAnalysis {
public:
  /// The bounds of one run of an op, a block or a function's body. They are
  /// written in the symbols that are defined outside it and pass `isParameter`,
  /// if that is given. The arguments of a block count as outside.
  SmallVector<BufferBounds, 0> getBounds(Operation *op,
                                         ParameterTest isParameter = nullptr);
  SmallVector<BufferBounds, 0> getBounds(Block *block,
                                         ParameterTest isParameter = nullptr);

  /// The arguments, globals and allocations that `memref` may be a view of.
  ArrayRef<Value> getBuffers(Value memref);

  FootprintReader reader;

private:
  class Collector;
  SmallVector<BufferBounds, 0> getBounds(Region::iterator first,
                                         Region::iterator end,
                                         ParameterTest isParameter);

  DenseMap<Value, SmallVector<Value, 1>> buffers;
};

/// The accesses of `op` itself that name a memref. An op with unknown effects
/// reads and writes each one that it is given. Freeing is left out.
SmallVector<Access, 2> getNamedAccesses(Operation *op);

} // namespace mlir::tileir

#endif // TILEIR_ANALYSIS_BOUNDS_H
