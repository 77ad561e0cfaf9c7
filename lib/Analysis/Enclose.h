//===- Enclose.h - The box around one access --------------------*- C++ -*-===//

#ifndef TILEIR_ANALYSIS_ENCLOSE_H
#define TILEIR_ANALYSIS_ENCLOSE_H

#include "TileIR/Analysis/Bounds.h"

namespace mlir::tileir {

/// The smallest box that is found around `space`, or none if it is empty. A
/// bound that is not found is invalid. The box is exact if the space fills it.
std::optional<Box> enclose(AccessSpace space, ParameterTest isParameter,
                           const Prover &context);

} // namespace mlir::tileir

#endif // TILEIR_ANALYSIS_ENCLOSE_H
