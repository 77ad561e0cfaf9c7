//===- TensorCopy.h - Copies by the tensor memory accelerator ---*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_GPU_TENSORCOPY_H
#define TILEIR_LIB_TRANSFORMS_GPU_TENSORCOPY_H

#include "TileIR/Transforms/GPU.h"

namespace mlir::tileir {

/// How TMA moves a window to or from a shared buffer: as boxes of one shape,
/// each contiguous in the buffer.
class TensorCopy {
public:
  /// Nothing unless TMA can make `access`, and knows the layout of `buffer`.
  static std::optional<TensorCopy> plan(Operation *access, Value buffer);

  /// Shares out each box among `blocks` blocks, which send their parts to all.
  /// Does nothing if the boxes are too small.
  void shareAmong(int64_t blocks);
  bool isMulticast() const { return sharers > 1; }

  /// Lets the host make the descriptor, in front of `kernel`.
  void describe(gpu::LaunchOp kernel);

  /// Starts the copy, in one thread, with the window at `starts`. The bytes
  /// that arrive count on the mbarrier `full`.
  void load(ImplicitLocOpBuilder &b, ValueRange starts, Value buffer,
            Value full) const;
  void store(ImplicitLocOpBuilder &b, ValueRange starts, Value buffer) const;

private:
  using BoxVisitor =
      function_ref<void(Value map, Value address, ValueRange coordinates)>;
  void visitBoxes(ImplicitLocOpBuilder &b, ValueRange starts, Value buffer,
                  BoxVisitor visit) const;

  Window window;
  int64_t swizzleBytes, elementBytes;
  /// Of the window, and of one box.
  int64_t rows, columns, boxRows, boxColumns;
  int64_t sharers = 1;
  Value descriptor;
};

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_GPU_TENSORCOPY_H
