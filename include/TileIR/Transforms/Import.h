//===- Import.h - From upstream's loops to ours -----------------*- C++ -*-===//
//
// The steps of `tile-import`, in the order in which it takes them.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_TRANSFORMS_IMPORT_H
#define TILEIR_TRANSFORMS_IMPORT_H

#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::tileir {

/// Gives every float op in `root` the flags `reassoc`, `contract`, `afn`,
/// `arcp` and `nsz`.
void allowFastMath(RewriterBase &rewriter, Operation *root);

/// Replaces linalg ops on memrefs, strided copies, parallel loops and the ops
/// of affine by `scf.for`, `scf.if` and memref ops. Affine maps stay whole, in
/// `affine.apply`.
LogicalResult convertToScf(RewriterBase &rewriter, Operation *root);

/// Replaces `call` by a copy of the one block of `callee`.
void inlineBody(RewriterBase &rewriter, Operation *call,
                FunctionOpInterface callee);

/// Inlines the calls that loops make to small functions.
void inlineCallsInLoops(RewriterBase &rewriter, Operation *root);

/// Makes loads and stores go past views whose subscripts are linear in those of
/// their source.
void foldViewsIntoAccesses(RewriterBase &rewriter, Operation *root);

/// Replaces `scf.for` by `tile.for` in memory form: carried scalars become
/// rank-0 buffers. Bounds that depend on outer loops become guards, as do
/// conditions on loop variables.
void convertToTileLoops(RewriterBase &rewriter, Operation *root);

/// Gives each loop and memref of `function` a `tile.name` of its own.
void assignNames(FunctionOpInterface function);

} // namespace mlir::tileir

#endif // TILEIR_TRANSFORMS_IMPORT_H
