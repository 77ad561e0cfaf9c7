//===- Support.h - What the C API's parts share -----------------*- C++ -*-===//

#ifndef TILEIR_LIB_CAPI_SUPPORT_H
#define TILEIR_LIB_CAPI_SUPPORT_H

#include "tileir-c/Support.h"

#include "mlir/CAPI/Support.h"
#include "llvm/Support/Error.h"

namespace mlir::tileir {

/// Passes `text` to `callback`, if there is one.
inline void deliver(llvm::StringRef text, MlirStringCallback callback,
                    void *userData) {
  if (callback)
    callback(wrap(text), userData);
}

/// Passes `error`, if it is one, to `errors`.
inline MlirLogicalResult deliver(llvm::Error error, TileirErrorHandler errors) {
  if (!error)
    return mlirLogicalResultSuccess();
  deliver(llvm::toString(std::move(error)), errors.callback, errors.userData);
  return mlirLogicalResultFailure();
}

/// A handle that owns `value`; null after a failure.
template <typename Handle, typename T>
Handle own(llvm::Expected<T> value, TileirErrorHandler errors) {
  if (value)
    return {new T(std::move(*value))};
  deliver(value.takeError(), errors);
  return {nullptr};
}

} // namespace mlir::tileir

#endif // TILEIR_LIB_CAPI_SUPPORT_H
