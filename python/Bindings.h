//===- Bindings.h - What the parts of tileir._core share --------*- C++ -*-===//

#ifndef TILEIR_PYTHON_BINDINGS_H
#define TILEIR_PYTHON_BINDINGS_H

#include "llvm/Support/Error.h"

#include <nanobind/nanobind.h>

namespace mlir::tileir::python {

namespace nb = nanobind;

/// Raises the exception of that name from `tileir.errors`.
[[noreturn]] void raise(const char *exception, llvm::Error error);

template <typename T>
T valueOrRaise(const char *exception, llvm::Expected<T> result) {
  if (!result)
    raise(exception, result.takeError());
  return std::move(*result);
}

void bindLayouts(nb::module_ &module);
void bindCompiler(nb::module_ &module);

} // namespace mlir::tileir::python

#endif // TILEIR_PYTHON_BINDINGS_H
