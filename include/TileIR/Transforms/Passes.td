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

//===----------------------------------------------------------------------===//
// Simplification
//===----------------------------------------------------------------------===//

//===----------------------------------------------------------------------===//
// Memory analyses and promotion
//===----------------------------------------------------------------------===//

//===----------------------------------------------------------------------===//
// Layouts
//===----------------------------------------------------------------------===//

//===----------------------------------------------------------------------===//
// Math
//===----------------------------------------------------------------------===//

def ApproximateMathPass : Pass<"tile-approximate-math"> {
  let summary = "Inline the math functions that may be approximated";
  let description = [{
    Replaces exponentials, logarithms, hyperbolic functions and `erf` that have
    the `afn` flag by branch-free arithmetic, on scalars and on vectors. NaNs,
    infinities, signed zeros and subnormals come out as libm's do.
  }];
  let dependentDialects = ["arith::ArithDialect", "math::MathDialect"];
}

//===----------------------------------------------------------------------===//
// Scheduling and expansion
//===----------------------------------------------------------------------===//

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

#endif // TILEIR_TRANSFORMS_PASSES_TD
