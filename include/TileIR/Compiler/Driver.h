//===- Driver.h - From a module to running code -----------------*- C++ -*-===//
//
//   FailureOr<Compiled> compiled = compile(module, options,
//   Emit::SharedLibrary); Expected<Library> library =
//   Library::load(compiled->bytes); auto *scale = library->lookup<int(float *,
//   int64_t)>("tileir_scale");
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_COMPILER_DRIVER_H
#define TILEIR_COMPILER_DRIVER_H

#include "TileIR/Compiler/Pipelines.h"
#include "TileIR/Conversion/Signature.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace mlir::tileir {

/// A GPU's assembly is PTX, and a CPU has no PTX or cubin.
enum class Emit {
  SharedLibrary,
  Object,
  Assembly,
  Header,
  LLVMIR,
  Schedule,
  Ptx,
  Cubin,
};

struct CompileOptions : PipelineOptions {
  /// Also export `Signature::getPackedEntryName`.
  bool packedEntries = false;
  /// Make a library or object for a GPU run on the host, in the simulator.
  bool simulate = false;
};

struct Compiled {
  /// What the output file would hold.
  std::string bytes;
  SmallVector<Signature> signatures;
  /// Whether the entry points take a GPU's memory.
  bool isOnGpu = false;
};

/// Adds all that `compile` needs of a context, upstream's dialects included.
void registerCompilerDialects(DialectRegistry &registry);

/// Compiles a copy of `module`. Errors go to its context's diagnostic handlers.
FailureOr<Compiled> compile(ModuleOp module, CompileOptions options, Emit emit);

/// The C and C++ declarations of the entry points.
std::string writeHeader(ArrayRef<Signature> signatures, bool gpu = false);

/// A shared library in this process. It stays there until the process ends, as
/// OpenMP's threads do.
class Library {
public:
  static llvm::Expected<Library> load(StringRef bytes);

  /// Null if there is no such function.
  template <typename Function>
  Function *lookup(StringRef name) const {
    return reinterpret_cast<Function *>(getAddress(name));
  }

private:
  explicit Library(void *handle) : handle(handle) {}
  void *getAddress(StringRef name) const;

  void *handle;
};

} // namespace mlir::tileir

#endif // TILEIR_COMPILER_DRIVER_H
