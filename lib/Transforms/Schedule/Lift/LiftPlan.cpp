//===- LiftPlan.cpp - What lifting makes of a nest ------------------------===//

#include "LiftPlan.h"
#include "../Legality.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Domain.h"
#include "TileIR/Analysis/Speculation.h"

using namespace mlir;
using namespace mlir::tileir;
using namespace mlir::tileir::lifting;

bool lifting::implies(const Conditions &all, const Conditions &some) {
  return llvm::all_of(some, [&](const IndexExpr &condition) {
    return llvm::is_contained(all, condition);
  });
}

Type lifting::getSumType(Type type) {
  bool isNarrow = isa<FloatType>(type) && type.getIntOrFloatBitWidth() < 32;
  return isNarrow ? Float32Type::get(type.getContext()) : type;
}

//===----------------------------------------------------------------------===//
// Questions
//===----------------------------------------------------------------------===//

int64_t LiftPlan::getSize(Value dimension) const {
  return llvm::PowerOf2Ceil(extents.lookup(dimension));
}

SmallVector<int64_t> LiftPlan::getShape(const Dims &dims) const {
  return llvm::map_to_vector(dims, [&](Value dim) { return getSize(dim); });
}

bool LiftPlan::isCutInLoads(Value dimension) const {
  // Padding would reach into the tiles of other blocks.
  return reducing.contains(dimension) ||
         getSize(dimension) != extents.lookup(dimension);
}

Dims LiftPlan::sort(const Dims &dims) const {
  Dims sorted;
  for (Value dimension : llvm::make_first_range(extents))
    if (dims.contains(dimension))
      sorted.insert(dimension);
  return sorted;
}

bool LiftPlan::varies(const IndexExpr &expr) const {
  return expr.anyValue([&](Value value) { return varies(value); });
}

Dims LiftPlan::getDims(const IndexExpr &expr) const {
  Dims dims;
  expr.anyValue([&](Value value) {
    dims.insert_range(getDims(value));
    return false;
  });
  return dims;
}

IndexExpr LiftPlan::inDimensions(const IndexExpr &expr) const {
  return expr.substitute([&](Value value) -> std::optional<IndexExpr> {
    if (!dimensions.contains(value))
      return std::nullopt;
    Value dimension = getDimension(value);
    return dimension ? IndexExpr::symbol(dimension) : 0;
  });
}

Place LiftPlan::getPlace(Operation *op) const {
  Access access = getAccess(op);
  Place place = {access.memref, *access.subscripts};
  for (auto [position, subscript] : llvm::enumerate(place.subscripts)) {
    subscript = inDimensions(subscript);
    if (!varies(subscript))
      continue;
    Dims own = getDims(subscript);
    place.isWindow &= own.size() == 1 && !place.dims.contains(own.front()) &&
                      !varies(subscript - IndexExpr::symbol(own.front()));
    place.dims.insert_range(own);
    place.along.push_back(position);
  }
  return place;
}

Dims LiftPlan::getActive(Operation *op) const {
  Dims active;
  for (ForOp loop : getEnclosingLoops(op, root))
    if (Value dimension = getDimension(loop.getInductionVar()))
      active.insert(dimension);
  return active;
}

Conditions LiftPlan::getConditions(Operation *op) const {
  Conditions conditions;
  for (Value dimension : getActive(op))
    if (int64_t extent = extents.lookup(dimension); extent < getSize(dimension))
      conditions.push_back(extent - 1 - IndexExpr::symbol(dimension));
  for (; op != root; op = op->getParentOp())
    if (auto guard = dyn_cast<GuardOp>(op->getParentOp()))
      conditions.push_back(inDimensions(guard.getSlack()));
  return conditions;
}

Conditions LiftPlan::getMask(Operation *op) const {
  Conditions mask = getConditions(op);
  llvm::erase_if(mask, [&](const IndexExpr &slack) { return !varies(slack); });
  return mask;
}

std::pair<Conditions, Conditions>
LiftPlan::partition(const Conditions &conditions, const Dims &dims) const {
  Conditions along, others;
  for (const IndexExpr &slack : conditions)
    (llvm::set_intersects(getDims(slack), dims) ? along : others)
        .push_back(slack);
  return {along, others};
}

bool LiftPlan::isConstant(Value memref) const {
  return llvm::none_of(written,
                       [&](Value other) { return mayOverlap(memref, other); });
}

const Variable *LiftPlan::getVariable(Operation *access) const {
  auto found = variableOf.find(access);
  return found == variableOf.end() ? nullptr : &variables[found->second];
}

const Update *LiftPlan::getUpdate(Operation *store) const {
  auto found = updates.find(store);
  return found == updates.end() ? nullptr : &found->second;
}

bool LiftPlan::isDot(const Update &update, const Reduction::Term &term) const {
  if (!term.factor || update.kept.size() != 2 || update.reduced.size() != 1)
    return false;
  Value depth = update.reduced.front();
  Dims lhs = getDims(term.value), rhs = getDims(term.factor);
  if (!lhs.remove(depth) || !rhs.remove(depth) || lhs.size() != 1 ||
      rhs.size() != 1 || lhs == rhs)
    return false;
  // A zero in just one factor could meet an infinity in the other.
  return llvm::all_of(
      partition(getMask(update.reduction.store), update.reduced).first,
      [&](const IndexExpr &slack) { return getDims(slack).size() == 1; });
}

//===----------------------------------------------------------------------===//
// Planning
//===----------------------------------------------------------------------===//

llvm::Error LiftPlan::addLoops(ArrayRef<ForOp> loops) {
  for (ForOp outer : getEnclosingLoops(root))
    if (outer.isLockstep())
      return refuse(outer, "the loops are inside one that runs in step");
  DenseMap<std::pair<size_t, int64_t>, Value> byDepthAndExtent;
  for (ForOp loop : loops) {
    if (!root->isAncestor(loop) || llvm::count(loops, loop) > 1)
      return refuse(loop, "the loops must differ, and the first must hold the "
                          "others");
    if (llvm::Error refusal = checkReshapeable(loop))
      return refusal;
    if (hasHints(loop))
      return refuse(loop, "the loop's hints would be lost");
    std::optional<int64_t> extent = loop.getConstantExtent();
    if (!extent || *extent > FragType::kMaxElements)
      return refuse(loop, "the extent is not a constant of at most 2^20; split "
                          "the loop first");
    if (*extent == 1)
      dimensions[loop.getInductionVar()] = nullptr;
    if (*extent < 2)
      continue;
    Carried carried = getCarried(loop);
    if (carried == Carried::Other)
      return checkOnlyReductions(loop);

    size_t depth = llvm::count_if(
        loops, [&](ForOp outer) { return outer->isProperAncestor(loop); });
    Value variable = loop.getInductionVar();
    Value dimension =
        byDepthAndExtent.insert({{depth, *extent}, variable}).first->second;
    dimensions[variable] = dimension;
    extents[dimension] = *extent;
    varying[variable].insert(dimension);
    if (carried == Carried::OpenReductions)
      reducing.insert(dimension);
  }
  return llvm::Error::success();
}

/// Whether nothing in the nest but `dims` changes `expr`.
bool LiftPlan::isSteady(const IndexExpr &expr, const Dims &dims) const {
  return !expr.anyValue([&](Value value) {
    return isDefinedInside(value, root) && !dims.contains(value);
  });
}

llvm::Error LiftPlan::findVariables() {
  std::vector<Variable> groups;
  root.walk([&](Operation *op) {
    if (!isa<memref::LoadOp, memref::StoreOp>(op))
      return;
    Place place = getPlace(op);
    auto group = std::ranges::find(groups, place, &Variable::place);
    if (group == groups.end())
      group = groups.insert(group, {place, place.dims});
    group->accesses.push_back(op);
    if (isa<memref::StoreOp>(op))
      written.push_back(place.memref);
  });

  for (Variable &group : groups) {
    const Place &place = group.place;
    bool isAlone = llvm::all_of(groups, [&](const Variable &other) {
      return &other == &group || !mayOverlap(place.memref, other.place.memref);
    });
    bool fits = isAlone && place.isWindow &&
                llvm::all_of(place.subscripts, [&](const IndexExpr &subscript) {
                  return isSteady(subscript, place.dims);
                });
    if (isDefinedInside(place.memref, root)) {
      if (!fits || !isAllocation(place.memref))
        return refuse(group.accesses.front(),
                      "a buffer of the nest's own must always be accessed at "
                      "one address, which only lifted loops move");
      group.allocation = place.memref.getDefiningOp();
      group.dims.insert_range(getActive(group.allocation));
      // In the order of some memory, it needs no transposes to meet that.
      auto like = llvm::find_if(groups, [&](const Variable &other) {
        return !isDefinedInside(other.place.memref, root) &&
               sort(other.dims) == sort(group.dims);
      });
      group.dims = like == groups.end() ? sort(group.dims) : like->dims;
    } else if (!fits || isConstant(place.memref)) {
      continue;
    }
    group.carriedType = getElementTypeOf(place.memref);
    group.domain = getConditions(group.accesses.front());
    for (Operation *access : group.accesses) {
      Conditions own = getConditions(access);
      llvm::erase_if(group.domain, [&](const IndexExpr &slack) {
        return !llvm::is_contained(own, slack) || !isSteady(slack, group.dims);
      });
      variableOf[access] = variables.size();
    }
    variables.push_back(group);
  }
  return llvm::Error::success();
}

llvm::Error LiftPlan::checkSize(Operation *op, const Dims &dims) const {
  double size = 1;
  for (int64_t extent : getShape(dims))
    size *= extent;
  if (size > FragType::kMaxElements)
    return refuse(op, "a tile would have more than 2^20 elements");
  return llvm::Error::success();
}

llvm::Error LiftPlan::visitStore(memref::StoreOp store) {
  Place place = getPlace(store);
  if (!place.isWindow || !hasDistinctElements(place.memref))
    return refuse(store, "each lifted loop must step by 1 through a dimension "
                         "of its own of what is stored to");
  const Variable *variable = getVariable(store);
  Dims active = getActive(store), kept = variable ? variable->dims : place.dims;
  Dims reduced = llvm::set_difference(active, kept);
  if (reduced.empty())
    return checkSize(store, active);

  std::optional<Reduction> reduction = Reduction::match(store);
  if (!reduction || !reduction->isReorderable())
    return refuse(store, "a lifted loop does not move the store, which is no "
                         "reduction in an open order");
  Update &update = updates[store] = {*reduction, kept, reduced};
  for (const Reduction::Term &term : reduction->getTerms()) {
    SmallVector<Dims, 3> tiles = {active};
    if (isDot(update, term)) {
      tiles = {kept, getDims(term.value), getDims(term.factor)};
      if (variable)
        variables[variableOf[store]].carriedType =
            getSumType(term.value.getType());
    }
    for (const Dims &dims : tiles)
      if (llvm::Error refusal = checkSize(store, dims))
        return refusal;
  }
  return llvm::Error::success();
}

static bool isScalar(Type type) { return type.isSignlessIntOrIndexOrFloat(); }

/// Checks an op whatever varies.
static llvm::Error checkLiftable(Operation *op, ForOp root) {
  SmallVector<IndexExpr> indices;
  if (auto loop = dyn_cast<ForOp>(op)) {
    if (!loop.isOrdered() || loop.getNumResults() > 0)
      return refuse(op, "an inner loop has a mark or carries values");
    indices = {IndexExpr::of(loop.getExtent())};
  } else if (auto guard = dyn_cast<GuardOp>(op)) {
    indices = {guard.getSlack()};
  } else if (isAllocOrDealloc(op)) {
    Value buffer = op->getNumResults() ? op->getResult(0) : op->getOperand(0);
    if (!isDefinedInside(buffer, root))
      return refuse(op, "the nest frees a buffer from outside");
    return checkTemporary(buffer);
  } else if (isa<memref::LoadOp, memref::StoreOp>(op)) {
    Access access = getAccess(op);
    if (!isScalar(getElementTypeOf(access.memref)))
      return refuse(op, "the elements are not scalars");
    indices = *access.subscripts;
  } else if (op->getNumRegions() > 0 || !isMemoryEffectFree(op) ||
             !llvm::all_of(op->getResultTypes(), isScalar) ||
             !(isa<memref::DimOp>(op) ||
               llvm::all_of(op->getOperandTypes(), isScalar))) {
    return refuse(op, "only loops, guards, loads, stores and arithmetic on "
                      "scalars can be lifted");
  }
  if (!llvm::all_of(indices, hasModestNumbers))
    return refuse(op, "an index has numbers close to overflow");
  return llvm::Error::success();
}

llvm::Error LiftPlan::visit(Operation *op) {
  if (auto loop = dyn_cast<ForOp>(op);
      loop && varies(IndexExpr::of(loop.getExtent())))
    return refuse(op, "an inner loop's extent may differ between iterations");
  if (isa<ForOp, GuardOp, YieldOp>(op) || isAllocOrDealloc(op))
    return llvm::Error::success();
  if (auto store = dyn_cast<memref::StoreOp>(op))
    return visitStore(store);
  if (auto load = dyn_cast<memref::LoadOp>(op)) {
    Place place = getPlace(op);
    const Variable *variable = getVariable(op);
    if (variable || !place.along.empty())
      varying[load] = variable ? variable->dims : place.dims;
    return checkSize(op, getDims(load.getResult()));
  }

  if (!isSafeToSpeculate(op) && !getMask(op).empty())
    return refuse(op, "an op could trap on elements that are masked");
  for (Value operand : op->getOperands()) {
    if (!varies(operand))
      continue;
    Dims dims = getDims(operand);
    for (Value result : op->getResults())
      varying[result].insert_range(dims);
  }
  return llvm::Error::success();
}

static llvm::Error forEachOp(Operation *root,
                             function_ref<llvm::Error(Operation *)> check) {
  SmallVector<Operation *> ops;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) { ops.push_back(op); });
  for (Operation *op : ops)
    if (llvm::Error refusal = check(op))
      return refusal;
  return llvm::Error::success();
}

llvm::Expected<LiftPlan> LiftPlan::get(ArrayRef<ForOp> loops) {
  ForOp root = loops.front();
  LiftPlan plan(root);
  if (llvm::Error refusal = plan.addLoops(loops))
    return refusal;
  if (llvm::Error refusal = forEachOp(
          root, [&](Operation *op) { return checkLiftable(op, root); }))
    return refusal;
  if (llvm::Error refusal = plan.findVariables())
    return refusal;
  if (llvm::Error refusal =
          forEachOp(root, [&](Operation *op) { return plan.visit(op); }))
    return refusal;
  return plan;
}
