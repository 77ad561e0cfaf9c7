//===- TransformOps.h - The schedule language -------------------*- C++ -*-===//

#ifndef TILEIR_TRANSFORMS_TRANSFORMOPS_H
#define TILEIR_TRANSFORMS_TRANSFORMOPS_H

#include "TileIR/Dialect/Tile/TileOps.h"

#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/Dialect/Transform/IR/TransformTypes.h"
#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "llvm/Support/Error.h"

namespace mlir::tileir {

/// Adds the `transform.tile` ops to the Transform dialect.
void registerTransformOps(DialectRegistry &registry);

namespace script {

/// What one handle stands for: an op or a buffer.
using Payload = llvm::PointerUnion<Operation *, Value>;
using Payloads = SmallVector<Payload>;
using Operands = ArrayRef<Payload>;

/// Calls `take` on the payload of `step`, and reports a refusal.
DiagnosedSilenceableFailure
applyStep(Operation *step, transform::TransformResults &results,
          transform::TransformState &state,
          function_ref<llvm::Expected<Payloads>(Operands)> take);

void getStepEffects(Operation *step,
                    SmallVectorImpl<MemoryEffects::EffectInstance> &effects);

/// The name by which `transform.tile.buffer` finds `buffer`, if there is one.
std::optional<std::string> getBufferName(Value buffer);

} // namespace script
} // namespace mlir::tileir

#define GET_OP_CLASSES
#include "TileIR/Transforms/TransformOps.h.inc"

#endif // TILEIR_TRANSFORMS_TRANSFORMOPS_H
