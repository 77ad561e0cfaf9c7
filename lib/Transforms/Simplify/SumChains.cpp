//===- SumChains.cpp - Like terms of long sums ----------------------------===//

#include "Rules.h"

#include "mlir/IR/Matchers.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::tileir::terms {

/// Shorter sums are left to the planner, which can keep their overflow flags.
constexpr size_t kMinAddends = 16;

using Addend = std::pair<Value, APInt>;

/// The multiples of values whose sum `op` is; none if it is not linear.
static SmallVector<Addend, 2> getAddends(Operation *op) {
  if (!isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::ShLIOp>(op))
    return {};
  Value lhs = op->getOperand(0), rhs = op->getOperand(1);
  unsigned width = getWidth(lhs.getType());
  if (width == 0)
    return {};
  APInt one(width, 1), constant;
  if (isa<arith::AddIOp, arith::SubIOp>(op))
    return {{lhs, one}, {rhs, isa<arith::AddIOp>(op) ? one : -one}};
  bool isShift = isa<arith::ShLIOp>(op);
  if (matchPattern(rhs, m_ConstantInt(&constant)))
    return {{lhs, isShift ? one.shl(constant) : constant}};
  if (!isShift && matchPattern(lhs, m_ConstantInt(&constant)))
    return {{rhs, constant}};
  return {};
}

/// Whether `op` is a part of a larger sum, and of nothing else.
static bool isLink(Operation *op) {
  if (!op || !op->hasOneUse() || getAddends(op).empty())
    return false;
  Operation *user = *op->user_begin();
  return user->getBlock() == op->getBlock() && !getAddends(user).empty();
}

LogicalResult simplifySumChain(RuleContext context, Operation *root) {
  if (getAddends(root).empty() || isLink(root))
    return failure();
  Type type = root->getResult(0).getType();
  APInt offset(getWidth(type), 0);
  llvm::MapVector<Value, APInt> coefficients;
  size_t numAddends = 0;
  for (SmallVector<Addend> pending(llvm::reverse(getAddends(root)));
       !pending.empty();) {
    auto [value, factor] = pending.pop_back_val();
    if (isLink(value.getDefiningOp())) {
      SmallVector<Addend, 2> addends = getAddends(value.getDefiningOp());
      for (const auto &[operand, multiple] : llvm::reverse(addends))
        pending.emplace_back(operand, factor * multiple);
      continue;
    }
    ++numAddends;
    if (APInt constant; matchPattern(value, m_ConstantInt(&constant)))
      offset += factor * constant;
    else if (auto [known, isNew] = coefficients.try_emplace(value, factor);
             !isNew)
      known->second += factor;
  }
  if (numAddends < kMinAddends)
    return failure();

  // Values whose coefficients are equal, or opposite, share a product.
  using Signed = std::pair<Value, bool>;
  llvm::MapVector<APInt, SmallVector<Signed, 1>> groups;
  for (const auto &[value, coefficient] : coefficients)
    if (!coefficient.isZero())
      groups[coefficient.abs()].emplace_back(value, coefficient.isNegative());

  Draft draft(root, context.roles);
  ImplicitLocOpBuilder &builder = draft.builder;
  auto add = [&](MutableArrayRef<Signed> parts) -> Signed {
    auto *positive =
        llvm::find_if(parts, [](Signed part) { return !part.second; });
    if (positive != parts.end())
      std::swap(*positive, parts.front());
    auto [sum, isNegated] = parts.front();
    for (auto [value, isNegative] : parts.drop_front())
      sum = isNegative == isNegated
                ? Value(arith::AddIOp::create(builder, sum, value))
                : Value(arith::SubIOp::create(builder, sum, value));
    return {sum, isNegated};
  };
  SmallVector<Signed> parts;
  for (auto &[magnitude, members] : groups) {
    auto [sum, isNegated] = add(members);
    if (magnitude.isOne()) {
      parts.emplace_back(sum, isNegated);
      continue;
    }
    Value factor =
        createConstant(builder, type, isNegated ? -magnitude : magnitude);
    parts.emplace_back(arith::MulIOp::create(builder, sum, factor), false);
  }
  if (!offset.isZero() ||
      llvm::all_of(llvm::make_second_range(parts), std::identity()))
    parts.emplace_back(createConstant(builder, type, offset), false);
  return draft.replaceRoot(context.rewriter, add(parts).first);
}

} // namespace mlir::tileir::terms
