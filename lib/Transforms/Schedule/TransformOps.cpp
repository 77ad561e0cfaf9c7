//===- TransformOps.cpp - The schedule language ---------------------------===//

#include "TileIR/Transforms/TransformOps.h"

#include "Legality.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace mlir::tileir;
using namespace mlir::tileir::script;
using llvm::Expected;

static constexpr std::pair<StringLiteral, gpu::AddressSpace> kSpaceNames[] = {
    {"shared", gpu::AddressSpace::Workgroup},
    {"registers", gpu::AddressSpace::Private}};

static ParseResult parseMemorySpace(OpAsmParser &parser, Attribute &space) {
  for (auto [name, value] : kSpaceNames) {
    if (succeeded(parser.parseOptionalKeyword(name))) {
      parser.getContext()->loadDialect<gpu::GPUDialect>();
      space = gpu::AddressSpaceAttr::get(parser.getContext(), value);
      return success();
    }
  }
  return parser.parseAttribute(space);
}

static void printMemorySpace(OpAsmPrinter &printer, Operation *,
                             Attribute space) {
  if (auto gpuSpace = dyn_cast<gpu::AddressSpaceAttr>(space))
    for (auto [name, value] : kSpaceNames)
      if (gpuSpace.getValue() == value)
        return void(printer << name);
  printer << space;
}

// Left to itself, an `oilist` would read `[2]` as an array of attributes.
static ParseResult parseSeparators(OpAsmParser &parser,
                                   DenseI64ArrayAttr &separators) {
  return parser.parseCustomAttributeWithFallback(separators);
}

static void printSeparators(OpAsmPrinter &printer, Operation *,
                            DenseI64ArrayAttr separators) {
  separators.print(printer);
}

#define GET_OP_CLASSES
#include "TileIR/Transforms/TransformOps.cpp.inc"

static Payloads getPayloads(transform::TransformState &state, Value handle) {
  Payloads payloads;
  if (isa<transform::AnyValueType>(handle.getType()))
    llvm::append_range(payloads, state.getPayloadValues(handle));
  else
    llvm::append_range(payloads, state.getPayloadOps(handle));
  return payloads;
}

DiagnosedSilenceableFailure
script::applyStep(Operation *step, transform::TransformResults &results,
                  transform::TransformState &state,
                  function_ref<Expected<Payloads>(Operands)> take) {
  bool takesLoops =
      !isa<FunctionOp, LoopOp, BufferOp, VersionOp, ApplyLayoutsOp>(step);
  Payloads operands;
  for (auto [i, handle] : llvm::enumerate(step->getOperands())) {
    Payloads payloads = getPayloads(state, handle);
    if (payloads.size() != 1)
      return emitSilenceableFailure(step)
             << "handle " << i << " must stand for one loop or buffer, but "
             << (payloads.empty() ? "an earlier step replaced it, or made none"
                                  : "stands for several");
    if (auto *op = dyn_cast<Operation *>(payloads[0]))
      if (takesLoops && !isa<ForOp>(op))
        return emitSilenceableFailure(step)
               << "handle " << i << " stands for " << op->getName()
               << ", not for a tile.for";
    operands.push_back(payloads[0]);
  }

  Expected<Payloads> made = take(operands);
  if (!made) {
    Diagnostic diagnostic(step->getLoc(), DiagnosticSeverity::Error);
    diagnostic << step->getName() << " is refused: ";
    llvm::handleAllErrors(made.takeError(), [&](const Refusal &refusal) {
      refusal.describe(diagnostic);
    });
    return DiagnosedSilenceableFailure::silenceableFailure(
        std::move(diagnostic));
  }
  for (auto [result, payload] : llvm::zip_equal(step->getResults(), *made)) {
    if (!payload)
      results.set(result, ArrayRef<Operation *>());
    else if (auto buffer = dyn_cast<Value>(payload))
      results.setValues(result, {buffer});
    else
      results.set(result, {cast<Operation *>(payload)});
  }
  return DiagnosedSilenceableFailure::success();
}

void script::getStepEffects(
    Operation *step, SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  transform::onlyReadsHandle(step->getOpOperands(), effects);
  transform::producesHandle(step->getOpResults(), effects);
  transform::modifiesPayload(effects);
}
