//===- Decompose.cpp - Larger ops to loads and stores ---------------------===//

#include "AccessRewriter.h"

#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/ADT/TypeSwitch.h"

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

/// `op` as a transfer, if it moves a vector of the elements of a memref.
static VectorTransferOpInterface asTransfer(RewriterBase &rewriter,
                                            Operation *op) {
  Location loc = op->getLoc();
  auto replaceLoad = [&](VectorType type, Value memref, ValueRange indices) {
    SmallVector<bool> inBounds(type.getRank(), true);
    Value padding = arith::ConstantOp::create(
        rewriter, loc, rewriter.getZeroAttr(type.getElementType()));
    return rewriter.replaceOpWithNewOp<vector::TransferReadOp>(
        op, type, memref, indices, padding, ArrayRef(inBounds));
  };
  auto replaceStore = [&](Value value, Value memref, ValueRange indices) {
    SmallVector<bool> inBounds(cast<VectorType>(value.getType()).getRank(),
                               true);
    return rewriter.replaceOpWithNewOp<vector::TransferWriteOp>(
        op, value, memref, indices, ArrayRef(inBounds));
  };
  return TypeSwitch<Operation *, VectorTransferOpInterface>(op)
      .Case([&](vector::LoadOp load) {
        return replaceLoad(load.getVectorType(), load.getBase(),
                           load.getIndices());
      })
      .Case([&](vector::StoreOp store) {
        return replaceStore(store.getValueToStore(), store.getBase(),
                            store.getIndices());
      })
      .Default(
          [&](Operation *) { return dyn_cast<VectorTransferOpInterface>(op); });
}

/// Upstream breaks a transfer up only if its elements may lie apart, so the
/// memref is hidden behind a type that says so.
static Operation *hideStrides(RewriterBase &rewriter,
                              VectorTransferOpInterface transfer) {
  auto type = cast<MemRefType>(transfer.getShapedType());
  SmallVector<int64_t> strides(type.getRank(), ShapedType::kDynamic);
  MemRefType opaque = MemRefType::Builder(type).setLayout(
      StridedLayoutAttr::get(type.getContext(), ShapedType::kDynamic, strides));
  rewriter.setInsertionPoint(transfer);
  auto disguise = UnrealizedConversionCastOp::create(
      rewriter, transfer.getLoc(), opaque, transfer.getBase());
  transfer->replaceUsesOfWith(transfer.getBase(), disguise.getResult(0));
  return disguise;
}

LogicalResult
tileir::decomposeAccesses(RewriterBase &rewriter, Operation *root,
                          function_ref<bool(Value)> isRearranged,
                          function_ref<bool(Value)> keepsVectors) {
  SmallVector<Operation *> transfers, disguises;
  root->walk([&](Operation *op) {
    auto memref = llvm::find_if(op->getOperands(), isRearranged);
    if (memref == op->operand_end())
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
    } else if (isa<VectorTransferOpInterface, vector::LoadOp, vector::StoreOp>(
                   op) &&
               !isa<vector::MaskOp>(op->getParentOp()) &&
               getElementTypeOrSelf(*memref).isIntOrIndexOrFloat() &&
               !keepsVectors(*memref)) {
      VectorTransferOpInterface transfer = asTransfer(rewriter, op);
      transfers.push_back(transfer);
      disguises.push_back(hideStrides(rewriter, transfer));
    }
  });
  if (transfers.empty())
    return success();
  RewritePatternSet patterns(root->getContext());
  populateVectorToSCFConversionPatterns(
      patterns, VectorTransferToSCFOptions().enableFullUnroll());
  LogicalResult outcome =
      applyOpPatternsGreedily(transfers, std::move(patterns),
                              GreedyRewriteConfig().setStrictness(
                                  GreedyRewriteStrictness::ExistingAndNewOps));
  for (Operation *disguise : disguises)
    rewriter.replaceOp(disguise, disguise->getOperands());
  if (failed(outcome))
    return root->emitError("cannot break up transfers on laid-out memrefs");
  return success();
}
