//===- Dsp.h - A dialect for a chip of signal cores -------------*- C++ -*-===//

#ifndef DSP_H
#define DSP_H

#include "TileIR/Dialect/Layout/LayoutDialect.h"
#include "TileIR/Interfaces/IndexInterfaces.h"

#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

#include "DspDialect.h.inc"
#define GET_OP_CLASSES
#include "DspOps.h.inc"

namespace dsp {

/// The axis that numbers the chip's cores.
mlir::tileir::layout::Axis getCoreAxis(mlir::MLIRContext *context);

/// Replaces the dialect's ops in `root` by those of `tile` and `memref`.
mlir::LogicalResult lowerToTile(mlir::RewriterBase &rewriter,
                                mlir::Operation *root);

} // namespace dsp

#endif // DSP_H
