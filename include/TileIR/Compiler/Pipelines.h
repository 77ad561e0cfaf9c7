//===- Pipelines.h - The stages of compilation ------------------*- C++ -*-===//

#ifndef TILEIR_COMPILER_PIPELINES_H
#define TILEIR_COMPILER_PIPELINES_H

#include <string>

namespace mlir {
class OpPassManager;
} // namespace mlir

namespace mlir::tileir {

struct PipelineOptions {
  /// See `CpuTarget::get`.
  std::string cpu;
  bool fastMath = false;
  /// The path of a script that replaces the automatic schedule.
  std::string schedule;
  /// Compile the loops as written, on one thread, as an oracle for the rest.
  bool reference = false;
  /// If not empty, the path to write the schedule's script to.
  std::string printScheduleTo;
  /// See `GpuTarget::get`. Empty for a CPU.
  std::string chip;
};

// The stages, in order. Each takes a pass manager for a module.

/// Any input to functions on memrefs.
void buildImportStage(OpPassManager &pm, const PipelineOptions &options);

/// Schedules the loops. The only stage that may be left out.
void buildOptimizationStage(OpPassManager &pm, const PipelineOptions &options);

/// For a GPU: makes kernels of the bound loops, down to the code of one thread,
/// and host code of the rest.
void buildKernelStage(OpPassManager &pm, const PipelineOptions &options);

/// Leaves only `scf` loops and strided memrefs. Signatures are final from here.
void buildLoopLoweringStage(OpPassManager &pm, const PipelineOptions &options);

// `tile-add-entry-points` comes here.

/// Leaves only the llvm and omp dialects, or fails.
void buildLLVMLoweringStage(OpPassManager &pm, const PipelineOptions &options);

/// The stages before `tile-add-entry-points`.
void buildCpuFrontStages(OpPassManager &pm, const PipelineOptions &options);

/// Every stage: `--tile-cpu-pipeline`.
void buildCpuPipeline(OpPassManager &pm, const PipelineOptions &options);

/// Every stage for a GPU: `--tile-gpu-pipeline`. Kernels end in the llvm and
/// nvvm dialects, and the host code that launches them in `scf` and `gpu`.
void buildGpuPipeline(OpPassManager &pm, const PipelineOptions &options);

/// The part of that which follows the import stage.
void buildGpuStages(OpPassManager &pm, const PipelineOptions &options);

void registerTileIRPipelines();

} // namespace mlir::tileir

#endif // TILEIR_COMPILER_PIPELINES_H
