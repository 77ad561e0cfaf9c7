//===- Producer.cpp - The nest that fills a temporary ---------------------===//

#include "Producer.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Domain.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tileir;

llvm::Expected<Producer> Producer::get(Value buffer) {
  if (llvm::Error refusal = checkTemporary(buffer))
    return refusal;
  auto *anyStore = llvm::find_singleton<Operation>(
      buffer.getUsers(),
      [&](Operation *user, bool) {
        return isa<memref::StoreOp>(user)
                   ? buffer.getParentBlock()->findAncestorOpInBlock(*user)
                   : nullptr;
      },
      /*AllowRepeats=*/true);
  auto nest = dyn_cast_or_null<ForOp>(anyStore);
  if (!nest)
    return refuse(buffer.getDefiningOp(),
                  "the buffer is not written by just one nest beside it");

  std::optional<Access> element;
  for (const Access &access : collectAccesses(nest)) {
    if (access.memref == buffer) {
      if (element && !element->hasSameAddress(access))
        return refuse(access.op, "the nest accesses the buffer in two ways");
      element = access;
    } else if (access.isWrite &&
               !(access.memref && isPlainTemporary(access.memref) &&
                 isDefinedInside(access.memref, nest))) {
      return refuse(access.op, "the nest also writes other memory");
    }
  }

  Producer producer;
  SmallVector<ForOp> band = getBand(nest);
  for (const IndexExpr &subscript : *element->subscripts) {
    Dimension dimension = {nullptr, subscript};
    for (ForOp loop : band)
      if (!dimension.loop && subscript.uses(loop.getInductionVar()))
        dimension = {loop,
                     subscript - IndexExpr::symbol(loop.getInductionVar())};
    if (variesIn(dimension.start, nest) ||
        (dimension.loop && llvm::is_contained(producer.loops, dimension.loop)))
      return refuse(element->op, "a subscript is not one loop's variable");
    if (dimension.loop)
      producer.loops.push_back(dimension.loop);
    producer.dimensions.push_back(dimension);
  }
  band.truncate(producer.loops.size());
  if (band.empty() ||
      !std::is_permutation(band.begin(), band.end(), producer.loops.begin()))
    return refuse(nest, "the outer loops do not each run along a dimension");
  producer.loops = band;
  for (ForOp loop : band)
    if (variesIn(IndexExpr::of(loop.getExtent()), nest) ||
        loop.getNumResults() > 0)
      return refuse(loop, "an extent changes within the nest");

  for (Operation *user : buffer.getUsers()) {
    if (isa<memref::DeallocOp>(user) || nest->isAncestor(user))
      continue;
    Operation *statement = nest->getBlock()->findAncestorOpInBlock(*user);
    if (!statement || !nest->isBeforeInBlock(statement))
      return refuse(user,
                    "the buffer is used before the nest, or in another block");
    producer.consumers.push_back(user);
  }
  return producer;
}

llvm::Error Producer::checkInputsLastThrough(Operation *user) const {
  ForOp nest = loops.front();
  SmallVector<Access, 0> inputs = collectAccesses(nest);
  Operation *end = nest->getBlock()->findAncestorOpInBlock(*user);
  for (Operation *op = nest; op != end;) {
    op = op->getNextNode();
    for (const Access &write : collectAccesses(op))
      for (const Access &input : inputs)
        if (!input.isWrite)
          if (auto conflict = AccessPair(input, nest, write, op).find())
            return refuse(*conflict, "an input changes before it is needed");
  }
  return llvm::Error::success();
}
