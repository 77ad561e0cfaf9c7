//===- RandomLayout.h - Random index maps -----------------------*- C++ -*-===//

#ifndef TILEIR_LIB_TEST_FUZZ_RANDOMLAYOUT_H
#define TILEIR_LIB_TEST_FUZZ_RANDOMLAYOUT_H

#include "mlir/IR/AffineMap.h"

#include <random>

namespace mlir::tileir {

/// A map on `shape` that is mostly injective, and often leaves holes. It passes
/// dynamic dimensions through.
AffineMap makeRandomMap(ArrayRef<int64_t> shape, MLIRContext *context,
                        std::mt19937_64 &random);

} // namespace mlir::tileir

#endif // TILEIR_LIB_TEST_FUZZ_RANDOMLAYOUT_H
