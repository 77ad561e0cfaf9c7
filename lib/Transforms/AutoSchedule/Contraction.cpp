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

std::optional<Contraction> Contraction::match(ArrayRef<ForOp> band) {
  Block *body = getStatementBlock(band.back());
  SmallVector<ForOp> nests = getNests(body);
  if (nests.size() != 1 || nests[0]->getBlock() != body)
    return std::nullopt;
  SmallVector<ForOp> reducing = getBand(nests[0]);
  SmallVector<Operation *> statements =
      getStatements(getStatementBlock(reducing.back()));
  if (statements.size() != 1 || !isa<memref::StoreOp>(statements[0]))
    return std::nullopt;
  std::optional<Reduction> reduction = Reduction::match(statements[0]);
  if (!reduction || llvm::any_of(reducing, [&](ForOp loop) {
        return isMovedBy(getAccess(statements[0]), loop) ||
               variesIn(IndexExpr::of(loop.getExtent()), band.front());
      }))
    return std::nullopt;

  Contraction contraction = {SmallVector<ForOp>(band), reducing, *reduction,
                             getOperands(*reduction, reducing)};
  if (!sharesLoads(contraction))
    return std::nullopt;
  return contraction;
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
