//===- Try.h - Passing failures on ------------------------------*- C++ -*-===//

#ifndef TILEIR_LAYOUT_TRY_H
#define TILEIR_LAYOUT_TRY_H

#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

/// The value of an `llvm::Expected`. If it has none, returns its error from the
/// enclosing function.
#define TILEIR_TRY(...)                                                        \
  __extension__({                                                              \
    auto tried = (__VA_ARGS__);                                                \
    if (!tried)                                                                \
      return tried.takeError();                                                \
    std::move(*tried);                                                         \
  })

/// Returns an `llvm::Error` from the enclosing function, unless it is success.
#define TILEIR_CHECK(...)                                                      \
  do {                                                                         \
    if (llvm::Error checked = (__VA_ARGS__))                                   \
      return checked;                                                          \
  } while (false)

namespace mlir::tileir::layout {

/// A failure whose reason is formatted by `llvm::formatv`.
template <typename... Args>
llvm::Error fail(const char *format, const Args &...args) {
  return llvm::createStringError(llvm::formatv(format, args...).str());
}

} // namespace mlir::tileir::layout

#endif // TILEIR_LAYOUT_TRY_H
