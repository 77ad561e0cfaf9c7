//===- Inline.cpp - Computing elements where they are used ----------------===//

#include "Producer.h"

#include "TileIR/Analysis/Domain.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::tileir;

/// Whether `load` reads only elements that `producer` computes. Elsewhere the
/// computation could itself go out of bounds.
static bool readsComputedElements(const Access &load,
                                  const Producer &producer) {
  Prover prover = getProverAt(load.op);
  for (auto [i, subscript] : llvm::enumerate(*load.subscripts)) {
    prover.assumeAtMost(0, subscript);
    prover.assumeAtMost(subscript + 1, IndexExpr::sizeOf(load.memref, i));
  }
  return llvm::all_of(
      llvm::zip(producer.dimensions, *load.subscripts), [&](auto pair) {
        auto [loop, start] = std::get<0>(pair);
        const IndexExpr &subscript = std::get<1>(pair);
        return !loop ||
               (prover.provesAtMost(start, subscript) &&
                prover.provesAtMost(subscript + 1,
                                    start + IndexExpr::of(loop.getExtent())));
      });
}

llvm::Error tileir::inlineTemporary(RewriterBase &rewriter, Value buffer) {
  llvm::Expected<Producer> producer = Producer::get(buffer);
  if (!producer)
    return producer.takeError();
  ForOp nest = producer->loops.front();
  SmallVector<Operation *> statements =
      getStatements(producer->loops.back().getBody());
  auto store = dyn_cast<memref::StoreOp>(statements.front());
  if (statements.size() != 1 || !store)
    return refuse(nest, "an element is not computed by one plain store");
  for (Operation *op = store; op != nest; op = op->getParentOp())
    if (!isa<ForOp>(op->getParentOp()))
      return refuse(op->getParentOp(), "not every element is computed");
  SmallVector<Operation *> slice = getSlice(store.getValue(), nest);
  for (Operation *op : slice)
    if (isAllocOrDealloc(op) || llvm::is_contained(op->getOperands(), buffer))
      return refuse(op, "an element depends on memory that was never written");
  for (Operation *load : producer->consumers) {
    if (!readsComputedElements(getAccess(load), *producer))
      return refuse(load, "a load may read an element that is not computed");
    if (llvm::Error refusal = producer->checkInputsLastThrough(load))
      return refusal;
  }

  OpBuilder::InsertionGuard restore(rewriter);
  for (Operation *load : producer->consumers) {
    rewriter.setInsertionPoint(load);
    IRMapping mapping;
    for (auto [dimension, subscript] :
         llvm::zip(producer->dimensions, getAccess(load).subscripts.value()))
      if (dimension.loop)
        mapping.map(dimension.loop.getInductionVar(),
                    (subscript - dimension.start)
                        .materialize(rewriter, load->getLoc()));
    for (Operation *op : slice)
      rewriter.clone(*op, mapping);
    rewriter.replaceOp(load, mapping.lookupOrDefault(store.getValue()));
  }
  rewriter.eraseOp(nest);
  eraseTemporary(rewriter, buffer);
  return llvm::Error::success();
}
