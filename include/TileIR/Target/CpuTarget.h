//===- CpuTarget.h - What a schedule needs to know of a CPU -----*- C++ -*-===//

#ifndef TILEIR_TARGET_CPUTARGET_H
#define TILEIR_TARGET_CPUTARGET_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <string>

namespace mlir::tileir {

/// An x86-64 or AArch64 processor.
struct CpuTarget {
  /// Describes a processor by LLVM's name for it, with typical caches and
  /// cores. An empty name, or "native", gives the host, with its own. Cores and
  /// KiB of cache may follow, as in "znver4:cores=16:l2=1024".
  static llvm::Expected<CpuTarget> get(llvm::StringRef description);

  /// In LLVM's spelling. The features, as in "+avx2,-avx512f", amend those that
  /// the name implies.
  std::string triple, name, features;

  unsigned vectorBits = 128;
  unsigned vectorRegisters = 16;
  /// The threads that can run at once.
  unsigned cores = 8;
  bool hasFma = false;
  bool hasMaskRegisters = false;

  /// Data caches: one core's first and second, and the shared third.
  int64_t l1Bytes = 32 << 10;
  int64_t l2Bytes = 512 << 10;
  int64_t l3Bytes = 16 << 20;
};

} // namespace mlir::tileir

#endif // TILEIR_TARGET_CPUTARGET_H
