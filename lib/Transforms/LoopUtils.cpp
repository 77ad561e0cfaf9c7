//===- LoopUtils.cpp - Working with tile loops ----------------------------===//

#include "TileIR/Transforms/LoopUtils.h"

#include "TileIR/Analysis/Domain.h"
#include "TileIR/Analysis/Speculation.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"

using namespace mlir;
using namespace mlir::tileir;

bool tileir::isAllocOrDealloc(Operation *op) {
  return isa<memref::AllocOp, memref::AllocaOp, memref::DeallocOp>(op);
}

bool tileir::isStatement(Operation *op) {
  if (op->getNumRegions() > 0)
    return true;
  return !isa<memref::LoadOp>(op) && !isAllocOrDealloc(op) &&
         !isMemoryEffectFree(op);
}

Operation *tileir::getOnlyChild(Operation *parent) {
  Block &body = parent->getRegion(0).front();
  Operation *last = body.getTerminator()->getPrevNode();
  if (!isa_and_nonnull<ForOp, GuardOp>(last) || last->getNumResults() > 0 ||
      parent->getNumResults() > 0)
    return nullptr;
  bool isAlone =
      std::none_of(body.begin(), last->getIterator(), [](Operation &op) {
        return isStatement(&op) || isAllocOrDealloc(&op);
      });
  return isAlone ? last : nullptr;
}

SmallVector<GuardOp> tileir::getOwnGuards(Operation *parent) {
  SmallVector<GuardOp> guards;
  while (auto guard = dyn_cast_or_null<GuardOp>(getOnlyChild(parent)))
    parent = guards.emplace_back(guard);
  return guards;
}

Block *tileir::getStatementBlock(ForOp loop) {
  SmallVector<GuardOp> guards = getOwnGuards(loop);
  return guards.empty() ? loop.getBody() : guards.back().getBody();
}

SmallVector<Operation *> tileir::getStatements(Block *block) {
  return llvm::filter_to_vector(llvm::make_pointer_range(*block), isStatement);
}

SmallVector<ForOp> tileir::getBand(ForOp loop) {
  SmallVector<ForOp> band;
  for (Operation *op = loop; op; op = getOnlyChild(op))
    if (auto inner = dyn_cast<ForOp>(op))
      band.push_back(inner);
  return band;
}

SmallVector<ForOp> tileir::getEnclosingLoops(Operation *op, Operation *scope) {
  SmallVector<ForOp> loops;
  while (op != scope && (op = op->getParentOp()))
    if (auto loop = dyn_cast<ForOp>(op))
      loops.push_back(loop);
  std::reverse(loops.begin(), loops.end());
  return loops;
}

bool tileir::variesIn(const IndexExpr &expr, Operation *scope) {
  return !expr.isValid() || expr.anyValue([&](Value value) {
    return isDefinedInside(value, scope);
  });
}

bool tileir::isUniformIn(const IndexExpr &expr, ForOp loop) {
  return expr.isValid() && !expr.anyValue([&](Value value) {
    ForOp owner = ForOp::getOwner(value);
    return isDefinedInside(value, loop) &&
           (!owner || owner == loop || !owner.isOrdered());
  });
}

bool tileir::hasModestNumbers(const IndexExpr &expr) {
  return expr.isValid() && llvm::isInt<48>(expr.getOffset()) &&
         llvm::all_of(expr.getTerms(), [](const IndexExpr::Term &term) {
           return llvm::isInt<40>(term.coefficient) &&
                  llvm::all_of(term.atom.getOperands(), hasModestNumbers);
         });
}

std::optional<int64_t> tileir::getStride(const IndexExpr &expr, ForOp loop) {
  Value variable = loop.getInductionVar();
  auto moves = [&](Value value) {
    return value == variable ||
           llvm::any_of(getSlice(value, loop), [&](Operation *op) {
             return op->getNumRegions() > 0 ||
                    llvm::is_contained(op->getOperands(), variable) ||
                    isAllocOrDealloc(op);
           });
  };
  int64_t stride = expr.getCoefficient(variable);
  IndexExpr rest = expr - IndexExpr::symbol(variable) * stride;
  if (!rest.isValid() || rest.anyValue(moves))
    return std::nullopt;
  return stride;
}

void tileir::assumeInRange(Prover &prover, ForOp loop, bool primed) {
  IndexExpr variable = IndexExpr::symbol(loop.getInductionVar());
  prover.assumeAtMost(0, {variable, primed});
  prover.assumeAtMost({variable + 1, primed},
                      {IndexExpr::of(loop.getExtent()), primed});
}

static IndexExpr getExtremeOver(bool greatest, const IndexExpr &expr,
                                ForOp loop) {
  Value variable = loop.getInductionVar();
  IndexExpr bound = expr.isValid() ? expr.getOffset() : expr;
  for (const auto &[atom, coefficient] : expr.getTerms()) {
    // Every kind of atom rises with its operands.
    bool high = greatest == (coefficient > 0);
    auto operand = [&, &atom = atom](unsigned position) {
      return getExtremeOver(high, atom.getOperands()[position], loop);
    };
    IndexExpr part(atom);
    if (atom.getValue() == variable)
      part = high ? IndexExpr::of(loop.getExtent()) - 1 : 0;
    else if (atom.getKind() == Atom::Kind::FloorDiv)
      part = operand(0).floorDiv(atom.getNumber());
    else if (atom.getKind() == Atom::Kind::Min)
      part = IndexExpr::min(operand(0), operand(1));
    else if (atom.getKind() == Atom::Kind::Max)
      part = IndexExpr::max(operand(0), operand(1));
    else if (part.uses(variable))
      return IndexExpr::invalid();
    bound = bound + part * coefficient;
  }
  return bound;
}

IndexExpr tileir::getExtreme(Extreme extreme, IndexExpr expr,
                             ArrayRef<ForOp> loops) {
  for (ForOp loop : llvm::reverse(loops))
    expr = getExtremeOver(extreme == Extreme::Greatest, expr, loop);
  return expr;
}

GuardOp tileir::createGuard(OpBuilder &builder, Location loc,
                            const IndexExpr &slack) {
  IndexExpr index;
  for (const auto &[atom, coefficient] : slack.getTerms())
    if (coefficient < 0)
      index = index - IndexExpr(atom) * coefficient;
  Value lhs = index.materialize(builder, loc);
  Value rhs = (slack + index + 1).materialize(builder, loc);
  return GuardOp::create(builder, loc, lhs, rhs);
}

GuardOp tileir::wrapInGuard(RewriterBase &rewriter, Operation *first,
                            Operation *last, const IndexExpr &slack) {
  OpBuilder::InsertionGuard restore(rewriter);
  rewriter.setInsertionPoint(first);
  GuardOp guard = createGuard(rewriter, first->getLoc(), slack);
  for (Operation &op : llvm::make_early_inc_range(llvm::make_range(
           first->getIterator(), std::next(last->getIterator()))))
    rewriter.moveOpBefore(&op, guard.getBody()->getTerminator());
  return guard;
}

void tileir::guardBlock(RewriterBase &rewriter, Block *block,
                        const IndexExpr &slack) {
  if (Operation *last = block->getTerminator()->getPrevNode())
    wrapInGuard(rewriter, &block->front(), last, slack);
}

void tileir::hoistOwnGuards(RewriterBase &rewriter, ForOp loop) {
  for (GuardOp guard : getOwnGuards(loop)) {
    if (variesIn(guard.getSlack(), loop))
      continue;
    wrapInGuard(rewriter, loop, loop, guard.getSlack());
    removeGuard(rewriter, guard);
  }
}

void tileir::removeGuard(RewriterBase &rewriter, GuardOp guard) {
  rewriter.eraseOp(guard.getBody()->getTerminator());
  rewriter.inlineBlockBefore(guard.getBody(), guard);
  rewriter.eraseOp(guard);
}

void tileir::moveBody(RewriterBase &rewriter, Block *from, Block *to,
                      ValueRange arguments) {
  rewriter.eraseOp(from->getTerminator());
  rewriter.inlineBlockBefore(from, to, to->begin(), arguments);
}

void tileir::setExtent(RewriterBase &rewriter, ForOp loop,
                       const IndexExpr &extent) {
  OpBuilder::InsertionGuard restore(rewriter);
  rewriter.setInsertionPoint(loop);
  Value value = extent.materialize(rewriter, loop.getLoc());
  rewriter.modifyOpInPlace(loop,
                           [&] { loop.getExtentMutable().assign(value); });
}

void tileir::shiftVariable(RewriterBase &rewriter, ForOp loop,
                           const IndexExpr &start) {
  OpBuilder::InsertionGuard restore(rewriter);
  Value variable = loop.getInductionVar();
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(variable.getUses()));
  rewriter.setInsertionPointToStart(loop.getBody());
  Value shifted = (IndexExpr::symbol(variable) + start)
                      .materialize(rewriter, loop.getLoc());
  for (OpOperand *use : uses)
    rewriter.modifyOpInPlace(use->getOwner(), [&] { use->set(shifted); });
}

SmallVector<Operation *> tileir::getSlice(ValueRange values, Operation *scope) {
  SmallVector<Operation *> slice;
  SmallPtrSet<Operation *, 16> seen;
  // Each entry is an op and the number of its operands that are done.
  SmallVector<std::pair<Operation *, unsigned>> stack;
  auto visit = [&](Value value) {
    Operation *op = value.getDefiningOp();
    if (op && scope->isProperAncestor(op) && seen.insert(op).second)
      stack.emplace_back(op, 0);
  };
  for (Value value : values) {
    for (visit(value); !stack.empty();) {
      auto &[op, done] = stack.back();
      if (done < op->getNumOperands())
        visit(op->getOperand(done++));
      else
        slice.push_back(stack.pop_back_val().first);
    }
  }
  return slice;
}

void tileir::eraseDeadValues(RewriterBase &rewriter, Operation *root) {
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op->getNumRegions() == 0 && isOpTriviallyDead(op))
      rewriter.eraseOp(op);
  });
}

int64_t tileir::getElementBytes(Type type) {
  if (!type.isIntOrFloat())
    return 8;
  return llvm::PowerOf2Ceil(llvm::divideCeil(type.getIntOrFloatBitWidth(), 8));
}

Value tileir::createTemporary(RewriterBase &rewriter, Operation *first,
                              Operation *last, ArrayRef<IndexExpr> shape,
                              Type elementType, Attribute memorySpace) {
  constexpr double maxStackBytes = 1024;
  constexpr int64_t cacheLineBytes = 64;
  OpBuilder::InsertionGuard restore(rewriter);
  rewriter.setInsertionPoint(first);
  Location loc = first->getLoc();

  SmallVector<int64_t> staticSizes;
  SmallVector<Value> dynamicSizes;
  double bytes = getElementBytes(elementType);
  for (const IndexExpr &extent : shape) {
    IndexExpr size = IndexExpr::max(extent, 0);
    staticSizes.push_back(size.getConstant().value_or(ShapedType::kDynamic));
    if (size.getConstant())
      bytes *= size.getOffset();
    else
      dynamicSizes.push_back(size.materialize(rewriter, loc));
  }
  auto type =
      MemRefType::get(staticSizes, elementType, AffineMap(), memorySpace);
  if (dynamicSizes.empty() && bytes <= maxStackBytes)
    return memref::AllocaOp::create(rewriter, loc, type);
  Value buffer =
      memref::AllocOp::create(rewriter, loc, type, dynamicSizes,
                              rewriter.getI64IntegerAttr(cacheLineBytes));
  rewriter.setInsertionPointAfter(last);
  memref::DeallocOp::create(rewriter, loc, buffer);
  return buffer;
}

void tileir::eraseTemporary(RewriterBase &rewriter, Value buffer) {
  for (Operation *user : llvm::make_early_inc_range(buffer.getUsers()))
    rewriter.eraseOp(cast<memref::DeallocOp>(user));
  rewriter.eraseOp(buffer.getDefiningOp());
}

void tileir::tidy(Operation *root) {
  MLIRContext *context = root->getContext();
  RewritePatternSet patterns(context);
  ForOp::getCanonicalizationPatterns(patterns, context);
  GuardOp::getCanonicalizationPatterns(patterns, context);
  // Not converging leaves the code as correct as it was.
  (void)applyPatternsGreedily(
      root, std::move(patterns),
      GreedyRewriteConfig()
          .setUseTopDownTraversal()
          .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled));
  root->walk([](ForOp loop) {
    moveLoopInvariantCode(
        loop.getLoopRegions(),
        [&](Value value, Region *) {
          return loop.isDefinedOutsideOfLoop(value);
        },
        // A tile can't leave its kernel, and takes many registers.
        [](Operation *op, Region *) {
          return isSafeToSpeculate(op) && !isTileOp(op);
        },
        [&](Operation *op, Region *) { op->moveBefore(loop); });
  });
  IRRewriter rewriter(context);
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, root);
}
