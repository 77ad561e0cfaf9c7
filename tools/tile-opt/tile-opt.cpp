//===- tile-opt.cpp - mlir-opt with TileIR built in -----------------------===//

#include "TileIR/Compiler/CommandLine.h"
#include "TileIR/Compiler/Registration.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/InitLLVM.h"

using namespace mlir;
using namespace mlir::tileir;

/// Upstream's own driver deletes the output file when it fails.
static LogicalResult run(StringRef inputPath, StringRef outputPath,
                         DialectRegistry &registry) {
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> input =
      config.shouldShowDialects() || config.shouldListPasses()
          ? llvm::MemoryBuffer::getMemBuffer("")
          : readSource(inputPath);
  if (!input)
    return report(input.takeError());
  if (outputPath == "-")
    return MlirOptMain(llvm::outs(), std::move(*input), registry, config);

  OutputFile output{outputPath.str(), ""};
  llvm::raw_string_ostream stream(output.bytes);
  if (failed(MlirOptMain(stream, std::move(*input), registry, config)))
    return failure();
  return report(writeFiles(output));
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllPasses();
  registerTileIRDialects(registry);
  registerTileIRPasses();
  auto [input, output] =
      registerAndParseCLIOptions(argc, argv, "TileIR optimizer\n", registry);
  return asMainReturnCode(run(input, output, registry));
}
