//===- StoreAsynchronously.cpp - Stores by TMA ----------------------------===//

#include "Hazards.h"
#include "Pipelining.h"
#include "TensorCopy.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Domain.h"
#include "TileIR/Transforms/LoopUtils.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/ScopeExit.h"

using namespace mlir;
using namespace mlir::tileir;

/// Whether nothing in `root` waits for `store`, or could be overtaken by it.
static bool mayFinishLate(StoreOp store, ForOp root) {
  for (Operation *op = store; op != root;) {
    auto loop = dyn_cast<ForOp>(op = op->getParentOp());
    if (loop ? !loop.isOnGpuBlocks() : !isa<GuardOp, scf::IfOp>(op))
      return false;
  }
  return llvm::all_of(getVisibleAccesses(root), [&](const Access &access) {
    if (access.op == store || !mayOverlap(access.memref, store.getMemref()))
      return true;
    Operation *op = store->getBlock()->findAncestorOpInBlock(*access.op);
    return !access.isWrite && op && op->isBeforeInBlock(store);
  });
}

/// It pays for elements of 16 bits, of which a thread has only pairs. A box may
/// hang over the ends of an array, but not over its start.
static bool suitsTma(StoreOp store) {
  return store->hasAttr(kTensorMapAttr) &&
         getElementBytes(getElementTypeOf(store.getValue())) == 2 &&
         llvm::all_of(store.getStarts(), [&](Value start) {
           return getProverAt(store).provesAtMost(0, IndexExpr::of(start));
         });
}

/// Sends `store` through a buffer of its own, which TMA empties while the
/// workers go on. Does nothing if shared memory has no room for that.
static bool storeByTma(RewriterBase &rewriter, StoreOp store,
                       gpu::LaunchOp kernel, const GpuTarget &target) {
  FragType type = store.getValue().getType();
  auto b = ImplicitLocOpBuilder::atBlockBegin(store.getLoc(),
                                              &kernel.getBody().front());
  Value model = createShared(b, type.getShape(), type.getElementType());
  llvm::scope_exit discard([&] { rewriter.eraseOp(model.getDefiningOp()); });
  if (countSharedBytes(kernel) > target.sharedBytesPerBlock)
    return false;
  useMatrixLayout(model);
  TensorCopy boxes = *TensorCopy::plan(store, model);
  boxes.describe(kernel);
  Ring ring(b, model, 1);

  b.setInsertionPoint(store);
  buildForLeader(b, 0, [&] {
    NVVM::CpAsyncBulkWaitGroupOp::create(b, 0, /*read=*/b.getUnitAttr());
  });
  gpu::BarrierOp::create(b);
  Value buffer = ring.get(b, arith::ConstantIndexOp::create(b, 0));
  StoreOp::create(b, store.getValue(), Window::getWhole(b, buffer));
  gpu::BarrierOp::create(b);
  buildForLeader(b, 0, [&] { boxes.store(b, store.getStarts(), buffer); });
  rewriter.eraseOp(store);
  return true;
}

void tileir::storeAsynchronously(RewriterBase &rewriter, gpu::LaunchOp kernel,
                                 const GpuTarget &target) {
  if (!hasProducer(kernel))
    return;
  // The workers' nest comes before the producer's.
  ForOp root = collectOps<ForOp>(kernel).front();
  SmallVector<StoreOp> stores = collectOps<StoreOp>(root);
  llvm::erase_if(stores, [&](StoreOp store) {
    return !suitsTma(store) || !mayFinishLate(store, root);
  });
  bool storesAny = false;
  for (StoreOp store : stores)
    storesAny |= storeByTma(rewriter, store, kernel, target);
  if (!storesAny)
    return;
  auto b =
      ImplicitLocOpBuilder::atBlockTerminator(root.getLoc(), root->getBlock());
  buildForLeader(b, 0, [&] {
    NVVM::CpAsyncBulkWaitGroupOp::create(b, 0, /*read=*/UnitAttr());
  });
}
