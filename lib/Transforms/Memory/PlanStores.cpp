//===- PlanStores.cpp - Dropping and sinking stores -----------------------===//

#include "Planner.h"

using namespace mlir;
using namespace mlir::tileir;
using namespace mlir::tileir::promotion;

void Planner::planStores() {
  if (llvm::none_of(element.accesses, std::mem_fn(&Access::isWrite)))
    return;
  summarize(tree);
  dropDeadStores(tree, /*isDead=*/false);
  summarize(tree);
  for (Body &body : tree.bodies)
    sinkStores(body);
}

/// Whether something in `item` may read the element from memory.
bool Planner::isObserved(const Item &item) {
  if (item.needsMemory || item.isAccess())
    return item.needsMemory;
  Span span = positions.of(item.op);
  return interference.mayRead(element, {span.begin - 1, span.end});
}

/// `isDead` says that nothing reads what memory holds at the end of `body`. The
/// result says the same of its start.
bool Planner::dropDeadStores(Body &body, bool isDead) {
  isDead |= getAllocationIn(body.block) && body.getRegion()->hasOneBlock() &&
            interference.getExposure(element.buffer).isPrivate();
  unsigned cursor = positions.of(body.block).end;
  auto goBackTo = [&](unsigned position) {
    isDead = isDead && !interference.mayRead(element, {position, cursor});
  };
  for (Item &item : llvm::reverse(body.items)) {
    goBackTo(positions.of(item.op).end);
    isDead = dropDeadStores(item, isDead) && !item.followsNewLoad;
    cursor = positions.of(item.op).begin;
  }
  goBackTo(positions.of(body.block).begin);
  return isDead;
}

bool Planner::dropDeadStores(Item &item, bool isDead) {
  if (item.isAccess() && item.stores) {
    if ((item.isRemoved = isDead))
      plan.removedStores.push_back(item.op);
    return true;
  }
  bool staysDead = isDead && !isObserved(item);
  bool isBranch = item.flow == Flow::Branch;
  bool isDeadInside =
      isBranch ? isDead : staysDead && item.flow != Flow::Opaque;
  unsigned deadPaths = 0;
  for (Body &body : item.bodies) {
    if (!dropDeadStores(body, isDeadInside) || item.flow == Flow::Opaque)
      continue;
    ++deadPaths;
    staysDead = staysDead || (item.flow != Flow::ReadOnly &&
                              flow.isAlwaysEntered(body.getRegion()));
  }
  return staysDead ||
         (isBranch && deadPaths == ControlFlow::countPaths(item.op));
}

void Planner::sinkStores(Body &body) {
  MutableArrayRef<Item> items = body.items;
  while (!(items = items.drop_until(std::mem_fn(&Item::stores))).empty()) {
    // The run ends with the last store before anything that needs memory.
    size_t length = 0;
    for (auto [i, item] : llvm::enumerate(items)) {
      if (item.isClobbered || isObserved(item))
        break;
      if (i > 0 &&
          (item.followsClobber || item.followsNewLoad ||
           interference.mayRead(element, {positions.of(items[i - 1].op).end,
                                          positions.of(item.op).begin})))
        break;
      if (item.stores)
        length = i + 1;
    }
    MutableArrayRef<Item> run = items.take_front(std::max<size_t>(length, 1));
    if (length == 0 || !trySinking(run))
      for (Item &item : run)
        for (Body &inner : item.bodies)
          sinkStores(inner);
    items = items.drop_front(run.size());
  }
}

bool Planner::trySinking(MutableArrayRef<Item> run) {
  unsigned storeCount = 0;
  for (const Item &item : run)
    storeCount += item.storeCount;
  std::optional<NewAccess> store =
      storeCount >= 2 ? getAddress(run.back()) : std::nullopt;
  if (!store)
    return false;

  bool needsFlag = llvm::none_of(run, std::mem_fn(&Item::alwaysStores)) &&
                   !llvm::all_of(run, [&](const Item &item) {
                     return addToTest(store->test, item, store->point,
                                      /*forStores=*/true);
                   });
  if (needsFlag) {
    store->test.clear();
    store->flag = {Source::False};
  }
  for (Item &item : run)
    store->flag = removeStores(item, store->flag);
  store->value = run.back().valueAfter;
  plan.newStores.push_back(std::move(*store));
  return true;
}

/// Gives the flag that says whether a store has run, after `item`.
Source Planner::removeStores(Item &item, Source flag) {
  if (!item.stores)
    return flag;
  if (item.isAccess()) {
    plan.removedStores.push_back(item.op);
    return {Source::True};
  }
  bool isSet = flag.kind == Source::True || item.alwaysStores;
  Source result =
      isSet
          ? Source{Source::True}
          : addCarry(item.op, IntegerType::get(item.op->getContext(), 1), flag);
  auto getEntry = [&](unsigned region) {
    if (isSet || item.flow == Flow::Branch)
      return isSet ? result : flag;
    return Source{Source::Argument, nullptr, result.number, region};
  };
  for (unsigned region = 0; !isSet && region < item.op->getNumRegions();
       ++region)
    plan.carries[result.number].exits[region] = getEntry(region);
  for (Body &body : item.bodies) {
    Source inside = getEntry(body.getNumber());
    for (Item &inner : body.items)
      inside = removeStores(inner, inside);
    if (!isSet)
      plan.carries[result.number].exits[body.getNumber()] = inside;
  }
  return result;
}
