//===- Passes.h - TileIR's transformation passes ----------------*- C++ -*-===//

#ifndef TILEIR_TRANSFORMS_PASSES_H
#define TILEIR_TRANSFORMS_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::tileir {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "TileIR/Transforms/Passes.h.inc"

} // namespace mlir::tileir

#endif // TILEIR_TRANSFORMS_PASSES_H
