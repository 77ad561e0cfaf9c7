//===- Check.h - Comparing with the loops as written ------------*- C++ -*-===//

#ifndef TILEIR_TOOLS_TILE_RUN_CHECK_H
#define TILEIR_TOOLS_TILE_RUN_CHECK_H

#include "Kernel.h"

namespace mlir::tileir {

/// The machine epsilon of the narrowest float that `function` may compute
/// loosely, or zero if its results are fixed bit for bit.
double getLooseEpsilon(Operation *function, const CompileOptions &options);

/// Fails, naming the first element that differs, unless `reference` gives
/// `outputs` for `inputs`. docs/tools.md defines the tolerance.
llvm::Error check(ArrayRef<Array> outputs, const Kernel &reference,
                  ArrayRef<Array> inputs, double looseEpsilon);

} // namespace mlir::tileir

#endif // TILEIR_TOOLS_TILE_RUN_CHECK_H
