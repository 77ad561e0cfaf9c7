//===- Rules.cpp - The rewrites of one op ---------------------------------===//

#include "Rules.h"

#include "mlir/Dialect/Affine/IR/AffineMemoryOpInterfaces.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::tileir::terms {

//===----------------------------------------------------------------------===//
// Arith
//===----------------------------------------------------------------------===//

static arith::IntegerOverflowFlags getFlags(Operation *op) {
  auto flagged =
      dyn_cast_or_null<arith::ArithIntegerOverflowFlagsInterface>(op);
  return flagged ? flagged.getOverflowAttr().getValue()
                 : arith::IntegerOverflowFlags::none;
}

static void collectSymbols(const Term &term,
                           llvm::SmallPtrSetImpl<const Atom *> &symbols) {
  for (const Term::Monomial &monomial : term.getMonomials()) {
    if (monomial.atom->kind == Atom::Symbol)
      symbols.insert(monomial.atom);
    for (const Term &operand : monomial.atom->operands)
      collectSymbols(operand, symbols);
  }
}

/// Whether `op` ends a large tree with just the ops that it takes to join its
/// symbols. Searching for less at each link of a long chain would be a waste.
static bool isLargeAndMinimal(Reader &reader, Operation *op) {
  constexpr unsigned kLargeHeight = 6;
  const Reading &reading = reader.read(op->getResult(0));
  if (reading.height < kLargeHeight)
    return false;
  llvm::SmallPtrSet<const Atom *, 32> symbols;
  collectSymbols(reading.bits, symbols);
  size_t numOps = 0;
  for (SmallVector<Operation *> pending = {op}; !pending.empty();) {
    if (++numOps >= symbols.size())
      return false;
    for (Value operand : pending.pop_back_val()->getOperands()) {
      if (reader.read(operand).height == 0)
        continue;
      if (!operand.hasOneUse())
        return false;
      pending.push_back(operand.getDefiningOp());
    }
  }
  return true;
}

static LogicalResult simplifyArith(RuleContext context, Operation *op) {
  if (isLargeAndMinimal(context.reader, op))
    return failure();
  Value result = op->getResult(0);
  const Reading &reading = context.reader.read(result);
  context.reader.assumeNotPoison(result);
  Planner planner(context.reader, op, op->getOperands(), context.findValues,
                  context.roles, std::nullopt);
  const Recipe *recipe = planner.plan(reading.bits, result.getType());
  if (!recipe)
    return failure();

  // One op for another costs the same, but if it skips a link of the chain, the
  // link's other users may let go of it too.
  bool shortens = context.findValues && recipe->cost == 1 &&
                  recipe->height < reading.height;
  if (recipe->cost > planner.getOperandsPrice() && !shortens)
    return failure();
  Draft draft(op, context.roles);
  Value value =
      draftArith(draft, context.reader, *recipe, planner.getFlagsSeen());
  return draft.replaceRoot(
      context.rewriter, value,
      shortens &&
          bitEnumContainsAll(getFlags(value.getDefiningOp()), getFlags(op)));
}

/// Folds the selects that have no term: those of floats, or of whole vectors.
static LogicalResult foldSelect(RuleContext context, arith::SelectOp select) {
  std::optional<bool> holds = context.reader.decide(select.getCondition());
  if (!holds && select.getTrueValue() != select.getFalseValue())
    return failure();
  return Draft(select, context.roles)
      .replaceRoot(context.rewriter, holds == true ? select.getTrueValue()
                                                   : select.getFalseValue());
}

/// Replaces an op whose range is one number.
static LogicalResult foldConstant(RuleContext context, Operation *op) {
  Value result = op->getResult(0);
  const Term &bits = context.reader.read(result).bits;
  if (!bits.isConstant() || op->hasTrait<OpTrait::ConstantLike>() ||
      !wouldOpBeTriviallyDead(op))
    return failure();
  Draft draft(op, context.roles);
  return draft.replaceRoot(
      context.rewriter,
      createConstant(draft.builder, result.getType(),
                     toBits(bits.getOffset(), getWidth(result.getType()))));
}

//===----------------------------------------------------------------------===//
// Affine
//===----------------------------------------------------------------------===//

static AffineRole getWorstRole(AffineRoles &roles, ValueRange values) {
  AffineRole worst = AffineRole::Symbol;
  for (Value value : values)
    worst = std::max(worst, roles.get(value));
  return worst;
}

static LogicalResult simplifyAffineValue(RuleContext context, Operation *op) {
  Value result = op->getResult(0);
  AffineMap map = getMap(op);
  context.reader.assumeNotPoison(result);
  Planner planner(context.reader, op, getUsedOperands(map, op->getOperands()),
                  context.findValues, context.roles,
                  getWorstRole(context.roles, op->getOperands()));
  const Recipe *recipe =
      planner.plan(context.reader.readAs(result, true), result.getType());
  if (!recipe || (!recipe->operands.empty() &&
                  recipe->cost >= getCost(op) + planner.getOperandsPrice()))
    return failure();
  Draft draft(op, context.roles);
  Value value = draftAffine(draft, *recipe,
                            op->getOperands().drop_front(map.getNumDims()));
  return value ? draft.replaceRoot(context.rewriter, value) : failure();
}

/// Simplifies a map that `op` holds: a list of results or, with an `extremum`,
/// the least or greatest of them. `update` puts the new one in its place.
static LogicalResult
simplifyMap(RuleContext context, Operation *op, AffineMap map,
            ValueRange operands, std::optional<Atom::Kind> extremum,
            function_ref<void(const AffineApplication &)> update) {
  auto getMapCost = [&](AffineMap map) {
    return int(getCost(map) + (extremum ? map.getNumResults() - 1 : 0));
  };
  if (getMapCost(map) == 0 && llvm::none_of(operands, [&](Value operand) {
        return context.reader.read(operand).height > 0;
      }))
    return failure();
  std::optional<SmallVector<Term>> results =
      context.reader.readMap(map, operands);
  if (!results || results->empty())
    return failure();
  std::optional<Recipe::Kind> splitKind;
  if (extremum) {
    results = SmallVector<Term>{
        context.reader.algebra.getExtremum(*extremum, *results)};
    splitKind = extremum == Atom::Min ? Recipe::Min : Recipe::Max;
  }

  Planner planner(context.reader, op, getUsedOperands(map, operands),
                  context.findValues, context.roles, AffineRole::Dimension);
  SmallVector<const Recipe *> recipes;
  for (const Term &result : *results)
    recipes.push_back(planner.plan(result, IndexType::get(op->getContext())));
  if (llvm::is_contained(recipes, nullptr))
    return failure();
  Draft draft(op, context.roles);
  std::optional<AffineApplication> simpler =
      draftMap(draft, recipes, {}, splitKind);
  if (!simpler ||
      llvm::any_of(simpler->operands,
                   [&](Value operand) {
                     return draft.getRole(operand) == AffineRole::None;
                   }) ||
      draft.weigh(getMapCost(map) - getMapCost(simpler->map), operands,
                  simpler->operands) <= 0)
    return failure();
  draft.land(context.rewriter);
  context.rewriter.modifyOpInPlace(op, [&] { update(*simpler); });
  return success();
}

static LogicalResult simplifyAccess(RuleContext context, Operation *op) {
  // The subscripts are the last operands of each of these ops.
  AffineMap map = getMap(op);
  unsigned first = op->getNumOperands() - map.getNumInputs();
  return simplifyMap(context, op, map, op->getOperands().drop_front(first),
                     std::nullopt, [&](const AffineApplication &simpler) {
                       op->setAttr("map", AffineMapAttr::get(simpler.map));
                       op->setOperands(first, map.getNumInputs(),
                                       simpler.operands);
                     });
}

static LogicalResult simplifyBounds(RuleContext context,
                                    affine::AffineForOp loop) {
  if (succeeded(simplifyMap(context, loop, loop.getLowerBoundMap(),
                            loop.getLowerBoundOperands(), Atom::Max,
                            [&](const AffineApplication &simpler) {
                              loop.setLowerBound(simpler.operands, simpler.map);
                            })))
    return success();
  return simplifyMap(context, loop, loop.getUpperBoundMap(),
                     loop.getUpperBoundOperands(), Atom::Min,
                     [&](const AffineApplication &simpler) {
                       loop.setUpperBound(simpler.operands, simpler.map);
                     });
}

/// Drops the constraints that always hold, or else simplifies them all.
static LogicalResult simplifySet(RuleContext context,
                                 affine::AffineIfOp branch) {
  IntegerSet set = branch.getIntegerSet();
  SmallVector<AffineExpr> constraints;
  SmallVector<bool> equalities;
  for (auto [expr, isEquality] :
       llvm::zip(set.getConstraints(), set.getEqFlags())) {
    auto alone = IntegerSet::get(set.getNumDims(), set.getNumSymbols(), expr,
                                 isEquality);
    if (context.reader.decide(SetMembership{alone, branch.getOperands()}) !=
        true) {
      constraints.push_back(expr);
      equalities.push_back(isEquality);
    }
  }
  auto update = [&](const AffineApplication &simpler) {
    AffineMap map = simpler.map;
    branch.setConditional(IntegerSet::get(map.getNumDims(), map.getNumSymbols(),
                                          map.getResults(), equalities),
                          simpler.operands);
  };
  AffineMap map = AffineMap::get(set.getNumDims(), set.getNumSymbols(),
                                 constraints, set.getContext());
  if (constraints.empty())
    return failure();
  if (constraints.size() == set.getNumConstraints())
    return simplifyMap(context, branch, map, branch.getOperands(), std::nullopt,
                       update);
  context.rewriter.modifyOpInPlace(
      branch, [&] { update({map, branch.getOperands()}); });
  return success();
}

//===----------------------------------------------------------------------===//
// Entry points
//===----------------------------------------------------------------------===//

LogicalResult simplifyOp(RuleContext context, Operation *op) {
  using namespace affine;
  if (isa<AffineLoadOp, AffineStoreOp, AffineVectorLoadOp, AffineVectorStoreOp>(
          op))
    return simplifyAccess(context, op);
  if (auto loop = dyn_cast<AffineForOp>(op))
    return simplifyBounds(context, loop);
  if (auto branch = dyn_cast<AffineIfOp>(op))
    return simplifySet(context, branch);
  if (op->getNumResults() != 1 || op->getNumRegions() != 0)
    return failure();

  Value result = op->getResult(0);
  bool isInteger = getWidth(result.getType()) > 0;
  if (isInteger && succeeded(foldConstant(context, op)))
    return success();
  if (auto select = dyn_cast<arith::SelectOp>(op);
      select && succeeded(foldSelect(context, select)))
    return success();
  if (succeeded(simplifyExtremumChain(context, op)) ||
      succeeded(simplifySumChain(context, op)))
    return success();
  if (!isInteger || context.reader.read(result).height == 0)
    return failure();
  if (isa<AffineApplyOp, AffineMinOp, AffineMaxOp>(op))
    return simplifyAffineValue(context, op);
  return simplifyArith(context, op);
}

LogicalResult foldBranch(RuleContext context, ConditionalOpInterface branch) {
  std::optional<bool> holds =
      context.reader.decide(branch.getBranchCondition());
  if (!holds)
    return failure();
  unsigned taken = *holds ? 0 : 1;
  if (taken >= branch->getNumRegions() || branch->getRegion(taken).empty()) {
    context.rewriter.eraseOp(branch);
    return success();
  }

  Block &body = branch->getRegion(taken).front();
  Operation *terminator = body.getTerminator();
  bool isTopLevel = branch->getParentOp()->hasTrait<OpTrait::AffineScope>();
  for (auto [result, value] :
       llvm::zip(branch->getResults(), terminator->getOperands()))
    if (!isTopLevel &&
        !context.roles.allowsReplacing(result, context.roles.get(value)))
      return failure();
  context.rewriter.inlineBlockBefore(&body, branch);
  context.rewriter.replaceOp(branch, terminator->getOperands());
  context.rewriter.eraseOp(terminator);
  return success();
}

} // namespace mlir::tileir::terms
