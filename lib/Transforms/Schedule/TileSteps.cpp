//===- TileSteps.cpp - Steps towards tiles --------------------------------===//

#include "TileIR/Transforms/Schedule.h"
#include "TileIR/Transforms/TransformOps.h"

using namespace mlir;
using namespace mlir::tileir;
using namespace mlir::tileir::script;
using llvm::Expected;

static ForOp asLoop(Payload payload) {
  return cast<ForOp>(cast<Operation *>(payload));
}

static SmallVector<ForOp> asLoops(Operands payloads) {
  return llvm::map_to_vector(payloads, asLoop);
}

static Expected<Payloads> toPayloads(llvm::Error outcome) {
  if (outcome)
    return outcome;
  return Payloads();
}

Expected<Payloads> LiftOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(lift(rewriter, asLoops(operands), getTf32()));
}

Expected<Payloads> PipelineOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(
      hint(rewriter, asLoop(operands[0]), LoopHint::Stages, getCount()));
}

Expected<Payloads> WarpsOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(
      hint(rewriter, asLoop(operands[0]), LoopHint::Warps, getCount()));
}

Expected<Payloads> PersistOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(
      hint(rewriter, asLoop(operands[0]), LoopHint::Persistent, getCount()));
}
