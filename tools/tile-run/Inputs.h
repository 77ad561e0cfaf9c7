//===- Inputs.h - The values that a kernel is given -------------*- C++ -*-===//

#ifndef TILEIR_TOOLS_TILE_RUN_INPUTS_H
#define TILEIR_TOOLS_TILE_RUN_INPUTS_H

#include "Array.h"
#include "TileIR/Conversion/Signature.h"

namespace mlir::tileir {

/// One array for each argument. Each of `given`, in order, is a .npy file, the
/// number for a scalar, the shape of a random array, or "random", which is also
/// what any further arguments get, with `defaultSize` for their dynamic sizes.
llvm::Expected<std::vector<Array>> makeInputs(const Signature &signature,
                                              ArrayRef<std::string> given,
                                              int64_t defaultSize,
                                              uint64_t seed);

} // namespace mlir::tileir

#endif // TILEIR_TOOLS_TILE_RUN_INPUTS_H
