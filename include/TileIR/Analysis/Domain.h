//===- Domain.h - What is known where an op runs ----------------*- C++ -*-===//

#ifndef TILEIR_ANALYSIS_DOMAIN_H
#define TILEIR_ANALYSIS_DOMAIN_H

#include "TileIR/Index/Prover.h"

namespace mlir::tileir {

/// Whether `value` is defined by an op or a block inside `scope`.
bool isDefinedInside(Value value, Operation *scope);

/// Tells `prover` what the loops and conditions around `op` imply.
void assumeDomain(Prover &prover, Operation *op, bool primed = false);

/// A prover that knows what holds wherever `op` runs.
Prover getProverAt(Operation *op);

/// The variables of the loops around `op`, outermost first, from `scope` on or
/// all of them.
SmallVector<Value> getLoopVariables(Operation *op, Operation *scope = nullptr);

} // namespace mlir::tileir

#endif // TILEIR_ANALYSIS_DOMAIN_H
