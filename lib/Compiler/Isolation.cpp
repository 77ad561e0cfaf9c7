//===- Isolation.cpp - Compiling without harm to the host -----------------===//

#include "ScratchFile.h"
#include "TileIR/Compiler/Executable.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"

#include <mutex>

using namespace mlir;
using namespace mlir::tileir;
using llvm::createStringError;

/// MLIR's parser recurses at each bracket, and a full stack is past recovery.
constexpr int kMaxNesting = 1000;
constexpr unsigned kStackBytes = 1 << 30;

llvm::Expected<Emit> tileir::parseEmit(StringRef name) {
  static constexpr StringRef names[] = {"so",   "obj",      "asm", "header",
                                        "llvm", "schedule", "ptx", "cubin"};
  if (const StringRef *found = llvm::find(names, name);
      found != std::end(names))
    return static_cast<Emit>(found - names);
  return createStringError(llvm::formatv("cannot emit '{0}', only: {1}", name,
                                         llvm::iterator_range(names)));
}

static bool nestsTooDeeply(StringRef text) {
  int depth = 0;
  for (size_t i = 0; i < text.size() && depth <= kMaxNesting; ++i) {
    if (text[i] == '"') {
      for (++i; i < text.size() && text[i] != '"'; ++i)
        i += text[i] == '\\';
    } else if (text.substr(i).starts_with("//")) {
      i = std::min(text.find('\n', i), text.size());
    } else if (text.substr(i).starts_with("->") ||
               text.substr(i).starts_with("<=")) {
      ++i;
    } else if (StringRef("([{<").contains(text[i])) {
      ++depth;
    } else if (StringRef(")]}>").contains(text[i])) {
      depth = std::max(depth - 1, 0);
    }
  }
  return depth > kMaxNesting;
}

namespace {
/// LLVM's signal handlers stand in for the host's only while something
/// compiles.
struct CrashHandlers {
  CrashHandlers() {
    std::scoped_lock lock(mutex);
    if (users++ == 0)
      llvm::CrashRecoveryContext::Enable();
  }
  ~CrashHandlers() {
    std::scoped_lock lock(mutex);
    if (--users == 0)
      llvm::CrashRecoveryContext::Disable();
  }
  static inline std::mutex mutex;
  static inline unsigned users = 0;
};
} // namespace

static LogicalResult parseAndCompile(StringRef source,
                                     const CompileOptions &options, Emit emit,
                                     raw_ostream &diagnostics,
                                     function_ref<void(Compiled &)> use) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(source, "<source>"), llvm::SMLoc());
  DialectRegistry registry;
  registerCompilerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  SourceMgrDiagnosticHandler handler(sources, &context, diagnostics);
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
  if (!module)
    return failure();
  FailureOr<Compiled> compiled = compile(*module, options, emit);
  if (succeeded(compiled))
    use(*compiled);
  return compiled;
}

llvm::Error tileir::compileInIsolation(const Request &request, Emit emit,
                                       function_ref<void(Compiled &)> use) {
  StringRef source = request.source;
  source.consume_front("\xEF\xBB\xBF");
  for (StringRef input : {source, request.schedule})
    if (!isBytecode(llvm::MemoryBufferRef(input, "")) && nestsTooDeeply(input))
      return createStringError(
          llvm::formatv("brackets nest more than {0} deep", kMaxNesting));

  CompileOptions options = request.options;
  ScratchFile schedule;
  if (!request.schedule.empty()) {
    if (llvm::Error error = schedule.create("schedule.mlir", request.schedule))
      return error;
    options.schedule = schedule.path.str();
  }

  std::string diagnostics;
  llvm::raw_string_ostream stream(diagnostics);
  LogicalResult result = failure();
  CrashHandlers handlers;
  if (!llvm::CrashRecoveryContext().RunSafelyOnThread(
          [&] { result = parseAndCompile(source, options, emit, stream, use); },
          kStackBytes))
    stream << "error: the compiler crashed on this input";
  if (failed(result))
    return createStringError(StringRef(diagnostics).rtrim());
  return llvm::Error::success();
}
