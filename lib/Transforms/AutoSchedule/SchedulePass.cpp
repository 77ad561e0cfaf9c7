//===- SchedulePass.cpp - Applying a schedule -----------------------------===//

#include "TileIR/Transforms/AutoSchedule.h"
#include "TileIR/Transforms/Import.h"
#include "TileIR/Transforms/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/Dialect/Transform/Transforms/TransformInterpreterUtils.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_SCHEDULEPASS
#define GEN_PASS_DEF_VERIFYMARKSPASS
#include "TileIR/Transforms/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

static void removeNames(ModuleOp module) {
  module.walk([](Operation *op) {
    op->removeAttr(TileDialect::kNameAttr);
    if (auto function = dyn_cast<FunctionOpInterface>(op))
      for (unsigned i = 0; i < function.getNumArguments(); ++i)
        function.removeArgAttr(i, TileDialect::kNameAttr);
  });
}

namespace {
struct SchedulePass : tileir::impl::SchedulePassBase<SchedulePass> {
  using Base::Base;

  /// Parsing may load dialects, which is not allowed once passes run.
  LogicalResult initialize(MLIRContext *context) override {
    if (scriptPath.empty())
      return success();
    auto file = llvm::MemoryBuffer::getFile(scriptPath);
    if (!file)
      return emitError(UnknownLoc::get(context))
             << "cannot read '" << scriptPath
             << "': " << file.getError().message();
    StringRef text = (*file)->getBuffer();
    text.consume_front("\xEF\xBB\xBF");
    given = std::make_shared<OwningOpRef<ModuleOp>>(
        parseSourceString<ModuleOp>(text, context, scriptPath));
    return success(!!*given);
  }

  void runOnOperation() override {
    getOperation().walk(assignNames);
    if (failed(given ? applyGiven() : applyAutomatic()))
      return signalPassFailure();
    removeNames(getOperation());
  }

  LogicalResult applyGiven() {
    ModuleOp script = given->get();
    auto entry = script.lookupSymbol<transform::NamedSequenceOp>(
        transform::TransformDialect::kTransformEntryPointSymbolName);
    if (!entry)
      return emitError(script.getLoc(),
                       "the schedule has no transform.named_sequence "
                       "@__transform_main");
    if (failed(transform::applyTransformNamedSequence(
            getOperation(), entry, script, transform::TransformOptions())))
      return failure();
    return print(script);
  }

  LogicalResult applyAutomatic() {
    return chip.empty() ? applyAutomatic(CpuTarget::get(cpu), scheduleForCpu)
                        : applyAutomatic(GpuTarget::get(chip), scheduleForGpu);
  }

  template <typename Target, typename Scheduler>
  LogicalResult applyAutomatic(llvm::Expected<Target> target,
                               Scheduler schedule) {
    if (!target)
      return emitError(getOperation().getLoc(),
                       llvm::toString(target.takeError()));
    ScriptWriter writer(&getContext());
    // The schedulers choose by strides, so they need the physical ones. Marks
    // that were written by hand are easier to verify on logical subscripts.
    bool hasMarks = false;
    getOperation().walk(
        [&](ForOp loop) { hasMarks |= loop.getKind() != LoopKind::Serial; });
    if (!hasMarks && hasLayoutRequests(getOperation()) &&
        !writer.applyLayouts(getOperation()))
      return failure();
    for (auto function : getOperation().getOps<func::FuncOp>())
      schedule(writer, function, *target);
    return print(*std::move(writer).finish());
  }

  LogicalResult print(ModuleOp script) {
    if (printTo.empty())
      return success();
    llvm::Error error = llvm::writeToOutput(printTo, [&](raw_ostream &os) {
      script->print(os);
      return llvm::Error::success();
    });
    if (error)
      return emitError(getOperation().getLoc(),
                       llvm::toString(std::move(error)));
    return success();
  }

  std::shared_ptr<OwningOpRef<ModuleOp>> given;
};

struct VerifyMarksPass : tileir::impl::VerifyMarksPassBase<VerifyMarksPass> {
  void runOnOperation() override {
    markAllAnalysesPreserved();
    getOperation()->walk([&](ForOp loop) {
      llvm::handleAllErrors(
          checkKind(loop, loop.getKind()), [&](const Refusal &refusal) {
            InFlightDiagnostic error = emitError(loop.getLoc());
            error << "this loop can't be of kind '"
                  << stringifyLoopKind(loop.getKind()) << "': ";
            refusal.describe(*error.getUnderlyingDiagnostic());
            signalPassFailure();
          });
    });
  }
};
} // namespace
