//===- KernelPasses.cpp - The passes that shape kernels -------------------===//

#include "TileIR/Transforms/GPU.h"
#include "TileIR/Transforms/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_FORMKERNELSPASS
#define GEN_PASS_DEF_STAGEOPERANDSPASS
#define GEN_PASS_DEF_VERSIONKERNELSPASS
#define GEN_PASS_DEF_PIPELINECOPIESPASS
#define GEN_PASS_DEF_INFERLAYOUTSPASS
#define GEN_PASS_DEF_STOREASYNCHRONOUSLYPASS
#define GEN_PASS_DEF_POOLSHAREDMEMORYPASS
#define GEN_PASS_DEF_PLACEBARRIERSPASS
#define GEN_PASS_DEF_OUTLINEKERNELSPASS
#include "TileIR/Transforms/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

/// Takes `step` on each kernel of `module`, until it fails.
static LogicalResult
onKernels(ModuleOp module,
          function_ref<LogicalResult(RewriterBase &, gpu::LaunchOp)> step) {
  IRRewriter rewriter(module);
  return success(llvm::all_of(
      collectOps<gpu::LaunchOp>(module),
      [&](gpu::LaunchOp kernel) { return succeeded(step(rewriter, kernel)); }));
}

/// Takes `step` on `module` or on each of its kernels, for the GPU `chip`.
template <typename Result, typename Op>
static LogicalResult onChip(ModuleOp module, StringRef chip,
                            Result (*step)(RewriterBase &, Op,
                                           const GpuTarget &)) {
  llvm::Expected<GpuTarget> target = GpuTarget::get(chip);
  if (!target)
    return emitError(module.getLoc(), llvm::toString(target.takeError()));
  if constexpr (std::is_same_v<Op, gpu::LaunchOp>) {
    return onKernels(module, [&](RewriterBase &rewriter, gpu::LaunchOp kernel) {
      if constexpr (std::is_void_v<Result>) {
        step(rewriter, kernel, *target);
        return success();
      } else {
        return step(rewriter, kernel, *target);
      }
    });
  } else {
    IRRewriter rewriter(module);
    return step(rewriter, module, *target);
  }
}

namespace {
struct FormKernelsPass : tileir::impl::FormKernelsPassBase<FormKernelsPass> {
  using Base::Base;
  void runOnOperation() override {
    if (failed(onChip(getOperation(), chip, formKernels)))
      signalPassFailure();
  }
};

struct StageOperandsPass
    : tileir::impl::StageOperandsPassBase<StageOperandsPass> {
  using Base::Base;
  void runOnOperation() override {
    if (failed(onChip(getOperation(), chip, stageOperands)))
      signalPassFailure();
  }
};

struct VersionKernelsPass
    : tileir::impl::VersionKernelsPassBase<VersionKernelsPass> {
  using Base::Base;
  void runOnOperation() override {
    if (failed(onChip(getOperation(), chip, versionOnAlignment)))
      signalPassFailure();
  }
};

struct PipelineCopiesPass
    : tileir::impl::PipelineCopiesPassBase<PipelineCopiesPass> {
  using Base::Base;
  void runOnOperation() override {
    if (failed(onChip(getOperation(), chip, pipelineCopies)))
      signalPassFailure();
  }
};

struct InferLayoutsPass : tileir::impl::InferLayoutsPassBase<InferLayoutsPass> {
  void runOnOperation() override {
    if (failed(onKernels(getOperation(), inferLayouts)))
      signalPassFailure();
  }
};

struct StoreAsynchronouslyPass
    : tileir::impl::StoreAsynchronouslyPassBase<StoreAsynchronouslyPass> {
  using Base::Base;
  void runOnOperation() override {
    if (failed(onChip(getOperation(), chip, storeAsynchronously)))
      signalPassFailure();
  }
};

struct PoolSharedMemoryPass
    : tileir::impl::PoolSharedMemoryPassBase<PoolSharedMemoryPass> {
  using Base::Base;
  void runOnOperation() override {
    if (failed(onChip(getOperation(), chip, poolSharedMemory)))
      signalPassFailure();
  }
};

struct PlaceBarriersPass
    : tileir::impl::PlaceBarriersPassBase<PlaceBarriersPass> {
  void runOnOperation() override {
    if (failed(onKernels(getOperation(), placeBarriers)))
      signalPassFailure();
  }
};

struct OutlineKernelsPass
    : tileir::impl::OutlineKernelsPassBase<OutlineKernelsPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    if (failed(outlineKernels(rewriter, getOperation())))
      signalPassFailure();
  }
};
} // namespace
