//===- Lower.cpp - From dsp to tile ---------------------------------------===//

#include "Dsp.h"

#include "TileIR/Dialect/Tile/TileOps.h"
#include "TileIR/Layout/Algebra.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tileir;
using namespace dsp;

static ForOp createLoop(RewriterBase &rewriter, Location loc, int64_t extent,
                        LoopKind kind, ValueRange inits = {}) {
  return ForOp::create(rewriter, loc,
                       arith::ConstantIndexOp::create(rewriter, loc, extent),
                       kind, inits);
}

/// A thread stands for each core. The layout says which core has an element, so
/// its inverse says which elements a core has.
static LogicalResult lower(RewriterBase &rewriter, SpreadOp op) {
  const layout::Layout &places = op.getMap().getLayout();
  layout::Axis core = getCoreAxis(op.getContext());
  layout::MaybeLayout elements =
      layout::inverse(places, {core, layout::axes::m});
  if (!elements)
    return op.emitOpError(llvm::toString(elements.takeError()));
  if (!*elements)
    return op.emitOpError("needs one element in each slot of each core");

  Location loc = op.getLoc();
  int64_t shape[] = {places.getSize(core), places.getSize(layout::axes::m)};
  ForOp cores = createLoop(rewriter, loc, shape[0], LoopKind::Parallel);
  rewriter.setInsertionPointToStart(cores.getBody());
  ForOp slots = createLoop(rewriter, loc, shape[1], LoopKind::Serial);
  rewriter.setInsertionPointToStart(slots.getBody());
  Value element = layout::ApplyOp::create(
      rewriter, loc, rewriter.getIndexType(),
      layout::MapAttr::get(op.getContext(), **elements),
      ValueRange{cores.getInductionVar(), slots.getInductionVar()},
      ArrayRef(shape));
  rewriter.eraseOp(op.getBody()->getTerminator());
  rewriter.inlineBlockBefore(op.getBody(), slots.getBody()->getTerminator(),
                             element);
  rewriter.eraseOp(op);
  return success();
}

static void lower(RewriterBase &rewriter, RepeatOp op) {
  ForOp loop = createLoop(rewriter, op.getLoc(), op.getCountAttr().getInt(),
                          LoopKind::Serial, op.getInits());
  rewriter.eraseBlock(loop.getBody());
  rewriter.inlineRegionBefore(op.getRegion(), loop.getRegion(),
                              loop.getRegion().end());
  Operation *next = loop.getBody()->getTerminator();
  rewriter.setInsertionPoint(next);
  rewriter.replaceOpWithNewOp<YieldOp>(next, next->getOperands());
  rewriter.replaceOp(op, loop.getResults());
}

LogicalResult dsp::lowerToTile(RewriterBase &rewriter, Operation *root) {
  root->getContext()
      ->loadDialect<arith::ArithDialect, memref::MemRefDialect, TileDialect>();
  WalkResult result = root->walk([&](Operation *op) -> WalkResult {
    rewriter.setInsertionPoint(op);
    if (auto spread = dyn_cast<SpreadOp>(op))
      return lower(rewriter, spread);
    if (auto repeat = dyn_cast<RepeatOp>(op))
      lower(rewriter, repeat);
    else if (auto read = dyn_cast<ReadOp>(op))
      rewriter.replaceOpWithNewOp<memref::LoadOp>(op, read.getSignal(),
                                                  read.getPosition());
    else if (auto write = dyn_cast<WriteOp>(op))
      rewriter.replaceOpWithNewOp<memref::StoreOp>(
          op, write.getSample(), write.getSignal(), write.getPosition());
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}
