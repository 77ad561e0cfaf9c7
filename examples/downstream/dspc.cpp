//===- dspc.cpp - A compiler that is built on TileIR ----------------------===//
//
// Analyses and optimises a filter in its own dialect, then has TileIR compile
// it, and runs it on a ramp.
//
//===----------------------------------------------------------------------===//

#include "Dsp.h"

#include "TileIR/Analysis/Bounds.h"
#include "TileIR/Compiler/Executable.h"
#include "TileIR/Layout/Try.h"
#include "TileIR/Transforms/Passes.h"

#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/Support/SourceMgr.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tileir;

/// Says what each loop over the cores needs to have moved in, and out.
static void printTransfers(ModuleOp module) {
  auto format = [](const IndexExpr &bound) {
    std::optional<int64_t> constant = bound.getConstant();
    return constant ? std::to_string(*constant) : "?";
  };
  BoundsAnalysis analysis;
  module.walk([&](dsp::SpreadOp spread) {
    for (const BufferBounds &bounds : analysis.getBounds(spread))
      if (auto argument = dyn_cast<BlockArgument>(bounds.buffer))
        for (const Box &box : bounds.boxes)
          llvm::outs() << (bounds.isWrite ? "writes" : "reads") << " argument "
                       << argument.getArgNumber() << " from "
                       << format(box.ranges[0].low) << " to "
                       << format(box.ranges[0].high) << "\n";
  });
}

/// Calls `filter` on signals that count from 0, and prints the last of them.
static llvm::Error run(const Compiled &compiled) {
  Executable executable = TILEIR_TRY(Executable::load(compiled));
  const Function &filter = *TILEIR_TRY(executable.lookup("filter"));
  std::vector<std::vector<float>> signals;
  Call call(filter);
  for (const Parameter &parameter : filter.arguments) {
    if (parameter.shape.size() != 1 ||
        ShapedType::isDynamicShape(parameter.shape))
      return call.refuse("must be a signal of a fixed length");
    std::vector<float> &signal = signals.emplace_back(parameter.shape[0]);
    std::iota(signal.begin(), signal.end(), 0);
    TILEIR_CHECK(call.add(
        {signal.data(), {NumberType::Float, 32}, parameter.shape, {1}}));
  }
  if (Status status = call.run(); status != Status::Success)
    return llvm::createStringError(describe(status));
  for (const std::vector<float> &signal : ArrayRef(signals).take_back())
    llvm::outs() << llvm::formatv("output: {0:@[F0]}\n",
                                  llvm::iterator_range(signal));
  return llvm::Error::success();
}

int main(int argc, char **argv) {
  llvm::ExitOnError check("error: ");
  if (argc != 2)
    check(llvm::createStringError("usage: dspc FILE.mlir"));

  DialectRegistry registry;
  registerCompilerDialects(registry);
  MLIRContext context(registry);
  context.loadDialect<dsp::DspDialect>();
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler diagnostics(sources, &context);
  OwningOpRef<ModuleOp> module =
      parseSourceFile<ModuleOp>(argv[1], sources, &context);
  if (!module)
    return 1;

  printTransfers(*module);
  PassManager passes(&context);
  passes.addPass(createPromoteScalarsPass());
  if (failed(passes.run(*module)))
    return 1;
  llvm::outs() << *module << "\n";

  IRRewriter rewriter(&context);
  if (failed(dsp::lowerToTile(rewriter, *module)))
    return 1;
  CompileOptions options;
  options.packedEntries = true;
  FailureOr<Compiled> compiled = compile(*module, options, Emit::SharedLibrary);
  if (failed(compiled))
    return 1;
  check(run(*compiled));
}
