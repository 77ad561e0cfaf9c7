//===- Executable.h - From source to callables ------------------*- C++ -*-===//
//
// The driver for hosts that have no MLIR context of their own, or many threads:
//
//   Executable executable = cantFail(Executable::compile({.source = text}));
//   Call call(*cantFail(executable.lookup("scale")));
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_COMPILER_EXECUTABLE_H
#define TILEIR_COMPILER_EXECUTABLE_H

#include "TileIR/Compiler/Call.h"
#include "TileIR/Compiler/Driver.h"

namespace mlir::tileir {

struct Request {
  /// A module, as text or bytecode.
  StringRef source;
  CompileOptions options;
  /// The text of a script, to use instead of `options.schedule`.
  StringRef schedule;
};

/// The output that `tile-compile --emit` has this name for.
llvm::Expected<Emit> parseEmit(StringRef name);

/// Compiles in a context of its own, and calls `use` while that lives. A
/// failure holds the diagnostics. Even a fault in the compiler is only a
/// failure.
llvm::Error compileInIsolation(const Request &request, Emit emit,
                               function_ref<void(Compiled &)> use);

/// The public functions of a module, loaded into this process for good.
class Executable {
public:
  /// Keeps the code in `cacheDirectory`, if one is given and can be written,
  /// for any process with the same request, processor and compiler.
  static llvm::Expected<Executable> compile(Request request,
                                            StringRef cacheDirectory = "");
  /// Takes a shared library that has packed entry points.
  static llvm::Expected<Executable> load(const Compiled &compiled);

  /// Those whose arguments and results are all arrays of numbers.
  ArrayRef<Function> getFunctions() const { return functions; }
  llvm::Expected<const Function *> lookup(StringRef name) const;
  const Library &getLibrary() const { return library; }

private:
  explicit Executable(Library library) : library(library) {}
  static llvm::Expected<Executable> load(StringRef interfaces,
                                         StringRef library);

  Library library;
  std::vector<Function> functions;
  std::vector<std::string> uncallable;
};

} // namespace mlir::tileir

#endif // TILEIR_COMPILER_EXECUTABLE_H
