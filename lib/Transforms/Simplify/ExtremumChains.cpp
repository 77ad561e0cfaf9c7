//===- ExtremumChains.cpp - Lattice rules for chains of min and max -------===//
//
// The comments speak of a chain of `max`; each rule has its dual.
//
//===----------------------------------------------------------------------===//

#include "Rules.h"

#include "mlir/IR/Matchers.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

#include <map>

namespace mlir::tileir::terms {

using arith::FastMathFlags;

namespace {
/// The order that a pair of min and max ops goes by.
enum class Order { Signed, Unsigned, NanWins, NanLoses };

struct Extremum {
  Order order;
  bool isMax;

  Extremum getDual() const { return {order, !isMax}; }
  bool operator==(const Extremum &) const = default;
};

/// The operands of a tree of like ops, each of which has no other use.
struct Chain {
  llvm::SetVector<Value> operands;
  /// Those that all the ops have.
  FastMathFlags flags = FastMathFlags::fast;
};

class ChainSimplifier {
public:
  ChainSimplifier(Extremum kind, Operation *root, Draft &draft);

  /// Drafts the new value of the root.
  Value run();

private:
  Chain flatten(Operation *op) const;
  std::optional<Chain> getChain(Value value, Extremum wanted) const;
  bool dominates(Value winner, Value loser, unsigned depth = 0) const;
  Value build(Extremum which, ArrayRef<Value> values);

  void dropDominated();
  void dropRepeatedBounds();
  void mergeSelects();
  void distribute();

  Extremum kind;
  Operation *root;
  Draft &draft;
  SmallVector<Value> operands;
  FastMathFlags flags;
};
} // namespace

/// Beyond this many operands, only likely pairs are compared.
constexpr size_t kMaxPairwise = 16;

/// The ops of each order: the min, then the max.
static constexpr StringLiteral kOpNames[][2] = {
    {arith::MinSIOp::getOperationName(), arith::MaxSIOp::getOperationName()},
    {arith::MinUIOp::getOperationName(), arith::MaxUIOp::getOperationName()},
    {arith::MinimumFOp::getOperationName(),
     arith::MaximumFOp::getOperationName()},
    {arith::MinNumFOp::getOperationName(),
     arith::MaxNumFOp::getOperationName()}};

static std::optional<Extremum> classify(Operation *op) {
  if (op)
    for (auto [order, names] : llvm::enumerate(kOpNames))
      for (bool isMax : {false, true})
        if (op->getName().getStringRef() == names[isMax])
          return Extremum{Order(order), isMax};
  return std::nullopt;
}

/// Integers behave like floats with every flag.
static FastMathFlags getFlags(Operation *op) {
  auto flagged = dyn_cast<arith::ArithFastMathInterface>(op);
  return flagged ? flagged.getFastMathFlagsAttr().getValue()
                 : FastMathFlags::fast;
}

static bool excludesNan(FastMathFlags flags) {
  return bitEnumContainsAll(flags, FastMathFlags::nnan);
}

static bool isNumber(Value value) {
  APFloat constant(0.0);
  return matchPattern(value, m_ConstantFloat(&constant)) && !constant.isNaN();
}

/// Whether the extremum of two constants is `winner`.
static bool beatsConstant(Extremum kind, Value winner, Value loser) {
  if (APInt lhs, rhs; matchPattern(winner, m_ConstantInt(&lhs)) &&
                      matchPattern(loser, m_ConstantInt(&rhs))) {
    if (!kind.isMax)
      std::swap(lhs, rhs);
    return kind.order == Order::Signed ? lhs.sge(rhs) : lhs.uge(rhs);
  }
  APFloat lhs(0.0), rhs(0.0);
  if (!matchPattern(winner, m_ConstantFloat(&lhs)) ||
      !matchPattern(loser, m_ConstantFloat(&rhs)))
    return false;
  if (lhs.isNaN() || rhs.isNaN())
    return (kind.order == Order::NanWins ? lhs : rhs).isNaN();
  return lhs.bitwiseIsEqual(kind.isMax ? llvm::maximum(lhs, rhs)
                                       : llvm::minimum(lhs, rhs));
}

ChainSimplifier::ChainSimplifier(Extremum kind, Operation *root, Draft &draft)
    : kind(kind), root(root), draft(draft) {
  Chain chain = flatten(root);
  operands.assign(chain.operands.begin(), chain.operands.end());
  flags = chain.flags;
}

Chain ChainSimplifier::flatten(Operation *op) const {
  Chain chain;
  chain.flags = getFlags(op);
  for (SmallVector<Value> pending(llvm::reverse(op->getOperands()));
       !pending.empty();) {
    Value value = pending.pop_back_val();
    Operation *link = value.getDefiningOp();
    if (!link || link->getName() != op->getName() || !value.hasOneUse() ||
        link->getBlock() != root->getBlock()) {
      chain.operands.insert(value);
      continue;
    }
    chain.flags = chain.flags & getFlags(link);
    llvm::append_range(pending, llvm::reverse(link->getOperands()));
  }
  return chain;
}

/// The chain that ends in `value`, if it is the root's alone to rewrite.
std::optional<Chain> ChainSimplifier::getChain(Value value,
                                               Extremum wanted) const {
  Operation *op = value.getDefiningOp();
  if (classify(op) != wanted || !value.hasOneUse() ||
      op->getBlock() != root->getBlock())
    return std::nullopt;
  return flatten(op);
}

/// Whether `max(winner, loser)` is always `winner`.
bool ChainSimplifier::dominates(Value winner, Value loser,
                                unsigned depth) const {
  constexpr unsigned kMaxDepth = 4;
  if (winner == loser || beatsConstant(kind, winner, loser))
    return true;
  if (depth == kMaxDepth)
    return false;
  auto beats = [&](Value part) { return dominates(winner, part, depth + 1); };
  auto wins = [&](Value part) { return dominates(part, loser, depth + 1); };

  Operation *lower = loser.getDefiningOp(), *upper = winner.getDefiningOp();
  if (classify(lower) == kind && llvm::all_of(lower->getOperands(), beats))
    return true;
  if (classify(lower) == kind.getDual()) {
    for (int side : {0, 1}) {
      // `min(a, b) <= a` fails if b is a NaN that wins, or a is one that loses.
      Value part = lower->getOperand(side);
      bool isOrdered =
          kind.order == Order::NanLoses
              ? isNumber(part) ||
                    (excludesNan(flags) && depth == 0 && part == winner)
              : isNumber(lower->getOperand(1 - side)) || excludesNan(flags);
      if ((isOrdered || excludesNan(getFlags(lower))) && beats(part))
        return true;
    }
  }
  // An op that is free to flip the sign of a zero may fall below its operands.
  if (!classify(upper) ||
      bitEnumContainsAll(getFlags(upper) & ~flags, FastMathFlags::nsz))
    return false;
  if (classify(upper) == kind)
    return llvm::any_of(upper->getOperands(), wins);
  return classify(upper) == kind.getDual() &&
         llvm::all_of(upper->getOperands(), wins);
}

Value ChainSimplifier::build(Extremum which, ArrayRef<Value> values) {
  Value result = values.front();
  for (Value value : values.drop_front()) {
    if (which == kind && dominates(result, value))
      continue;
    if (which == kind && dominates(value, result)) {
      result = value;
      continue;
    }
    OperationState state(root->getLoc(),
                         kOpNames[int(which.order)][which.isMax],
                         {result, value}, result.getType());
    Operation *op = draft.builder.create(state);
    if (auto flagged = dyn_cast<arith::ArithFastMathInterface>(op))
      op->setAttr(flagged.getFastMathAttrName(),
                  arith::FastMathFlagsAttr::get(op->getContext(), flags));
    result = op->getResult(0);
  }
  return result;
}

void ChainSimplifier::dropDominated() {
  DenseSet<Value> alive(llvm::from_range, operands);
  Value constant;
  for (Value operand : operands) {
    if (!matchPattern(operand, m_Constant()))
      continue;
    if (constant && dominates(constant, operand))
      alive.erase(operand);
    else if (Value old = std::exchange(constant, operand);
             old && dominates(operand, old))
      alive.erase(old);
  }
  for (Value operand : operands) {
    SmallVector<Value> rivals;
    if (operands.size() <= kMaxPairwise) {
      rivals = operands;
    } else if (classify(operand.getDefiningOp()) == kind.getDual()) {
      rivals = operand.getDefiningOp()->getOperands();
      rivals.push_back(constant);
    }
    if (llvm::any_of(rivals, [&](Value rival) {
          return rival && rival != operand && alive.contains(rival) &&
                 dominates(rival, operand);
        }))
      alive.erase(operand);
  }
  llvm::erase_if(operands, [&](Value value) { return !alive.contains(value); });
}

/// `max(a, min(b, max(c, a)))` is `max(a, min(b, c))`.
void ChainSimplifier::dropRepeatedBounds() {
  if (operands.size() > kMaxPairwise)
    return;
  for (Value &operand : operands) {
    std::optional<Chain> middle = getChain(operand, kind.getDual());
    if (!middle)
      continue;
    SmallVector<Value> parts(middle->operands.getArrayRef());
    bool hasDropped = false;
    for (Value &part : parts) {
      std::optional<Chain> inner = getChain(part, kind);
      if (!inner ||
          (kind.order == Order::NanLoses && !excludesNan(inner->flags)))
        continue;
      bool isShorter = inner->operands.remove_if([&](Value bound) {
        return llvm::any_of(operands, [&](Value outer) {
          return outer != operand && dominates(outer, bound, 1);
        });
      });
      if (!isShorter || inner->operands.empty())
        continue;
      flags = flags & middle->flags & inner->flags;
      part = build(kind, inner->operands.getArrayRef());
      hasDropped = true;
    }
    if (hasDropped)
      operand = build(kind.getDual(), parts);
  }
}

/// `max(c ? a : b, c ? d : e)` is `c ? max(a, d) : max(b, e)`. It pays if the
/// arms simplify, or else costs the same.
void ChainSimplifier::mergeSelects() {
  llvm::MapVector<Value, SmallVector<arith::SelectOp, 2>> byCondition;
  for (Value operand : operands)
    if (auto select = operand.getDefiningOp<arith::SelectOp>();
        select && operand.hasOneUse())
      byCondition[select.getCondition()].push_back(select);
  DenseSet<Value> merged;
  for (auto &[condition, selects] : byCondition) {
    if (selects.size() < 2)
      continue;
    SmallVector<Value> arms[2];
    for (arith::SelectOp select : selects) {
      arms[0].push_back(select.getTrueValue());
      arms[1].push_back(select.getFalseValue());
      merged.insert(select);
    }
    // What the flags promise of the root holds only in the arm that is taken,
    // which is all that `build` relies on.
    Value ifTrue = build(kind, arms[0]), ifFalse = build(kind, arms[1]);
    operands.push_back(
        arith::SelectOp::create(draft.builder, condition, ifTrue, ifFalse));
  }
  llvm::erase_if(operands, [&](Value value) { return merged.contains(value); });
}

/// `max(min(a, b), min(a, c))` is `min(a, max(b, c))`.
void ChainSimplifier::distribute() {
  DenseMap<Value, Chain> chains;
  llvm::MapVector<Value, SmallVector<Value, 2>> holders;
  for (Value operand : operands) {
    std::optional<Chain> chain = getChain(operand, kind.getDual());
    if (!chain || (kind.order == Order::NanLoses && !excludesNan(chain->flags)))
      continue;
    for (Value part : chain->operands)
      holders[part].push_back(operand);
    chains[operand] = std::move(*chain);
  }
  std::multimap<size_t, SmallVector<Value, 2>, std::greater<>> groups;
  for (const auto &[part, members] : holders)
    groups.emplace(members.size(), members);

  DenseSet<Value> merged;
  for (SmallVector<Value, 2> &members : llvm::make_second_range(groups)) {
    llvm::erase_if(members,
                   [&](Value value) { return merged.contains(value); });
    if (members.size() < 2)
      continue;
    llvm::SetVector<Value> shared = chains[members[0]].operands;
    for (Value member : members) {
      const Chain &chain = chains[member];
      shared.remove_if(
          [&](Value part) { return !chain.operands.contains(part); });
      flags = flags & chain.flags;
      merged.insert(member);
    }

    // A member with nothing of its own absorbs the others.
    auto isBare = [&](Value member) {
      return chains[member].operands.size() == shared.size();
    };
    if (auto *bare = llvm::find_if(members, isBare); bare != members.end()) {
      for (Value member : members)
        if (member == *bare || !(isBare(member) || excludesNan(flags)))
          merged.erase(member);
      continue;
    }
    SmallVector<Value> rests;
    for (Value member : members) {
      llvm::SetVector<Value> &own = chains[member].operands;
      own.remove_if([&](Value part) { return shared.contains(part); });
      rests.push_back(build(kind.getDual(), own.getArrayRef()));
    }
    shared.insert(build(kind, rests));
    operands.push_back(build(kind.getDual(), shared.getArrayRef()));
  }
  llvm::erase_if(operands, [&](Value value) { return merged.contains(value); });
}

Value ChainSimplifier::run() {
  dropDominated();
  dropRepeatedBounds();
  mergeSelects();
  distribute();
  return build(kind, operands);
}

LogicalResult simplifyExtremumChain(RuleContext context, Operation *root) {
  std::optional<Extremum> kind = classify(root);
  if (!kind)
    return failure();
  if (root->hasOneUse()) {
    Operation *user = *root->user_begin();
    if (user->getName() == root->getName() &&
        user->getBlock() == root->getBlock())
      return failure();
  }
  Draft draft(root, context.roles);
  return draft.replaceRoot(context.rewriter,
                           ChainSimplifier(*kind, root, draft).run());
}

} // namespace mlir::tileir::terms
