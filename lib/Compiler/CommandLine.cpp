//===- CommandLine.cpp - What the compiling tools share -------------------===//

#include "TileIR/Compiler/CommandLine.h"

#include "mlir/IR/Diagnostics.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/FileUtilities.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace mlir::tileir;
namespace cl = llvm::cl;
namespace fs = llvm::sys::fs;

cl::OptionCategory &tileir::getToolCategory() {
  static cl::OptionCategory category("TileIR options");
  return category;
}

LogicalResult tileir::report(llvm::Error error) {
  if (!error)
    return success();
  llvm::WithColor::error() << llvm::toString(std::move(error)) << "\n";
  return failure();
}

static void exitOnFatalError(void *, const char *reason, bool) {
  (void)report(llvm::createStringError(Twine("LLVM: ") + reason));
  llvm::sys::RunInterruptHandlers();
  std::_Exit(1);
}

/// Prints an error with no location as `report` does.
static LogicalResult printIfUnlocated(Diagnostic &diagnostic) {
  if (!isa<UnknownLoc>(diagnostic.getLocation()) ||
      diagnostic.getSeverity() != DiagnosticSeverity::Error)
    return failure();
  (void)report(llvm::createStringError(diagnostic.str()));
  return success();
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
tileir::readSource(StringRef path) {
  std::string error;
  std::unique_ptr<llvm::MemoryBuffer> file = openInputFile(path, &error);
  if (!file)
    return llvm::createStringError(error);
  if (StringRef text = file->getBuffer(); text.consume_front("\xEF\xBB\xBF"))
    return llvm::MemoryBuffer::getMemBufferCopy(text,
                                                file->getBufferIdentifier());
  return file;
}

static LogicalResult withModule(StringRef path,
                                function_ref<LogicalResult(ModuleOp)> run) {
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> file = readSource(path);
  if (!file)
    return report(file.takeError());
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(*file), llvm::SMLoc());

  DialectRegistry registry;
  registerCompilerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  SourceMgrDiagnosticHandler located(sources, &context);
  ScopedDiagnosticHandler unlocated(&context, printIfUnlocated);
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
  return module ? run(*module) : failure();
}

int tileir::runTool(
    int argc, char **argv, StringRef overview,
    function_ref<LogicalResult(ModuleOp, const CompileOptions &)> run) {
  llvm::InitLLVM init(argc, argv);
  llvm::install_fatal_error_handler(exitOnFatalError);

  enum class Target { Cpu, Sm80, Sm90a };
  cl::cat category(getToolCategory());
  static cl::opt<std::string> input(cl::Positional, cl::desc("<input.mlir>"),
                                    cl::init("-"), category);
  static cl::opt<Target> target(
      "target", cl::desc("What to compile for"), cl::init(Target::Cpu),
      cl::values(clEnumValN(Target::Cpu, "cpu", "A CPU (default)"),
                 clEnumValN(Target::Sm80, "sm_80", "NVIDIA Ampere and later"),
                 clEnumValN(Target::Sm90a, "sm_90a", "NVIDIA Hopper")),
      category);
  static cl::opt<bool> simulate(
      "simulate", cl::desc("Run GPU code on the host, and check it"), category);
  static cl::opt<std::string> cpu(
      "cpu", cl::desc("The processor; by default the host"),
      cl::value_desc("name"), category);
  static cl::opt<bool> fastMath(
      "fast-math", cl::desc("Allow floats to be reordered and approximated"),
      category);
  static cl::opt<std::string> schedule(
      "schedule", cl::desc("A script to replace the automatic schedule"),
      cl::value_desc("file"), category);
  registerPassManagerCLOptions();
  cl::HideUnrelatedOptions(getToolCategory());
  std::string complaint;
  llvm::raw_string_ostream complaintStream(complaint);
  if (!cl::ParseCommandLineOptions(argc, argv, overview, &complaintStream)) {
    llvm::errs() << complaint;
    return failed(
        report(llvm::createStringError("invalid command line; see --help")));
  }

  CompileOptions options;
  if (target != Target::Cpu)
    options.chip = target == Target::Sm80 ? "sm_80" : "sm_90a";
  options.simulate = simulate;
  options.cpu = cpu;
  options.fastMath = fastMath;
  options.schedule = schedule;
  return failed(
      withModule(input, [&](ModuleOp module) { return run(module, options); }));
}

static llvm::Error write(llvm::raw_fd_ostream &&stream,
                         const OutputFile &file) {
  stream << file.bytes;
  stream.flush();
  std::error_code error = stream.error();
  stream.clear_error();
  return error ? llvm::createFileError(file.path, error)
               : llvm::Error::success();
}

/// Writes the first file beside its place, then the rest, and only then moves
/// it.
llvm::Error tileir::writeFiles(ArrayRef<OutputFile> files) {
  if (files.empty())
    return llvm::Error::success();
  const OutputFile &file = files.front();
  SmallString<128> target(file.path);
  bool hasNoTarget =
      fs::is_symlink_file(file.path) && fs::real_path(file.path, target);
  if (file.path == "-" || hasNoTarget ||
      (fs::exists(file.path) && !fs::is_regular_file(file.path))) {
    // A device, a pipe or a link to nothing has no file to replace, and a
    // directory gives an error.
    std::error_code opening;
    llvm::raw_fd_ostream stream(file.path, opening);
    if (opening)
      return llvm::createFileError(file.path, opening);
    if (llvm::Error error = write(std::move(stream), file))
      return error;
    return writeFiles(files.drop_front());
  }

  llvm::Expected<fs::TempFile> temporary =
      fs::TempFile::create(target + ".%%%%%%.tmp");
  if (!temporary)
    return llvm::createFileError(file.path, temporary.takeError());
  llvm::Error error =
      write(llvm::raw_fd_ostream(temporary->FD, /*shouldClose=*/false), file);
  if (!error)
    error = writeFiles(files.drop_front());
  if (error)
    return llvm::joinErrors(std::move(error), temporary->discard());
  return temporary->keep(target);
}
