//===- SupportCode.cpp - Routines that generated code brings --------------===//

#include "SupportCode.h"

#include "mlir/Parser/Parser.h"

using namespace mlir;

LogicalResult tileir::addSupportCode(ModuleOp module, StringRef source) {
  OwningOpRef<ModuleOp> code = parseSourceString<ModuleOp>(
      source, ParserConfig(module.getContext(), /*verifyAfterParse=*/false));
  SymbolTable symbols(module);
  for (Operation &op : llvm::make_early_inc_range(*code->getBody())) {
    if (Operation *present = symbols.lookup(SymbolTable::getSymbolName(&op))) {
      auto declared = dyn_cast<LLVM::LLVMFuncOp>(present);
      auto function = dyn_cast<LLVM::LLVMFuncOp>(op);
      if (!declared || !function || !declared.isExternal() ||
          declared.getFunctionType() != function.getFunctionType())
        return emitError(present->getLoc(), "generated code needs the name ")
               << SymbolTable::getSymbolName(&op) << " for another purpose";
      symbols.erase(present);
    }
    op.moveBefore(module.getBody(), module.getBody()->end());
  }
  return success();
}

LLVM::LLVMFuncOp tileir::moveBodyToNewFunction(OpBuilder &builder,
                                               LLVM::LLVMFuncOp function,
                                               StringRef suffix) {
  builder.setInsertionPointAfter(function);
  LLVM::LLVMFuncOp inner = builder.cloneWithoutRegions(function);
  inner.setName((function.getName() + suffix).str());
  inner.setLinkage(LLVM::Linkage::Internal);
  inner.getBody().takeBody(function.getBody());
  builder.setInsertionPointToStart(function.addEntryBlock(builder));
  return inner;
}
