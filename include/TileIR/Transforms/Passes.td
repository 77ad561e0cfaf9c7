//===- Passes.td - TileIR's transformation passes ----------*- tablegen -*-===//

#ifndef TILEIR_TRANSFORMS_PASSES_TD
#define TILEIR_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

//===----------------------------------------------------------------------===//
// Import
//===----------------------------------------------------------------------===//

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
