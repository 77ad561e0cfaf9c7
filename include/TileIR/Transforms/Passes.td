//===- Passes.td - TileIR's transformation passes ----------*- tablegen -*-===//

#ifndef TILEIR_TRANSFORMS_PASSES_TD
#define TILEIR_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

//===----------------------------------------------------------------------===//
// Import
//===----------------------------------------------------------------------===//

def BufferizePass : Pass<"tile-bufferize", "ModuleOp"> {
  let summary = "Fuse ops on tensors, then give the tensors buffers";
  let description = [{
    Elementwise ops are fused into their consumers, unless that would compute an
    element twice or add work to a contraction. Tensors then become dense,
    row-major memrefs:

    - A tensor argument is never written. It is marked `llvm.noalias` if all the
      function's memref arguments are.
    - A returned tensor is a fresh allocation, which the caller frees. The same
      is expected of external functions.
    - Temporaries are freed. Memrefs that were there before keep their own
      allocations and deallocations.

    Functions without tensors are left as they are.
  }];
}

def ImportPass : Pass<"tile-import", "ModuleOp"> {
  let summary = "Turn linalg, affine and scf loops into tile loops";
  let description = [{
    Gives schedules one form to work on. Loops become `tile.for`, from 0 in
    steps of 1; the scalars that they carried become rank-0 buffers; bounds that
    depend on outer loops, and conditions on loop variables, become guards.
    Accesses go past subviews, small functions that loops call are inlined, and
    each loop and buffer gets a `tile.name`. Whatever has no such form, such as
    `scf.while`, stays as it is.
  }];
  let options = [
    Option<"fastMath", "fast-math", "bool", "false",
           "Put reassoc, contract, afn, arcp and nsz on every float op">
  ];
  let dependentDialects = ["affine::AffineDialect", "arith::ArithDialect",
                           "linalg::LinalgDialect", "memref::MemRefDialect",
                           "scf::SCFDialect", "TileDialect",
                           "vector::VectorDialect"];
}

//===----------------------------------------------------------------------===//
// Simplification
//===----------------------------------------------------------------------===//

def SimplifyPass : Pass<"tile-simplify"> {
  let summary = "Rewrite integer and min/max expressions to cheaper ones";
  let description = [{
    Works on `arith` ops and affine maps, with what loops, conditions, overflow
    flags and value ranges tell. Folds the branches that these decide, and
    erases what is dead or duplicate. It never adds to the number of ops, and a
    second run changes nothing.
  }];
  let dependentDialects = ["arith::ArithDialect"];
}

//===----------------------------------------------------------------------===//
// Memory analyses and promotion
//===----------------------------------------------------------------------===//

def PrintBoundsPass : Pass<"tile-print-bounds"> {
  let summary = "Print the boxes of each buffer that code reads and writes";
  let description = [{
    Writes a line of JSON to stdout for each function, for each op with a
    `tile.scope` attribute, and for the body of each such loop.
  }];
}

def PrintDependencesPass : Pass<"tile-print-dependences"> {
  let summary = "Print the accesses of each function and their dependences";
  let description = [{
    Writes a line of JSON to stdout for each function: the buffers that it reads
    and writes, the normal form of each access, and every dependence with the
    loop that carries it.
  }];
}

def LowerBucketizePass : Pass<"tile-lower-bucketize"> {
  let summary = "Turn tile.bucketize into a binary search";
  let dependentDialects = ["arith::ArithDialect", "memref::MemRefDialect",
                           "scf::SCFDialect"];
}

def PromoteScalarsPass : Pass<"tile-promote-scalars"> {
  let summary = "Keep memory elements and vectors in SSA values";
  let description = [{
    Where an element's subscripts do not change and nothing else may write it,
    its loads become SSA values, carried through loops and branches. Where
    nothing else may read it either, one store at the end replaces the rest.
    No path gains a store, or an access that could be out of bounds.
  }];
  let dependentDialects = ["affine::AffineDialect", "arith::ArithDialect",
                           "memref::MemRefDialect", "scf::SCFDialect",
                           "ub::UBDialect", "vector::VectorDialect"];
}

//===----------------------------------------------------------------------===//
// Layouts
//===----------------------------------------------------------------------===//

def LowerLayoutsPass : Pass<"tile-lower-layouts", "::mlir::ModuleOp"> {
  let summary = "Turn laid-out memrefs into flat ones and index arithmetic";
  let description = [{
    Each memref with a `#layout.memory` becomes the array that holds it: of the
    layout's span, and of bytes if its elements are narrower. That includes
    arguments, results and globals, so callers pass the physical array. Holes
    in an allocation that is returned or passed on are zero.

    Views and `layout.apply` become `affine.apply`, and an XOR for a swizzle.
    Copies become loops over the widest vectors that both layouts allow.

    `linalg` ops become loops, and vector transfers single elements unless the
    layout is strided. Any other op, such as `memref.subview`, is given a
    builtin strided view if the layout is one, and is an error if not.
  }];
  let options = [
    Option<"tileLoops", "tile-loops", "bool", "false",
           "Build copies from tile.for, for a scheduler, and not from scf.for">
  ];
  let dependentDialects = ["affine::AffineDialect", "arith::ArithDialect",
                           "memref::MemRefDialect", "scf::SCFDialect",
                           "TileDialect", "ub::UBDialect",
                           "vector::VectorDialect"];
}

def ApplyLayoutTransformsPass
    : Pass<"tile-apply-layout-transforms", "::mlir::ModuleOp"> {
  let summary = "Give buffers with a layout transform their physical shape";
  let description = [{
    Each argument and allocation with a `tile.layout_transform` gets the shape
    that its map and `tile.axis_separators` give, and so does all that it is
    handed to. Callers pass the physical array. A function that is called with
    other layouts than its own is copied for them.

    Subscripts go through the map, without the divisions that the loops around
    them make needless. `linalg` ops, copies and vector accesses become loops
    over elements. The holes of an argument that is written, and of an
    allocation that is handed on, get the `tile.pad_value`.
  }];
  let options = [
    Option<"tileLoops", "tile-loops", "bool", "false",
           "Build copies and padding from tile.for, and not from scf.for">
  ];
  let dependentDialects = ["affine::AffineDialect", "arith::ArithDialect",
                           "layout::LayoutDialect", "memref::MemRefDialect",
                           "scf::SCFDialect", "TileDialect", "ub::UBDialect",
                           "vector::VectorDialect"];
}

def TileLoopsToLayoutsPass : Pass<"tile-loops-to-layouts"> {
  let summary = "Make loops run through laid-out buffers in physical order";
  let description = [{
    Does to each nest of `tile.for` what `transform.tile.transform_layout` does
    to a producer, for buffers with a `tile.layout_transform` or a
    `#layout.memory`. A nest follows its last store to such a buffer, or else
    its last load. For other accesses, and where the new order might change a
    result, loops are only split where the layout divides their variables.
  }];
  let dependentDialects = ["affine::AffineDialect", "arith::ArithDialect",
                           "layout::LayoutDialect", "memref::MemRefDialect",
                           "TileDialect"];
}

//===----------------------------------------------------------------------===//
// Tiles
//===----------------------------------------------------------------------===//

def ExpandTilesPass : Pass<"tile-expand-tiles", "ModuleOp"> {
  let summary = "Turn tile ops into the loops that define them";
  let description = [{
    This is how tile programs run on a CPU. Each tile becomes a temporary. In a
    function that had tile ops, loops on GPU axes become serial.
  }];
  let options = [
    Option<"laidOutOnly", "laid-out-only", "bool", "false",
           "Expand only the functions whose tile ops access laid-out memrefs">
  ];
  let dependentDialects = ["affine::AffineDialect", "arith::ArithDialect",
                           "memref::MemRefDialect", "scf::SCFDialect"];
}

//===----------------------------------------------------------------------===//
// Math
//===----------------------------------------------------------------------===//

def ApproximateMathPass : Pass<"tile-approximate-math"> {
  let summary = "Inline the math functions that may be approximated";
  let description = [{
    Replaces the transcendental functions that have the `afn` flag by
    arithmetic, on scalars and on vectors, where that is faster than libm. NaNs,
    infinities, signed zeros and subnormals come out as libm's do.
  }];
  let options = [
    Option<"noLibm", "no-libm", "bool", "false",
           "Inline all of them and arith.remf, flag or not, as for a GPU">
  ];
  let dependentDialects = ["arith::ArithDialect", "math::MathDialect",
                           "scf::SCFDialect", "vector::VectorDialect"];
}

//===----------------------------------------------------------------------===//
// Scheduling and expansion
//===----------------------------------------------------------------------===//

def SchedulePass : Pass<"tile-schedule", "ModuleOp"> {
  let summary = "Apply a schedule: a script, or the automatic one";
  let description = [{
    Either way, only `transform.tile` ops change the code, so the script that
    `print-to` writes replays to the same result. The automatic schedule leaves
    alone a function in which some loop has a kind. Names are removed at the
    end.
  }];
  let options = [
    Option<"cpu", "cpu", "std::string", "",
           "The processor to schedule for; by default the host">,
    Option<"chip", "chip", "std::string", "",
           "The GPU to schedule for instead, such as sm_90a">,
    Option<"scriptPath", "script", "std::string", "",
           "A Transform script to apply instead of the automatic schedule">,
    Option<"printTo", "print-to", "std::string", "",
           "A file to write the script to, or - for standard output">
  ];
  let dependentDialects = ["affine::AffineDialect", "arith::ArithDialect",
                           "layout::LayoutDialect", "memref::MemRefDialect",
                           "scf::SCFDialect", "TileDialect",
                           "transform::TransformDialect", "ub::UBDialect",
                           "vector::VectorDialect"];
}

def VerifyMarksPass : Pass<"tile-verify-marks"> {
  let summary = "Check that each loop may run as its kind says";
  let description = [{
    Steps that follow a mark can make it wrong, and so can whoever writes a kind
    by hand. The error shows the two accesses that conflict.
  }];
}

def DropGpuSpacesPass : Pass<"tile-drop-gpu-spaces", "::mlir::ModuleOp"> {
  let summary = "Make ordinary memory of a GPU's shared and private memory";
  let description = [{
    Removes each `#gpu.address_space` from the types, so that a schedule with
    shared caches runs on a CPU.
  }];
}

def InsertPrefetchesPass : Pass<"tile-insert-prefetches"> {
  let summary = "Put a memref.prefetch before each load that has the hint";
  let description = [{
    A prefetch has unknown effects, so this comes after scalar promotion.
  }];
  let dependentDialects = ["affine::AffineDialect", "memref::MemRefDialect"];
}

def ResolveGuardsPass : Pass<"tile-resolve-guards"> {
  let summary = "Turn guards into loop bounds and edge versions";
  let description = [{
    A guard that always passes goes away, and one on a serial loop becomes its
    bound. A tile of vector, interleaved or unrolled loops gets a version
    without guards for where all pass. The guards of the other version become
    masks in `tile-vectorize`.
  }];
  let dependentDialects = ["affine::AffineDialect", "arith::ArithDialect",
                           "memref::MemRefDialect", "scf::SCFDialect"];
}

def VectorizePass : Pass<"tile-vectorize"> {
  let summary = "Write out vector and interleaved loops";
  let description = [{
    Guards and conditions inside them become masks; loops inside them stay
    loops. Accesses become vector loads and stores where they are contiguous,
    transposes in registers where interleaved iterations read a square by
    columns, and otherwise go lane by lane.
  }];
  let dependentDialects = ["affine::AffineDialect", "arith::ArithDialect",
                           "memref::MemRefDialect", "scf::SCFDialect",
                           "vector::VectorDialect"];
}

def LowerLoopsPass : Pass<"tile-lower-loops"> {
  let summary = "Turn tile loops and guards into scf";
  let description = [{
    Loops on CPU threads become `scf.parallel`: one for a perfect nest of them,
    marked `tile.balanced` if any is balanced. Other loops become `scf.for`,
    and unrolled ones are then unrolled. Guards become `scf.if`.
  }];
  let dependentDialects = ["arith::ArithDialect", "memref::MemRefDialect",
                           "scf::SCFDialect"];
}

//===----------------------------------------------------------------------===//
// GPU
//===----------------------------------------------------------------------===//

class KernelPass<string name> : Pass<name, "ModuleOp"> {
  let dependentDialects = ["affine::AffineDialect", "gpu::GPUDialect",
                           "layout::LayoutDialect", "memref::MemRefDialect",
                           "NVVM::NVVMDialect", "scf::SCFDialect",
                           "TileDialect"];
}

class ChipPass<string name> : KernelPass<name> {
  let options = [
    Option<"chip", "chip", "std::string", "\"sm_80\"", "The GPU: sm_80 or sm_90a">
  ];
}

def FormKernelsPass : ChipPass<"tile-form-kernels"> {
  let summary = "Put a launch around each nest that is bound to GPU axes";
  let description = [{
    Sizes the grid and the block. A buffer that is allocated outside the loops
    on threads is shared, unless each thread keeps to its own slice of it. A
    statement outside the loops on an axis runs on thread 0 of that axis. Tile
    ops outside the loops on blocks, or inside those on threads, become loops.
    Marks must have been verified.
  }];
}

def StageOperandsPass : ChipPass<"tile-stage-operands"> {
  let summary = "Choose the instructions for products, and stage their factors";
  let description = [{
    Each `tile.dot` goes to `wgmma`, to `mma.sync`, or failing those to
    multiply-adds. Loads of factors, and loads in loops with stages, become
    copies into swizzled shared buffers.
  }];
}

def VersionKernelsPass : ChipPass<"tile-version-kernels"> {
  let summary = "Test on the host for the alignment that wide accesses need";
  let description = [{
    Where types don't promise enough, a kernel gets two versions: one with
    vectors and TMA, and one that assumes only that elements are aligned.
  }];
}

def PipelineCopiesPass : ChipPass<"tile-pipeline-copies"> {
  let summary = "Run the copies of loops with stages ahead of their use";
  let description = [{
    Copies that TMA can make go to a producer warp, which hands stages to the
    other warps through mbarriers. The rest become groups of `cp.async`.
  }];
}

def InferLayoutsPass : KernelPass<"tile-infer-layouts"> {
  let summary = "Give every tile and shared buffer of a kernel a layout";
  let description = [{
    Adds conversions where ops disagree. Conversions and reductions that cross
    warps go through shared buffers, swizzled to be free of bank conflicts.
  }];
}

def StoreAsynchronouslyPass : ChipPass<"tile-store-asynchronously"> {
  let summary = "Let TMA store results while a kernel goes on";
  let description = [{
    In a kernel that loads by TMA, a store of 16-bit elements that nothing waits
    for goes through a shared buffer of its own, if there is room for one.
  }];
}

def PoolSharedMemoryPass : ChipPass<"tile-pool-shared-memory"> {
  let summary = "Place a kernel's shared buffers in one pool";
  let description = [{
    Buffers that are never live together may take the same bytes. A pool that
    is larger than the chip allows is an error.
  }];
}

def PlaceBarriersPass : KernelPass<"tile-place-barriers"> {
  let summary = "Put barriers where the threads of a block depend on each other";
  let description = [{
    Ops with unknown effects and atomics count as accesses. A barrier under a
    condition that only some threads take is moved out of it, or is an error.
    Shared memory must have been pooled.
  }];
}

def OutlineKernelsPass : KernelPass<"tile-outline-kernels"> {
  let summary = "Divide functions into host code and GPU kernels";
  let description = [{
    Each `gpu.launch` becomes a `gpu.func`, and whatever else touches memory
    runs in kernels of one thread. The host keeps the control flow around them,
    and allocates with `gpu.alloc`.
  }];
}

#endif // TILEIR_TRANSFORMS_PASSES_TD
