//===- Privatize.cpp - A buffer for each iteration ------------------------===//

#include "Legality.h"

#include "TileIR/Analysis/Domain.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Dominance.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace mlir;
using namespace mlir::tileir;

/// The dimensions in which all of one iteration's accesses agree.
static llvm::SmallBitVector getFixedDimensions(ArrayRef<Access> accesses,
                                               ForOp loop) {
  ArrayRef<IndexExpr> subscripts = *accesses.front().subscripts;
  llvm::SmallBitVector fixed(subscripts.size());
  for (size_t i = 0; i < subscripts.size(); ++i)
    fixed[i] =
        !variesIn(subscripts[i].substitute(loop.getInductionVar(), 0), loop) &&
        llvm::all_of(accesses, [&](const Access &access) {
          return (*access.subscripts)[i] == subscripts[i];
        });
  return fixed;
}

/// The outermost loop of the nest in which `store` writes every element of the
/// dimensions that are not fixed, or the store if it needs no loop for that.
static Operation *getFillingNest(const Access &store,
                                 const llvm::SmallBitVector &fixed) {
  Operation *nest = store.op;
  for (size_t left = fixed.size() - fixed.count(); left > 0; --left) {
    auto loop = dyn_cast<ForOp>(nest->getParentOp());
    if (!loop)
      return nullptr;
    size_t dimension = llvm::find(*store.subscripts,
                                  IndexExpr::symbol(loop.getInductionVar())) -
                       store.subscripts->begin();
    if (dimension == fixed.size() || fixed[dimension] ||
        !getProverAt(loop).provesAtMost(
            IndexExpr::sizeOf(store.memref, dimension),
            IndexExpr::max(IndexExpr::of(loop.getExtent()), 0)))
      return nullptr;
    nest = loop;
  }
  return nest;
}

/// A load that may see a value from before its iteration, or null.
static Operation *findExposedLoad(ArrayRef<Access> accesses,
                                  const llvm::SmallBitVector &fixed) {
  DominanceInfo dominance;
  auto precedes = [&](Operation *first, Operation *second) {
    return first && !first->isAncestor(second) &&
           dominance.properlyDominates(first, second);
  };
  for (const Access &load : accesses) {
    auto covers = [&](const Access &store) {
      return store.isWrite &&
             ((store.hasSameAddress(load) && precedes(store.op, load.op)) ||
              precedes(getFillingNest(store, fixed), load.op));
    };
    if (!load.isWrite && llvm::none_of(accesses, covers))
      return load.op;
  }
  return nullptr;
}

llvm::Expected<Value> tileir::privatize(RewriterBase &rewriter, Value buffer,
                                        ForOp loop) {
  if (llvm::Error refusal = checkResizable(buffer))
    return refusal;
  Operation *allocation = buffer.getDefiningOp();
  if (loop->isAncestor(allocation))
    return refuse(allocation, "the buffer is already private to the loop");
  Block *block = getStatementBlock(loop);
  SmallVector<Access, 0> accesses;
  for (Operation *user : buffer.getUsers()) {
    if (isa<memref::DeallocOp>(user))
      continue;
    if (!block->findAncestorOpInBlock(*user))
      return refuse(user, "the buffer is also used outside the loop's body");
    accesses.push_back(getAccess(user));
  }
  if (accesses.empty())
    return refuse(allocation, "the buffer is not used");

  llvm::SmallBitVector fixed = getFixedDimensions(accesses, loop);
  bool areDisjoint =
      allocation->getBlock() == loop->getBlock() &&
      llvm::any_of(fixed.set_bits(), [&](unsigned i) {
        return getStride((*accesses.front().subscripts)[i], loop).value_or(0);
      });
  if (!areDisjoint)
    if (Operation *load = findExposedLoad(accesses, fixed))
      return refuse(load, "an iteration may read what another wrote");

  SmallVector<IndexExpr> shape;
  for (unsigned i = 0; i < fixed.size(); ++i)
    if (!fixed[i])
      shape.push_back(IndexExpr::sizeOf(buffer, i));
  Value replacement = createLike(rewriter, buffer, &block->front(),
                                 block->getTerminator()->getPrevNode(), shape);
  for (const Access &access : accesses) {
    SmallVector<Value> indices;
    for (auto [i, index] : llvm::enumerate(getIndices(access.op)))
      if (!fixed[i])
        indices.push_back(index);
    redirect(rewriter, access.op, replacement, indices);
  }
  replaceTemporary(rewriter, buffer, replacement);
  eraseDeadValues(rewriter, loop);
  return replacement;
}
