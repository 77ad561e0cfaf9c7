//===- Lowering.h - The steps from scf to the llvm dialect ------*- C++ -*-===//
//
// Passes.td describes each step.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_CONVERSION_LOWERING_H
#define TILEIR_CONVERSION_LOWERING_H

#include "TileIR/Conversion/Signature.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::tileir {

struct CpuTarget;

/// On a `cf.assert`: the `Status` to fail with, if not `FailedAssertion`.
inline constexpr llvm::StringLiteral kStatusAttr = "tile.status";

/// Marks an entry point that returns a `Status`.
inline constexpr llvm::StringLiteral kReturnsStatusAttr = "tile.returns_status";

/// On an entry point: an `i32 (i32 status)` to call at every exit, whose result
/// replaces the status.
inline constexpr llvm::StringLiteral kEpilogueAttr = "tile.epilogue";

/// `void (i1 condition, i32 status)`, which stands for an assertion between
/// `convertToLLVM` and `propagateFailures`.
inline constexpr llvm::StringLiteral kRequireFunction = "tileir.require";

/// Builds an assertion that fails with `status`.
void require(OpBuilder &builder, Location loc, Value condition, Status status);

/// Builds assertions that an array of `type` can have these dynamic sizes.
void requireValidSizes(OpBuilder &builder, Location loc, MemRefType type,
                       ValueRange dynamicSizes);

LogicalResult normalizeInput(RewriterBase &rewriter, ModuleOp module);

void requireMatchingSizes(OpBuilder &builder, func::FuncOp function);

/// Leaves in `function` only the allocation of its results, and a call to the
/// rest. Fails, with no change, unless the arguments give some result's size.
LogicalResult splitOffResultAllocations(RewriterBase &rewriter,
                                        func::FuncOp function,
                                        SymbolTable &symbols);

LogicalResult addEntryPoints(RewriterBase &rewriter, ModuleOp module,
                             bool packed, bool gpu = false);

/// Replaces `vector.contract` and `vector.outerproduct` by products and sums
/// that round separately, in the order of their loops.
void expandContractions(RewriterBase &rewriter, Operation *root);

void lowerVectors(Operation *root);

/// Splits the vector loads and stores that are not one access in LLVM.
void populateVectorAccessSplittingPatterns(RewritePatternSet &patterns);

void convertToOpenMP(RewriterBase &rewriter, scf::ParallelOp loop,
                     SymbolTable &symbols);

/// With `isRecursive`, nothing moves from the heap to the stack.
void placeBuffers(RewriterBase &rewriter, func::FuncOp function,
                  bool moveHeapBuffers, bool isRecursive);

void expandMemRefOps(RewriterBase &rewriter, Operation *root);

void expandFloats(RewriterBase &rewriter, Operation *root);

/// Expands `clampf`, `isinf`, `isnormal` and `sincos`.
void expandCompositeMath(RewriterBase &rewriter, Operation *root);

LogicalResult convertMathToLibm(RewriterBase &rewriter, ModuleOp module);

/// Makes a `cf.switch` of `op`. Upstream's would compare only 32 bits.
void expandSwitch(RewriterBase &rewriter, scf::IndexSwitchOp op);

LogicalResult convertToLLVM(ModuleOp module, bool keepSpaces = false);

LogicalResult propagateFailures(RewriterBase &rewriter, ModuleOp module);

LogicalResult targetCpu(RewriterBase &rewriter, ModuleOp module,
                        const CpuTarget &target);

LogicalResult checkConverted(ModuleOp module);

} // namespace mlir::tileir

#endif // TILEIR_CONVERSION_LOWERING_H
