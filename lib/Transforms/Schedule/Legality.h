//===- Legality.h - What the primitives' checks share -----------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_SCHEDULE_LEGALITY_H
#define TILEIR_LIB_TRANSFORMS_SCHEDULE_LEGALITY_H

#include "TileIR/Analysis/Dependence.h"
#include "TileIR/Transforms/LoopUtils.h"
#include "TileIR/Transforms/Schedule.h"

#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace mlir::tileir {

/// A refusal that points at `culprit`.
llvm::Error refuse(Operation *culprit, const Twine &reason);

/// A refusal that shows both accesses, with their iterations or the doubt.
llvm::Error refuse(const Conflict &conflict, const Twine &reason);

/// Refuses a loop that carries values, which import leaves only for vectors and
/// memrefs.
llvm::Error checkMemoryForm(ForOp loop);

/// Also refuses a loop with a mark, which would not suit other iterations.
llvm::Error checkReshapeable(ForOp loop);

/// Refuses a buffer that is not an allocation only loaded from and stored to.
llvm::Error checkTemporary(Value buffer);

/// Also refuses one with a layout transform, which would not suit a new shape.
llvm::Error checkResizable(Value buffer);

llvm::Error checkSplit(ForOp loop, int64_t factor);

/// Checks `request` for a buffer of `type`, or points at `culprit`.
llvm::Expected<LayoutTransform> checkLayout(Operation *culprit, Type type,
                                            const LayoutRequest &request);

/// Refuses an op that work must not overtake, because it may end the call, as
/// an assertion does.
llvm::Error checkCannotStop(Operation *op);

/// A conflict, within one run of `scope`, between one of `firsts` and one of
/// `seconds`.
std::optional<Conflict> findConflict(ArrayRef<Access> firsts,
                                     ArrayRef<Access> seconds, Operation *scope,
                                     ArrayRef<Direction> directions = {});

/// A conflict between any run of an op in `first` and any in `second`, which
/// are in one block.
std::optional<Conflict> findConflict(Operation *first, Operation *second);

/// Whether both accesses belong to one reduction whose order is open.
bool isOneOpenReduction(const Access &first, const Access &second);

/// Refuses a loop that carries more than reductions whose order is open.
llvm::Error checkOnlyReductions(ForOp loop);

bool hasHints(ForOp loop);
/// Gives `heir` the hints of `loop`, whose place it takes.
void inheritHints(RewriterBase &rewriter, ForOp heir, ForOp loop);

/// What to add to the refusal of `conflict` if fast-math would lift it.
StringRef getReassociationHint(const Conflict &conflict);

/// Lengthens `loop` by `total` iterations that do nothing, `before` of them at
/// its start.
void addIdleIterations(RewriterBase &rewriter, ForOp loop,
                       const IndexExpr &before, const IndexExpr &total);

/// Builds empty loops of `extents`, adds their variables to `variables`, and
/// moves the insertion point into the last.
SmallVector<ForOp> buildNest(OpBuilder &builder, Location loc,
                             ArrayRef<IndexExpr> extents,
                             SmallVectorImpl<Value> &variables);

/// The loads, or the stores, of `buffer` in `loop`.
template <typename AccessOp>
SmallVector<AccessOp> getAccessesOf(Value buffer, ForOp loop) {
  SmallVector<AccessOp> ops;
  loop.walk([&](AccessOp op) {
    if (op.getMemref() == buffer)
      ops.push_back(op);
  });
  return ops;
}

/// All are 0 or more where `access` is in bounds.
SmallVector<IndexExpr> getBoundsConditions(const Access &access);

/// The address of the first element of a strided memref.
Value buildAddress(ImplicitLocOpBuilder &builder, Value memref);

/// The subscripts of a `memref.load` or `memref.store`.
SmallVector<Value> getIndices(Operation *access);

/// Points a `memref.load` or `memref.store` at another element.
void redirect(RewriterBase &rewriter, Operation *access, Value buffer,
              ValueRange indices);

/// Allocates a temporary like `buffer`, but of `shape`. See `createTemporary`.
Value createLike(RewriterBase &rewriter, Value buffer, Operation *first,
                 Operation *last, ArrayRef<IndexExpr> shape);

/// Gives `replacement` the name of `buffer`, and erases that.
void replaceTemporary(RewriterBase &rewriter, Value buffer, Value replacement);

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_SCHEDULE_LEGALITY_H
