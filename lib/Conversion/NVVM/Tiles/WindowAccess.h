//===- WindowAccess.h - A thread's part of a window -------------*- C++ -*-===//

#ifndef TILEIR_LIB_CONVERSION_NVVM_TILES_WINDOWACCESS_H
#define TILEIR_LIB_CONVERSION_NVVM_TILES_WINDOWACCESS_H

#include "ThreadBuilder.h"

#include <map>

namespace mlir::tileir {

/// The addresses and masks of the elements of a window that one thread
/// accesses. An element is named by what its register adds to the index. All is
/// built at the insertion point, and remembered, so that must not move into a
/// branch.
class WindowAccess {
public:
  /// `op` is where the window is used.
  WindowAccess(ThreadBuilder &b, Operation *op, const Window &window,
               const Distribution &distribution);

  /// Needs a window that has `Steps`.
  Value getPointer(int64_t index);
  /// Whether the element is inside the window's bounds; null if it always is.
  Value getMask(int64_t index);
  bool isMasked() const;
  SmallVector<Value> getSubscripts(int64_t index);

private:
  struct Dimension {
    Bits bits;
    Value ownCoordinate;
    /// The coordinates from the register must be at least `low`, and less than
    /// `high`. Either is null if that always holds.
    Value low, high;
    /// Null if it is a constant.
    Value stride;
  };
  void findBounds(Operation *op, Dimension &own, int64_t dimension);
  void findStart(const Distribution &distribution);
  Value toOffset(Value index);

  ThreadBuilder &b;
  Window window;
  std::optional<Steps> steps;
  SmallVector<Dimension, 2> dimensions;
  Value array, start;
  std::map<std::pair<int64_t, int64_t>, Value> masks;
  /// By the offset within one period of the swizzle.
  std::map<int64_t, Value> pointers;
};

/// The address of a buffer in the pool.
Value getPoolPointer(ImplicitLocOpBuilder &b, Value buffer);

} // namespace mlir::tileir

#endif // TILEIR_LIB_CONVERSION_NVVM_TILES_WINDOWACCESS_H
