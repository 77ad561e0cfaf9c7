//===- CodeGen.h - From the llvm dialect to machine code --------*- C++ -*-===//

#ifndef TILEIR_COMPILER_CODEGEN_H
#define TILEIR_COMPILER_CODEGEN_H

#include "TileIR/Compiler/Driver.h"
#include "TileIR/Target/CpuTarget.h"

namespace mlir::tileir {

/// Optimises `module`, which is in the llvm dialect, and returns it as an
/// object, assembly or LLVM IR. With `asWritten`, LLVM only tidies up.
FailureOr<std::string> generateCpuCode(ModuleOp module, const CpuTarget &target,
                                       Emit emit, bool asWritten);

/// Links an object for the host's architecture, by running `cc`.
llvm::Expected<std::string> linkSharedLibrary(StringRef object);

} // namespace mlir::tileir

#endif // TILEIR_COMPILER_CODEGEN_H
