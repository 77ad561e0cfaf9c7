//===- OverlapProducts.cpp - Keeping tensor cores busy --------------------===//

#include "Channel.h"

#include "TileIR/Transforms/LoopUtils.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace mlir::tileir;

static Value skipConversions(Value tile) {
  while (auto conversion = tile.getDefiningOp<ConvertOp>())
    tile = conversion.getSource();
  return tile;
}

/// The argument of `loop` that `dot` adds to and hands on, or null.
static BlockArgument getCarriedSums(DotOp dot, ForOp loop) {
  auto carried = dyn_cast<BlockArgument>(skipConversions(dot.getSum()));
  if (!carried || carried.getOwner() != loop.getBody() ||
      skipConversions(loop.getTiedLoopYieldedValue(carried)->get()) !=
          dot.getResult())
    return nullptr;
  return carried;
}

/// Moves the conversions around `dot` out of `loop`. Nothing may touch sums
/// under way.
static void convertOutside(DotOp dot, ForOp loop) {
  BlockArgument carried = getCarriedSums(dot, loop);
  ImplicitLocOpBuilder b(dot.getLoc(), loop);
  OpOperand *init = &loop.getInitsMutable()[carried.getArgNumber() - 1];
  init->set(ConvertOp::create(b, dot.getType(), init->get()));
  loop.getTiedLoopYieldedValue(carried)->set(dot);
  carried.setType(dot.getType());
  dot.getSumMutable().assign(carried);

  Value result = loop.getResult(carried.getArgNumber() - 1);
  b.setInsertionPointAfter(loop);
  auto converted = ConvertOp::create(b, result.getType(), result);
  result.replaceAllUsesExcept(converted, converted);
  result.setType(dot.getType());
}

void tileir::overlapProducts(ForOp loop, ArrayRef<Channel> channels) {
  SmallPtrSet<Value, 4> brought;
  for (const Channel &channel : channels)
    for (Channel::Transfer transfer : channel.getTransfers())
      if (transfer.staged.copy->getParentOp() == loop)
        brought.insert(transfer.staged.copy.getTarget());
  auto isPart = [&](Operation &op) {
    // Sums of fp8 products are added up between the instructions.
    if (auto dot = dyn_cast<DotOp>(op))
      return brought.contains(dot.getLhs()) && brought.contains(dot.getRhs()) &&
             getCarriedSums(dot, loop) &&
             (dot.getFactorType().isInteger() ||
              getElementBytes(dot.getFactorType()) > 1);
    if (auto copy = dyn_cast<CopyOp>(op))
      return brought.contains(copy.getTarget());
    return isa<ConvertOp>(op) || op.hasAttr(kSharedAttr) ||
           (!isTileOp(&op) && op.getNumRegions() == 0 &&
            isMemoryEffectFree(&op));
  };
  // One stage more is in use at a time, so two would leave none to fill.
  SmallVector<DotOp> dots = collectOps<DotOp>(loop);
  if (dots.empty() || dots.size() != loop.getNumResults() ||
      loop.getHint(LoopHint::Stages) < 3 ||
      !llvm::all_of(*loop.getBody(), isPart))
    return;

  auto b =
      ImplicitLocOpBuilder::atBlockTerminator(loop.getLoc(), loop.getBody());
  NVVM::WgmmaWaitGroupSyncOp::create(b, dots.size());
  loop->setAttr(kOverlapsAttr, b.getUnitAttr());
  for (DotOp dot : dots) {
    convertOutside(dot, loop);
    dot->setAttr(kOverlapsAttr, b.getUnitAttr());
  }
}
