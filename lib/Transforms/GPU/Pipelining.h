//===- Pipelining.h - Copies that run ahead ---------------------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_GPU_PIPELINING_H
#define TILEIR_LIB_TRANSFORMS_GPU_PIPELINING_H

#include "TileIR/Transforms/GPU.h"

#include "mlir/IR/IRMapping.h"

namespace mlir::tileir {

/// A copy whose target is only read, and only later in the copy's block. Each
/// run of it can then have a buffer of its own.
struct StagedCopy {
  /// Nothing unless the copy is such, and could run at any time during one run
  /// of `scope`: nothing there changes its source or computes its window but
  /// plain arithmetic on loop variables.
  static std::optional<StagedCopy> get(CopyOp copy, Operation *scope);

  CopyOp copy;
  /// The first and last op of the copy's block that read the target.
  Operation *firstReader, *lastReader;
};

/// Whether `values` can be computed without running the rest of `scope`.
bool areComputableAhead(ValueRange values, Operation *scope);

/// Buffers for `stages` runs of a copy. Whoever makes a ring also orders all
/// accesses to it, so `placeBarriers` leaves them alone.
class Ring {
public:
  Ring(ImplicitLocOpBuilder &b, Value model, int64_t stages);

  /// The buffer with the number `stage`, an index.
  Value get(ImplicitLocOpBuilder &b, Value stage) const;

  static int64_t getBytes(Value model, int64_t stages);

private:
  Type type;
  int64_t stageBytes;
  Value bytes;
};

/// Erases `copy` and its target, whose readers use `buffer` instead.
void replaceCopy(RewriterBase &rewriter, CopyOp copy, Value buffer);

/// Gives the copies that TMA can make to a producer warp, if some loop with
/// stages has one.
void addProducer(RewriterBase &rewriter, gpu::LaunchOp kernel,
                 const GpuTarget &target);

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_GPU_PIPELINING_H
