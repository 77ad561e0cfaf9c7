//===- Channel.h - A ring of stages between warps ---------------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_GPU_CHANNEL_H
#define TILEIR_LIB_TRANSFORMS_GPU_CHANNEL_H

#include "Pipelining.h"
#include "TensorCopy.h"

namespace mlir::tileir {

/// Copies that a producer makes together, and that workers read together. Each
/// stage has two mbarriers: `full` completes a phase when its bytes have come,
/// and `empty` when every warp that they go to is done with them.
///
/// Each thread counts the stages that it has passed, through all loops. So the
/// producer goes on to a block's next tile while the workers finish this one.
class Channel {
public:
  struct Transfer {
    StagedCopy staged;
    TensorCopy boxes;
  };

  Channel(int64_t stages, int64_t clusterSize)
      : stages(stages), clusterSize(clusterSize) {}

  /// Adds `transfer`, unless it is in another block, or a product could run
  /// before it has come.
  bool add(const Transfer &transfer);

  /// Where the producer starts the copies.
  CopyOp getLastCopy() const { return transfers.back().staged.copy; }
  ArrayRef<Transfer> getTransfers() const { return transfers; }
  bool isMulticast() const;
  /// The shared memory that it needs beyond the targets of its copies.
  int64_t countMoreBytes() const;

  /// Builds what all threads need at the start of `kernel`.
  void allocate(ImplicitLocOpBuilder &b, gpu::LaunchOp kernel);
  /// Builds what one thread does before any may use the channel.
  void initialize(ImplicitLocOpBuilder &b, int64_t workers) const;
  /// Builds one turn of the producer, whose values `mapping` has.
  void produce(ImplicitLocOpBuilder &b, const IRMapping &mapping) const;
  /// Replaces the copies by a wait before their readers, and a release after.
  /// Where the readers overlap, that is in the next iteration.
  void consume(RewriterBase &rewriter) const;

private:
  struct Turn {
    Value stage, phase;
  };
  Turn getTurn(ImplicitLocOpBuilder &b, Value count) const;
  Turn takeTurn(ImplicitLocOpBuilder &b) const;
  void releaseLate(ForOp loop, Value stage) const;
  enum Side { Full, Empty };
  Value getBarrier(ImplicitLocOpBuilder &b, Side side, Value stage) const;
  void release(ImplicitLocOpBuilder &b, Value stage) const;

  int64_t stages, clusterSize;
  SmallVector<Transfer, 0> transfers;
  Operation *firstReader = nullptr, *lastReader = nullptr;
  SmallVector<Ring> rings;
  Value barriers, counter;
};

/// If `loop` does nothing but add up products of what `channels` bring, lets
/// each iteration start its products before those of the last are done.
void overlapProducts(ForOp loop, ArrayRef<Channel> channels);

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_GPU_CHANNEL_H
