//===- Draft.cpp - Rewrites that are weighed before they land -------------===//

#include "Draft.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::tileir::terms {

AffineMap getMap(Operation *op) {
  return op->getAttrOfType<AffineMapAttr>("map").getValue();
}

Value createConstant(ImplicitLocOpBuilder &builder, Type type,
                     const APInt &bits) {
  if (auto shaped = dyn_cast<ShapedType>(type))
    return arith::ConstantOp::create(builder,
                                     DenseElementsAttr::get(shaped, bits));
  return arith::ConstantOp::create(builder, IntegerAttr::get(type, bits));
}

//===----------------------------------------------------------------------===//
// Cost
//===----------------------------------------------------------------------===//

unsigned getCost(AffineMap map) {
  unsigned cost = 0;
  map.walkExprs(
      [&](AffineExpr expr) { cost += isa<AffineBinaryOpExpr>(expr); });
  return cost;
}

unsigned getCost(Operation *op) {
  if (!isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(op))
    return !op->hasTrait<OpTrait::ConstantLike>();
  AffineMap map = getMap(op);
  return getCost(map) + map.getNumResults() - 1;
}

SmallVector<Operation *> findDying(ValueRange released, ValueRange kept,
                                   unsigned enough) {
  SmallVector<Operation *> dying;
  llvm::SmallDenseMap<Value, unsigned, 16> lostUses;
  unsigned cost = 0;
  auto release = [&](Value value) {
    Operation *op = value.getDefiningOp();
    if (op && op->getNumResults() == 1 && op->getNumRegions() == 0 &&
        op->getNumOperands() > 0 && value.hasNUses(++lostUses[value]) &&
        !llvm::is_contained(kept, value) && wouldOpBeTriviallyDead(op)) {
      dying.push_back(op);
      cost += getCost(op);
    }
  };
  llvm::for_each(released, release);
  for (size_t next = 0; next < dying.size() && cost <= enough; ++next)
    llvm::for_each(dying[next]->getOperands(), release);
  return dying;
}

//===----------------------------------------------------------------------===//
// Affine roles
//===----------------------------------------------------------------------===//

/// Whether the role of `op`'s results follows from those of its operands.
static bool passesOnRoles(Operation *op) {
  return op && op->getNumRegions() == 0 && isPure(op) &&
         llvm::all_of(op->getOperandTypes(), std::mem_fn(&Type::isIndex));
}

static AffineRole combineRoles(Operation *op,
                               function_ref<AffineRole(Value)> getRole) {
  AffineRole worst = AffineRole::Symbol;
  for (Value operand : op->getOperands())
    worst = std::max(worst, getRole(operand));
  return worst == AffineRole::Symbol || isa<affine::AffineApplyOp>(op)
             ? worst
             : AffineRole::None;
}

AffineRole AffineRoles::get(Value value) {
  for (SmallVector<Value> pending = {value}; !pending.empty();) {
    Value next = pending.back();
    Operation *op = next.getDefiningOp();
    if (roles.contains(next)) {
      pending.pop_back();
    } else if (!next.getType().isIndex()) {
      roles[next] = AffineRole::None;
    } else if (affine::isTopLevelValue(next)) {
      roles[next] = AffineRole::Symbol;
    } else if (!passesOnRoles(op)) {
      roles[next] = affine::isValidSymbol(next) ? AffineRole::Symbol
                    : affine::isValidDim(next)  ? AffineRole::Dimension
                                                : AffineRole::None;
    } else if (llvm::all_of(op->getOperands(), [&](Value operand) {
                 return roles.contains(operand);
               })) {
      AffineRole role =
          combineRoles(op, [&](Value operand) { return roles.at(operand); });
      roles[next] = role;
    } else {
      // A graph region may hold a cycle, which the stand-in cuts.
      if (!mayHaveSSADominance(*op->getParentRegion()) ||
          !op->getParentOp()->isRegistered())
        roles[next] = AffineRole::None;
      llvm::append_range(pending, op->getOperands());
    }
  }
  return roles.at(value);
}

bool AffineRoles::allowsReplacing(Value old, AffineRole role) {
  AffineRole oldRole = get(old);
  if (oldRole != AffineRole::None || role != AffineRole::Dimension)
    return role <= oldRole;

  // `affine.apply` takes anything as a symbol, except a dimension.
  constexpr size_t kMaxFollowed = 64;
  SmallVector<Value> promoted = {old};
  for (size_t next = 0; next < promoted.size(); ++next) {
    for (OpOperand &use : promoted[next].getUses()) {
      auto apply = dyn_cast<affine::AffineApplyOp>(use.getOwner());
      if (!apply)
        continue;
      if (use.getOperandNumber() >= apply.getMap().getNumDims() ||
          promoted.size() == kMaxFollowed)
        return false;
      promoted.push_back(apply);
    }
  }
  return true;
}

//===----------------------------------------------------------------------===//
// Draft
//===----------------------------------------------------------------------===//

Draft::Draft(Operation *root, AffineRoles &roles)
    : builder(root->getLoc(), root->getContext()), root(root), roles(roles) {
  builder.setInsertionPointToEnd(&block);
}

AffineRole Draft::getRole(Value value) {
  if (value.getParentBlock() != &block)
    return roles.get(value);
  if (!value.getType().isIndex())
    return AffineRole::None;
  if (root->getParentOp()->hasTrait<OpTrait::AffineScope>())
    return AffineRole::Symbol;
  if (auto known = draftedRoles.find(value); known != draftedRoles.end())
    return known->second;
  for (Operation &op : block) {
    Value result = op.getResult(0);
    AffineRole role = AffineRole::None;
    if (passesOnRoles(&op))
      role = combineRoles(&op, [&](Value operand) { return getRole(operand); });
    draftedRoles[result] = role;
  }
  return draftedRoles.at(value);
}

int Draft::weigh(int saved, ValueRange released, ValueRange kept) {
  for (Operation &op : block)
    saved -= getCost(&op);
  if (saved <= 0)
    for (Operation *op : findDying(released, kept, -saved))
      saved += getCost(op);
  return std::clamp(saved, -1, 1);
}

void Draft::land(RewriterBase &rewriter) {
  OpBuilder::InsertionGuard restore(rewriter);
  rewriter.setInsertionPoint(root);
  for (Operation &op : llvm::make_early_inc_range(block)) {
    op.remove();
    rewriter.insert(&op);
  }
}

LogicalResult Draft::replaceRoot(RewriterBase &rewriter, Value value,
                                 bool allowsTie) {
  allowsTie |= llvm::all_of(block, [](Operation &op) {
    return op.hasTrait<OpTrait::ConstantLike>();
  });
  if (weigh(getCost(root), root->getOperands(), value) < (allowsTie ? 0 : 1) ||
      !roles.allowsReplacing(root->getResult(0), getRole(value)))
    return failure();
  land(rewriter);
  rewriter.replaceOp(root, value);
  return success();
}

} // namespace mlir::tileir::terms
