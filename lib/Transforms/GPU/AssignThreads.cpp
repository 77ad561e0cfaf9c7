//===- AssignThreads.cpp - Who owns what in a block -----------------------===//

#include "BoundNest.h"

#include "TileIR/Analysis/Access.h"
#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Transforms/LoopUtils.h"
#include "TileIR/Transforms/Schedule.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tileir;

//===----------------------------------------------------------------------===//
// Buffers
//===----------------------------------------------------------------------===//

/// The innermost loop on threads around `op`, or null.
static ForOp getThreadLoop(Operation *op) {
  for (ForOp loop : llvm::reverse(getEnclosingLoops(op)))
    if (loop.isOnGpuThreads())
      return loop;
  return nullptr;
}

static bool isRunByOneThread(Operation *op) {
  ForOp loop = getThreadLoop(op);
  return loop && !holdsThreadLoops(loop);
}

static MutableOperandRange getSubscripts(Operation *access) {
  if (auto load = dyn_cast<memref::LoadOp>(access))
    return load.getIndicesMutable();
  return cast<memref::StoreOp>(access).getIndicesMutable();
}

/// For each axis, the dimension whose subscript is the variable of the loop on
/// that axis around `access`; -1 if there is no such loop.
static std::optional<SmallVector<int64_t>> getOwnDimensions(Operation *access) {
  if (!isa<memref::LoadOp, memref::StoreOp>(access) ||
      !isRunByOneThread(access))
    return std::nullopt;
  OperandRange subscripts = getSubscripts(access);
  SmallVector<int64_t> dimensions;
  for (ForOp loop : getThreadLoopsAround(access)) {
    auto found = loop ? llvm::find(subscripts, loop.getInductionVar())
                      : subscripts.end();
    if (loop && found == subscripts.end())
      return std::nullopt;
    dimensions.push_back(loop ? found - subscripts.begin() : -1);
  }
  return dimensions;
}

/// Replaces `buffer` by a private slice of it, if each thread keeps to one.
static bool moveToRegisters(RewriterBase &rewriter, Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  if (!isPlainTemporary(buffer) || buffer.use_empty())
    return false;
  auto own = getOwnDimensions(*buffer.user_begin());
  if (!own || llvm::any_of(buffer.getUsers(), [&](Operation *user) {
        return getOwnDimensions(user) != own;
      }))
    return false;

  auto dropOwn = [&](auto &&range) {
    SmallVector<std::decay_t<decltype(*range.begin())>> kept;
    for (auto [dimension, element] : llvm::enumerate(range))
      if (!llvm::is_contained(*own, dimension))
        kept.push_back(element);
    return kept;
  };
  rewriter.setInsertionPoint(buffer.getDefiningOp());
  auto slice = memref::AllocaOp::create(
      rewriter, buffer.getLoc(),
      MemRefType::get(dropOwn(type.getShape()), type.getElementType()));
  for (Operation *user : buffer.getUsers())
    getSubscripts(user).assign(dropOwn(OperandRange(getSubscripts(user))));
  rewriter.replaceOp(buffer.getDefiningOp(), slice);
  return true;
}

/// Gives `buffer` a slice for each iteration of the loops around it, up to the
/// outermost one on threads.
static FailureOr<Value> expandOutOfThreads(RewriterBase &rewriter,
                                           Value buffer) {
  while (getThreadLoop(buffer.getDefiningOp())) {
    llvm::Expected<Value> expanded = expand(
        rewriter, buffer, buffer.getDefiningOp()->getParentOfType<ForOp>());
    if (!expanded)
      return emitError(buffer.getLoc(), "some threads share this buffer, but "
                                        "it cannot move to shared memory: ")
             << llvm::toString(expanded.takeError());
    buffer = *expanded;
  }
  return buffer;
}

LogicalResult tileir::assignBuffers(RewriterBase &rewriter,
                                    gpu::LaunchOp kernel) {
  if (!holdsThreadLoops(kernel) && !holdsTileOps(kernel))
    return success();
  for (Operation *op : llvm::filter_to_vector(
           collectOps<Operation *>(kernel),
           llvm::IsaPred<memref::AllocOp, memref::AllocaOp>)) {
    if (isRunByOneThread(op))
      continue;
    FailureOr<Value> buffer = expandOutOfThreads(rewriter, op->getResult(0));
    if (failed(buffer))
      return failure();
    auto type = cast<MemRefType>(buffer->getType());
    if (!type.hasStaticShape() ||
        !(type.getLayout().isIdentity() || layout::MemoryAttr::of(type)) ||
        isa<BaseMemRefType>(type.getElementType()))
      return emitError(buffer->getLoc(),
                       "a block's threads share this buffer, so it needs a "
                       "static shape, numbers as elements, and a row-major "
                       "layout or a #layout.memory");
    for (Operation *user : llvm::to_vector(buffer->getUsers()))
      if (isa<memref::DeallocOp>(user))
        rewriter.eraseOp(user);
    if (!moveToRegisters(rewriter, *buffer))
      buffer->getDefiningOp()->setAttr(kSharedAttr, rewriter.getUnitAttr());
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Statements
//===----------------------------------------------------------------------===//

/// Lets all threads have the results of `op`, which only one of them runs, once
/// `outermost` is done.
static LogicalResult shareResults(RewriterBase &rewriter, Operation *op,
                                  ForOp outermost) {
  ImplicitLocOpBuilder b(op->getLoc(), rewriter);
  for (Value result : op->getResults()) {
    if (result.use_empty())
      continue;
    if (getThreadLoop(outermost) || isa<BaseMemRefType>(result.getType()))
      return emitError(op->getLoc(),
                       "one thread has to run this, and cannot hand its result "
                       "to the others; bind it to all axes of threads");
    b.setInsertionPoint(outermost);
    Value cell = createShared(b, {}, result.getType());
    b.setInsertionPointAfter(outermost);
    rewriter.replaceAllUsesWith(result, memref::LoadOp::create(b, cell));
    b.setInsertionPointAfter(op);
    memref::StoreOp::create(b, result, cell);
  }
  return success();
}

static LogicalResult giveToFirstThread(RewriterBase &rewriter, Operation *op,
                                       ArrayRef<int32_t> threadShape) {
  std::array<ForOp, 3> bound = getThreadLoopsAround(op);
  if (auto loop = dyn_cast<ForOp>(op); loop && loop.isOnGpuThreads())
    bound[getAxis(loop)] = loop;
  ForOp outermost;
  rewriter.setInsertionPoint(op);
  for (unsigned axis : llvm::seq(3u)) {
    if (bound[axis] || threadShape[axis] == 1)
      continue;
    auto once =
        ForOp::create(rewriter, op->getLoc(),
                      arith::ConstantIndexOp::create(rewriter, op->getLoc(), 1),
                      LoopKind(llvm::to_underlying(LoopKind::ThreadX) + axis));
    rewriter.moveOpBefore(op, once.getBody()->getTerminator());
    rewriter.setInsertionPoint(op);
    outermost = outermost ? outermost : once;
  }
  return outermost ? shareResults(rewriter, op, outermost) : success();
}

LogicalResult tileir::assignStatements(RewriterBase &rewriter,
                                       gpu::LaunchOp kernel) {
  SmallVector<Operation *> statements;
  kernel.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (holdsThreadLoops(op) || holdsTileOps(op) ||
        llvm::any_of(collectOps<ForOp>(op), std::mem_fn(&ForOp::isOnGpuBlocks)))
      return WalkResult::advance();
    if (llvm::any_of(collectAccesses(op), std::mem_fn(&Access::isWrite)))
      statements.push_back(op);
    return WalkResult::skip();
  });
  for (Operation *op : statements)
    if (failed(giveToFirstThread(rewriter, op, getThreadShape(kernel))))
      return failure();
  return success();
}
