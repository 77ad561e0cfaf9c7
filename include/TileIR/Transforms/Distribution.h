//===- Distribution.h - A tile's layout, bit by bit -------------*- C++ -*-===//
//
// A tile's extents are powers of two, so its layout only says where each bit of
// an element's row-major index comes from: a bit of the thread's number, or one
// of the register's. For a 4x8 tile on 8 threads,
//
//   thread bit     2  1  0
//   index bit      -  3  2
//
// gives each thread half of two rows: index bits 0, 1 and 4 number its 8
// registers. Threads 4 to 7 hold copies of what threads 0 to 3 hold. The order
// of registers means nothing to the hardware, so it is always that of the
// index.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_TRANSFORMS_DISTRIBUTION_H
#define TILEIR_TRANSFORMS_DISTRIBUTION_H

#include "TileIR/Dialect/Tile/TileOps.h"

namespace mlir::tileir {

inline constexpr int kLaneBits = 5;
inline constexpr int kWarpgroupBits = 7;

/// The positions of some bits of an index.
using Bits = SmallVector<int, 16>;
inline constexpr int kNoBit = -1;

int countBits(ArrayRef<int64_t> shape);

/// The bits of a row-major index that make up one coordinate, lowest first.
Bits getBitsOf(ArrayRef<int64_t> shape, int64_t dimension);

/// Where each index bit of `from` is in `to`, a shape of the same rank, if an
/// element keeps the low bits of its coordinates.
Bits matchBits(ArrayRef<int64_t> from, ArrayRef<int64_t> to);

/// Where each index bit of `shape` is once dimension k is its `order[k]`.
Bits permuteBits(ArrayRef<int64_t> shape, ArrayRef<int64_t> order);

/// Spreads the low bits of `number` to `positions`, and collects them again.
int64_t depositBits(int64_t number, ArrayRef<int> positions);
int64_t extractBits(int64_t number, ArrayRef<int> positions);

struct Distribution {
  /// Of a tile whose type has a layout that suits `threads` threads.
  static Distribution of(Value tile, int64_t threads);
  /// Nothing unless `layout` gives each thread bit at most one index bit.
  static std::optional<Distribution> read(const layout::Layout &layout);
  /// Gives threads the index bits `order`, as far as there are any.
  static Distribution deal(int numBits, ArrayRef<int> order, int64_t threads);

  layout::Layout toLayout() const;
  FragType toType(ArrayRef<int64_t> shape, Type elementType) const;

  /// The index bits that number registers, in order.
  Bits getRegisterBits() const;
  int64_t getNumRegisters() const { return 1 << getRegisterBits().size(); }
  bool isRegisterBit(int bit) const {
    return !llvm::is_contained(threadBits, bit);
  }
  bool isWarpBit(int bit) const {
    return llvm::is_contained(ArrayRef(threadBits).drop_front(kLaneBits), bit);
  }

  /// The same threads, for a tile whose index has bit `k` at `positions[k]`.
  Distribution move(ArrayRef<int> positions, int newNumBits) const;
  /// Likewise between shapes of one rank; see `matchBits`.
  Distribution resize(ArrayRef<int64_t> from, ArrayRef<int64_t> to) const {
    return move(matchBits(from, to), countBits(to));
  }

  bool operator==(const Distribution &) const = default;

  int numBits;
  /// For each bit of a thread's number, the index bit that it gives. Threads
  /// that differ only where it is `kNoBit` hold the same elements.
  Bits threadBits;
};

/// Whether lanes can turn `from` into `to` without shared memory, at less cost.
bool convertsInWarps(const Distribution &from, const Distribution &to);

} // namespace mlir::tileir

#endif // TILEIR_TRANSFORMS_DISTRIBUTION_H
