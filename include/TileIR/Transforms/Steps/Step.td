//===- Step.td - What all steps share ----------------------*- tablegen -*-===//

#ifndef TILEIR_TRANSFORMS_STEPS_STEP_TD
#define TILEIR_TRANSFORMS_STEPS_STEP_TD

include "mlir/Dialect/Transform/IR/TransformDialect.td"
include "mlir/Dialect/Transform/IR/TransformTypes.td"
include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "TileIR/Dialect/Tile/TileEnums.td"

// Each handle stands for one op or one buffer. A step only reads its handles:
// those of loops that it replaces become empty, and all others stay valid.
class Step<string mnemonic, list<Trait> traits = []>
    : Op<Transform_Dialect, "tile." # mnemonic,
         traits # [TransformOpInterface, MemoryEffectsOpInterface]> {
  let cppNamespace = "::mlir::tileir::script";
  let extraClassDeclaration = [{
    /// Does the step to the payload of its operands.
    ::llvm::Expected<Payloads> take(RewriterBase &rewriter, Operands operands);

    DiagnosedSilenceableFailure apply(transform::TransformRewriter &rewriter,
                                      transform::TransformResults &results,
                                      transform::TransformState &state) {
      return applyStep(*this, results, state, [&](Operands operands) {
        return take(rewriter, operands);
      });
    }
    void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
      getStepEffects(*this, effects);
    }
  }];
}

defvar Handle = Transform_AnyOpType;
defvar Buffer = Transform_AnyValue;

#endif // TILEIR_TRANSFORMS_STEPS_STEP_TD
