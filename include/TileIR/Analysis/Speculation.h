//===- Speculation.h - Running ops that might not have ----------*- C++ -*-===//

#ifndef TILEIR_ANALYSIS_SPECULATION_H
#define TILEIR_ANALYSIS_SPECULATION_H

#include "mlir/IR/Operation.h"

namespace mlir::tileir {

/// Whether `op` is an integer division or remainder of arith.
bool isIntegerDivision(Operation *op);

/// Whether `op`, which has no regions, may run where it would not have. That is
/// less often than upstream's `isPure` says, which lets remainders divide by 0.
bool isSafeToSpeculate(Operation *op);

/// Whether `buffer` can be accessed wherever it is in scope. Under a condition
/// that fails, any other may be null, freed or read-only.
bool isAlwaysLive(Value buffer);

} // namespace mlir::tileir

#endif // TILEIR_ANALYSIS_SPECULATION_H
