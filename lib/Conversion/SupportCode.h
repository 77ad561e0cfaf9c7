//===- SupportCode.h - Routines that generated code brings along -*- C++
//-*-===//

#ifndef TILEIR_LIB_CONVERSION_SUPPORTCODE_H
#define TILEIR_LIB_CONVERSION_SUPPORTCODE_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::tileir {

/// Adds the symbols in `source`, text in the llvm dialect, to `module`. Those
/// that the module declares already must have the same type.
LogicalResult addSupportCode(ModuleOp module, StringRef source);

/// Defines the routines of MLIR's runner library that upstream's conversions
/// call, but for those that the user has declared `external`.
LogicalResult defineRunnerRoutines(ModuleOp module,
                                   const llvm::StringSet<> &external);

/// Moves the body of `function` to a new internal one, whose name ends in
/// `suffix`. Leaves `builder` in an empty entry block of `function`.
LLVM::LLVMFuncOp moveBodyToNewFunction(OpBuilder &builder,
                                       LLVM::LLVMFuncOp function,
                                       StringRef suffix);

} // namespace mlir::tileir

#endif // TILEIR_LIB_CONVERSION_SUPPORTCODE_H
