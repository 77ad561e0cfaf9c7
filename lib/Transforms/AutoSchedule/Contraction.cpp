//===- Contraction.cpp - Recognising contractions -------------------------===//

#include "Contraction.h"

using namespace mlir;
using namespace mlir::tileir;

/// Fewer results than this don't make up for the effort of sharing loads.
static constexpr int64_t kMinSharers = 2;
/// Nor do reductions shorter than this.
static constexpr double kMinDepth = 4;

/// The loads that `reduction` takes anew in each iteration of `reducing`.
static SmallVector<Access, 2> getOperands(const Reduction &reduction,
                                          ArrayRef<ForOp> reducing) {
  SmallVector<Access, 2> operands;
  for (Operation *op : getSlice(reduction.store->getOperand(0), reducing[0])) {
    if (!isa<memref::LoadOp>(op) || op == reduction.load)
      continue;
    Access load = getAccess(op);
    if (llvm::any_of(reducing,
                     [&](ForOp loop) { return isMovedBy(load, loop); }))
      operands.push_back(load);
  }
  return operands;
}

std::optional<Contraction::Roles> Contraction::getRoles(ForOp column) const {
  Roles roles;
  for (ForOp loop : independent) {
    bool movesVectors = false, movesScalars = false;
    for (const Access &operand : operands)
      (isMovedBy(operand, column) ? movesVectors : movesScalars) |=
          isMovedBy(operand, loop);
    if (movesVectors == movesScalars)
      roles.batches.push_back(loop);
    else
      (movesVectors ? roles.columns : roles.rows).push_back(loop);
  }
  if (!llvm::is_contained(roles.columns, column) ||
      estimateIterations(roles.rows) < kMinSharers ||
      estimateIterations(roles.columns) < kMinSharers)
    return std::nullopt;
  return roles;
}

static bool sharesLoads(const Contraction &contraction) {
  return estimateIterations(contraction.reducing) >= kMinDepth &&
         llvm::any_of(contraction.independent, [&](ForOp column) {
           return contraction.getRoles(column).has_value();
         });
}

SmallVector<Reduction, 1> tileir::getReductionsOver(ArrayRef<ForOp> loops) {
  SmallVector<Reduction, 1> reductions;
  for (Operation *statement : getStatements(getStatementBlock(loops.back()))) {
    std::optional<Reduction> reduction = Reduction::match(statement);
    if (!reduction || llvm::any_of(loops, [&](ForOp loop) {
          return isMovedBy(getAccess(statement), loop);
        }))
      return {};
    reductions.push_back(*reduction);
  }
  return reductions;
}

SmallVector<Contraction, 1> Contraction::matchAll(ArrayRef<ForOp> band) {
  Block *body = getStatementBlock(band.back());
  SmallVector<ForOp> nests = getNests(body);
  if (nests.size() != 1 || nests[0]->getBlock() != body)
    return {};
  SmallVector<ForOp> reducing = getBand(nests[0]);
  if (llvm::any_of(reducing, [&](ForOp loop) {
        return variesIn(IndexExpr::of(loop.getExtent()), band.front());
      }))
    return {};
  SmallVector<Contraction, 1> all;
  for (const Reduction &reduction : getReductionsOver(reducing))
    all.push_back({SmallVector<ForOp>(band), reducing, reduction,
                   getOperands(reduction, reducing)});
  if (!llvm::all_of(all, sharesLoads))
    return {};
  return all;
}

std::optional<Contraction> Contraction::match(ArrayRef<ForOp> band) {
  SmallVector<Contraction, 1> all = matchAll(band);
  return all.size() == 1 ? std::optional(all.front()) : std::nullopt;
}

bool tileir::holdsContraction(ForOp nest) {
  WalkResult result = nest.walk([&](memref::StoreOp store) {
    std::optional<Reduction> reduction = Reduction::match(store);
    if (!reduction)
      return WalkResult::advance();
    Contraction contraction = {{}, {}, *reduction};
    Access total = getAccess(store);
    for (ForOp loop : getEnclosingLoops(store, nest)) {
      bool reduces =
          !isMovedBy(total, loop) &&
          !loop->isAncestor(total.memref.getParentRegion()->getParentOp());
      (reduces ? contraction.reducing : contraction.independent)
          .push_back(loop);
    }
    if (contraction.reducing.empty())
      return WalkResult::advance();
    contraction.operands = getOperands(*reduction, contraction.reducing);
    return sharesLoads(contraction) ? WalkResult::interrupt()
                                    : WalkResult::advance();
  });
  return result.wasInterrupted();
}
