//===- Formats.h - What approximations know of f32 and f64 ------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_MATH_FORMATS_H
#define TILEIR_LIB_TRANSFORMS_MATH_FORMATS_H

#include "llvm/ADT/ArrayRef.h"

namespace mlir::tileir {

/// A binary floating-point format, and polynomials as accurate as it is. Their
/// coefficients start with the constant.
struct FloatFormat {
  int fractionBits;
  int exponentBias;
  /// (e^r - 1) / r, for |r| <= ln 2.
  llvm::ArrayRef<double> exp;
  /// (e^r - 1 - r) / r^2, for |r| <= ln 2 / 2.
  llvm::ArrayRef<double> expm1;
  /// (2 atanh(s) - 2s) / s^3 as a function of s^2, for |s| <= 3 - 2 sqrt(2).
  llvm::ArrayRef<double> log;
  /// erf(x) / x - 1 as a function of x^2, for |x| <= 1.
  llvm::ArrayRef<double> erfSmall;
  /// ln(1 - erf(x)) as a function of x - 1, for 1 <= x <= erfLimit.
  llvm::ArrayRef<double> erfLarge;
  /// A point past which erf rounds to 1.
  double erfLimit;
};

extern const FloatFormat kSingleFormat, kDoubleFormat;

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_MATH_FORMATS_H
