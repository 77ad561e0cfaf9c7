//===- ControlFlow.h - How values can pass through ops ----------*- C++ -*-===//

#ifndef TILEIR_TRANSFORMS_MEMORY_CONTROLFLOW_H
#define TILEIR_TRANSFORMS_MEMORY_CONTROLFLOW_H

#include "TileIR/Index/IndexExpr.h"

#include "mlir/IR/PatternMatch.h"

namespace mlir::tileir {

/// The positions that an op or a block covers in a pre-order walk.
struct Span {
  unsigned begin = 0, end = 0;
};

/// Numbers what is inside a root. Whatever is outside has position 0.
class Positions {
public:
  explicit Positions(Operation *root) { number(root); }

  Span of(Operation *op) const { return spans.lookup(op); }
  Span of(Block *block) const { return spans.lookup(block); }
  /// The position from which `value` exists.
  unsigned of(Value value) const;

  /// Records that `op` has moved to just before `point`.
  void noteMove(Operation *op, Operation *point);

private:
  void number(Operation *op);

  DenseMap<llvm::PointerUnion<Operation *, Block *>, Span> spans;
  unsigned next = 2;
};

/// What promotion can do across the boundary of an op with regions.
enum class Flow {
  Opaque,   ///< Nothing.
  ReadOnly, ///< Use a value inside, as in a parallel loop.
  Loop,     ///< Carry a value through the regions, which run in turn.
  Branch,   ///< Yield a value from the one region that runs.
};

/// Answers, and remembers, questions about the control flow inside a root.
class ControlFlow {
public:
  explicit ControlFlow(Operation *root);

  Flow getFlow(Operation *op);
  /// The ways through a branch: its regions, and for a guard the way around.
  static unsigned countPaths(Operation *op);
  /// Whether `region` runs at least once whenever its op does.
  bool isAlwaysEntered(Region *region);

  /// Whether `value`, which is used in or after `point`, exists before it or
  /// can be computed there by moving ops.
  bool isAvailable(Value value, Operation *point) const;
  bool isAvailable(const IndexExpr &expr, Operation *point) const;
  /// Whether `buildEntryTest` can tell before `point` if `region` is entered.
  bool canTestEntry(Region *region, Operation *point);

  const Positions positions;

private:
  unsigned getEarliest(Value value) const;

  DenseMap<Operation *, Flow> flows;
  DenseMap<Region *, bool> alwaysEntered;
  /// For each op that can be moved, the position that it must stay behind.
  DenseMap<Operation *, unsigned> earliest;
};

/// Builds an i1 that says whether `region` would be entered. Calls `require` on
/// each value before it is used.
Value buildEntryTest(OpBuilder &builder, Region *region,
                     function_ref<void(Value)> require);

/// Replaces a loop or a branch by one that passes on more values. They come
/// last among its results, its terminators' operands, and for a loop its
/// operands and block arguments. All the new operands are `placeholders`.
Operation *addCarriedValues(RewriterBase &rewriter, Operation *op,
                            ValueRange placeholders);

} // namespace mlir::tileir

#endif // TILEIR_TRANSFORMS_MEMORY_CONTROLFLOW_H
