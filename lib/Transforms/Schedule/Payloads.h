//===- Payloads.h - Between handles and the primitives ----------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_SCHEDULE_PAYLOADS_H
#define TILEIR_LIB_TRANSFORMS_SCHEDULE_PAYLOADS_H

#include "Legality.h"

#include "TileIR/Transforms/TransformOps.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::tileir::script {

inline ForOp asLoop(Payload payload) {
  return cast<ForOp>(cast<Operation *>(payload));
}

inline SmallVector<ForOp> asLoops(Operands payloads) {
  return llvm::map_to_vector(payloads, asLoop);
}

/// What the accesses in `loop` call a buffer. Behind `transform.tile.version`
/// they use a form of it that carries a promise.
inline Value asBuffer(Payload payload, ForOp loop) {
  SmallVector<Value> forms = {cast<Value>(payload)};
  for (size_t next = 0; next < forms.size(); ++next) {
    for (Operation *user : forms[next].getUsers()) {
      if (loop->isAncestor(user))
        return forms[next];
      if (isa<RestrictOp, memref::AssumeAlignmentOp>(user))
        forms.push_back(user->getResult(0));
    }
  }
  return forms.front();
}

inline llvm::Expected<Payloads> toPayloads(llvm::Error outcome) {
  if (outcome)
    return outcome;
  return Payloads();
}

inline Payloads toPayloads(Value buffer) { return {buffer}; }
inline Payloads toPayloads(ForOp loop) { return {loop.getOperation()}; }
inline Payloads toPayloads(LoopPair loops) {
  return {loops.outer.getOperation(), loops.inner.getOperation()};
}
inline Payloads toPayloads(ArrayRef<ForOp> loops) {
  Payloads payloads;
  for (ForOp loop : loops)
    payloads.push_back(loop.getOperation());
  return payloads;
}
inline Payloads toPayloads(const Tiling &tiling) {
  Payloads payloads = toPayloads(tiling.outer);
  payloads.append(toPayloads(tiling.inner));
  return payloads;
}
inline Payloads toPayloads(const Stage &stage) {
  Payloads payloads = {stage.buffer};
  payloads.append(toPayloads(stage.before));
  payloads.append(toPayloads(stage.after));
  return payloads;
}

template <typename Result>
llvm::Expected<Payloads> toPayloads(llvm::Expected<Result> outcome) {
  if (!outcome)
    return outcome.takeError();
  return toPayloads(*outcome);
}

} // namespace mlir::tileir::script

#endif // TILEIR_LIB_TRANSFORMS_SCHEDULE_PAYLOADS_H
