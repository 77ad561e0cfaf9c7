//===- CommandLine.h - What the compiling tools share -----------*- C++ -*-===//

#ifndef TILEIR_COMPILER_COMMANDLINE_H
#define TILEIR_COMPILER_COMMANDLINE_H

#include "TileIR/Compiler/Driver.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::tileir {

/// The options to list under `--help`.
llvm::cl::OptionCategory &getToolCategory();

/// Parses the command line and the module that it names, and calls `run`.
/// Returns the exit status.
int runTool(int argc, char **argv, StringRef overview,
            function_ref<LogicalResult(ModuleOp, const CompileOptions &)> run);

/// Prints `error`, if it is one, as a diagnostic with no location.
LogicalResult report(llvm::Error error);

/// A file's contents, less any byte-order mark. "-" is the standard input.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> readSource(StringRef path);

struct OutputFile {
  /// "-" is the standard output.
  std::string path;
  std::string bytes;
};

/// Replaces the files, but none unless all could be written in full. A symbolic
/// link stays, and its target is written.
llvm::Error writeFiles(ArrayRef<OutputFile> files);

} // namespace mlir::tileir

#endif // TILEIR_COMPILER_COMMANDLINE_H
