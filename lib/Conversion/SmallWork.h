//===- SmallWork.h - Whether threads would pay ------------------*- C++ -*-===//

#ifndef TILEIR_LIB_CONVERSION_SMALLWORK_H
#define TILEIR_LIB_CONVERSION_SMALLWORK_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace mlir::tileir {

/// Builds a test of whether run-time sizes leave `loop` too little for threads.
/// Null if its sizes are static: then the schedule has decided.
Value testIsSmall(ImplicitLocOpBuilder &builder, scf::ParallelOp loop);

} // namespace mlir::tileir

#endif // TILEIR_LIB_CONVERSION_SMALLWORK_H
