//===- BackEnd.h - LLVM modules, for code that edits them -------*- C++ -*-===//

#ifndef TILEIR_LIB_COMPILER_BACKEND_H
#define TILEIR_LIB_COMPILER_BACKEND_H

#include "TileIR/Compiler/CodeGen.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

namespace mlir::tileir {

/// The kernels of `module`, as they are just before they become PTX. Null after
/// an error.
std::unique_ptr<llvm::Module> optimizeGpuCode(ModuleOp module,
                                              const GpuTarget &target,
                                              llvm::LLVMContext &context);

/// An object for `target`, made quickly and with no optimisation.
FailureOr<std::string> emitHostObject(llvm::Module &module,
                                      const CpuTarget &target, Location loc);

/// Writes the structures of `TileIR/Runtime/Interface.h`.
class ConstantWriter {
public:
  explicit ConstantWriter(llvm::Module &module) : module(module) {}

  llvm::Constant *word(int64_t number) const {
    return llvm::ConstantInt::getSigned(
        llvm::Type::getInt64Ty(module.getContext()), number);
  }
  /// The address of `bytes` and a zero.
  llvm::Constant *string(StringRef bytes) {
    llvm::Constant *&known = strings[bytes];
    if (!known)
      known = define(
          llvm::ConstantDataArray::getString(module.getContext(), bytes));
    return known;
  }
  /// The address of `words`. With a name, the runtime can link to it.
  llvm::Constant *row(ArrayRef<llvm::Constant *> words, StringRef name = "") {
    return define(llvm::ConstantStruct::getAnon(module.getContext(), words),
                  name);
  }

private:
  llvm::Constant *define(llvm::Constant *value, StringRef name = "") {
    using llvm::GlobalValue;
    auto *global =
        new llvm::GlobalVariable(module, value->getType(), /*isConstant=*/true,
                                 name.empty() ? GlobalValue::PrivateLinkage
                                              : GlobalValue::ExternalLinkage,
                                 value, name);
    global->setAlignment(llvm::Align(8));
    if (!name.empty())
      global->setVisibility(GlobalValue::HiddenVisibility);
    return global;
  }

  llvm::Module &module;
  llvm::StringMap<llvm::Constant *> strings;
};

} // namespace mlir::tileir

#endif // TILEIR_LIB_COMPILER_BACKEND_H
