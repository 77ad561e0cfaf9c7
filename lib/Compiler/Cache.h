//===- Cache.h - Compiled code kept on disk ---------------------*- C++ -*-===//

#ifndef TILEIR_LIB_COMPILER_CACHE_H
#define TILEIR_LIB_COMPILER_CACHE_H

#include "TileIR/Compiler/Executable.h"

namespace mlir::tileir {

/// The file in which the outcome of one request is kept. Processes may share
/// it: it is replaced whole, and carries a checksum.
class CacheEntry {
public:
  /// With no `directory`, nothing is kept.
  CacheEntry(StringRef directory, const Request &request);

  /// Nothing if the file is missing or damaged.
  std::optional<std::string> read() const;
  /// A cache that cannot be written only costs time, so this never fails.
  void write(StringRef contents) const;

private:
  std::string directory, path;
};

} // namespace mlir::tileir

#endif // TILEIR_LIB_COMPILER_CACHE_H
