//===- Exposure.cpp - When a buffer escapes -------------------------------===//

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Interfaces/IndexInterfaces.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace mlir::tileir;

/// Whether all that the regions of `op` do is over when it ends.
static bool isControlFlow(Operation *op) {
  return isa<IterationDomainOpInterface, RegionBranchOpInterface>(op) &&
         op->hasTrait<OpTrait::HasRecursiveMemoryEffects>();
}

/// Whether the owner of `use` is done with the memref when it ends.
static bool isPassingUse(OpOperand &use) {
  Operation *op = use.getOwner();
  if (auto access = dyn_cast<SubscriptedAccessOpInterface>(op))
    return access.getAccessedMemRef() == use.get();
  if (isa<memref::DimOp, memref::RankOp>(op))
    return true;
  auto effects = dyn_cast<MemoryEffectOpInterface>(op);
  if (!effects || !llvm::all_of(op->getResultTypes(), [](Type type) {
        return type.isIntOrIndexOrFloat() || isa<VectorType>(type);
      }))
    return false;
  SmallVector<MemoryEffects::EffectInstance> onMemRef;
  effects.getEffectsOnValue(use.get(), onMemRef);
  return !onMemRef.empty();
}

/// Whether `first` comes before `second` in pre-order. Ops in different blocks
/// of one region have no order.
static bool precedes(Operation *first, Operation *second) {
  if (first->isAncestor(second) || second->isAncestor(first))
    return first->isProperAncestor(second);
  while (!first->getParentOp()->isAncestor(second))
    first = first->getParentOp();
  while (second->getParentOp() != first->getParentOp())
    second = second->getParentOp();
  if (first->getBlock() == second->getBlock())
    return first->isBeforeInBlock(second);
  return first->getParentRegion()->getRegionNumber() <
         second->getParentRegion()->getRegionNumber();
}

Exposure::Exposure(Value memref) : origin(getOrigin(memref)) {
  if (!isSeparate(origin))
    return;
  SmallVector<Value> pending = {origin};
  while (!pending.empty()) {
    Value view = pending.pop_back_val();
    for (OpOperand &use : view.getUses()) {
      Operation *op = use.getOwner();
      size_t known = pending.size();
      for (Value result : op->getResults())
        if (getViewSource(result) == view || getPromisedSource(result) == view)
          pending.push_back(result);
      if (pending.size() == known && !isPassingUse(use))
        noteEscape(op);
      for (; op->getParentRegion() != view.getParentRegion();
           op = op->getParentOp())
        if (!isControlFlow(op->getParentOp()))
          noteEscape(op->getParentOp());
    }
  }
}

void Exposure::noteEscape(Operation *op) {
  // In a loop, or among several blocks, what follows also comes before.
  Operation *start = op;
  for (Region *home = origin.getParentRegion();; op = op->getParentOp()) {
    Region *region = op->getParentRegion();
    Operation *parent = op->getParentOp();
    auto branch = dyn_cast<RegionBranchOpInterface>(parent);
    if (!region->hasOneBlock() ||
        (region != home &&
         (!branch || isa<LoopLikeOpInterface>(parent) || branch.hasLoop())))
      start = parent;
    if (region == home)
      break;
  }
  if (!firstEscape || precedes(start, firstEscape))
    firstEscape = start;
}

bool Exposure::isSharedAt(Operation *op) const {
  bool isSynchronizing = isa<SynchronizingOpInterface>(op);
  if (!isAllocation(origin))
    return isSynchronizing;
  // Any op that a target has and we don't know may be a barrier.
  Attribute space = cast<MemRefType>(origin.getType()).getMemorySpace();
  auto gpuSpace = dyn_cast_or_null<gpu::AddressSpaceAttr>(space);
  if (space && (!gpuSpace || gpuSpace.getValue() != gpu::AddressSpace::Private))
    return !isa<CallOpInterface>(op);
  if (!isSynchronizing)
    return false;
  Region *home = origin.getDefiningOp()->getParentRegion();
  for (Region *region = op->getParentRegion();
       region && !region->isAncestor(home);
       region = region->getParentRegion()) {
    auto loop = dyn_cast<IterationDomainOpInterface>(region->getParentOp());
    if (!isControlFlow(region->getParentOp()) ||
        (loop && !loop.getIterationDomain(*region).isOrdered))
      return true;
  }
  return false;
}

bool Exposure::isReachableBy(Operation *op) const {
  return !isSeparate(origin) || isSharedAt(op) ||
         (firstEscape && !precedes(op, firstEscape));
}
