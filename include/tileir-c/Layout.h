//===- Layout.h - The layout algebra ------------------------------*- C -*-===//
//
// A layout never changes, so threads may share one. Every operation of the
// algebra is reached by its name in the calculator.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_C_LAYOUT_H
#define TILEIR_C_LAYOUT_H

#include "mlir-c/IR.h"
#include "tileir-c/Support.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  const void *ptr;
} TileirLayout;

static inline bool tileirLayoutIsNull(TileirLayout layout) {
  return !layout.ptr;
}

/// The layout that a literal or a calculator expression gives, or null.
MLIR_CAPI_EXPORTED TileirLayout tileirLayoutCreate(MlirStringRef expression,
                                                   TileirErrorHandler errors);
MLIR_CAPI_EXPORTED void tileirLayoutDestroy(TileirLayout layout);

/// Prints the value of any calculator expression.
MLIR_CAPI_EXPORTED MlirLogicalResult
tileirLayoutEvaluate(MlirStringRef expression, MlirStringCallback callback,
                     void *userData, TileirErrorHandler errors);

/// Prints a literal, which may be part of another expression.
MLIR_CAPI_EXPORTED void tileirLayoutPrint(TileirLayout layout,
                                          MlirStringCallback callback,
                                          void *userData);

/// Whether the iters are the same as written.
MLIR_CAPI_EXPORTED bool tileirLayoutEqual(TileirLayout lhs, TileirLayout rhs);

/// The number of elements; 0 for null.
MLIR_CAPI_EXPORTED int64_t tileirLayoutGetSize(TileirLayout layout);

/// The coordinate on `axis` of the base place of element `index`.
MLIR_CAPI_EXPORTED MlirLogicalResult
tileirLayoutApply(TileirLayout layout, int64_t index, MlirStringRef axis,
                  int64_t *coordinate, TileirErrorHandler errors);

/// `#layout.map<layout>`, or null.
MLIR_CAPI_EXPORTED MlirAttribute tileirLayoutMapAttrGet(
    MlirContext context, TileirLayout layout, TileirErrorHandler errors);

/// `#layout.memory<shape, layout>`, or null.
MLIR_CAPI_EXPORTED MlirAttribute tileirLayoutMemoryAttrGet(
    MlirContext context, intptr_t rank, const int64_t *shape,
    TileirLayout layout, TileirErrorHandler errors);

/// The layout of either attribute; null for any other.
MLIR_CAPI_EXPORTED TileirLayout
tileirLayoutCreateFromAttribute(MlirAttribute attribute);

#ifdef __cplusplus
}
#endif

#endif // TILEIR_C_LAYOUT_H
