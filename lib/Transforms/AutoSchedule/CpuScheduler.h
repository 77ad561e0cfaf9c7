//===- CpuScheduler.h - The automatic CPU schedule --------------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_AUTOSCHEDULE_CPUSCHEDULER_H
#define TILEIR_LIB_TRANSFORMS_AUTOSCHEDULE_CPUSCHEDULER_H

#include "TilePlan.h"

#include "TileIR/Transforms/AutoSchedule.h"

namespace mlir::tileir {

/// Schedules nests that are in canonical form. Wherever `cores` is passed, it
/// is the number of threads that the nest may use: 1 inside a threaded loop.
class CpuScheduler {
public:
  CpuScheduler(ScriptWriter &script, const CpuTarget &target)
      : script(script), target(target) {}

  void scheduleBlock(Block *block, unsigned cores);

private:
  void scheduleNest(ForOp nest, unsigned cores);
  ForOp fuseShortRows(ForOp nest);
  void scheduleBand(ArrayRef<ForOp> band, unsigned cores);
  bool scheduleInStrips(ArrayRef<ForOp> band, unsigned cores);
  void scheduleDependent(ForOp loop, unsigned cores);
  bool tileInTime(ForOp time, unsigned cores);
  ForOp hoistIndependentLoops(ForOp nest);
  bool contractOnCopy(ArrayRef<ForOp> independent, unsigned cores);
  bool staggerRows(ForOp row);
  bool reduceOnThreads(ForOp loop, unsigned cores);
  void vectorizeReductions(ForOp loop);

  /// The loops that a plan makes of its band.
  struct Levels {
    SmallVector<ForOp> blocks, tiles, lockstep;
    SmallVector<ForOp> getAll() {
      return llvm::to_vector(llvm::concat<ForOp>(blocks, tiles, lockstep));
    }
  };
  void apply(const TilePlan &plan, unsigned cores);
  std::optional<Levels> splitIntoLevels(const TilePlan &plan);
  void blockReduction(Levels &levels, int64_t block);
  void pack(Operation *load, const Levels &levels);
  bool packConstant(Operation *load, const Levels &levels);
  void streamLargeOutputs(ForOp nest, const TilePlan &plan);
  void keepInRegisters(ForOp loop);
  void unrollForTransposes(ForOp vector);
  void unrollShortLoops(Block *block, double budget);
  void markThreads(ArrayRef<ForOp> loops, unsigned cores, bool isBalanced);

  ScriptWriter &script;
  const CpuTarget &target;
};

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_AUTOSCHEDULE_CPUSCHEDULER_H
