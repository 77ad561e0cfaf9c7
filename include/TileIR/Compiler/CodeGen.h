//===- CodeGen.h - From the llvm dialect to machine code --------*- C++ -*-===//

#ifndef TILEIR_COMPILER_CODEGEN_H
#define TILEIR_COMPILER_CODEGEN_H

#include "TileIR/Compiler/Driver.h"
#include "TileIR/Target/CpuTarget.h"
#include "TileIR/Target/GpuTarget.h"

namespace mlir::tileir {

/// Optimises `module`, which is in the llvm dialect, and returns it as an
/// object, assembly or LLVM IR. With `asWritten`, LLVM only tidies up.
FailureOr<std::string> generateCpuCode(ModuleOp module, const CpuTarget &target,
                                       Emit emit, bool asWritten);

/// Links an object for the host's architecture, by running `cc`.
llvm::Expected<std::string> linkSharedLibrary(StringRef object);

/// Optimises the kernels of `module`, as the GPU pipeline leaves it, and
/// returns them as PTX or LLVM IR.
FailureOr<std::string> generateGpuCode(ModuleOp module, const GpuTarget &target,
                                       Emit emit);

/// PTX comments that tell how to launch the kernels of `module`.
std::string describeLaunches(ModuleOp module);

/// Turns PTX into a cubin, by running `ptxas`.
llvm::Expected<std::string> assemblePtx(StringRef ptx, const GpuTarget &target);

} // namespace mlir::tileir

#endif // TILEIR_COMPILER_CODEGEN_H
