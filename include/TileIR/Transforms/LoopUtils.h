//===- LoopUtils.h - Working with tile loops --------------------*- C++ -*-===//
//
// In a loop's body, a *statement* is an op that writes memory or holds other
// ops. The rest only computes or loads values for statements, and may be moved
// or repeated.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_TRANSFORMS_LOOPUTILS_H
#define TILEIR_TRANSFORMS_LOOPUTILS_H

#include "TileIR/Dialect/Tile/TileOps.h"
#include "TileIR/Index/Prover.h"

namespace mlir::tileir {

bool isStatement(Operation *op);
bool isAllocOrDealloc(Operation *op);

/// The loop or guard that is all that the loop or guard `parent` does, or null.
Operation *getOnlyChild(Operation *parent);

/// The guards that enclose all that `parent` does, outermost first.
SmallVector<GuardOp> getOwnGuards(Operation *parent);

/// The body of `loop`, inside its own guards.
Block *getStatementBlock(ForOp loop);
SmallVector<Operation *> getStatements(Block *block);

/// `loop` and the loops perfectly nested in it, outermost first.
SmallVector<ForOp> getBand(ForOp loop);

/// The tile loops around `op`, outermost first, from `scope` on or all of them.
SmallVector<ForOp> getEnclosingLoops(Operation *op, Operation *scope = nullptr);

/// Whether `expr` may change during one run of `scope`.
bool variesIn(const IndexExpr &expr, Operation *scope);

/// Whether `expr` is one number for all iterations of `loop` that run in step:
/// it uses only what is defined outside, and the variables of ordered loops.
bool isUniformIn(const IndexExpr &expr, ForOp loop);

/// Whether the numbers in `expr` are far enough from overflow to compute with.
bool hasModestNumbers(const IndexExpr &expr);

/// How far `expr` moves with each iteration of `loop`, if that is a constant.
/// The variables of other loops count as fixed.
std::optional<int64_t> getStride(const IndexExpr &expr, ForOp loop);

/// Tells `prover` that the variable of `loop` is in its range.
void assumeInRange(Prover &prover, ForOp loop, bool primed = false);

enum class Extreme { Least, Greatest };

/// A bound on `expr` that doesn't use the variables of `loops`, which are given
/// outermost first and taken not to be empty.
IndexExpr getExtreme(Extreme extreme, IndexExpr expr, ArrayRef<ForOp> loops);

/// Builds an empty guard that passes where `slack` is 0 or more.
GuardOp createGuard(OpBuilder &builder, Location loc, const IndexExpr &slack);

/// Puts a guard around the ops from `first` to `last`.
GuardOp wrapInGuard(RewriterBase &rewriter, Operation *first, Operation *last,
                    const IndexExpr &slack);

/// Puts a guard around all the ops of `block`, if it has any.
void guardBlock(RewriterBase &rewriter, Block *block, const IndexExpr &slack);

/// Moves out of `loop` those of its own guards that no iteration changes.
void hoistOwnGuards(RewriterBase &rewriter, ForOp loop);

/// Replaces `guard` by its body.
void removeGuard(RewriterBase &rewriter, GuardOp guard);

/// Moves all of `from`, but for its terminator, to the start of `to`.
void moveBody(RewriterBase &rewriter, Block *from, Block *to,
              ValueRange arguments = {});

void setExtent(RewriterBase &rewriter, ForOp loop, const IndexExpr &extent);

/// Makes the uses of `loop`'s variable see `start` more.
void shiftVariable(RewriterBase &rewriter, ForOp loop, const IndexExpr &start);

/// The ops inside `scope` that `values` are computed by, operands first.
SmallVector<Operation *> getSlice(ValueRange values, Operation *scope);

/// Erases the values inside `root` that nothing uses. Statements stay.
void eraseDeadValues(RewriterBase &rewriter, Operation *root);

/// Allocates a buffer that lives from before `first` until after `last`, which
/// are in one block. A small one is on the stack.
Value createTemporary(RewriterBase &rewriter, Operation *first, Operation *last,
                      ArrayRef<IndexExpr> shape, Type elementType,
                      Attribute memorySpace = {});

/// Erases an allocation whose only remaining users free it.
void eraseTemporary(RewriterBase &rewriter, Value buffer);

/// The bytes that an integer, index or float takes in memory.
int64_t getElementBytes(Type type);

/// Folds constants and subscripts, and merges and hoists equal pure ops. Unlike
/// upstream's canonicalisation, it never reassociates arithmetic.
void tidy(Operation *root);

} // namespace mlir::tileir

#endif // TILEIR_TRANSFORMS_LOOPUTILS_H
