//===- Plugin.cpp - TileIR as a plugin for stock mlir-opt -----------------===//

#include "TileIR/Compiler/Registration.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "llvm/Config/llvm-config.h"

using namespace mlir;

/// Registers the passes too, so that `--load-dialect-plugin` is all it takes.
extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "TileIR", LLVM_VERSION_STRING,
          [](DialectRegistry *registry) {
            tileir::registerTileIRDialects(*registry);
            tileir::registerTileIRPasses();
          }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "TileIR", LLVM_VERSION_STRING,
          tileir::registerTileIRPasses};
}
