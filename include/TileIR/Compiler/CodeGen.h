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

/// Runs `cc` on objects and archives for the host's architecture.
llvm::Expected<std::string> link(ArrayRef<StringRef> inputs,
                                 ArrayRef<StringRef> flags);

/// Links an object for the host's architecture, by running `cc`.
llvm::Expected<std::string> linkSharedLibrary(StringRef object);

/// Optimises the kernels of `module`, as the GPU pipeline leaves it, and
/// returns them as PTX or LLVM IR.
FailureOr<std::string> generateGpuCode(ModuleOp module, const GpuTarget &target,
                                       Emit emit);

/// An object that holds those kernels for the launcher: as PTX, and as a cubin
/// too if `ptxas` is on the PATH.
FailureOr<std::string> generateDeviceCode(ModuleOp module,
                                          const GpuTarget &target,
                                          const CpuTarget &host);

/// An object in which they are host code that calls the simulator.
FailureOr<std::string> generateSimulatedKernels(ModuleOp module,
                                                const GpuTarget &target,
                                                const CpuTarget &host);

/// Links the objects of the host code and of the kernels with their runtime,
/// into a shared library or an object.
llvm::Expected<std::string> linkGpuCode(StringRef host, StringRef kernels,
                                        bool simulate, Emit emit);

/// PTX comments that tell how to launch the kernels of `module`.
std::string describeLaunches(ModuleOp module);

/// Turns PTX into a cubin, by running `ptxas`.
llvm::Expected<std::string> assemblePtx(StringRef ptx, const GpuTarget &target);

} // namespace mlir::tileir

#endif // TILEIR_COMPILER_CODEGEN_H
