//===- ControlFlow.cpp - How values can pass through ops ------------------===//

#include "ControlFlow.h"

#include "TileIR/Analysis/Domain.h"
#include "TileIR/Analysis/Speculation.h"
#include "TileIR/Dialect/Tile/TileOps.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tileir;

//===----------------------------------------------------------------------===//
// Positions
//===----------------------------------------------------------------------===//

/// Takes every other position, which leaves room for ops that move.
void Positions::number(Operation *op) {
  unsigned begin = next += 2;
  for (Region &region : op->getRegions()) {
    for (Block &block : region) {
      unsigned blockBegin = next += 2;
      for (Operation &nested : block)
        number(&nested);
      spans[&block] = {blockBegin, next += 2};
    }
  }
  spans[op] = {begin, next};
}

unsigned Positions::of(Value value) const {
  Operation *op = value.getDefiningOp();
  return op ? of(op).end : of(value.getParentBlock()).begin;
}

void Positions::noteMove(Operation *op, Operation *point) {
  unsigned before = of(point).begin - 1;
  spans[op] = {before, before};
}

//===----------------------------------------------------------------------===//
// Questions
//===----------------------------------------------------------------------===//

ControlFlow::ControlFlow(Operation *root) : positions(root) {
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    // A promise about buffers holds only where it is made.
    if (op->getNumRegions() || !op->getNumResults() ||
        !isMemoryEffectFree(op) || op->hasTrait<OpTrait::RestrictedBuffer>() ||
        isa<memref::DistinctObjectsOp, memref::AssumeAlignmentOp>(op))
      return;
    unsigned position = 0;
    for (Value operand : op->getOperands())
      position = std::max(position, getEarliest(operand));
    // An op that may trap can still leave the regions that are sure to run it.
    if (!isSafeToSpeculate(op)) {
      Block *block = op->getBlock();
      while (positions.of(block).begin > position &&
             isAlwaysEntered(block->getParent()))
        block = block->getParentOp()->getBlock();
      position = std::max(position, positions.of(block).begin);
    }
    earliest[op] = position;
  });
}

static std::optional<IterationDomain> getDomain(Region *region) {
  auto op = dyn_cast<IterationDomainOpInterface>(region->getParentOp());
  return op ? std::optional(op.getIterationDomain(*region)) : std::nullopt;
}

static Flow classify(Operation *op) {
  if (llvm::any_of(op->getRegions(), [](Region &region) {
        return !region.empty() && !region.hasOneBlock();
      }))
    return Flow::Opaque;
  if (isa<scf::IfOp, scf::IndexSwitchOp, scf::ExecuteRegionOp,
          affine::AffineIfOp, memref::AllocaScopeOp, GuardOp>(op))
    return Flow::Branch;
  if (isa<scf::WhileOp>(op))
    return Flow::Loop;
  std::optional<IterationDomain> domain = getDomain(&op->getRegion(0));
  if (!domain || domain->isOffloaded)
    return Flow::Opaque;
  auto loop = dyn_cast<LoopLikeOpInterface>(op);
  return loop && domain->isOrdered && op->getNumRegions() == 1 &&
                 loop.getYieldedValuesMutable()
             ? Flow::Loop
             : Flow::ReadOnly;
}

Flow ControlFlow::getFlow(Operation *op) {
  auto [entry, isNew] = flows.try_emplace(op);
  if (isNew)
    entry->second = classify(op);
  return entry->second;
}

unsigned ControlFlow::countPaths(Operation *op) {
  return op->getNumRegions() + isa<GuardOp>(op);
}

/// Pairs `low < high` that all hold just when `region` is entered.
static std::optional<SmallVector<std::pair<IndexExpr, IndexExpr>>>
getEntryConditions(Region *region) {
  std::optional<IterationDomain> domain = getDomain(region);
  if (!domain || !domain->isExact)
    return std::nullopt;
  SmallVector<std::pair<IndexExpr, IndexExpr>> conditions;
  for (const IterationDomain::Loop &loop : domain->loops)
    conditions.emplace_back(loop.lower, loop.upper);
  for (const IndexExpr &condition : domain->conditions)
    conditions.emplace_back(-1, condition);
  for (const auto &[low, high] : conditions)
    if (!low.isValid() || !high.isValid())
      return std::nullopt;
  return conditions;
}

bool ControlFlow::isAlwaysEntered(Region *region) {
  if (auto known = alwaysEntered.find(region); known != alwaysEntered.end())
    return known->second;
  Operation *op = region->getParentOp();
  bool isEntered = false;
  if (getFlow(op) == Flow::Opaque) {
    // Not even ops that are sure to run may leave it.
  } else if (auto conditions = getEntryConditions(region)) {
    isEntered = llvm::all_of(*conditions, [&](const auto &condition) {
      IndexExpr slack = condition.second - condition.first - 1;
      return slack.getConstant() ? slack.getOffset() >= 0
                                 : getProverAt(op).provesAtMost(0, slack);
    });
  } else {
    isEntered =
        isa<scf::WhileOp, scf::ExecuteRegionOp, memref::AllocaScopeOp>(op) &&
        region->getRegionNumber() == 0;
  }
  return alwaysEntered[region] = isEntered;
}

unsigned ControlFlow::getEarliest(Value value) const {
  auto movable = earliest.find(value.getDefiningOp());
  return movable != earliest.end() ? movable->second : positions.of(value);
}

bool ControlFlow::isAvailable(Value value, Operation *point) const {
  return getEarliest(value) < positions.of(point).begin;
}

bool ControlFlow::isAvailable(const IndexExpr &expr, Operation *point) const {
  return expr.isValid() &&
         !expr.anyValue([&](Value used) { return !isAvailable(used, point); });
}

bool ControlFlow::canTestEntry(Region *region, Operation *point) {
  Operation *op = region->getParentOp();
  if (isa<scf::IfOp, GuardOp>(op))
    return llvm::all_of(op->getOperands(),
                        [&](Value value) { return isAvailable(value, point); });
  auto conditions = getEntryConditions(region);
  return conditions && llvm::all_of(*conditions, [&](const auto &condition) {
           return isAvailable(condition.first, point) &&
                  isAvailable(condition.second, point);
         });
}

//===----------------------------------------------------------------------===//
// Rewrites
//===----------------------------------------------------------------------===//

Value tileir::buildEntryTest(OpBuilder &builder, Region *region,
                             function_ref<void(Value)> require) {
  Operation *op = region->getParentOp();
  Location loc = op->getLoc();
  auto isBelow = [&](Value low, Value high) -> Value {
    return arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::slt, low,
                                 high);
  };
  auto getTrue = [&] {
    return arith::ConstantIntOp::create(builder, loc, 1, 1);
  };
  if (isa<scf::IfOp, GuardOp>(op)) {
    llvm::for_each(op->getOperands(), require);
    if (isa<GuardOp>(op))
      return isBelow(op->getOperand(0), op->getOperand(1));
    if (region->getRegionNumber() == 0)
      return op->getOperand(0);
    return arith::XOrIOp::create(builder, loc, op->getOperand(0), getTrue());
  }

  auto build = [&](const IndexExpr &expr) {
    expr.anyValue([&](Value value) { return require(value), false; });
    return expr.materialize(builder, loc);
  };
  Value all;
  auto conditions = getEntryConditions(region);
  for (const auto &[low, high] : *conditions) {
    Value lowValue = build(low);
    Value holds = isBelow(lowValue, build(high));
    all = all ? arith::AndIOp::create(builder, loc, all, holds) : holds;
  }
  return all ? all : getTrue();
}

static Operation *extendLoop(RewriterBase &rewriter, LoopLikeOpInterface loop,
                             ValueRange placeholders) {
  DictionaryAttr attributes = loop->getDiscardableAttrDictionary();
  FailureOr<LoopLikeOpInterface> longer = loop.replaceWithAdditionalYields(
      rewriter, placeholders, /*replaceInitOperandUsesInLoop=*/false,
      [&](auto &&...) { return llvm::to_vector(placeholders); });
  if (failed(longer))
    llvm::reportFatalInternalError("a loop that yields must take more values");
  (*longer)->setDiscardableAttrs(attributes);
  return *longer;
}

static Operation *turnIntoBranch(RewriterBase &rewriter, GuardOp guard) {
  Value passes = buildEntryTest(rewriter, &guard.getRegion(), [](Value) {});
  auto branch = scf::IfOp::create(rewriter, guard.getLoc(), passes);
  branch->setDiscardableAttrs(guard->getDiscardableAttrDictionary());
  rewriter.eraseOp(guard.getBody()->getTerminator());
  rewriter.inlineBlockBefore(guard.getBody(), branch.thenYield());
  rewriter.eraseOp(guard);
  return branch;
}

Operation *tileir::addCarriedValues(RewriterBase &rewriter, Operation *op,
                                    ValueRange placeholders) {
  rewriter.setInsertionPoint(op);
  bool isWhile = isa<scf::WhileOp>(op);
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op); loop && !isWhile)
    return extendLoop(rewriter, loop, placeholders);
  if (auto guard = dyn_cast<GuardOp>(op))
    rewriter.setInsertionPoint(op = turnIntoBranch(rewriter, guard));

  OperationState state(op->getLoc(), op->getName(), op->getOperands(),
                       op->getResultTypes(), op->getAttrs());
  llvm::append_range(state.types, placeholders.getTypes());
  if (isWhile)
    state.addOperands(placeholders);
  for (unsigned i = 0; i < op->getNumRegions(); ++i)
    state.addRegion();
  Operation *longer = rewriter.create(state);
  for (auto [from, to] : llvm::zip(op->getRegions(), longer->getRegions())) {
    rewriter.inlineRegionBefore(from, to, to.end());
    if (to.empty()) {
      Operation *yield = longer->getRegion(0).front().getTerminator();
      rewriter.createBlock(&to);
      rewriter.create(OperationState(op->getLoc(), yield->getName()));
    }
    for (Value placeholder : isWhile ? placeholders : ValueRange())
      to.addArgument(placeholder.getType(), op->getLoc());
    Operation *yield = to.front().getTerminator();
    rewriter.modifyOpInPlace(yield, [&] {
      yield->insertOperands(yield->getNumOperands(), placeholders);
    });
  }
  rewriter.replaceOp(op, longer->getResults().drop_back(placeholders.size()));
  return longer;
}
