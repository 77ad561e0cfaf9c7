//===- tile-compile.cpp - Compile a module to a library -------------------===//

#include "TileIR/Compiler/CommandLine.h"

using namespace mlir;
using namespace mlir::tileir;
namespace cl = llvm::cl;

static cl::opt<std::string> outputPath(
    "o",
    cl::desc("The output file; text goes by default to the standard output"),
    cl::value_desc("file"), cl::init("-"), cl::cat(getToolCategory()));

static cl::opt<Emit> emit(
    "emit", cl::desc("What to write"), cl::init(Emit::SharedLibrary),
    cl::values(
        clEnumValN(Emit::SharedLibrary, "so", "A shared library (default)"),
        clEnumValN(Emit::Object, "obj", "An object file"),
        clEnumValN(Emit::Assembly, "asm", "Assembly"),
        clEnumValN(Emit::LLVMIR, "llvm", "Optimised LLVM IR"),
        clEnumValN(Emit::Header, "header", "Declarations for C and C++"),
        clEnumValN(Emit::Schedule, "schedule",
                   "The schedule, as a script for --schedule"),
        clEnumValN(Emit::Ptx, "ptx", "A GPU's kernels, as PTX"),
        clEnumValN(Emit::Cubin, "cubin", "The same, assembled by ptxas")),
    cl::cat(getToolCategory()));

static LogicalResult run(ModuleOp module, const CompileOptions &options) {
  FailureOr<Compiled> compiled = compile(module, options, emit);
  if (failed(compiled))
    return failure();
  if ((emit == Emit::SharedLibrary || emit == Emit::Object ||
       emit == Emit::Cubin) &&
      outputPath.getNumOccurrences() == 0)
    return report(llvm::createStringError("name the output file with -o"));
  return report(writeFiles(OutputFile{outputPath, std::move(compiled->bytes)}));
}

int main(int argc, char **argv) {
  return runTool(argc, argv, "Compiles MLIR to native code\n", run);
}
