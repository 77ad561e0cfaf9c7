//===- GpuScheduler.h - The automatic GPU schedule --------------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_AUTOSCHEDULE_GPU_GPUSCHEDULER_H
#define TILEIR_LIB_TRANSFORMS_AUTOSCHEDULE_GPU_GPUSCHEDULER_H

#include "../Contraction.h"

#include "TileIR/Transforms/AutoSchedule.h"

namespace mlir::tileir {

/// No thread has a cache to itself, so nothing is fused or cut to fit one.
inline constexpr int64_t kNoCacheLimit = int64_t(1) << 56;

/// Schedules nests that are in canonical form. A `band` is the independent
/// loops at the top of a nest.
class GpuScheduler {
public:
  GpuScheduler(ScriptWriter &script, const GpuTarget &target)
      : script(script), target(target) {}

  void scheduleBlock(Block *block);
  /// For a block of a function that has tile ops already.
  void scheduleAroundTiles(Block *block);

private:
  /// What a family of schedules makes of a nest: nothing if it is not one of
  /// theirs, null if it is scheduled, and else the nest as they have left it.
  using Outcome = std::optional<ForOp>;

  void scheduleNest(ForOp nest);
  ForOp tileNest(ForOp nest);
  bool splitLongReduction(ForOp nest);

  // Threads.cpp
  void scheduleOnThreads(ForOp nest);
  bool expandLargeBuffers(ForOp nest);
  bool expandOutOf(ForOp nest, ArrayRef<Value> buffers);
  bool isWide(Operation *statement) const;
  SmallVector<ForOp> cutAroundWideNests(ArrayRef<ForOp> band);
  void bindBand(SmallVector<ForOp> band);

  // Blocks.cpp
  struct TileSide {
    ForOp loop;
    int64_t size;
  };
  struct BlockPlan {
    /// Of loops of the band.
    SmallVector<TileSide> sides;
    /// The loops inside the band that are lifted too.
    SmallVector<ForOp> lanes = {};
    int64_t warps = 0;
    /// Whether a cluster has two tiles along the first side.
    bool isPaired = false;
    bool isPersistent = false;
  };
  static double countBlocks(ArrayRef<ForOp> band, ArrayRef<TileSide> sides);
  /// Leaves the three longest of `loops`, and returns the others.
  SmallVector<ForOp> takeExcessLoops(SmallVector<ForOp> &loops) const;
  /// Binds up to three nested loops, the innermost to x.
  bool bindBlocks(ArrayRef<ForOp> loops);
  ForOp apply(ArrayRef<ForOp> band, const BlockPlan &plan);

  // Products.cpp
  struct Product;
  struct ProductTile {
    int64_t rows, columns, depth = 1, warps, stages = 1;
  };
  bool joinProducts(Block *block);
  std::optional<Product> matchProduct(ArrayRef<ForOp> band) const;
  ProductTile chooseTile(const Product &product) const;
  std::optional<TileSide> chooseDepthParts(ArrayRef<ForOp> band) const;
  ForOp cutDepth(const Product &product, const ProductTile &tile);
  Outcome tileProduct(ArrayRef<ForOp> band);

  // Reductions.cpp
  std::optional<TileSide> chooseParts(ArrayRef<ForOp> band,
                                      ArrayRef<ForOp> reducing) const;
  int64_t cutIntoLanes(ForOp nest, int64_t room, SmallVector<ForOp> &lanes);
  Outcome tileReductions(ArrayRef<ForOp> band);
  Outcome tileWholeReduction(ForOp nest);

  // Streaming.cpp
  Outcome tileStreaming(ArrayRef<ForOp> band);

  ScriptWriter &script;
  const GpuTarget &target;
};

/// Whether each iteration of `band` has boxes to itself in what the nest
/// writes. Then blocks are as independent on tiles as on elements.
bool writesSeparateBoxes(ArrayRef<ForOp> band);

/// Which dimension of each result a loop steps through by 1.
enum class Stepping { OwnDimension, SharedDimension, None };
Stepping getStepping(ForOp loop, ArrayRef<ForOp> band);

inline SmallVector<ForOp> getInnerNests(ArrayRef<ForOp> band) {
  return getNests(ForOp(band.back()).getBody());
}

bool hasConstantExtents(ArrayRef<ForOp> loops);

/// The extent of `loop` up to a power of two, or a large one if it is unknown.
int64_t getPaddedExtent(ForOp loop);

/// Enough elements of what `nest` works on to keep a block's loads in flight.
int64_t getStreamedElements(ForOp nest);
int64_t getWarpsForStreaming(int64_t elements);

/// The access of `nest` that walks through the most memory.
std::optional<Access> getLargestAccess(ForOp nest);

void remarkMissed(ForOp loop, StringRef name, StringRef reason);

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_AUTOSCHEDULE_GPU_GPUSCHEDULER_H
