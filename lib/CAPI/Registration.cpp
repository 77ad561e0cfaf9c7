//===- Registration.cpp - Making TileIR known to MLIR ---------------------===//

#include "tileir-c/Registration.h"

#include "TileIR/Compiler/Driver.h"
#include "TileIR/Compiler/Registration.h"
#include "TileIR/Dialect/Tile/TileOps.h"

#include "mlir/CAPI/Registration.h"

using namespace mlir::tileir;

MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Layout, layout, layout::LayoutDialect)
MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Tile, tile, TileDialect)

void tileirRegisterAllDialects(MlirDialectRegistry registry) {
  if (!mlirDialectRegistryIsNull(registry))
    registerCompilerDialects(*unwrap(registry));
}

void tileirRegisterAllPasses() { registerTileIRPasses(); }
