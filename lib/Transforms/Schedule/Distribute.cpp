//===- Distribute.cpp - One loop into two siblings ------------------------===//

#include "Legality.h"

#include "TileIR/Analysis/Aliasing.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::tileir;

/// The operands of `ops` and of all that they hold, but for those defined in
/// one of them.
static SmallVector<Value> getInputs(ArrayRef<Operation *> ops) {
  llvm::SetVector<Value> inputs;
  for (Operation *op : ops) {
    inputs.insert_range(op->getOperands());
    getUsedValuesDefinedAbove(op->getRegions(), inputs);
  }
  return SmallVector<Value>(inputs.getArrayRef());
}

namespace {
/// What one of the two loops will run.
struct Part {
  /// Its statements, and the ops inside the loop that they need. An op that
  /// both parts need is in both.
  llvm::SetVector<Operation *> ops;
  SmallVector<Access, 0> accesses;

  Part(ForOp loop, ArrayRef<Operation *> statements) {
    SmallVector<Value> inputs = getInputs(statements);
    for (GuardOp guard : getOwnGuards(loop))
      llvm::append_range(inputs, guard->getOperands());
    ops.insert_range(getSlice(inputs, loop));
    ops.insert_range(statements);
    for (Operation *op : ops)
      collectAccesses(op, accesses);
  }
};
} // namespace

static llvm::Error checkParts(ForOp loop, const Part &first, const Part &second,
                              Operation *boundary) {
  auto isBefore = [](Operation *op, Operation *other) {
    Operation *ancestor = op->getBlock()->findAncestorOpInBlock(*other);
    return ancestor && op->isBeforeInBlock(ancestor);
  };
  for (Operation *op : second.ops) {
    if (!isBefore(op, boundary))
      continue;
    if (isStatement(op) || (isAllocOrDealloc(op) && first.ops.contains(op)))
      return refuse(op, "both parts need this; if it is a buffer, expand it");
    // A load that moves into the second loop passes the writes that follow it.
    for (Operation *passed : first.ops)
      if (isa<memref::LoadOp>(op) && isBefore(op, passed))
        if (std::optional<Conflict> conflict =
                findConflict(getAccess(op), collectAccesses(passed), loop,
                             {{loop.getInductionVar(), Direction::Same}}))
          return refuse(*conflict, "a load would see a different value");
  }
  if (std::optional<Conflict> conflict =
          findConflict(second.accesses, first.accesses, loop,
                       {{loop.getInductionVar(), Direction::Later}}))
    return refuse(*conflict, "two accesses would change order");
  for (Operation *op : second.ops)
    if (llvm::Error refusal = checkCannotStop(op))
      return refusal;
  return llvm::Error::success();
}

/// Moves the ops from `boundary` on into a copy of their parent, behind it.
static Operation *splitParent(RewriterBase &rewriter, Operation *boundary) {
  Block *body = boundary->getBlock();
  Operation *parent = body->getParentOp();
  rewriter.setInsertionPointAfter(parent);
  Operation *copy = rewriter.cloneWithoutRegions(*parent);
  copy->removeAttr(TileDialect::kNameAttr);
  Block *newBody = rewriter.createBlock(&copy->getRegion(0));
  IRMapping mapping;
  for (Value argument : body->getArguments())
    mapping.map(argument,
                newBody->addArgument(argument.getType(), argument.getLoc()));
  Operation *yield = YieldOp::create(rewriter, parent->getLoc());

  SmallVector<Operation *> moved;
  for (Operation *op = boundary; op != body->getTerminator();
       op = op->getNextNode())
    moved.push_back(op);
  SmallVector<Value> inputs = getInputs(moved);
  for (Operation *op : moved)
    rewriter.moveOpBefore(op, yield);
  rewriter.setInsertionPoint(boundary);
  for (Operation *op : getSlice(inputs, parent))
    rewriter.clone(*op, mapping);
  copy->walk([&](Operation *op) {
    for (OpOperand &operand : op->getOpOperands())
      if (Value replacement = mapping.lookupOrNull(operand.get()))
        rewriter.modifyOpInPlace(op, [&] { operand.set(replacement); });
  });
  return copy;
}

llvm::Expected<ForOp> tileir::distribute(RewriterBase &rewriter, ForOp loop,
                                         int64_t position) {
  if (llvm::Error refusal = checkMemoryForm(loop))
    return refusal;
  eraseDeadValues(rewriter, loop);
  Block *block = getStatementBlock(loop);
  SmallVector<Operation *> statements = getStatements(block);
  if (position < 1 || position >= int64_t(statements.size()))
    return refuse(loop, "the loop has " + Twine(statements.size()) +
                            " statements, so it can't be cut before number " +
                            Twine(position));
  Part first(loop, ArrayRef(statements).take_front(position));
  Part second(loop, ArrayRef(statements).drop_front(position));
  Operation *last = statements[position - 1];
  for (Operation &op : llvm::make_filter_range(
           *block, [](Operation &op) { return isAllocOrDealloc(&op); })) {
    Value buffer = op.getNumResults() ? op.getResult(0) : op.getOperand(0);
    if (buffer.getParentBlock() != block || !isPlainTemporary(buffer))
      return refuse(&op, "a buffer is not a plain temporary of the loop");
  }
  if (llvm::Error refusal =
          checkParts(loop, first, second, last->getNextNode()))
    return refusal;

  // Each buffer goes wholly to the part that uses it.
  OpBuilder::InsertionGuard restore(rewriter);
  Operation *end = last;
  for (Operation &op : llvm::make_early_inc_range(*block)) {
    if (!isa<memref::DeallocOp>(op) ||
        second.ops.contains(op.getOperand(0).getDefiningOp()) ||
        op.isBeforeInBlock(last) || &op == end)
      continue;
    if (op.getOperand(0).getDefiningOp()->isBeforeInBlock(last)) {
      rewriter.moveOpAfter(&op, end);
      end = &op;
    }
  }
  for (Operation *op : second.ops)
    if (isAllocOrDealloc(op) && op->isBeforeInBlock(last))
      rewriter.moveOpAfter(op, end);

  Operation *boundary = end->getNextNode();
  while (boundary->getBlock() != loop->getBlock())
    boundary = splitParent(rewriter, boundary);
  eraseDeadValues(rewriter, loop);
  return cast<ForOp>(boundary);
}
