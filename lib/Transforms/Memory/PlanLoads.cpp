//===- PlanLoads.cpp - Replacing loads by known values --------------------===//

#include "Planner.h"

#include "TileIR/Analysis/Domain.h"

using namespace mlir;
using namespace mlir::tileir;
using namespace mlir::tileir::promotion;

void Planner::planLoads() {
  findClobbers(tree, /*isQuiet=*/false);
  summarize(tree);
  forward(tree, {});
}

namespace {
/// What the items from one on, up to the next clobber, do.
struct Outlook {
  size_t length = 0;
  unsigned loadCount = 0;
  bool alwaysAccesses = false;
};
} // namespace

static SmallVector<Outlook> getOutlooks(ArrayRef<Item> items) {
  SmallVector<Outlook> outlooks(items.size());
  Outlook rest;
  for (auto [item, outlook] : llvm::reverse(llvm::zip(items, outlooks))) {
    if (!item.isClobbered)
      outlook = {rest.length + 1,
                 item.loadCount + (item.alwaysStores ? 0 : rest.loadCount),
                 item.alwaysAccesses || rest.alwaysAccesses};
    rest = item.followsClobber ? Outlook() : outlook;
  }
  return outlooks;
}

State Planner::forward(Body &body, State state) {
  // Fresh memory holds nothing that is worth loading.
  if (getAllocationIn(body.block))
    state = {{}, /*isKnown=*/true};
  SmallVector<Outlook> outlooks = getOutlooks(body.items);
  // A load under a test serves only the items that the test was made for.
  size_t servedUntil = 0;
  for (auto [i, item, outlook] : llvm::enumerate(body.items, outlooks)) {
    if (item.followsClobber)
      state.forget();
    if (!state.isKnown && outlook.loadCount >= 2 && !item.isAccess() &&
        item.flow != Flow::Opaque) {
      auto stretch = MutableArrayRef(body.items).slice(i, outlook.length);
      servedUntil = i + tryNewLoad(stretch, outlook.alwaysAccesses, state);
    }
    state = forward(item, state);
    item.valueAfter = state.value;
    if (item.alwaysStores)
      servedUntil = 0;
    else if (i + 1 == servedUntil)
      state.isKnown = false;
  }
  if (body.endsWithClobber)
    state.forget();
  return state;
}

bool Planner::isInBounds(Operation *point) {
  const Footprint &footprint = element.footprint;
  if (!isIdentified(footprint.memref))
    return false;
  Prover prover = getProverAt(point);
  Footprint{.extents = footprint.extents}.assume(prover, /*primed=*/false);
  auto shape = cast<MemRefType>(footprint.memref.getType());
  for (auto [i, subscript] : llvm::enumerate(footprint.subscripts)) {
    IndexExpr size = shape.isDynamicDim(i)
                         ? IndexExpr::sizeOf(footprint.memref, i)
                         : shape.getDimSize(i);
    if (!prover.provesAtMost(0, subscript) ||
        !prover.provesAtMost(subscript, size - 1))
      return false;
  }
  return true;
}

/// Plans a load before `stretch` if it can be made safe. If that takes a test,
/// gives the number of items that the load serves, and otherwise 0.
size_t Planner::tryNewLoad(MutableArrayRef<Item> stretch, bool isCertain,
                           State &state) {
  Operation *point = stretch.front().op;
  std::optional<NewAccess> load = getAddress(stretch.front());
  if (!load)
    return 0;
  size_t served = 0;
  if (!isCertain && (interference.mayBeFreed(element, point) ||
                     !(state.wasAccessed || isInBounds(point)))) {
    constexpr size_t lookahead = 8;
    unsigned loadCount = 0;
    for (const Item &item : stretch.take_front(lookahead)) {
      Test longer = load->test;
      if (!addToTest(longer, item, point, /*forStores=*/false))
        break;
      load->test = std::move(longer);
      loadCount += item.loadCount;
      ++served;
    }
    if (loadCount < 2)
      return 0;
  }
  state.value = {Source::NewLoad, nullptr, unsigned(plan.newLoads.size())};
  state.isKnown = stretch.front().followsNewLoad = true;
  plan.newLoads.push_back(std::move(*load));
  interference.addRead(element, point);
  return served;
}

State Planner::forward(Item &item, State state) {
  if (item.isAccess()) {
    if (item.access->isWrite || !state.isKnown)
      return {{Source::Transferred, item.op}, true, true};
    item.isRemoved = true;
    plan.removedLoads.emplace_back(item.op, state.value);
  } else if (item.flow == Flow::Branch) {
    state = forwardBranch(item, state);
  } else if (item.flow == Flow::Loop && item.hadStores) {
    state = forwardLoop(item, state);
  } else {
    if (item.isClobbered)
      state.forget();
    for (Body &body : item.bodies)
      forward(body, item.flow == Flow::Opaque ? State() : state);
  }
  state.wasAccessed |= item.alwaysAccesses;
  return state;
}

State Planner::forwardBranch(Item &item, const State &entry) {
  SmallVector<State, 2> exits(ControlFlow::countPaths(item.op), entry);
  for (Region &region : item.op->getRegions())
    if (item.isClobbered && !region.empty())
      exits[region.getRegionNumber()].forget();
  for (Body &body : item.bodies)
    exits[body.getNumber()] = forward(body, entry);

  State merged = entry;
  merged.isKnown = llvm::all_of(exits, [](State exit) { return exit.isKnown; });
  if (llvm::all_of(exits,
                   [&](State exit) { return exit.value == entry.value; }))
    return merged;
  merged.value = addCarry(item.op, element.type, {});
  for (auto [source, exit] : llvm::zip(plan.carries.back().exits, exits))
    source = exit.value;
  return merged;
}

State Planner::forwardLoop(Item &item, const State &entry) {
  State state = entry;
  if (item.isClobbered)
    state.forget();
  State result = {addCarry(item.op, element.type, entry.value), false,
                  entry.wasAccessed};
  unsigned carry = result.value.number;
  for (Region &region : item.op->getRegions()) {
    unsigned number = region.getRegionNumber();
    state.value = {Source::Argument, nullptr, carry, number};
    auto body = llvm::find_if(item.bodies, [&](const Body &body) {
      return body.getNumber() == number;
    });
    if (body != item.bodies.end())
      state = forward(*body, state);
    else if (item.isClobbered)
      state.forget();
    plan.carries[carry].exits[number] = state.value;
    // A loop ends after its first region.
    if (number == 0)
      result.isKnown =
          state.isKnown && (entry.isKnown || flow.isAlwaysEntered(&region));
  }
  return result;
}
