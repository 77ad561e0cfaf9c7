//===- Hardware.h - Layouts and costs of real machines ----------*- C++ -*-===//

#ifndef TILEIR_LAYOUT_HARDWARE_H
#define TILEIR_LAYOUT_HARDWARE_H

#include "TileIR/Layout/Layout.h"

namespace mlir::tileir::layout {

/// The width in bits of an element type such as `f16` or `f4E2M1FN`.
llvm::Expected<int64_t> getElementBits(llvm::StringRef type);

//===----------------------------------------------------------------------===//
// Named layouts
//===----------------------------------------------------------------------===//

/// The swizzles that TMA and wgmma can address, by the bytes in a row. `Auto`
/// is the widest that fits.
enum class SwizzleMode { None, Bytes32, Bytes64, Bytes128, Auto };

/// A matrix in shared memory as tensor cores and TMA expect it. Dimensions
/// before the last two number whole matrices.
llvm::Expected<Layout> mmaSharedLayout(int64_t elementBits, SwizzleMode mode,
                                       Shape shape);

struct PoolBuffer {
  Integers shape;
  int64_t elementBits;
};

/// The byte of shared memory at which each buffer starts, then the end of the
/// last. Starts are aligned for any swizzle mode.
llvm::Expected<Integers> poolOffsets(llvm::ArrayRef<PoolBuffer> buffers);

/// One row in the registers of each thread of a warpgroup.
llvm::Expected<Layout> warpgroupLocalLayout(int64_t columns,
                                            int64_t rows = 128);

/// Spreads each dimension over Trainium's partitions or its free axis, as its
/// letter, P or F, says.
llvm::Expected<Layout> trainiumLayout(llvm::StringRef letters, Shape shape);

/// Cuts the free axis into Trainium's accumulator banks.
llvm::Expected<Layout> toPsum(const Layout &layout);

/// The registers of an operand of `mma.sync`, `wgmma` or `ldmatrix`. `count` is
/// wgmma's N, or ldmatrix's number of matrices.
llvm::Expected<Layout> fragment(llvm::StringRef name,
                                std::optional<int64_t> count = {});

//===----------------------------------------------------------------------===//
// Shared-memory banks
//===----------------------------------------------------------------------===//

/// Threads that move their registers to or from memory, `width` at a time.
struct Access {
  Layout registers;
  int64_t width;
};

/// The passes that the worst phase of `access` takes; 1 is free of conflicts.
/// Visits all places.
llvm::Expected<int64_t>
bankConflicts(const Layout &memory, const Access &access, int64_t elementBits);

/// `memory` under the swizzle, if any, with the fewest conflicts summed over
/// `accesses`, of those that need no more space. Visits all places.
llvm::Expected<Layout> bestSwizzle(const Layout &memory,
                                   llvm::ArrayRef<Access> accesses,
                                   int64_t elementBits);

/// The bank in which the element at `address` starts.
int64_t getBank(int64_t address, int64_t elementBits);

//===----------------------------------------------------------------------===//
// Vector copies
//===----------------------------------------------------------------------===//

/// The widest access that a thread can make.
inline constexpr int64_t kMaxVectorBits = 128;

/// The most elements that a copy can always move at once: consecutive and
/// aligned in both layouts. Visits all places.
llvm::Expected<int64_t> vectorWidth(const Layout &lhs, const Layout &rhs,
                                    int64_t elementBits);

/// A copy as a loop nest over blocks, whose addresses before any swizzle are
/// consecutive in both layouts.
struct CopyPlan {
  /// Outermost first, in the order of the target's addresses. The strides give
  /// the index of a block's first element.
  Iters loops;
  int64_t blockLength;
  /// A block moves in aligned vectors of this many elements.
  int64_t width;
};

/// Finds the runs of `vectorWidth` from the strides alone, so at any size and
/// with run-time offsets. Both layouts must be plain. Runs that exist only by
/// a coincidence of swizzles or of reversed strides are not found.
llvm::Expected<CopyPlan> planCopy(const Layout &source, const Layout &target,
                                  int64_t elementBits);

} // namespace mlir::tileir::layout

#endif // TILEIR_LAYOUT_HARDWARE_H
