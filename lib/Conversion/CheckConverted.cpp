//===- CheckConverted.cpp - Refusing half-converted code ------------------===//

#include "TileIR/Conversion/Lowering.h"
#include "TileIR/Conversion/NVVM.h"
#include "TileIR/Conversion/Passes.h"
#include "TileIR/Dialect/Tile/TileOps.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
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

static LogicalResult check(ModuleOp module,
                           function_ref<bool(Operation *)> isConverted) {
  // A cast is only the trace of some other op, if there is one to blame.
  Operation *culprit = nullptr;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op == module || isConverted(op))
      return WalkResult::advance();
    culprit = op;
    return isa<UnrealizedConversionCastOp>(op) ? WalkResult::advance()
                                               : WalkResult::interrupt();
  });
  return culprit ? refuse(culprit) : success();
}

LogicalResult tileir::checkConverted(ModuleOp module) {
  return check(module, [](Operation *op) {
    return isa_and_present<LLVM::LLVMDialect, omp::OpenMPDialect>(
        op->getDialect());
  });
}

LogicalResult tileir::checkConvertedForGpu(ModuleOp module) {
  return check(module, [](Operation *op) {
    StringRef dialect = op->getName().getDialectNamespace();
    if (op->getParentOfType<gpu::GPUModuleOp>())
      return dialect == "llvm" || dialect == "nvvm";
    return llvm::is_contained({"arith", "cf", "func", "index", "math", "memref",
                               "scf", "ub", "vector"},
                              dialect) ||
           isa<gpu::AllocOp, gpu::DeallocOp, gpu::GPUModuleOp,
               gpu::LaunchFuncOp, gpu::MemcpyOp, MultiprocessorsOp,
               TensorMapOp>(op);
  });
}

namespace {
struct CheckConvertedPass
    : tileir::impl::CheckConvertedPassBase<CheckConvertedPass> {
  using Base::Base;
  void runOnOperation() override {
    if (failed(gpu ? checkConvertedForGpu(getOperation())
                   : checkConverted(getOperation())))
      signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace
