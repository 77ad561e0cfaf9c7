//===- ExpandBuffer.cpp - One buffer for all iterations -------------------===//

#include "Legality.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tileir;

llvm::Expected<Value> tileir::expand(RewriterBase &rewriter, Value buffer,
                                     ForOp loop) {
  if (llvm::Error refusal = checkResizable(buffer))
    return refusal;
  Operation *allocation = buffer.getDefiningOp();
  if (buffer.getParentBlock() != getStatementBlock(loop))
    return refuse(allocation, "the buffer is not allocated in the loop's body");
  SmallVector<IndexExpr> shape = {IndexExpr::of(loop.getExtent())};
  for (int64_t i = 0; i < cast<MemRefType>(buffer.getType()).getRank(); ++i)
    if (variesIn(shape.emplace_back(IndexExpr::sizeOf(buffer, i)), loop))
      return refuse(allocation, "the buffer's size changes within the loop");

  Value replacement = createLike(rewriter, buffer, loop, loop, shape);
  for (Operation *user : llvm::to_vector(buffer.getUsers())) {
    if (isa<memref::DeallocOp>(user))
      continue;
    SmallVector<Value> indices = getIndices(user);
    indices.insert(indices.begin(), loop.getInductionVar());
    redirect(rewriter, user, replacement, indices);
  }
  replaceTemporary(rewriter, buffer, replacement);
  return replacement;
}
