//===- StageOperands.cpp - Loads that go through shared memory ------------===//

#include "Products.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Transforms/Addressing.h"
#include "TileIR/Transforms/LoopUtils.h"

using namespace mlir;
using namespace mlir::tileir;

Value tileir::loadWhole(ImplicitLocOpBuilder &b, Value buffer) {
  return LoadOp::create(
      b, FragType::get(getShapeOf(buffer), getElementTypeOf(buffer)),
      Window::getWhole(b, buffer));
}

/// Only a copy from global memory into a shared buffer gains from being one op.
static void splitCopy(RewriterBase &rewriter, CopyOp copy) {
  Value target = copy.getTarget();
  if (isInGlobalMemory(copy.getMemref()) && isShared(target) &&
      isAllocation(target))
    return;
  ImplicitLocOpBuilder b(copy.getLoc(), copy);
  Value tile = LoadOp::create(
      b, FragType::get(getShapeOf(target), getElementTypeOf(target)),
      *Window::of(copy));
  StoreOp::create(b, tile, Window::getWhole(b, target));
  rewriter.eraseOp(copy);
}

static bool isPlainGlobalLoad(LoadOp load) {
  return !load.getMask() && !load.getFill() &&
         isInGlobalMemory(load.getMemref());
}

/// Makes one op of a load that is only stored to all of a shared buffer.
static void joinCopy(RewriterBase &rewriter, StoreOp store) {
  auto load = store.getValue().getDefiningOp<LoadOp>();
  if (!load || !load->hasOneUse() || !isPlainGlobalLoad(load) ||
      !isWholeSharedBuffer(*Window::of(store)) ||
      load->getBlock() != store->getBlock() ||
      !std::all_of(std::next(load->getIterator()), store->getIterator(),
                   [](Operation &op) { return isMemoryEffectFree(&op); }))
    return;
  rewriter.setInsertionPoint(store);
  rewriter.replaceOpWithNewOp<CopyOp>(store, *Window::of(load),
                                      store.getMemref());
  rewriter.eraseOp(load);
}

bool tileir::isWholeSharedBuffer(const Window &window) {
  return isShared(window.memref) && isAllocation(window.memref) &&
         !window.mask && window.ends.empty() &&
         window.getType().getShape() == ArrayRef(window.shape) &&
         llvm::is_sorted(window.along) &&
         llvm::all_of(window.starts, isZeroInteger);
}

/// Whether `tile` is a factor of a product, or with `throughMaps` goes into
/// one.
static bool feedsProduct(Value tile, bool throughMaps) {
  SetVector<Value> reached;
  reached.insert(tile);
  for (size_t i = 0; i < reached.size(); ++i) {
    for (OpOperand &use : reached[i].getUses()) {
      Operation *user = use.getOwner();
      if (auto dot = dyn_cast<DotOp>(user); dot && &use != &dot.getSumMutable())
        return true;
      if (isa<TransposeOp>(user) ||
          (throughMaps && isa<MapOp, ShapeCastOp, BroadcastOp>(user)))
        reached.insert(user->getResult(0));
    }
  }
  return false;
}

static bool isWorthStaging(LoadOp load) {
  std::optional<Steps> steps = Steps::of(*Window::of(load));
  if (!steps || !isPlainGlobalLoad(load) || load.getType().getRank() > 2)
    return false;
  auto loop = dyn_cast<ForOp>(load->getParentOp());
  bool hasWideRows = steps->elementBytes << steps->getContiguousBits().size() >=
                     kMaxAccessBytes;
  return (hasWideRows && loop && loop.getHint(LoopHint::Stages) > 1) ||
         feedsProduct(load, /*throughMaps=*/hasWideRows);
}

/// The buffer has its dimensions in the order of the source's.
static void stageLoad(RewriterBase &rewriter, LoadOp load) {
  Window window = *Window::of(load);
  bool isTransposed = !llvm::is_sorted(window.along);
  if (isTransposed) {
    std::ranges::reverse(window.shape);
    std::ranges::reverse(window.along);
    std::ranges::reverse(window.ends);
  }
  ImplicitLocOpBuilder b(load.getLoc(), load);
  Value buffer = createShared(b, window.shape, load.getType().getElementType());
  CopyOp::create(b, window, buffer);
  Value tile = loadWhole(b, buffer);
  if (isTransposed)
    tile = TransposeOp::create(b, tile, {1, 0});
  tile.setType(load.getType());
  rewriter.replaceOp(load, tile);
}

void tileir::stageOperands(RewriterBase &rewriter, gpu::LaunchOp kernel,
                           const GpuTarget &target) {
  OpBuilder::InsertionGuard restore(rewriter);
  for (CopyOp copy : collectOps<CopyOp>(kernel))
    splitCopy(rewriter, copy);
  for (StoreOp store : collectOps<StoreOp>(kernel))
    joinCopy(rewriter, store);
  for (DotOp dot : collectOps<DotOp>(kernel)) {
    ImplicitLocOpBuilder b(dot.getLoc(), dot);
    for (OpOperand &operand : dot->getOpOperands())
      if (!isTile(operand.get()) && !isShared(operand.get()))
        operand.set(loadWhole(b, operand.get()));
  }
  for (LoadOp load : collectOps<LoadOp>(kernel))
    if (isWorthStaging(load))
      stageLoad(rewriter, load);
  for (CopyOp copy : collectOps<CopyOp>(kernel))
    useMatrixLayout(copy.getTarget());
  for (DotOp dot : collectOps<DotOp>(kernel))
    chooseProduct(rewriter, dot, target);
  eraseDeadValues(rewriter, kernel);
}
