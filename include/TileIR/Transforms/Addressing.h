//===- Addressing.h - Where a window's elements lie -------------*- C++ -*-===//

#ifndef TILEIR_TRANSFORMS_ADDRESSING_H
#define TILEIR_TRANSFORMS_ADDRESSING_H

#include "TileIR/Transforms/Distribution.h"

namespace mlir::tileir {

/// A register, and a bank of shared memory.
inline constexpr int64_t kWordBytes = 4;
inline constexpr int64_t kMaxAccessBytes = 16;
/// One tensor-core instruction takes this much of each row of K.
inline constexpr int64_t kDepthBytes = 32;

/// How far each bit of a tile's index moves through memory, in elements.
struct Steps {
  /// Nothing if the steps don't simply add up, or the elements are not whole
  /// bytes. Such a window is accessed one element at a time.
  static std::optional<Steps> of(const Window &window);

  /// The sum of the steps of the bits of `index`, which must be constants.
  int64_t getOffset(int64_t index) const;

  /// The bits that step by 1, 2, 4 and so on.
  Bits getContiguousBits() const;

  /// `ShapedType::kDynamic` where a stride is.
  SmallVector<int64_t> ofBit;
  /// Acts on the sum, with the address of the window's start.
  std::optional<layout::Swizzle> swizzle;
  int64_t elementBytes;
};

/// A number that the host can test to be a multiple of `divisor`.
struct Assumption {
  enum Kind { Address, Stride, Bound };
  Kind kind;
  int64_t divisor;
  Value memref;
  int64_t dimension = 0;
  IndexExpr bound = {};
};

/// Whether the host can get the address of `memref` before it launches
/// `kernel`.
bool isKnownToHost(Value memref, Operation *kernel);

/// The most elements of `window` that one access can move: they are aligned in
/// memory, and all inside the window or all outside. `op` is where it is used.
/// Given `assumptions`, it may add some about values from outside `kernel`.
int64_t findVectorLength(Operation *op, const Window &window,
                         Operation *kernel = nullptr,
                         SmallVectorImpl<Assumption> *assumptions = nullptr);

/// On an access: its vector length, given what the host has tested.
inline constexpr llvm::StringLiteral kVectorLengthAttr = "tile.vector_length";

/// The vector length for the window of `access` itself.
int64_t getVectorLength(Operation *access);

/// The most elements that `copy` can move as one vector, on both sides; 0 if it
/// has to load and store them one by one.
int64_t getCopyLength(CopyOp copy);

/// The exclusive upper bounds of the subscripts along `dimension` of the
/// memref that `window` may, as far as can be proved at `op`, reach.
SmallVector<IndexExpr, 2> getReachedBounds(Operation *op, const Window &window,
                                           int64_t dimension);

/// The extent of `window` along `dimension` of its memref, and the index bits
/// that move there.
int64_t getExtentAlong(const Window &window, int64_t dimension);
Bits getBitsAlong(const Window &window, int64_t dimension);

/// A distribution in which a thread moves vectors of up to `length` elements,
/// and a warp consecutive ones. Threads are not given the bits `kept`.
Distribution getCoalesced(const Window &window, int64_t length, int64_t threads,
                          ArrayRef<int> kept = {});

/// Whether memory holds `type` in a power of two of whole bytes, up to 8.
bool isWholeBytes(Type type);

} // namespace mlir::tileir

#endif // TILEIR_TRANSFORMS_ADDRESSING_H
