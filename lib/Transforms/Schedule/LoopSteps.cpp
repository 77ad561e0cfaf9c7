//===- LoopSteps.cpp - The steps on loops ---------------------------------===//

#include "Payloads.h"

using namespace mlir;
using namespace mlir::tileir;
using namespace mlir::tileir::script;
using llvm::Expected;

Expected<Payloads> SplitOp::take(RewriterBase &rewriter, Operands operands) {
  ForOp loop = asLoop(operands[0]);
  return toPayloads(getFactor() ? split(rewriter, loop, *getFactor())
                                : splitIntoParts(rewriter, loop, *getParts()));
}

LogicalResult SplitOp::verify() {
  if (getFactor().has_value() == getParts().has_value())
    return emitOpError("needs either a factor or a number of parts");
  return success();
}

Expected<Payloads> TileOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(tileLoops(rewriter, asLoops(operands), getSizes()));
}

LogicalResult TileOp::inferReturnTypes(MLIRContext *context,
                                       std::optional<Location>, Adaptor adaptor,
                                       SmallVectorImpl<Type> &types) {
  types.append(2 * adaptor.getLoops().size(),
               transform::AnyOpType::get(context));
  return success();
}

LogicalResult TileOp::verify() {
  if (getLoops().empty() || getLoops().size() != getSizes().size())
    return emitOpError("needs some loops, and a size for each");
  return success();
}

Expected<Payloads> FuseOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(fuse(rewriter, asLoop(operands[0]), asLoop(operands[1])));
}

Expected<Payloads> ShiftOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(shift(rewriter, asLoop(operands[0]), getDistance()));
}

Expected<Payloads> SkewOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(
      skew(rewriter, asLoop(operands[0]), asLoop(operands[1]), getFactor()));
}

Expected<Payloads> ReorderOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(reorder(rewriter, asLoops(operands)));
}

Expected<Payloads> DistributeOp::take(RewriterBase &rewriter,
                                      Operands operands) {
  return toPayloads(distribute(rewriter, asLoop(operands[0]), getPosition()));
}

Expected<Payloads> MergeOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(merge(rewriter, asLoop(operands[1]), asLoop(operands[0])));
}

Expected<Payloads> UnrollOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(mark(rewriter, asLoop(operands[0]), LoopKind::Unrolled));
}

Expected<Payloads> InterleaveOp::take(RewriterBase &rewriter,
                                      Operands operands) {
  return toPayloads(mark(rewriter, asLoop(operands[0]), LoopKind::Interleaved));
}

Expected<Payloads> VectorizeOp::take(RewriterBase &rewriter,
                                     Operands operands) {
  return toPayloads(mark(rewriter, asLoop(operands[0]), LoopKind::Vector));
}

Expected<Payloads> ParallelOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(
      mark(rewriter, asLoop(operands[0]),
           getBalanced() ? LoopKind::Balanced : LoopKind::Parallel));
}

Expected<Payloads> BindOp::take(RewriterBase &rewriter, Operands operands) {
  if (getAxis() < LoopKind::BlockX)
    return refuse(*this, "the axes are block_x to thread_z, cluster and warp");
  return toPayloads(mark(rewriter, asLoop(operands[0]), getAxis()));
}

Expected<Payloads> VersionOp::take(RewriterBase &rewriter, Operands operands) {
  auto *root = cast<Operation *>(operands[0]);
  if (getAtLeast() || getExactly() || getMultipleOf() || getBuffer()) {
    auto loop = dyn_cast<ForOp>(root);
    if (!loop)
      return refuse(root, "a test of size or alignment needs a loop");
    return toPayloads(
        version(rewriter, loop,
                {getAtLeast(), getExactly(), getMultipleOf(),
                 getBuffer() ? asBuffer(operands[1], loop) : Value(),
                 int64_t(getAlignment().value_or(1))}));
  }
  if (isa<ForOp>(root))
    return refuse(root, "a loop needs a size or an alignment to test for");
  SmallVector<func::FuncOp> functions;
  root->walk([&](func::FuncOp function) {
    if (!function.isExternal())
      functions.push_back(function);
  });
  for (func::FuncOp function : functions)
    if (llvm::Error refusal = version(rewriter, function))
      return refusal;
  return Payloads();
}
