//===- GpuTarget.h - What a schedule needs to know of a GPU -----*- C++ -*-===//

#ifndef TILEIR_TARGET_GPUTARGET_H
#define TILEIR_TARGET_GPUTARGET_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <array>
#include <cstdint>
#include <string>

namespace mlir::tileir {

/// An NVIDIA GPU.
struct GpuTarget {
  /// Describes "sm_80" or "sm_90a".
  static llvm::Expected<GpuTarget> get(llvm::StringRef chip);

  /// In LLVM's spelling. The features name the version of PTX.
  std::string chip, features;
  std::string triple = "nvptx64-nvidia-cuda";

  /// Whether it has TMA, `wgmma`, `stmatrix` and clusters.
  bool isHopper = false;
  /// Of the largest model. A schedule fills these, but runs on any number.
  int64_t multiprocessors = 108;
  int64_t sharedBytesPerBlock = 163 << 10;
  int64_t registersPerBlock = 1 << 16;

  int64_t warpSize = 32;
  int64_t maxClusterSize = 8;
  int64_t maxThreadsPerBlock = 1024;
  /// Along x, y and z.
  std::array<int64_t, 3> maxBlockSize = {1024, 1024, 64};
  std::array<int64_t, 3> maxGridSize = {INT32_MAX, 65535, 65535};
  int64_t maxParameterBytes = 4096;
};

} // namespace mlir::tileir

#endif // TILEIR_TARGET_GPUTARGET_H
