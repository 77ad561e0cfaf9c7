//===- Decompose.cpp - Larger ops to loads and stores ---------------------===//

#include "FlatBuffer.h"

#include "TileIR/Dialect/Tile/TileOps.h"

#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::tileir;

template <typename AffineOp>
static SmallVector<Value> getSubscripts(OpBuilder &builder, AffineOp op) {
  SmallVector<Value> subscripts;
  for (unsigned k = 0; k < op.getMap().getNumResults(); ++k)
    subscripts.push_back(builder.createOrFold<affine::AffineApplyOp>(
        op.getLoc(), op.getMap().getSubMap(k), op.getMapOperands()));
  return subscripts;
}

LogicalResult tileir::decomposeLaidOutOps(RewriterBase &rewriter,
                                          Operation *root) {
  SmallVector<Operation *> transfers;
  root->walk([&](Operation *op) {
    if (llvm::none_of(op->getOperands(), isLaidOut))
      return;
    rewriter.setInsertionPoint(op);
    if (auto structured = dyn_cast<linalg::LinalgOp>(op)) {
      if (structured.hasPureBufferSemantics() &&
          succeeded(linalg::linalgOpToLoops(rewriter, structured)))
        rewriter.eraseOp(op);
    } else if (auto load = dyn_cast<affine::AffineLoadOp>(op)) {
      rewriter.replaceOpWithNewOp<memref::LoadOp>(
          op, load.getMemRef(), getSubscripts(rewriter, load));
    } else if (auto store = dyn_cast<affine::AffineStoreOp>(op)) {
      rewriter.replaceOpWithNewOp<memref::StoreOp>(
          op, store.getValue(), store.getMemRef(),
          getSubscripts(rewriter, store));
    } else if (isa<memref::AssumeAlignmentOp, memref::DistinctObjectsOp,
                   RestrictOp>(op) &&
               llvm::equal(op->getOperandTypes(), op->getResultTypes())) {
      // A promise about a view need not hold for the array behind it.
      rewriter.replaceOp(op, op->getOperands());
    } else if (auto transfer = dyn_cast<VectorTransferOpInterface>(op)) {
      if (!cast<MemRefType>(transfer.getShapedType()).isStrided())
        transfers.push_back(op);
    }
  });
  if (transfers.empty())
    return success();
  RewritePatternSet patterns(root->getContext());
  populateVectorToSCFConversionPatterns(
      patterns, VectorTransferToSCFOptions().enableFullUnroll());
  if (failed(applyOpPatternsGreedily(
          transfers, std::move(patterns),
          GreedyRewriteConfig().setStrictness(
              GreedyRewriteStrictness::ExistingAndNewOps))))
    return root->emitError("cannot break up transfers on laid-out memrefs");
  return success();
}
