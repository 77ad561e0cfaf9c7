//===- Access.cpp - What code reads and writes ----------------------------===//

#include "TileIR/Analysis/Access.h"

#include "TileIR/Interfaces/IndexInterfaces.h"

#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::tileir;

void tileir::collectOwnAccesses(Operation *op,
                                SmallVectorImpl<Access> &accesses) {
  auto described = dyn_cast<MemoryEffectOpInterface>(op);
  if (!described) {
    if (!op->hasTrait<OpTrait::HasRecursiveMemoryEffects>())
      accesses.append({{op, nullptr, false}, {op, nullptr, true}});
    return;
  }
  SmallVector<MemoryEffects::EffectInstance> effects;
  described.getEffects(effects);
  auto subscripted = dyn_cast<SubscriptedAccessOpInterface>(op);
  for (const MemoryEffects::EffectInstance &effect : effects) {
    if (isa<MemoryEffects::Allocate>(effect.getEffect()))
      continue;
    Value memref = effect.getValue();
    if (memref && !isa<BaseMemRefType>(memref.getType()))
      memref = nullptr;
    Access &access = accesses.emplace_back(
        Access{op, memref, !isa<MemoryEffects::Read>(effect.getEffect())});
    if (subscripted && subscripted.getAccessedMemRef() == memref) {
      access.subscripts = subscripted.getSubscripts();
      access.shape = subscripted.getAccessShape();
    }
  }
}

void tileir::collectAccesses(Operation *op, SmallVectorImpl<Access> &accesses) {
  op->walk<WalkOrder::PreOrder>(
      [&](Operation *nested) { collectOwnAccesses(nested, accesses); });
}

SmallVector<Access, 0> tileir::collectAccesses(Operation *op) {
  SmallVector<Access, 0> accesses;
  collectAccesses(op, accesses);
  return accesses;
}

Access tileir::getAccess(Operation *op) {
  SmallVector<Access, 1> accesses;
  collectOwnAccesses(op, accesses);
  return llvm::getSingleElement(accesses);
}
