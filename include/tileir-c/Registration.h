//===- Registration.h - Making TileIR known to MLIR ---------------*- C -*-===//

#ifndef TILEIR_C_REGISTRATION_H
#define TILEIR_C_REGISTRATION_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Layout, layout);
MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Tile, tile);

/// Adds TileIR's dialects, Transform ops and interface models, and the upstream
/// dialects that its pipelines need.
MLIR_CAPI_EXPORTED void tileirRegisterAllDialects(MlirDialectRegistry registry);

/// Adds TileIR's passes and pipelines to the global registry. Further calls do
/// nothing.
MLIR_CAPI_EXPORTED void tileirRegisterAllPasses(void);

#ifdef __cplusplus
}
#endif

#endif // TILEIR_C_REGISTRATION_H
