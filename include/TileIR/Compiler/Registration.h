//===- Registration.h - Making TileIR known to MLIR -------------*- C++ -*-===//

#ifndef TILEIR_COMPILER_REGISTRATION_H
#define TILEIR_COMPILER_REGISTRATION_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace mlir::tileir {

/// Adds TileIR's dialects, its Transform ops, and its interface models for
/// upstream's ops.
void registerTileIRDialects(DialectRegistry &registry);

/// Adds TileIR's passes and pipelines to the global registry. Further calls do
/// nothing.
void registerTileIRPasses();

} // namespace mlir::tileir

#endif // TILEIR_COMPILER_REGISTRATION_H
