//===- CheckConverted.cpp - Refusing half-converted code ------------------===//

#include "TileIR/Conversion/Lowering.h"
#include "TileIR/Conversion/Passes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_CHECKCONVERTEDPASS
#include "TileIR/Conversion/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

static LogicalResult refuse(Operation *op) {
  InFlightDiagnostic error = emitError(op->getLoc(), "cannot compile '")
                             << op->getName() << "'";
  if (op->getNumOperands() + op->getNumResults() > 0)
    error << " of type "
          << FunctionType::get(op->getContext(), op->getOperandTypes(),
                               op->getResultTypes());
  return error;
}

LogicalResult tileir::checkConverted(ModuleOp module) {
  // A cast is only the trace of some other op, if there is one to blame.
  Operation *culprit = nullptr;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op == module || isa_and_present<LLVM::LLVMDialect, omp::OpenMPDialect>(
                            op->getDialect()))
      return WalkResult::advance();
    culprit = op;
    return isa<UnrealizedConversionCastOp>(op) ? WalkResult::advance()
                                               : WalkResult::interrupt();
  });
  return culprit ? refuse(culprit) : success();
}

namespace {
struct CheckConvertedPass
    : tileir::impl::CheckConvertedPassBase<CheckConvertedPass> {
  void runOnOperation() override {
    if (failed(checkConverted(getOperation())))
      signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace
