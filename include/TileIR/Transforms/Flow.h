//===- Flow.h - What a load may see of a loop's writes ----------*- C++ -*-===//

#ifndef TILEIR_TRANSFORMS_FLOW_H
#define TILEIR_TRANSFORMS_FLOW_H

#include "TileIR/Analysis/Dependence.h"

namespace mlir::tileir {

/// A write inside `scope` that `load` may see during the same run of `scope`.
/// If there is none, it reads what memory held when `scope` began.
std::optional<Conflict> findEarlierWrite(const Access &load, Operation *scope);

} // namespace mlir::tileir

#endif // TILEIR_TRANSFORMS_FLOW_H
