//===- Numbers.h - The formats of floats ------------------------*- C++ -*-===//

#ifndef TILEIR_LIB_RUNTIME_SIMULATOR_NUMBERS_H
#define TILEIR_LIB_RUNTIME_SIMULATOR_NUMBERS_H

#include "Program.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace mlir::tileir::simulator {

inline unsigned getBits(Type type) {
  switch (type) {
  case Type::F16:
  case Type::BF16:
    return 16;
  case Type::E4M3:
  case Type::E5M2:
  case Type::S8:
  case Type::U8:
    return 8;
  default:
    return 32;
  }
}

inline unsigned getFractionBits(Type type) {
  switch (type) {
  case Type::F16:
    return 10;
  case Type::BF16:
    return 7;
  default:
    return type == Type::E4M3 ? 3 : 2;
  }
}

/// Takes the number in the low bits of `bits`.
inline float decodeHalf(uint32_t bits) {
  uint32_t magnitude = (bits & 0x7fff) << 13;
  float value = (bits & 0x7c00) == 0x7c00
                    ? std::bit_cast<float>(magnitude | 0x7f800000)
                    : std::bit_cast<float>(magnitude) * 0x1p112F;
  return bits & 0x8000 ? -value : value;
}

/// The number in the low bits of `bits`.
inline double decodeNumber(Type type, uint32_t bits) {
  switch (type) {
  case Type::F16:
    return decodeHalf(bits);
  case Type::BF16:
    return std::bit_cast<float>(bits << 16);
  case Type::TF32:
    return std::bit_cast<float>(bits & ~0x1fffU);
  case Type::E5M2:
    return decodeHalf(bits << 8);
  case Type::E4M3:
    return (bits & 0x7f) == 0x7f
               ? NAN
               : 256 * decodeHalf((bits & 0x80) << 8 | (bits & 0x7f) << 7);
  case Type::S8:
    return int8_t(bits);
  case Type::U8:
    return uint8_t(bits);
  case Type::S32:
    return int32_t(bits);
  default:
    return std::bit_cast<float>(bits);
  }
}

/// Rounds to the nearest f16, bf16, e4m3 or e5m2, with ties to even. A NaN has
/// all bits but the sign set.
inline uint32_t encodeNarrow(Type type, float number, bool saturates) {
  int fraction = getFractionBits(type), width = getBits(type);
  uint32_t sign = 1U << (width - 1), infinity = sign - (1U << fraction);
  if (std::isnan(number))
    return sign - 1;
  int minExponent = 2 - (1 << (width - fraction - 2));
  double magnitude = std::min<double>(std::abs(number), 0x1p128);
  int exponent = std::max(std::ilogb(magnitude), minExponent);
  uint32_t code =
      ((exponent - minExponent) << fraction) +
      uint32_t(std::nearbyint(std::ldexp(magnitude, fraction - exponent)));
  uint32_t limit = type == Type::E4M3 ? sign - 2 : infinity - saturates;
  return std::min(code, limit) | (std::signbit(number) ? sign : 0);
}

} // namespace mlir::tileir::simulator

#endif // TILEIR_LIB_RUNTIME_SIMULATOR_NUMBERS_H
