//===- TileSteps.cpp - Steps towards tiles --------------------------------===//

#include "Payloads.h"

using namespace mlir;
using namespace mlir::tileir;
using namespace mlir::tileir::script;
using llvm::Expected;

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
