//===- Maximize.h - Symbolic bounds of an expression ------------*- C++ -*-===//

#ifndef TILEIR_INDEX_MAXIMIZE_H
#define TILEIR_INDEX_MAXIMIZE_H

#include "TileIR/Index/Prover.h"

namespace mlir::tileir {

/// An upper bound of `objective` wherever all `constraints` are 0 or more, or
/// an invalid expression. It has only the symbols and sizes that pass
/// `isParameter`: other symbols, and counters, are projected out by
/// Fourier-Motzkin elimination. `context` knows what holds of the parameters.
IndexExpr maximize(const IndexExpr &objective, ArrayRef<IndexExpr> constraints,
                   function_ref<bool(const Atom &)> isParameter,
                   const Prover &context);

/// `min` and `max`, or just one operand if `prover` can tell which it is. An
/// invalid operand of `getLeast` stands for no limit.
IndexExpr getLeast(const IndexExpr &lhs, const IndexExpr &rhs,
                   const Prover &prover);
IndexExpr getGreatest(const IndexExpr &lhs, const IndexExpr &rhs,
                      const Prover &prover);

} // namespace mlir::tileir

#endif // TILEIR_INDEX_MAXIMIZE_H
