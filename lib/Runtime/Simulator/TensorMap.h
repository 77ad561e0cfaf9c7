//===- TensorMap.h - What a tensor map holds --------------------*- C++ -*-===//

#ifndef TILEIR_LIB_RUNTIME_SIMULATOR_TENSORMAP_H
#define TILEIR_LIB_RUNTIME_SIMULATOR_TENSORMAP_H

#include "TileIR/Runtime/Interface.h"

namespace mlir::tileir::simulator {

/// The chip's format is secret, so this one is ours. Innermost first.
struct TensorMap {
  static constexpr uint64_t kMagic = 0x70616d726f736e65;

  uint64_t magic, address;
  uint64_t sizes[5], byteStrides[5];
  uint16_t box[5];
  uint8_t rank, elementBytes, swizzleBytes;
};
static_assert(sizeof(TensorMap) <= runtime::kTensorMapBytes);

/// Where a swizzle over `span` bytes puts the byte of a shared address: the
/// number of its 128-byte row is XORed into that of its 16-byte chunk.
inline uint64_t swizzle(uint64_t address, unsigned span) {
  return span ? address ^ (address >> 3 & (span - 16)) : address;
}

} // namespace mlir::tileir::simulator

#endif // TILEIR_LIB_RUNTIME_SIMULATOR_TENSORMAP_H
