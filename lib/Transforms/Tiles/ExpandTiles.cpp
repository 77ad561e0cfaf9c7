//===- ExpandTiles.cpp - Code without tiles -------------------------------===//

#include "TileExpander.h"

#include "TileIR/Transforms/LoopUtils.h"
#include "TileIR/Transforms/LowerLayouts.h"
#include "TileIR/Transforms/Passes.h"
#include "TileIR/Transforms/Tiles.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_EXPANDTILESPASS
#include "TileIR/Transforms/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

static BitVector findTiles(ValueRange values) {
  BitVector tiles;
  for (Value value : values)
    tiles.push_back(isTile(value));
  return tiles;
}

static void eraseTileOperands(RewriterBase &rewriter, Operation *op) {
  rewriter.modifyOpInPlace(
      op, [&] { op->eraseOperands(findTiles(op->getOperands())); });
}

void tileir::expandTiles(RewriterBase &rewriter, Operation *root,
                         function_ref<bool(Operation *)> isKept) {
  OpBuilder::InsertionGuard restore(rewriter);
  TileExpander expander(rewriter);
  SmallVector<Operation *> expanded, relaying;
  root->walk([&](Operation *op, const WalkStage &stage) {
    if (op == root)
      return WalkResult::advance();
    if (stage.isBeforeAllRegions() && isKept && isKept(op))
      return WalkResult::skip();
    if (isTileOp(op)) {
      expander.expand(expanded.emplace_back(op));
      return WalkResult::skip();
    }
    if (stage.isBeforeAllRegions())
      expander.enter(op);
    if (stage.isAfterAllRegions() && !getTileRelays(op).empty())
      expander.leave(relaying.emplace_back(op));
    return WalkResult::advance();
  });
  expander.finish();

  for (Operation *op : relaying) {
    eraseTileOperands(rewriter, op);
    for (Region &region : op->getRegions())
      eraseTileOperands(rewriter, region.front().getTerminator());
  }
  for (Operation *op : llvm::reverse(expanded))
    if (op->use_empty())
      rewriter.eraseOp(op);
  for (Operation *op : relaying) {
    op->getRegion(0).front().eraseArguments(isTile);
    rewriter.eraseOpResults(op, findTiles(op->getResults()));
  }
}

namespace {
struct ExpandTilesPass : tileir::impl::ExpandTilesPassBase<ExpandTilesPass> {
  using Base::Base;

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      if (laidOutOnly ? !hasTileOpOnLayout(function) : !holdsTileOps(function))
        continue;
      function.walk([](ForOp loop) {
        if (loop.isOnGpuAxis())
          loop.setKind(LoopKind::Serial);
      });
      expandTiles(rewriter, function);
    }
  }
};
} // namespace
