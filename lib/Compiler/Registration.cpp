//===- Registration.cpp - Making TileIR known to MLIR ---------------------===//

#include "TileIR/Compiler/Registration.h"

#include "TileIR/Compiler/Pipelines.h"
#include "TileIR/Conversion/Passes.h"
#include "TileIR/Dialect/Tile/TileOps.h"
#include "TileIR/Transforms/Passes.h"
#include "TileIR/Transforms/TransformOps.h"

#include <mutex>

using namespace mlir;

void tileir::registerTileIRDialects(DialectRegistry &registry) {
  registry.insert<layout::LayoutDialect, TileDialect>();
  registerConditionalInterfaceModels(registry);
  registerIndexInterfaceModels(registry);
  registerTransformOps(registry);
}

void tileir::registerTileIRPasses() {
  static std::once_flag once;
  std::call_once(once, [] {
    registerTileTransformsPasses();
    registerTileConversionPasses();
    registerTileIRPipelines();
  });
}
