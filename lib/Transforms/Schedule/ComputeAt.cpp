//===- ComputeAt.cpp - Computing a box where it is used -------------------===//

#include "Producer.h"

#include "TileIR/Analysis/Domain.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tileir;

namespace {
/// The subscripts that one iteration reads in one dimension.
struct ReadRange {
  IndexExpr start, size;
};
} // namespace

/// The window in `dimension`, if its size is the same in every iteration.
static std::optional<ReadRange> getReadRange(ArrayRef<Operation *> loads,
                                             unsigned dimension, ForOp loop) {
  std::optional<IndexExpr> low, high;
  for (Operation *load : loads) {
    SmallVector<ForOp> inner = getEnclosingLoops(load, loop);
    IndexExpr subscript = getAccess(load).subscripts.value()[dimension];
    auto getBound = [&](Extreme extreme) {
      return getExtreme(extreme, subscript, ArrayRef(inner).drop_front());
    };
    IndexExpr least = getBound(Extreme::Least);
    IndexExpr most = getBound(Extreme::Greatest);
    low = low ? IndexExpr::min(*low, least) : least;
    high = high ? IndexExpr::max(*high, most) : most;
  }
  ReadRange window = {*low, *high - *low + 1};
  if (variesIn(window.size, loop) ||
      variesIn(window.start.substitute(loop.getInductionVar(), 0), loop))
    return std::nullopt;
  return window;
}

llvm::Expected<Value> tileir::computeAt(RewriterBase &rewriter, Value buffer,
                                        ForOp loop) {
  if (llvm::Error refusal = checkResizable(buffer))
    return refusal;
  llvm::Expected<Producer> producer = Producer::get(buffer);
  if (!producer)
    return producer.takeError();
  if (producer->consumers.empty())
    return refuse(buffer.getDefiningOp(), "the buffer is never read");
  for (Operation *load : producer->consumers)
    if (!loop->isAncestor(load))
      return refuse(load, "the buffer is also read outside the loop");
  ForOp nest = producer->loops.front();
  if (loop->isAncestor(nest))
    return refuse(nest, "the buffer is already computed in the loop");
  for (ForOp along : producer->loops)
    if (llvm::Error refusal = checkReshapeable(along))
      return refusal;
  if (llvm::Error refusal = producer->checkInputsLastThrough(loop))
    return refusal;

  SmallVector<ReadRange> windows;
  for (auto [i, dimension] : llvm::enumerate(producer->dimensions)) {
    std::optional<ReadRange> window =
        getReadRange(producer->consumers, i, loop);
    if (!dimension.loop || !window)
      window = {0, IndexExpr::sizeOf(buffer, i)};
    windows.push_back(*window);
  }

  OpBuilder::InsertionGuard restore(rewriter);
  Block *body = loop.getBody();
  rewriter.moveOpBefore(nest, &body->front());
  Value replacement = createLike(
      rewriter, buffer, nest, body->getTerminator()->getPrevNode(),
      llvm::map_to_vector(windows, [](const ReadRange &w) { return w.size; }));

  // Each loop now runs over its window, guarded to the range that it had.
  Block *innermost = producer->loops.back().getBody();
  SmallVector<IndexExpr> slacks;
  for (auto [dimension, window] : llvm::zip(producer->dimensions, windows)) {
    ForOp along = dimension.loop;
    if (!along)
      continue;
    IndexExpr shift = window.start - dimension.start;
    IndexExpr oldIndex = IndexExpr::symbol(along.getInductionVar()) + shift;
    slacks.append({oldIndex, IndexExpr::of(along.getExtent()) - oldIndex - 1});
    shiftVariable(rewriter, along, shift);
    setExtent(rewriter, along, window.size);
  }
  // The guards protect what lies between the loops as well.
  llvm::cantFail(reorder(rewriter, producer->loops));
  for (const IndexExpr &slack : slacks)
    if (!getProverAt(innermost->getTerminator()).provesAtMost(0, slack))
      guardBlock(rewriter, innermost, slack);

  for (Operation *user : llvm::to_vector(buffer.getUsers())) {
    if (isa<memref::DeallocOp>(user))
      continue;
    rewriter.setInsertionPoint(user);
    SmallVector<Value> indices;
    for (auto [index, window] : llvm::zip(getIndices(user), windows))
      indices.push_back((IndexExpr::of(index) - window.start)
                            .materialize(rewriter, user->getLoc()));
    redirect(rewriter, user, replacement, indices);
  }
  replaceTemporary(rewriter, buffer, replacement);
  eraseDeadValues(rewriter, loop);
  return replacement;
}
