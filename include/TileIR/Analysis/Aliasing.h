//===- Aliasing.h - Which memrefs may overlap -------------------*- C++ -*-===//

#ifndef TILEIR_ANALYSIS_ALIASING_H
#define TILEIR_ANALYSIS_ALIASING_H

#include "mlir/IR/Value.h"

namespace mlir::tileir {

/// What `memref` is a view or cast of: an argument, a global, an allocation, or
/// a value whose origin is not known.
Value getBuffer(Value memref);

/// Whether `buffer` is fresh memory from the op that defines it.
bool isAllocation(Value buffer);

/// Whether `buffer` is an allocation that is only subscripted, measured and
/// freed, so that its users are all the accesses that it has.
bool isPlainTemporary(Value buffer);

/// Whether two memrefs may share an element. A null one stands for all that an
/// op with unknown effects can reach.
bool mayOverlap(Value lhs, Value rhs);

/// Whether different subscripts of `memref` are always different elements.
bool hasDistinctElements(Value memref);

} // namespace mlir::tileir

#endif // TILEIR_ANALYSIS_ALIASING_H
