//===- Canonical.cpp - One form for each computation ----------------------===//

#include "Canonical.h"
#include "Model.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tileir;

/// Whether the scheduler can take on `function` in reasonable time, and nobody
/// has scheduled it yet.
static bool isOpenToScheduling(func::FuncOp function) {
  constexpr size_t maxDepth = 16, maxAccesses = 512;
  bool hasLoop = false;
  WalkResult result = function.walk([&](ForOp loop) {
    hasLoop = true;
    size_t depth = getEnclosingLoops(loop).size();
    return loop.getKind() != LoopKind::Serial || depth >= maxDepth ||
                   !hasModestNumbers(IndexExpr::of(loop.getExtent())) ||
                   (depth == 0 && collectAccesses(loop).size() > maxAccesses)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  return hasLoop && !result.wasInterrupted();
}

SmallVector<Block *> tileir::startSchedule(ScriptWriter &script,
                                           func::FuncOp function) {
  if (!isOpenToScheduling(function))
    return {};
  script.enter(function);
  SmallVector<Block *> blocks(llvm::make_pointer_range(function.getBody()));
  if (needsVersion(function) && script.version())
    blocks = {(*function.getOps<scf::IfOp>().begin()).thenBlock()};
  return blocks;
}

SmallVector<Block *> tileir::makeCanonical(ScriptWriter &script,
                                           func::FuncOp function,
                                           int64_t cacheBytes) {
  SmallVector<Block *> blocks = startSchedule(script, function);
  for (Block *block : blocks) {
    privatizeTemporaries(script, block);
    separateNests(script, block, cacheBytes);
    joinNests(script, block, cacheBytes);
  }
  return blocks;
}
