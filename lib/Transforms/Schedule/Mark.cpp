//===- Mark.cpp - Choosing how a loop runs --------------------------------===//

#include "Legality.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Domain.h"
#include "TileIR/Analysis/Reduction.h"
#include "TileIR/Transforms/Expand.h"

using namespace mlir;
using namespace mlir::tileir;

static constexpr int64_t kMaxLanes = 256;
/// Of ops, after all unrolling and interleaving around and inside a loop.
static constexpr double kMaxExpandedSize = 100000;

static double getCopies(ForOp loop, LoopKind kind) {
  bool isCopied = kind == LoopKind::Unrolled || kind == LoopKind::Interleaved;
  return isCopied ? std::max<int64_t>(*loop.getConstantExtent(), 1) : 1;
}

static llvm::Error checkSize(ForOp loop, LoopKind kind) {
  std::optional<int64_t> extent = loop.getConstantExtent();
  if (!extent)
    return refuse(loop, "the extent is not a constant; split the loop first");
  if (kind == LoopKind::Vector && *extent > kMaxLanes)
    return refuse(loop, "a vector has at most " + Twine(kMaxLanes) +
                            " lanes; split the loop first");
  double size = 0;
  SmallVector<ForOp> around =
      getEnclosingLoops(loop.getBody()->getTerminator());
  ForOp outermost = *llvm::find_if(
      around, [&](ForOp outer) { return outer == loop || outer.isExpanded(); });
  outermost.getBody()->walk([&](Operation *op) {
    double copies = 1;
    for (ForOp outer : getEnclosingLoops(op))
      copies *= getCopies(outer, outer == loop ? kind : outer.getKind());
    size += copies;
  });
  if (size > kMaxExpandedSize)
    return refuse(loop, "the loop would expand to more than " +
                            Twine(int64_t(kMaxExpandedSize)) + " ops");
  return llvm::Error::success();
}

/// Whether both belong to an open reduction whose element `loop` doesn't move.
static bool isReductionOver(ForOp loop, const Access &first,
                            const Access &second) {
  return isOneOpenReduction(first, second) &&
         llvm::all_of(*first.subscripts, [&](const IndexExpr &subscript) {
           return !subscript.anyValue([&](Value value) {
             return value == loop.getInductionVar() ||
                    (isDefinedInside(value, loop) && !ForOp::getOwner(value));
           });
         });
}

/// A conflict between two iterations of `loop` that `isExcused` turns down.
static std::optional<Conflict> findCarriedConflict(
    ForOp loop, function_ref<bool(const Access &, const Access &)> isExcused) {
  SmallVector<Access, 0> accesses = collectAccesses(loop);
  llvm::erase_if(accesses, [&](const Access &access) {
    return access.memref && isDefinedInside(access.memref, loop) &&
           isPlainTemporary(access.memref);
  });
  Direction later(loop.getInductionVar(), Direction::Later);
  for (const Access &first : accesses) {
    for (const Access &second : accesses) {
      std::optional<Conflict> conflict =
          AccessPair(first, second, loop).find(later);
      if (conflict && !isExcused(first, second))
        return conflict;
    }
  }
  return std::nullopt;
}

Carried tileir::getCarried(ForOp loop) {
  Carried carried = Carried::Nothing;
  auto isReduction = [&](const Access &first, const Access &second) {
    carried = Carried::OpenReductions;
    return isReductionOver(loop, first, second);
  };
  if (loop.getNumResults() > 0 || findCarriedConflict(loop, isReduction))
    return Carried::Other;
  return carried;
}

llvm::Error tileir::checkOnlyReductions(ForOp loop) {
  if (std::optional<Conflict> conflict = findCarriedConflict(
          loop, [&](const Access &first, const Access &second) {
            return isReductionOver(loop, first, second);
          }))
    return refuse(*conflict, "one iteration depends on another");
  return llvm::Error::success();
}

llvm::Error tileir::checkKind(ForOp loop, LoopKind kind) {
  if (kind != LoopKind::Serial && loop.getHint(LoopHint::Stages))
    return refuse(loop, "a loop that is pipelined must stay serial");
  bool isLockstep = kind == LoopKind::Vector || kind == LoopKind::Interleaved;
  if (isLockstep || kind == LoopKind::Unrolled)
    if (llvm::Error refusal = checkSize(loop, kind))
      return refusal;
  if (kind == LoopKind::Serial || kind == LoopKind::Unrolled)
    return llvm::Error::success();
  if (llvm::Error refusal = checkMemoryForm(loop))
    return refusal;
  for (ForOp outer : getEnclosingLoops(loop))
    if (outer.isLockstep() &&
        (!isLockstep || (kind == LoopKind::Vector && outer.getKind() == kind)))
      return refuse(outer, "the loop is inside one of kind '" +
                               stringifyLoopKind(outer.getKind()) + "'");
  if (isLockstep)
    if (std::optional<Obstacle> obstacle = findLockstepObstacle(loop, kind))
      return refuse(obstacle->op, obstacle->reason);
  if (std::optional<Conflict> conflict = findCarriedConflict(
          loop, [&](const Access &first, const Access &second) {
            if (kind >= LoopKind::BlockX)
              return isa<AtomicAddOp>(first.op) && isa<AtomicAddOp>(second.op);
            return kind == LoopKind::Vector &&
                   isReductionOver(loop, first, second);
          }))
    return refuse(*conflict, "one iteration depends on another");
  return llvm::Error::success();
}

llvm::Error tileir::mark(RewriterBase &rewriter, ForOp loop, LoopKind kind) {
  if (llvm::Error refusal = checkKind(loop, kind))
    return refusal;
  rewriter.modifyOpInPlace(loop, [&] { loop.setKind(kind); });
  return llvm::Error::success();
}
