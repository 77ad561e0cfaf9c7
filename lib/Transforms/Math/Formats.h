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
  /// (1 + 2x) e^(x^2) erfc(x) - 1 as a function of (x - 3) / (x + 3), for
  /// 1/2 <= x <= erfcLimit.
  llvm::ArrayRef<double> erfc;
  /// A point past which erfc rounds to 0.
  double erfcLimit;
  // The rest are functions of x^2.
  /// (sin x - x) / x^3 and (cos x - 1 + x^2 / 2) / x^4, for |x| <= pi / 4.
  llvm::ArrayRef<double> sin, cos;
  /// (asin x - x) / x^3, for |x| <= 1/2.
  llvm::ArrayRef<double> asin;
  /// (atan x - x) / x^3, for |x| <= 1.
  llvm::ArrayRef<double> atan;
};

extern const FloatFormat kSingleFormat, kDoubleFormat;

/// (2 atanh(s) - 2s - 2s^3 / 3) / s^5, like `log` but good to 2^-73.
extern const llvm::ArrayRef<double> kPreciseLog;
/// Four doubles that add up to pi / 2. The first three have only 33 bits.
extern const llvm::ArrayRef<double> kHalfPi;
/// The bits of 2 / pi, with the binary point after the first word.
extern const llvm::ArrayRef<uint64_t> kTwoOverPi;

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_MATH_FORMATS_H
