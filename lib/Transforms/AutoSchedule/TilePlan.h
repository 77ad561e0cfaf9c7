//===- TilePlan.h - How a nest is cut into tiles ----------------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_AUTOSCHEDULE_TILEPLAN_H
#define TILEIR_LIB_TRANSFORMS_AUTOSCHEDULE_TILEPLAN_H

#include "Contraction.h"

#include "TileIR/Target/CpuTarget.h"

namespace mlir::tileir {

/// The tiling of a band of independent loops. It turns the band into
///
///     for blocks                 shared out among threads
///       for reduction blocks     if any
///         for tiles of a block
///           interleaved copies, and a vector's lanes
///             the body
struct TilePlan {
  struct Axis {
    ForOp loop;
    /// The iterations in a block, a multiple of the tile's. 0 means all.
    int64_t block = 1;
    int64_t copies = 1;
    int64_t lanes = 1;
    /// Whether its loop over tiles goes outside those of the other axes.
    bool leadsTiles = false;

    int64_t getTile() const { return copies * lanes; }
  };
  /// Outermost first, at each level. At most the last has lanes.
  SmallVector<Axis> axes;

  /// If not 0, the iterations of the body's one loop that all tiles of a block
  /// go through before any goes on.
  int64_t reductionBlock = 0;

  /// Loads to pack: each for as many tiles as share it.
  SmallVector<Operation *, 2> packed;

  /// Loads of constants, to pack at compile time if that is allowed.
  SmallVector<Operation *, 2> constants;

  /// Whether blocks are large and uneven enough to hand out one by one.
  bool isBalanced = false;
};

/// Nothing if no loop suits vectors. `cores` is 1 where there are no threads.
std::optional<TilePlan> planContraction(const Contraction &contraction,
                                        const CpuTarget &target,
                                        unsigned cores);

/// For nests that use what they load only a few times. A plan without lanes
/// leaves vectors to the loops of the body.
TilePlan planStreaming(ArrayRef<ForOp> band, const CpuTarget &target,
                       unsigned cores);

/// The lanes for running `loop` in vectors: fewer than fit if it is short.
int64_t getLanes(ForOp loop, const CpuTarget &target);

/// Where `vector` walks down the columns of `load`, the loop along whose
/// iterations it can read a square to transpose: one of `band`, or the load's
/// own loop inside that. Otherwise null.
ForOp getRowLoop(const Access &load, ForOp vector, int64_t lanes,
                 ArrayRef<ForOp> band);

/// Whether the innermost `loop` is faster in vectors than as it is.
bool isWorthVectorizing(ForOp loop, const CpuTarget &target);

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_AUTOSCHEDULE_TILEPLAN_H
