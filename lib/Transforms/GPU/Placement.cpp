//===- Placement.cpp - What must stay on the host -------------------------===//

#include "Placement.h"

#include "TileIR/Transforms/GPU.h"
#include "TileIR/Transforms/LoopUtils.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tileir;

/// The driver reserves as much for every thread that the chip can hold, however
/// few a kernel has.
static constexpr double kMaxPrivateBytes = 1024;

static bool hasMemRef(TypeRange types) {
  return llvm::any_of(types, llvm::IsaPred<BaseMemRefType>);
}

bool tileir::fitsThread(Operation *allocation) {
  auto type = cast<MemRefType>(allocation->getResult(0).getType());
  double bytes = getElementBytes(getElementTypeOrSelf(type.getElementType()));
  if (auto vector = dyn_cast<VectorType>(type.getElementType()))
    bytes *= vector.getNumElements();
  for (int64_t size : type.getShape())
    bytes *= size;
  auto frees = [&](Operation *user) {
    return isa<memref::DeallocOp>(user) &&
           user->getBlock() == allocation->getBlock();
  };
  return allocation->getNumOperands() == 0 && bytes <= kMaxPrivateBytes &&
         (isa<memref::AllocaOp>(allocation) ||
          llvm::any_of(allocation->getUsers(), frees));
}

bool tileir::staysInBlock(Value buffer, Block *block) {
  return llvm::all_of(buffer.getUsers(), [&](Operation *user) {
    return block->findAncestorOpInBlock(*user) &&
           !user->hasTrait<OpTrait::IsTerminator>() &&
           llvm::all_of(user->getResults(), [&](Value result) {
             return !isa<BaseMemRefType>(result.getType()) ||
                    staysInBlock(result, block);
           });
  });
}

Placement::Placement(ModuleOp module) {
  SymbolTable symbols(module);
  for (auto function : module.getOps<func::FuncOp>())
    visit(function, symbols);
}

void Placement::visit(func::FuncOp function, const SymbolTable &symbols) {
  // A call that is met before the answer is known is recursive.
  if (!hostFunctions.try_emplace(function.getNameAttr(), true).second)
    return;
  function.walk([&](func::CallOp call) {
    visit(symbols.lookup<func::FuncOp>(call.getCallee()), symbols);
  });
  bool isOnHost = needsHost(function.getOperation());
  hostFunctions[function.getNameAttr()] = isOnHost;
}

bool Placement::itselfNeedsHost(Operation *op) const {
  if (isa<gpu::LaunchOp>(op))
    return true;
  if (auto call = dyn_cast<func::CallOp>(op))
    return hostFunctions.lookup(call.getCalleeAttr().getAttr());
  if (auto function = dyn_cast<func::FuncOp>(op))
    return !function.isExternal() && hasMemRef(function.getResultTypes());
  if (isa<memref::AllocOp, memref::AllocaOp>(op))
    return !fitsThread(op);
  if (auto dealloc = dyn_cast<memref::DeallocOp>(op)) {
    auto alloc = dealloc.getMemref().getDefiningOp<memref::AllocOp>();
    return !alloc || alloc->getBlock() != op->getBlock();
  }
  // The descriptor of an unranked memref is on the stack of whoever made it.
  return llvm::any_of(op->getOperandTypes(), llvm::IsaPred<UnrankedMemRefType>);
}

bool Placement::needsHost(Operation *op) const {
  // A kernel can hand back only numbers.
  if (op->getNumRegions() > 0 && hasMemRef(op->getResultTypes()))
    return true;
  return op
      ->walk([&](Operation *inner) {
        return WalkResult(failure(itselfNeedsHost(inner)));
      })
      .wasInterrupted();
}
