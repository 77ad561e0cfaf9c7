//===- Kernel.h - Calling compiled code on arrays ---------------*- C++ -*-===//

#ifndef TILEIR_TOOLS_TILE_RUN_KERNEL_H
#define TILEIR_TOOLS_TILE_RUN_KERNEL_H

#include "Array.h"
#include "TileIR/Compiler/Executable.h"

namespace mlir::tileir {

/// Makes the argument `second` start `offset` elements into `first`.
struct Overlap {
  size_t first, second;
  int64_t offset;
};

/// One compiled function.
class Kernel {
public:
  /// `entry` may be empty if the module has one public function.
  static FailureOr<Kernel> compile(ModuleOp module, CompileOptions options,
                                   StringRef entry, ArrayRef<Overlap> overlaps);

  /// Returns the results, and then the arguments as the call left them.
  llvm::Expected<std::vector<Array>> run(ArrayRef<Array> inputs) const;

  /// The seconds that each call took, sorted. With no `runs`, about one
  /// second's.
  llvm::Expected<std::vector<double>> time(ArrayRef<Array> inputs,
                                           unsigned runs) const;

  /// What to call an element of the vector from `run`.
  std::string describeOutput(size_t position) const;

  Signature signature;
  Function function;
  SmallVector<Overlap> overlaps;
  /// Set if the function takes device memory.
  std::optional<Gpu> gpu;
};

} // namespace mlir::tileir

#endif // TILEIR_TOOLS_TILE_RUN_KERNEL_H
