//===- Expansion.h - Passes that every target needs -------------*- C++ -*-===//

#ifndef TILEIR_CONVERSION_EXPANSION_H
#define TILEIR_CONVERSION_EXPANSION_H

#include "mlir/Pass/PassManager.h"

namespace mlir::tileir {

/// Rewrites the ops on memrefs, indices and floats that have no direct form in
/// the llvm dialect. Buffers must have been placed.
void addExpansionPasses(OpPassManager &pm);

} // namespace mlir::tileir

#endif // TILEIR_CONVERSION_EXPANSION_H
