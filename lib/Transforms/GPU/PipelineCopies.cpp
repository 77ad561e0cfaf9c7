//===- PipelineCopies.cpp - Copies that run ahead -------------------------===//

#include "Pipelining.h"

#include "TileIR/Analysis/Access.h"
#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Domain.h"
#include "TileIR/Transforms/Addressing.h"
#include "TileIR/Transforms/LoopUtils.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Remarks.h"

using namespace mlir;
using namespace mlir::tileir;

//===----------------------------------------------------------------------===//
// What can run ahead
//===----------------------------------------------------------------------===//

static bool isUnchangedIn(Value memref, Operation *scope) {
  return llvm::none_of(collectAccesses(scope), [&](const Access &access) {
    return access.isWrite && mayOverlap(access.memref, memref);
  });
}

bool tileir::areComputableAhead(ValueRange values, Operation *scope) {
  auto isKnown = [&](Value value) {
    return !isa<BlockArgument>(value) || ForOp::getOwner(value) ||
           !isDefinedInside(value, scope);
  };
  return llvm::all_of(values, isKnown) &&
         llvm::all_of(getSlice(values, scope), [&](Operation *op) {
           auto load = dyn_cast<memref::LoadOp>(op);
           return op->getNumRegions() == 0 &&
                  llvm::all_of(op->getOperands(), isKnown) &&
                  (load ? isUnchangedIn(load.getMemref(), scope)
                        : isMemoryEffectFree(op));
         });
}

/// All that `copy` uses, but for its target.
static ValueRange getWindowOperands(CopyOp copy) {
  return copy->getOperands().drop_back();
}

std::optional<StagedCopy> StagedCopy::get(CopyOp copy, Operation *scope) {
  StagedCopy staged = {copy, nullptr, nullptr};
  for (Operation *user : copy.getTarget().getUsers()) {
    if (user == copy)
      continue;
    Operation *op = copy->getBlock()->findAncestorOpInBlock(*user);
    if (!isa<LoadOp, GatherOp, DotOp, memref::LoadOp>(user) || !op ||
        op->isBeforeInBlock(copy))
      return std::nullopt;
    if (!staged.firstReader || op->isBeforeInBlock(staged.firstReader))
      staged.firstReader = op;
    if (!staged.lastReader || staged.lastReader->isBeforeInBlock(op))
      staged.lastReader = op;
  }
  if (!staged.firstReader || !isUnchangedIn(copy.getMemref(), scope) ||
      !areComputableAhead(getWindowOperands(copy), scope))
    return std::nullopt;
  return staged;
}

int64_t Ring::getBytes(Value model, int64_t stages) {
  return stages *
         llvm::alignTo(getBufferBytes(model), getBufferAlignment(model));
}

Ring::Ring(ImplicitLocOpBuilder &b, Value model, int64_t stages)
    : type(model.getType()), stageBytes(getBytes(model, 1)),
      bytes(createShared(b, stages * stageBytes, b.getI8Type())) {}

Value Ring::get(ImplicitLocOpBuilder &b, Value stage) const {
  return PlaceOp::create(
      b, type, bytes,
      b.createOrFold<arith::MulIOp>(
          stage, arith::ConstantIndexOp::create(b, stageBytes)));
}

void tileir::replaceCopy(RewriterBase &rewriter, CopyOp copy, Value buffer) {
  Operation *target = copy.getTarget().getDefiningOp();
  rewriter.eraseOp(copy);
  rewriter.replaceOp(target, buffer);
}

//===----------------------------------------------------------------------===//
// Copies that cp.async can't make
//===----------------------------------------------------------------------===//

/// Turns `copy` into loads and stores of a few elements for each thread. All at
/// once, their addresses would take too many registers.
static void copyThroughRegisters(RewriterBase &rewriter, CopyOp copy,
                                 int64_t threads) {
  constexpr int64_t elementsPerThread = 16;
  ImplicitLocOpBuilder b(copy.getLoc(), copy);
  Window source = *Window::of(copy);
  Window target = Window::getWhole(b, copy.getTarget());
  int64_t parts = source.shape.empty()
                      ? 1
                      : std::min(source.shape.front(),
                                 ShapedType::getNumElements(source.shape) /
                                     (threads * elementsPerThread));
  if (parts > 1) {
    auto loop = ForOp::create(b, arith::ConstantIndexOp::create(b, parts));
    b.setInsertionPointToStart(loop.getBody());
    source.shape.front() /= parts;
    IndexExpr done =
        IndexExpr::symbol(loop.getInductionVar()) * source.shape[0];
    for (Value *start : {&source.starts[source.along[0]], &target.starts[0]})
      *start = (IndexExpr::of(*start) + done).materialize(b, b.getLoc());
  }
  Value tile = LoadOp::create(
      b, FragType::get(source.shape, getElementTypeOf(target.memref)), source);
  StoreOp::create(b, tile, target);
  rewriter.eraseOp(copy);
}

//===----------------------------------------------------------------------===//
// Groups of cp.async
//===----------------------------------------------------------------------===//

/// With S stages, iteration i waits for its own copies. Behind the barrier that
/// follows, no thread reads the stage of iteration i - 1 any more, so the
/// copies for i + S - 1 can start into it.
static void pipelineLoop(RewriterBase &rewriter, ForOp loop, int64_t stages) {
  SmallVector<CopyOp> copies;
  for (auto copy : loop.getBody()->getOps<CopyOp>())
    if (StagedCopy::get(copy, loop))
      copies.push_back(copy);
  if (copies.empty())
    return;

  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  SmallVector<Ring> rings = llvm::map_to_vector(
      copies, [&](CopyOp copy) { return Ring(b, copy.getTarget(), stages); });
  auto getStage = [&](Value iteration) -> Value {
    return arith::RemUIOp::create(b, iteration,
                                  arith::ConstantIndexOp::create(b, stages));
  };
  auto startCopies = [&](Value iteration) {
    auto guard = GuardOp::create(b, iteration, loop.getExtent());
    // An empty group keeps the count of groups in step with the iterations.
    NVVM::CpAsyncCommitGroupOp::create(b);
    OpBuilder::InsertionGuard restore(b);
    b.setInsertionPointToStart(guard.getBody());
    IRMapping mapping;
    mapping.map(loop.getInductionVar(), iteration);
    for (auto [copy, ring] : llvm::zip(copies, rings)) {
      for (Operation *op : getSlice(getWindowOperands(copy), loop))
        b.clone(*op, mapping);
      mapping.map(copy.getTarget(), ring.get(b, getStage(iteration)));
      b.clone(*copy, mapping);
    }
  };

  auto prologue =
      ForOp::create(b, arith::ConstantIndexOp::create(b, stages - 1));
  b.setInsertionPointToStart(prologue.getBody());
  startCopies(prologue.getInductionVar());

  b.setInsertionPointToStart(loop.getBody());
  NVVM::CpAsyncWaitGroupOp::create(b, stages - 2);
  gpu::BarrierOp::create(b);
  startCopies((IndexExpr::symbol(loop.getInductionVar()) + (stages - 1))
                  .materialize(b, b.getLoc()));
  Value stage = getStage(loop.getInductionVar());
  SmallVector<Value> buffers = llvm::map_to_vector(
      rings, [&](const Ring &ring) { return ring.get(b, stage); });
  for (auto [copy, buffer] : llvm::zip(copies, buffers))
    replaceCopy(rewriter, copy, buffer);

  // The next run of the loop, or whatever takes these bytes, writes at once.
  b.setInsertionPointAfter(loop);
  gpu::BarrierOp::create(b);
}

void tileir::pipelineCopies(RewriterBase &rewriter, gpu::LaunchOp kernel,
                            const GpuTarget &target) {
  OpBuilder::InsertionGuard restore(rewriter);
  addProducer(rewriter, kernel, target);
  for (CopyOp copy : collectOps<CopyOp>(kernel)) {
    int64_t bytes = getElementBytes(getElementTypeOf(copy.getTarget()));
    if (getCopyLength(copy) * bytes >= kWordBytes)
      continue;
    remark::missed(copy.getLoc(),
                   remark::RemarkOpts::name("copy").category("tile-gpu"))
        << remark::reason("this copy is synchronous unless its rows are "
                          "contiguous and aligned to 4 bytes");
    copyThroughRegisters(rewriter, copy, getWorkers(kernel));
  }
  for (ForOp loop : collectOps<ForOp>(kernel))
    if (int64_t stages = loop.getHint(LoopHint::Stages).value_or(1); stages > 1)
      pipelineLoop(rewriter, loop, stages);
  eraseDeadValues(rewriter, kernel);
}
