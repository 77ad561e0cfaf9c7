//===- Reach.cpp - What happens to a buffer, through calls ----------------===//

#include "TileIR/Analysis/Aliasing.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

/// Whether `test` holds for a use of `buffer`, of a memref made from it, or of
/// a parameter that it is passed for. Control flow is not followed.
static bool anyUse(Value buffer, function_ref<bool(OpOperand &)> test,
                   DenseSet<Value> &seen) {
  if (!isa<BaseMemRefType>(buffer.getType()) || !seen.insert(buffer).second)
    return false;
  return llvm::any_of(buffer.getUses(), [&](OpOperand &use) {
    Operation *user = use.getOwner();
    if (llvm::any_of(user->getResults(),
                     [&](Value alias) { return anyUse(alias, test, seen); }))
      return true;
    if (auto call = dyn_cast<func::CallOp>(user))
      if (auto callee = SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(
              call, call.getCalleeAttr());
          !callee.isExternal())
        return anyUse(callee.getArgument(use.getOperandNumber()), test, seen);
    return test(use);
  });
}

bool tileir::mayBeWritten(Value buffer,
                          function_ref<bool(Operation *)> letsOthersWrite) {
  DenseSet<Value> seen;
  auto mayWrite = [&](OpOperand &use) {
    Operation *user = use.getOwner();
    if (letsOthersWrite && letsOthersWrite(user))
      return true;
    if (user->hasTrait<OpTrait::IsTerminator>())
      return !isa<func::ReturnOp>(user);
    if (!isa<MemoryEffectOpInterface>(user))
      return !isa<memref::PrefetchOp>(user);
    return hasEffect<MemoryEffects::Write, MemoryEffects::Free>(user,
                                                                use.get());
  };
  return anyUse(buffer, mayWrite, seen);
}

bool tileir::reachesDealloc(Value buffer) {
  DenseSet<Value> seen;
  return anyUse(
      buffer,
      [](OpOperand &use) { return isa<memref::DeallocOp>(use.getOwner()); },
      seen);
}
