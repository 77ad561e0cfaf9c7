//===- AutoSchedule.h - Schedules that nobody wrote -------------*- C++ -*-===//
//
// A scheduler only chooses. All that it does to the code, it does by taking
// steps of the schedule language, so its script replays to the same code.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_TRANSFORMS_AUTOSCHEDULE_H
#define TILEIR_TRANSFORMS_AUTOSCHEDULE_H

#include "TileIR/Target/CpuTarget.h"
#include "TileIR/Target/GpuTarget.h"
#include "TileIR/Transforms/Schedule.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace mlir::tileir {

/// Takes steps on one function at a time, and writes them down. A step that is
/// refused leaves no trace, and gives false, null or nothing.
class ScriptWriter : RewriterBase::Listener {
public:
  explicit ScriptWriter(MLIRContext *context);

  /// Turns to `function`, whose loops and buffers must have unique names.
  void enter(func::FuncOp function);
  /// The script of all steps so far.
  OwningOpRef<ModuleOp> finish() &&;

  /// Never refused for an unmarked loop in memory form.
  LoopPair split(ForOp loop, int64_t factor);
  bool splitIntoParts(ForOp loop, int64_t parts);
  bool tile(ArrayRef<ForOp> loops, ArrayRef<int64_t> sizes);
  ForOp fuse(ForOp outer, ForOp inner);
  bool shift(ForOp loop, int64_t distance);
  bool skew(ForOp inner, ForOp outer, int64_t factor);
  bool reorder(ArrayRef<ForOp> loops);
  ForOp distribute(ForOp loop, int64_t position);
  bool merge(ForOp first, ForOp second);
  bool mark(ForOp loop, LoopKind kind);
  bool stream(Value buffer, ForOp loop);
  bool lift(ArrayRef<ForOp> loops);
  bool hint(ForOp loop, LoopHint hint, int64_t value);
  bool prefetch(Value buffer, ForOp loop, int64_t distance);
  Value privatize(Value buffer, ForOp loop);
  Value expand(Value buffer, ForOp loop);
  Value computeAt(Value buffer, ForOp loop);
  bool inlineTemporary(Value buffer);
  std::optional<Stage> cacheRead(Operation *load, ForOp loop,
                                 ArrayRef<ForOp> along, CachePlace place = {});
  Value packConstant(Value buffer, ForOp loop, ArrayRef<ForOp> along);
  std::optional<Stage> cacheWrite(Value buffer, ForOp loop,
                                  ArrayRef<ForOp> along = {},
                                  CachePlace place = {});
  std::optional<Stage> rfactor(Value buffer, ForOp loop, ArrayRef<ForOp> along);
  bool version();
  bool version(ForOp loop, const VersionTest &test);
  /// Follows the layout in `loop`, or in the producer if that is null.
  bool transformLayout(Value buffer, const LayoutRequest &request, ForOp loop,
                       bool keepsLoops);
  /// To be taken first. Reports its errors.
  bool applyLayouts(ModuleOp module);

private:
  using Payload = llvm::PointerUnion<Operation *, Value>;
  void notifyOperationErased(Operation *op) override;
  void bind(Value handle, Payload payload);
  Value getHandle(ForOp loop);
  Value getHandle(Value buffer);
  SmallVector<Value> getHandles(ArrayRef<ForOp> loops);
  template <typename Step>
  std::optional<SmallVector<Payload>> take(Step step);

  IRRewriter rewriter;
  ImplicitLocOpBuilder builder;
  OwningOpRef<ModuleOp> script;
  Value root, function;
  DenseMap<Payload, Value> handles;
  DenseMap<Value, Payload> payloads;
};

/// Schedules `function` for the vectors, caches and cores of `target`. Nests
/// that already have marks stay as they are.
void scheduleForCpu(ScriptWriter &script, func::FuncOp function,
                    const CpuTarget &target);

/// Lifts the nests of `function` to tiles for the blocks of `target`, or binds
/// them to its threads, unless some loop has a mark already.
void scheduleForGpu(ScriptWriter &script, func::FuncOp function,
                    const GpuTarget &target);

} // namespace mlir::tileir

#endif // TILEIR_TRANSFORMS_AUTOSCHEDULE_H
