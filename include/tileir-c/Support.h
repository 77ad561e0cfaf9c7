//===- Support.h - What the C API's parts share -------------------*- C -*-===//

#ifndef TILEIR_C_SUPPORT_H
#define TILEIR_C_SUPPORT_H

#include "mlir-c/Support.h"

/// Where a function that fails says why. `callback` is called once, before the
/// function returns and on its thread. It may be null.
typedef struct {
  MlirStringCallback callback;
  void *userData;
} TileirErrorHandler;

#endif // TILEIR_C_SUPPORT_H
