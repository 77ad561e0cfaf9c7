//===- Bufferize.h - From tensors to memrefs --------------------*- C++ -*-===//
//
// The stages of `tile-bufferize`, in the order in which it runs them.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_TRANSFORMS_BUFFERIZE_H
#define TILEIR_TRANSFORMS_BUFFERIZE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::tileir {

/// Marks a cast that stands for its first operand, and only makes its second
/// look used. `decomposeTensorOps` adds these; `bufferizeTensors` removes them.
inline constexpr llvm::StringLiteral kPretendedReadAttr = "tile.pretended_read";

/// Adds the dialects and interface models that the functions below rely on.
void registerBufferizationDependencies(DialectRegistry &registry);

/// Rewrites the tensor ops that upstream bufferizes badly, or not at all, into
/// those that it bufferizes well.
LogicalResult decomposeTensorOps(RewriterBase &rewriter, func::FuncOp function);

/// Gives equal multiples of an argument's dynamic size one value, and drops the
/// tests and broadcasts that they make needless.
void unifySizes(RewriterBase &rewriter, func::FuncOp function);

/// Fuses elementwise ops into their consumers, where each element is still
/// computed once and no contraction gains work. Results keep every bit.
void fuseTensorOps(RewriterBase &rewriter, func::FuncOp function);

/// Replaces the tensors in `module` by dense row-major memrefs. Former tensor
/// arguments are never written, former tensor results are fresh allocations,
/// and the other new buffers are freed. Existing memrefs keep their owners.
LogicalResult bufferizeTensors(RewriterBase &rewriter, ModuleOp module);

/// Whether anything in `root` is left for `tile-bufferize` to do.
bool needsBufferization(Operation *root);

} // namespace mlir::tileir

#endif // TILEIR_TRANSFORMS_BUFFERIZE_H
