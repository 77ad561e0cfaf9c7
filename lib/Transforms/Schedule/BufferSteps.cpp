//===- BufferSteps.cpp - The steps on buffers -----------------------------===//

#include "Payloads.h"

#include "TileIR/Transforms/Import.h"

using namespace mlir;
using namespace mlir::tileir;
using namespace mlir::tileir::script;
using llvm::Expected;

/// The buffer of a step whose first operands are a buffer and a loop.
static Value getStepBuffer(Operands operands) {
  return asBuffer(operands[0], asLoop(operands[1]));
}

Expected<Payloads> PrefetchOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(prefetch(rewriter, getStepBuffer(operands),
                             asLoop(operands[1]), getDistance()));
}

Expected<Payloads> StreamOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(
      stream(rewriter, getStepBuffer(operands), asLoop(operands[1])));
}

Expected<Payloads> PrivatizeOp::take(RewriterBase &rewriter,
                                     Operands operands) {
  return toPayloads(
      privatize(rewriter, getStepBuffer(operands), asLoop(operands[1])));
}

Expected<Payloads> ExpandOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(
      expand(rewriter, getStepBuffer(operands), asLoop(operands[1])));
}

Expected<Payloads> ComputeAtOp::take(RewriterBase &rewriter,
                                     Operands operands) {
  return toPayloads(
      computeAt(rewriter, getStepBuffer(operands), asLoop(operands[1])));
}

Expected<Payloads> InlineOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(inlineTemporary(rewriter, cast<Value>(operands[0])));
}

Expected<Payloads> CacheReadOp::take(RewriterBase &rewriter,
                                     Operands operands) {
  return toPayloads(cacheRead(rewriter, getStepBuffer(operands),
                              asLoop(operands[1]),
                              asLoops(operands.drop_front(2)), getOrdinal(),
                              {getSpaceAttr(), getLayoutAttr()}));
}

Expected<Payloads> PackConstantOp::take(RewriterBase &rewriter,
                                        Operands operands) {
  return toPayloads(packConstant(rewriter, getStepBuffer(operands),
                                 asLoop(operands[1]),
                                 asLoops(operands.drop_front(2))));
}

Expected<Payloads> CacheWriteOp::take(RewriterBase &rewriter,
                                      Operands operands) {
  return toPayloads(cacheWrite(
      rewriter, getStepBuffer(operands), asLoop(operands[1]),
      asLoops(operands.drop_front(2)), {getSpaceAttr(), getLayoutAttr()}));
}

Expected<Payloads> RFactorOp::take(RewriterBase &rewriter, Operands operands) {
  return toPayloads(rfactor(rewriter, getStepBuffer(operands),
                            asLoop(operands[1]),
                            asLoops(operands.drop_front(2))));
}

Expected<Payloads> TransformLayoutOp::take(RewriterBase &rewriter,
                                           Operands operands) {
  auto buffer = cast<Value>(operands[0]);
  Operation *scope =
      getLoop()
          ? cast<Operation *>(operands[1])
          : buffer.getParentRegion()->getParentOfType<FunctionOpInterface>();
  Expected<SmallVector<ForOp>> loops = transformLayout(
      rewriter, buffer, {getMap(), getPadAttr(), getSeparatorsAttr()},
      getKeepLoops() ? nullptr : scope);
  if (!loops)
    return loops.takeError();
  Payloads payloads = toPayloads(*loops);
  payloads.resize(getNumResults());
  return payloads;
}

LogicalResult
TransformLayoutOp::inferReturnTypes(MLIRContext *context,
                                    std::optional<Location>, Adaptor adaptor,
                                    SmallVectorImpl<Type> &types) {
  size_t count = 0;
  if (auto map = dyn_cast_or_null<AffineMapAttr>(adaptor.getMapAttr()))
    count = map.getValue().getNumResults();
  if (auto layout = dyn_cast_or_null<layout::MemoryAttr>(adaptor.getMapAttr()))
    count = IndexMap::getDigits(layout).getTargetShape().size();
  types.append(adaptor.getKeepLoops() ? 0 : count,
               transform::AnyOpType::get(context));
  return success();
}

Expected<Payloads> ApplyLayoutsOp::take(RewriterBase &rewriter,
                                        Operands operands) {
  auto *root = cast<Operation *>(operands[0]);
  auto module = dyn_cast<ModuleOp>(root);
  if (!module)
    return refuse(root, "signatures change, so this needs the whole module");
  splitLoopsAtLayouts(rewriter, module);
  if (failed(applyLayoutTransforms(rewriter, module, CopyLoops::Tile)))
    return refuse(root, "a layout transform cannot be applied");
  module.walk(assignNames);
  return Payloads();
}
