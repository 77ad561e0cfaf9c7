//===- Fuse.cpp - Two nested loops into one -------------------------------===//

#include "Legality.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::tileir;

llvm::Expected<ForOp> tileir::fuse(RewriterBase &rewriter, ForOp outer,
                                   ForOp inner) {
  for (ForOp loop : {outer, inner})
    if (llvm::Error refusal = checkReshapeable(loop))
      return refusal;
  SmallVector<ForOp> band = getBand(outer);
  if (band.size() < 2 || band[1] != inner)
    return refuse(inner, "the second loop is not all that the first holds");
  // Keeping the order moves what lies between the loops inside.
  if (llvm::Error refusal = reorder(rewriter, {outer, inner}))
    return refusal;

  OpBuilder::InsertionGuard restore(rewriter);
  Location loc = outer.getLoc();
  rewriter.setInsertionPoint(outer);
  auto getCount = [&](ForOp loop) {
    return IndexExpr::max(IndexExpr::of(loop.getExtent()), 0)
        .materialize(rewriter, loc);
  };
  Value height = getCount(outer), width = getCount(inner);
  auto fused = ForOp::create(
      rewriter, loc, rewriter.createOrFold<arith::MulIOp>(loc, height, width));
  rewriter.setInsertionPointToStart(fused.getBody());
  Value row, column, position = fused.getInductionVar();
  if (int64_t known = inner.getConstantExtent().value_or(0); known > 0) {
    row =
        IndexExpr::symbol(position).floorDiv(known).materialize(rewriter, loc);
    column = IndexExpr::symbol(position).mod(known).materialize(rewriter, loc);
  } else {
    row = arith::DivUIOp::create(rewriter, loc, position, width);
    column = arith::RemUIOp::create(rewriter, loc, position, width);
  }
  rewriter.replaceAllUsesWith(outer.getInductionVar(), row);
  rewriter.eraseOp(inner.getBody()->getTerminator());
  rewriter.inlineBlockBefore(inner.getBody(), fused.getBody()->getTerminator(),
                             column);
  for (ForOp loop : {inner, outer})
    inheritHints(rewriter, fused, loop);
  rewriter.eraseOp(outer);
  return fused;
}
