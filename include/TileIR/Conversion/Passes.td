//===- Passes.td - TileIR's lowering passes ----------------*- tablegen -*-===//

#ifndef TILEIR_CONVERSION_PASSES_TD
#define TILEIR_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def NormalizeInputPass : Pass<"tile-normalize-input", "ModuleOp"> {
  let summary = "Put rare input in common terms, and refuse what has none";
  let description = [{
    Rewrites what upstream lowers wrongly or not at all, such as vector
    contractions, parallel loops of no dimension, and affine maps as layouts.
    Calls that pass tiles are inlined. Nested modules, scalable vectors and tiles
    in ops that cannot take them are errors.
  }];
  let dependentDialects = ["arith::ArithDialect",
                           "bufferization::BufferizationDialect",
                           "layout::LayoutDialect", "tensor::TensorDialect",
                           "ub::UBDialect"];
}

def RequireSizesPass : Pass<"tile-require-sizes", "ModuleOp"> {
  let summary = "Test at entry that arguments' sizes suit the linalg ops";
  let description = [{
    Covers the ops that always run, and the dimensions that one loop indexes by
    itself. A mismatch fails with the status for a bad size.
  }];
  let dependentDialects = ["arith::ArithDialect", "cf::ControlFlowDialect",
                           "memref::MemRefDialect"];
}

def AddEntryPointsPass : Pass<"tile-add-entry-points", "ModuleOp"> {
  let summary = "Give each public function its C entry points";
  let description = [{
    Adds `_mlir_ciface_NAME` and `tileir_NAME`. Whatever else the module defines
    becomes private and takes the prefix `tile.`, so that it cannot be mistaken
    for a function of the C library.
  }];
  let options = [
    Option<"packed", "packed", "bool", "false",
           "Also add an entry point that takes one array of pointers">,
    Option<"gpu", "gpu", "bool", "false",
           "Whether kernels may rely on the alignment of what is allocated">
  ];
  let dependentDialects = ["arith::ArithDialect", "cf::ControlFlowDialect",
                           "LLVM::LLVMDialect", "memref::MemRefDialect",
                           "scf::SCFDialect", "ub::UBDialect",
                           "vector::VectorDialect"];
}

def LowerVectorsPass : Pass<"tile-lower-vectors"> {
  let summary = "Reduce vector ops to those that LLVM has";
  let dependentDialects = ["affine::AffineDialect", "arith::ArithDialect",
                           "memref::MemRefDialect", "scf::SCFDialect",
                           "ub::UBDialect", "vector::VectorDialect"];
}

def ParallelToOpenMPPass : Pass<"tile-parallel-to-openmp", "ModuleOp"> {
  let summary = "Run parallel loops on OpenMP threads";
  let description = [{
    Each outermost `scf.parallel` without reductions becomes a function that runs
    one thread's share, called from an `omp.parallel`. Shares are contiguous and
    equal; under `tile.balanced`, threads take one iteration at a time instead.
    Where run-time sizes leave little work, the caller runs the function alone.
  }];
  let dependentDialects = ["affine::AffineDialect", "arith::ArithDialect",
                           "LLVM::LLVMDialect", "memref::MemRefDialect",
                           "omp::OpenMPDialect"];
}

def PlaceBuffersPass : Pass<"tile-place-buffers", "ModuleOp"> {
  let summary = "Allocate buffers once, and keep stack frames small";
  let description = [{
    Small stack buffers move to their function's entry; large ones and those of
    run-time size move to the heap. A heap buffer of static size that is freed in
    the block that allocates it leaves its loops, and goes on the stack if small.
  }];
  let options = [
    Option<"moveHeapBuffers", "move-heap-buffers", "bool", "true",
           "Whether heap buffers may move too">
  ];
  let dependentDialects = ["memref::MemRefDialect"];
}

def ExpandMemRefOpsPass : Pass<"tile-expand-memref-ops"> {
  let summary = "Expand strided copies, DMA and atomics; check allocation sizes";
  let dependentDialects = ["arith::ArithDialect", "cf::ControlFlowDialect",
                           "scf::SCFDialect"];
}

def ExpandFloatsPass : Pass<"tile-expand-floats"> {
  let summary = "Compute bf16 and floats of up to eight bits in f32";
  let description = [{
    Each result is rounded to its own type, by integer ops that give the same
    bits on every processor.
  }];
  let dependentDialects = ["arith::ArithDialect", "math::MathDialect"];
}

def MathToLibmPass : Pass<"tile-math-to-libm", "ModuleOp"> {
  let summary = "Call libm for the math ops that are not exact";
  let description = [{
    Vectors take one call for each lane. LLVM is kept from folding the calls, as
    its results can differ from libm's in the last bit.
  }];
  let dependentDialects = ["arith::ArithDialect", "LLVM::LLVMDialect",
                           "vector::VectorDialect"];
}

def ConvertToBranchesPass : Pass<"tile-convert-to-branches"> {
  let summary = "Convert scf to cf, with switches on all 64 bits of an index";
  let dependentDialects = ["arith::ArithDialect", "cf::ControlFlowDialect"];
}

def ConvertToLLVMPass : Pass<"tile-convert-to-llvm", "ModuleOp"> {
  let summary = "Convert unstructured code to the llvm dialect";
  let description = [{
    Beyond upstream's conversions, keeps `llvm.noalias` on memref arguments,
    allows negative strides, and leaves assertions to `tile-propagate-failures`.
  }];
  let options = [
    Option<"keepSpaces", "keep-spaces", "bool", "false",
           "Whether memory spaces are address spaces, as on a GPU">
  ];
  let dependentDialects = ["LLVM::LLVMDialect"];
}

def PropagateFailuresPass : Pass<"tile-propagate-failures", "ModuleOp"> {
  let summary = "Carry failed allocations and assertions to the entry points";
  let description = [{
    A failure returns through every caller, and what the call had allocated is
    freed. Entry points that have a status return it; the others abort.
  }];
  let dependentDialects = ["LLVM::LLVMDialect"];
}

def TargetCpuPass : Pass<"tile-target-cpu", "ModuleOp"> {
  let summary = "Name the processor to compile for, and test for it at entry";
  let options = [
    Option<"cpu", "cpu", "std::string", "", "The processor; by default the host">
  ];
  let dependentDialects = ["LLVM::LLVMDialect"];
}

def LowerTilesPass : Pass<"tile-lower-tiles", "ModuleOp"> {
  let summary = "Turn the code of a GPU block into that of one thread";
  let description = [{
    A tile becomes the numbers that a thread holds of it. Its layout and that of
    memory choose each instruction: vectors, `cp.async`, `ldmatrix`, `stmatrix`,
    `mma.sync`, `wgmma` and shuffles. Barriers must have been placed.
  }];
  let options = [
    Option<"chip", "chip", "std::string", "\"sm_80\"", "The GPU: sm_80 or sm_90a">
  ];
  let dependentDialects = ["affine::AffineDialect", "LLVM::LLVMDialect",
                           "memref::MemRefDialect", "NVVM::NVVMDialect",
                           "scf::SCFDialect", "vector::VectorDialect"];
}

def ConvertToNVVMPass : Pass<"tile-convert-to-nvvm", "ModuleOp"> {
  let summary = "Lower GPU modules to the llvm and nvvm dialects";
  let description = [{
    The result needs no library: math functions are inlined, and what has no
    instruction and no approximation is an error. Kernels take a pointer for each
    memref, and those of its numbers that its type leaves open. Host code stays
    as it is.
  }];
  let options = [
    Option<"chip", "chip", "std::string", "", "The GPU, such as sm_90a">
  ];
}

def LowerLaunchesPass : Pass<"tile-lower-launches", "ModuleOp"> {
  let summary = "Turn the launches of host code into calls to the GPU runtime";
  let description = [{
    Comes after `tile-convert-to-nvvm`, and erases the GPU module: the runtime
    knows a kernel by its position there. `gpu.alloc` and `gpu.dealloc` become
    the heap's ops, which `tile-add-entry-points` understands.
  }];
  let dependentDialects = ["LLVM::LLVMDialect", "memref::MemRefDialect"];
}

def BindToStreamPass : Pass<"tile-bind-to-stream", "ModuleOp"> {
  let summary = "Give entry points a stream, and host code the GPU's heap";
  let description = [{
    Comes after `tile-lower-launches` and `tile-add-entry-points`. Allocations
    and copies become calls to the GPU runtime, in the stream's order.
  }];
  let options = [
    Option<"simulate", "simulate", "bool", "false",
           "Tell the simulator the extents of the arguments">
  ];
  let dependentDialects = ["arith::ArithDialect", "cf::ControlFlowDialect",
                           "LLVM::LLVMDialect", "memref::MemRefDialect",
                           "scf::SCFDialect"];
}

def CheckConvertedPass : Pass<"tile-check-converted", "ModuleOp"> {
  let summary = "Fail if anything is left that LLVM cannot take";
  let options = [
    Option<"gpu", "gpu", "bool", "false",
           "Expect GPU modules, and structured host code that launches them">
  ];
}

#endif // TILEIR_CONVERSION_PASSES_TD
