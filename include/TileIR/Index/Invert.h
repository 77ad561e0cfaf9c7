//===- Invert.h - From subscripts back to variables -------------*- C++ -*-===//

#ifndef TILEIR_INDEX_INVERT_H
#define TILEIR_INDEX_INVERT_H

#include "TileIR/Index/Prover.h"

namespace mlir::tileir {

/// Solves `equations`, each of which is to be 0, for the counters in them.
/// Counter n is at least 0, and below `sizes[n]` if that is given.
///
/// An answer proves that there is at most one solution, and is that solution
/// wherever there is one. Elsewhere it means nothing.
std::optional<SmallVector<IndexExpr>>
solveForCounters(ArrayRef<IndexExpr> equations,
                 ArrayRef<std::optional<int64_t>> sizes);

/// `expr` without the divisions that the ranges known to `prover` make
/// needless: `(4*a + b) floordiv 8` is `a floordiv 2` if `b` is from 0 to 3.
IndexExpr simplifyDivisions(const IndexExpr &expr, const Prover &prover);

bool hasDivision(const IndexExpr &expr);

} // namespace mlir::tileir

#endif // TILEIR_INDEX_INVERT_H
