//===- Planner.cpp - The cheapest ops for a term --------------------------===//

#include "Planner.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::tileir::terms {

constexpr size_t kMaxSources = 64;
/// Prices count a shared op once for each use, so they can grow exponentially.
constexpr unsigned kMaxPrice = 1000;

//===----------------------------------------------------------------------===//
// What is there to build on
//===----------------------------------------------------------------------===//

Planner::Planner(Reader &reader, Operation *root, ValueRange operands,
                 FindValuesFn findValues, AffineRoles &roles,
                 std::optional<AffineRole> affineRole)
    : reader(reader), algebra(reader.algebra), findValues(findValues),
      roles(roles), affineRole(affineRole) {
  SmallVector<Operation *> dying = findDying(operands, {}, kMaxSources);
  for (Operation *op : llvm::reverse(dying)) {
    Value result = op->getResult(0);
    if (!getWidth(result.getType()) || reader.read(result).height == 0)
      continue;
    unsigned price = getCost(op);
    for (Value operand : op->getOperands())
      price += prices.lookup(operand);
    prices[result] = std::min(price, kMaxPrice);
  }
  for (Value operand : operands)
    operandsPrice += prices.lookup(operand);
  noteOp(root);
  collectSources(isAffine() ? operands : ValueRange(root->getResults()));
}

void Planner::noteOp(Operation *op) {
  using namespace arith;
  if (auto flagged = dyn_cast<ArithIntegerOverflowFlagsInterface>(op))
    flagsSeen = flagsSeen | flagged.getOverflowAttr().getValue();
  if (isa<DivSIOp, DivUIOp, RemSIOp, RemUIOp, FloorDivSIOp, CeilDivSIOp,
          CeilDivUIOp>(op))
    divisions.push_back(op);
  hasSeenShift |= isa<ShRSIOp, ShRUIOp>(op);
}

/// The operands that make `op` poison if they are, selects aside.
static SmallVector<Value> getStrictOperands(Operation *op) {
  if (isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(op))
    return getUsedOperands(getMap(op), op->getOperands());
  return op->getOperands();
}

/// Goes back from `start`, which for an arith recipe is the root's own result.
void Planner::collectSources(ValueRange start) {
  SmallVector<std::pair<Value, Term>, 16> queue;
  auto enqueue = [&](Value value, const Term &guard) {
    if (queue.size() < kMaxSources && guard != 0 &&
        llvm::none_of(queue, [&](const auto &entry) {
          return entry.first == value && entry.second == guard;
        }))
      queue.emplace_back(value, guard);
  };
  for (Value value : start)
    enqueue(value, 1);

  for (size_t next = 0; next < queue.size(); ++next) {
    auto [value, guard] = queue[next];
    const Reading &reading = reader.read(value);
    if (!llvm::is_contained(types, value.getType()))
      types.push_back(value.getType());
    if ((isAffine() || next > 0) && !reading.bits.isConstant() &&
        isUsable(value)) {
      Term term = isAffine() ? reader.readAs(value, true) : reading.bits;
      bool isPlainSum = llvm::all_of(term.getMonomials(), [&](auto &monomial) {
        return monomial.atom->kind == Atom::Symbol &&
               monomial.atom->value.getType() == value.getType();
      });
      bool isSymbol = reading.height == 0;
      sources.push_back({value, term, guard, prices.lookup(value),
                         !isSymbol && (!isPlainSum || isAffine() ||
                                       !prices.contains(value))});
      for (const std::optional<Term> &exact : reading.exact)
        if (exact)
          sources.back().numbers.push_back(&*exact);
    }
    if (reading.height == 0)
      continue;

    Operation *op = value.getDefiningOp();
    noteOp(op);
    auto select = dyn_cast<arith::SelectOp>(op);
    if (!select) {
      for (Value operand : getStrictOperands(op))
        enqueue(operand, guard);
      continue;
    }
    enqueue(select.getCondition(), guard);
    if (guard == 1) {
      Term condition = reader.readAs(select.getCondition(), false);
      auto premises = algebra.facts.premises;
      if (std::optional<bool> holds = reader.decide(select.getCondition()))
        condition = int(*holds);
      algebra.facts.premises = premises;
      enqueue(select.getTrueValue(), condition);
      enqueue(select.getFalseValue(), 1 - condition);
    }
  }
}

bool Planner::isUsable(Value value) {
  return !isAffine() ||
         (value.getType().isIndex() && roles.get(value) <= *affineRole);
}

/// Whether `value` is made from sources by ops that bring no poison.
bool Planner::isNoMorePoisonous(Value value, unsigned depth) {
  constexpr unsigned kMaxDepth = 6;
  if (llvm::any_of(sources, [&](const Source &source) {
        return source.value == value && isAvailable(source);
      }))
    return true;
  Operation *op = value.getDefiningOp();
  if (op && isa<arith::ConstantOp>(op))
    return true;
  if (depth == kMaxDepth || reader.read(value).height == 0 ||
      !isa<arith::ArithDialect>(op->getDialect()) || op->hasAttr("isExact"))
    return false;
  if (auto flagged = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
    if (flagged.hasNoSignedWrap() || flagged.hasNoUnsignedWrap())
      return false;
  return llvm::all_of(op->getOperands(), [&](Value operand) {
    return isNoMorePoisonous(operand, depth + 1);
  });
}

Term Planner::normalize(const Term &term, Type type) {
  return isAffine() ? term : algebra.getLowBits(term, getWidth(type));
}

/// Whether to read all of `terms` as signed or as unsigned, if either fits.
std::optional<bool> Planner::chooseSignedness(ArrayRef<Term> terms, Type type,
                                              bool prefersSigned) {
  for (bool isSigned : {prefersSigned, !prefersSigned}) {
    auto fits = [&](const Term &term) {
      return llvm::any_of(sources,
                          [&](const Source &source) {
                            return source.value.getType() == type &&
                                   isAvailable(source) &&
                                   reader.read(source.value).exact[isSigned] ==
                                       term;
                          }) ||
             algebra.facts.provesFit(term, {getWidth(type), isSigned});
    };
    if ((isSigned || !isAffine()) && llvm::all_of(terms, fits))
      return isSigned;
  }
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Recipes
//===----------------------------------------------------------------------===//

void Planner::Choice::offer(const Recipe *recipe) {
  if (recipe && (!best || std::tie(recipe->cost, recipe->height) <
                              std::tie(best->cost, best->height)))
    best = recipe;
}

/// Null if an operand is.
const Recipe *Planner::make(Recipe recipe) {
  if (llvm::is_contained(recipe.operands, nullptr))
    return nullptr;
  recipe.cost += !recipe.operands.empty();
  for (const Recipe *operand : recipe.operands) {
    recipe.cost += operand->cost;
    recipe.height = std::max(recipe.height, operand->height + 1);
  }
  // An affine map negates by multiplying.
  if (isAffine() && recipe.kind == Recipe::Sub &&
      (recipe.operands[1]->kind != Recipe::Mul ||
       recipe.operands[1]->operands[1]->kind != Recipe::Constant))
    ++recipe.cost;
  return &recipes.emplace_back(std::move(recipe));
}

const Recipe *Planner::makeExisting(Value value) {
  if (!isUsable(value))
    return nullptr;
  return make({.kind = Recipe::Existing,
               .type = value.getType(),
               .value = value,
               .cost = prices.lookup(value),
               .height = reader.read(value).height});
}

const Recipe *Planner::makeConstant(const Integer &number, Type type) {
  if (isAffine() && abs(number) > INT64_MAX)
    return nullptr;
  return make({.kind = Recipe::Constant, .type = type, .term = number});
}

const Recipe *Planner::makeCast(const Recipe *source, Type type,
                                bool isSigned) {
  if (!source || source->type == type)
    return source;
  return isAffine() ? nullptr : make({Recipe::Cast, type, {source}, isSigned});
}

void Planner::offerExisting(Choice &choice, const Term &term, Type type) {
  for (const Source &source : sources)
    if (source.term == term && source.value.getType() == type &&
        isAvailable(source))
      choice.offer(makeExisting(source.value));
  if ((choice.best && choice.best->cost == 0) || !findValues || isAffine())
    return;
  for (Value value : findValues(term))
    if (value.getType() == type && isNoMorePoisonous(value))
      choice.offer(makeExisting(value));
}

/// Computes `term` in another of the types that the root's operands have.
void Planner::offerCasts(Choice &choice, const Term &term, Type type) {
  for (Type other : types) {
    if (other == type || getWidth(other) == 1)
      continue;
    if (getWidth(other) >= getWidth(type))
      choice.offer(makeCast(plan(term, other), type, true));
    else if (std::optional<bool> isSigned = chooseSignedness(term, other, true))
      choice.offer(makeCast(plan(term, other), type, *isSigned));
  }
}

const Recipe *Planner::plan(const Term &wanted, Type type) {
  Term term = normalize(wanted, type);
  if (term.isConstant())
    return makeConstant(term.getOffset(), type);
  for (const auto &[_, known] : llvm::make_range(plans.equal_range(term)))
    if (known.type == type && known.guard == guard)
      return known.recipe;
  // Until it is filled in, the entry keeps the search from going in circles.
  const Recipe *&result =
      plans.emplace(term, Plan{type, guard, nullptr})->second.recipe;

  Choice choice;
  offerExisting(choice, term, type);
  if (choice.best && choice.best->cost == 0)
    return result = choice.best;
  --budget;
  if (canExplore())
    offerReuse(choice, term, type);

  for (const auto &[atom, coefficient] : llvm::reverse(term.getMonomials())) {
    if (!canExplore() && !term.getAtom())
      break;
    if (atom->isQuotient()) {
      offerRemainders(choice, atom, term, type);
      offerQuotients(choice, atom, term, type);
    } else if (atom->isExtremum()) {
      offerExtrema(choice, atom, term, type);
    }
  }
  offerFactorings(choice, term, type);

  const Atom *atom = term.getAtom();
  const Atom *lone = term.getMonomials().size() == 1
                         ? term.getMonomials().front().atom
                         : nullptr;
  if (lone && lone->isCondition() && !isAffine()) {
    Type boolean = getBooleanLike(type);
    if (atom || normalize(1 - term, type).getAtom())
      choice.offer(
          makeCast(planCondition(lone, atom != nullptr, boolean), type, false));
  }
  if (!atom) {
    offerSums(choice, term, type);
  } else if (atom->kind == Atom::Symbol) {
    choice.offer(
        makeCast(makeExisting(atom->value), type, atom->encoding.isSigned));
  } else if (atom->kind == Atom::Wrap && !isAffine()) {
    for (Type narrow : types)
      if (getWidth(narrow) == atom->encoding.width)
        choice.offer(makeCast(plan(atom->operands[0], narrow), type,
                              atom->encoding.isSigned));
  } else if (atom->kind == Atom::Select && !isAffine()) {
    choice.offer(planSelect(atom, type));
  }
  if (canExplore() && !isAffine())
    offerCasts(choice, term, type);
  return result = choice.best;
}

} // namespace mlir::tileir::terms
