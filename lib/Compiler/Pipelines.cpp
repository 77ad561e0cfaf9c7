//===- Pipelines.cpp - The stages of compilation --------------------------===//

#include "TileIR/Compiler/Pipelines.h"

#include "TileIR/Conversion/Expansion.h"
#include "TileIR/Conversion/Passes.h"
#include "TileIR/Transforms/Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/SCF/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::tileir;

void tileir::buildImportStage(OpPassManager &pm,
                              const PipelineOptions &options) {
  pm.addPass(createNormalizeInputPass());
  pm.addPass(createBufferizePass());
  pm.addPass(createRequireSizesPass());
  // A script refers to the loops as they are written.
  if (options.chip.empty())
    pm.addPass(createExpandTilesPass(
        {.laidOutOnly = !options.reference && !options.schedule.empty()}));
  if (!options.reference) {
    pm.addPass(createImportPass({.fastMath = options.fastMath}));
    pm.addPass(createSimplifyPass());
  }
  pm.addPass(createLowerLayoutsPass({.tileLoops = true}));
}

void tileir::buildOptimizationStage(OpPassManager &pm,
                                    const PipelineOptions &options) {
  pm.addPass(createSchedulePass({.cpu = options.cpu,
                                 .chip = options.chip,
                                 .scriptPath = options.schedule,
                                 .printTo = options.printScheduleTo}));
  pm.addPass(createVerifyMarksPass());
  if (options.chip.empty()) {
    pm.addPass(createExpandTilesPass());
    pm.addPass(createDropGpuSpacesPass());
  }
  pm.addPass(createApplyLayoutTransformsPass({.tileLoops = true}));
  pm.addPass(createResolveGuardsPass());
  pm.addPass(createVectorizePass());
  // Which code is the host's, and must load nothing, is not settled yet.
  if (options.chip.empty()) {
    pm.addPass(createPromoteScalarsPass());
    pm.addPass(createInsertPrefetchesPass());
    pm.addPass(createApproximateMathPass());
  }
}

void tileir::buildKernelStage(OpPassManager &pm,
                              const PipelineOptions &options) {
  pm.addPass(createFormKernelsPass({.chip = options.chip}));
  pm.addPass(createStageOperandsPass({.chip = options.chip}));
  pm.addPass(createVersionKernelsPass({.chip = options.chip}));
  pm.addPass(createPipelineCopiesPass({.chip = options.chip}));
  pm.addPass(createInferLayoutsPass());
  pm.addPass(createStoreAsynchronouslyPass({.chip = options.chip}));
  pm.addPass(createPoolSharedMemoryPass({.chip = options.chip}));
  pm.addPass(createPlaceBarriersPass());
  pm.addPass(createLowerTilesPass({.chip = options.chip}));
  pm.addPass(createOutlineKernelsPass());
}

void tileir::buildLoopLoweringStage(OpPassManager &pm,
                                    const PipelineOptions &options) {
  // These find work only if the optimisation stage was left out.
  pm.addPass(createApplyLayoutTransformsPass());
  if (options.chip.empty())
    pm.addPass(createDropGpuSpacesPass());
  pm.addPass(createConvertLinalgToLoopsPass());
  pm.addPass(createLowerBucketizePass());
  pm.addPass(createLowerLoopsPass());
  pm.addPass(createForallToParallelLoopPass());
}

void tileir::buildLLVMLoweringStage(OpPassManager &pm,
                                    const PipelineOptions &options) {
  pm.addPass(createLowerVectorsPass());
  pm.addPass(memref::createExpandReallocPass());
  if (!options.reference)
    pm.addPass(createParallelToOpenMPPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createPlaceBuffersPass({.moveHeapBuffers = !options.reference}));
  addExpansionPasses(pm);
  pm.addPass(createMathToLibmPass());

  pm.addPass(createConvertToBranchesPass());
  pm.addPass(createConvertToLLVMPass());
  pm.addPass(createReconcileUnrealizedCastsPass());
  pm.addPass(createPropagateFailuresPass());
  pm.addPass(createTargetCpuPass({.cpu = options.cpu}));
  pm.addPass(createCheckConvertedPass());
}

void tileir::buildCpuFrontStages(OpPassManager &pm,
                                 const PipelineOptions &options) {
  buildImportStage(pm, options);
  if (!options.reference)
    buildOptimizationStage(pm, options);
  buildLoopLoweringStage(pm, options);
}

void tileir::buildCpuPipeline(OpPassManager &pm,
                              const PipelineOptions &options) {
  buildCpuFrontStages(pm, options);
  pm.addPass(createAddEntryPointsPass());
  buildLLVMLoweringStage(pm, options);
}

void tileir::buildGpuPipeline(OpPassManager &pm,
                              const PipelineOptions &options) {
  buildImportStage(pm, options);
  buildGpuStages(pm, options);
}

void tileir::buildGpuStages(OpPassManager &pm, const PipelineOptions &options) {
  buildOptimizationStage(pm, options);
  pm.addPass(memref::createExpandReallocPass());
  buildKernelStage(pm, options);
  buildLoopLoweringStage(pm, options);
  pm.addPass(createLowerAffinePass());
  pm.addPass(createCSEPass());
  pm.addPass(createConvertToNVVMPass({.chip = options.chip}));
  pm.addPass(createCheckConvertedPass({.gpu = true}));
}

namespace {
struct CommonOptions : mlir::detail::PassOptions {
  Option<bool> fastMath{
      *this, "fast-math",
      llvm::cl::desc("Allow floats to be reordered and approximated")};
  Option<std::string> schedule{
      *this, "schedule",
      llvm::cl::desc("A script to replace the automatic schedule")};
};

struct TextualOptions : CommonOptions {
  Option<std::string> cpu{*this, "cpu",
                          llvm::cl::desc("The processor; by default the host")};
};

struct TextualGpuOptions : CommonOptions {
  Option<std::string> chip{*this, "chip",
                           llvm::cl::desc("The GPU: sm_80 or sm_90a"),
                           llvm::cl::init("sm_80")};
};
} // namespace

static void registerPipeline(StringRef name, StringRef summary,
                             void (*build)(OpPassManager &,
                                           const PipelineOptions &)) {
  PassPipelineRegistration<TextualOptions>(
      name, summary, [build](OpPassManager &pm, const TextualOptions &given) {
        build(pm, {given.cpu, given.fastMath, given.schedule});
      });
}

static void registerGpuPipeline(StringRef name, StringRef summary,
                                void (*build)(OpPassManager &,
                                              const PipelineOptions &)) {
  PassPipelineRegistration<TextualGpuOptions>(
      name, summary,
      [build](OpPassManager &pm, const TextualGpuOptions &given) {
        build(pm, {.fastMath = given.fastMath,
                   .schedule = given.schedule,
                   .chip = given.chip});
      });
}

void tileir::registerTileIRPipelines() {
  registerPipeline("tile-cpu-pipeline",
                   "Compile for a CPU, down to the llvm dialect",
                   buildCpuPipeline);
  registerGpuPipeline("tile-gpu-pipeline",
                      "Compile for a GPU, down to the nvvm dialect",
                      buildGpuPipeline);
  registerGpuPipeline(
      "tile-kernel-stage",
      "Make GPU kernels of bound loops, and host code of the rest",
      buildKernelStage);
  registerPipeline("tile-import-stage",
                   "Turn any input into functions on memrefs",
                   buildImportStage);
  registerPipeline("tile-optimization-stage",
                   "Schedule loops, and expand their marks",
                   buildOptimizationStage);
  registerPipeline("tile-loop-lowering-stage",
                   "Leave only scf loops and strided memrefs",
                   buildLoopLoweringStage);
  registerPipeline("tile-llvm-lowering-stage",
                   "Lower scf and strided memrefs to the llvm dialect",
                   buildLLVMLoweringStage);
}
