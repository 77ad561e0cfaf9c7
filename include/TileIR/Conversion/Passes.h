//===- Passes.h - TileIR's lowering passes ----------------------*- C++ -*-===//

#ifndef TILEIR_CONVERSION_PASSES_H
#define TILEIR_CONVERSION_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::tileir {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "TileIR/Conversion/Passes.h.inc"

} // namespace mlir::tileir

#endif // TILEIR_CONVERSION_PASSES_H
