//===- Planner.cpp - Planning the promotion of an element -----------------===//

#include "Planner.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tileir;
using namespace mlir::tileir::promotion;

/// The most alternatives in the test of a new access.
static constexpr size_t kMaxAlternatives = 4;

Planner::Planner(Operation *root, const Element &element, Analyses &analyses)
    : plan{root, element.type}, element(element), flow(analyses.flow),
      positions(flow.positions), reader(analyses.reader),
      interference(analyses.interference),
      tree{{}, root, &element.accesses.front()} {
  SmallVector<Operation *> path;
  for (const Access &access : element.accesses) {
    for (Operation *op = access.op; op != root; op = op->getParentOp())
      path.push_back(op);
    for (Item *item = &tree; !path.empty();) {
      Operation *op = path.pop_back_val();
      if (item->bodies.empty() || item->bodies.back().block != op->getBlock())
        item->bodies.push_back({{}, op->getBlock()});
      std::vector<Item> &items = item->bodies.back().items;
      if (items.empty() || items.back().op != op)
        items.push_back({{}, op, &access});
      item = &items.back();
      item->hadStores |= access.isWrite;
    }
  }
}

/// `isQuiet` says that an op around the item is known to have no clobber.
void Planner::findClobbers(Item &item, bool isQuiet) {
  if (item.isAccess())
    return;
  const Footprint &footprint = element.footprint;
  bool isInvariant =
      item.op != plan.root && flow.isAvailable(footprint.memref, item.op) &&
      llvm::all_of(footprint.subscripts, [&](const IndexExpr &subscript) {
        return flow.isAvailable(subscript, item.op);
      });
  Span span = positions.of(item.op);
  item.flow = isInvariant ? flow.getFlow(item.op) : Flow::Opaque;
  isQuiet =
      isQuiet || (isInvariant &&
                  !interference.mayWrite(element, {span.begin - 1, span.end}));
  item.isClobbered = !isQuiet;

  for (Body &body : item.bodies) {
    Operation *allocation = getAllocationIn(body.block);
    unsigned cursor = allocation ? positions.of(allocation).end
                                 : positions.of(body.block).begin;
    for (Item &inner : body.items) {
      findClobbers(inner, isQuiet);
      // Before the first item, only a known value can be lost.
      bool matters = allocation || item.flow != Flow::Opaque ||
                     &inner != &body.items.front();
      inner.followsClobber =
          !isQuiet && matters &&
          interference.mayWrite(element,
                                {cursor, positions.of(inner.op).begin});
      cursor = positions.of(inner.op).end;
      item.isClobbered |= inner.isClobbered;
    }
    body.endsWithClobber =
        !isQuiet && item.flow != Flow::Opaque &&
        interference.mayWrite(element, {cursor, positions.of(body.block).end});
  }
  // A store that no value can follow out of its op is as good as a clobber.
  if (item.flow == Flow::Opaque || item.flow == Flow::ReadOnly)
    item.isClobbered |= item.hadStores;
}

static void summarizeBody(Body &body) {
  static_cast<Summary &>(body) = {};
  for (const Item &item : body.items) {
    if (!body.alwaysStores)
      body.loadCount += item.loadCount;
    body.storeCount += item.storeCount;
    body.loads |= item.loads;
    body.stores |= item.stores;
    body.alwaysAccesses |= item.alwaysAccesses;
    body.alwaysStores |= item.alwaysStores;
    body.needsMemory |= item.needsMemory || item.followsNewLoad;
  }
}

void Planner::summarize(Item &item) {
  Summary &summary = item;
  summary = {};
  if (item.isAccess()) {
    summary.loads = !item.access->isWrite;
    summary.stores = summary.alwaysStores = !summary.loads && !item.isRemoved;
    summary.alwaysAccesses = true;
    summary.needsMemory = summary.loads && !item.isRemoved;
    summary.loadCount = 2 * summary.loads;
    summary.storeCount = summary.stores;
    return;
  }

  bool isBranch = item.flow == Flow::Branch;
  summary.alwaysAccesses = summary.alwaysStores =
      isBranch && item.bodies.size() == ControlFlow::countPaths(item.op);
  for (Body &body : item.bodies) {
    for (Item &inner : body.items)
      summarize(inner);
    summarizeBody(body);
    summary.loads |= body.loads;
    summary.stores |= body.stores;
    summary.needsMemory |= body.needsMemory;
    summary.alwaysAccesses &= body.alwaysAccesses;
    summary.alwaysStores &= body.alwaysStores;
    unsigned weight = item.flow == Flow::Opaque ? 0 : isBranch ? 1 : 2;
    summary.loadCount += body.loadCount ? weight : 0;
    summary.storeCount += body.stores ? weight : 0;
  }
  for (Body &body : item.bodies) {
    if (item.flow == Flow::Opaque || !body.alwaysAccesses ||
        summary.alwaysStores || !flow.isAlwaysEntered(body.getRegion()))
      continue;
    summary.alwaysAccesses = true;
    summary.alwaysStores = body.alwaysStores;
    // The second region of a `while` loop runs only after the first.
    if (body.alwaysStores && !body.loadCount)
      summary.loadCount = 0;
  }
}

Source Planner::addCarry(Operation *op, Type type, Source entry) {
  plan.carries.push_back(
      {op, type, entry,
       SmallVector<Source, 2>(ControlFlow::countPaths(op), entry)});
  return {Source::Result, nullptr, unsigned(plan.carries.size() - 1)};
}

/// An address for a new access beside `item`. It has to be right even where the
/// access that it is taken from would not have run.
std::optional<Planner::NewAccess> Planner::getAddress(const Item &item) {
  const Access &model = *item.access;
  NewAccess access = {item.op, model.op, model.memref};
  bool exists = positions.of(model.memref) < positions.of(item.op).begin;
  if (!exists && (!flow.isAvailable(model.memref, item.op) ||
                  !reader.read(model.memref).definitions.empty()))
    return std::nullopt;
  for (const IndexExpr &subscript : *model.subscripts) {
    access.subscripts.push_back(reader.refineSubscript(subscript));
    if (!flow.isAvailable(access.subscripts.back(), item.op))
      return std::nullopt;
  }
  return access;
}

/// Makes `test`, which is to run before `point`, also pass if `item` would load
/// the element (or store it), and never unless it would access (or store) it.
/// `path` has the regions between `point` and `item`.
bool Planner::addToTest(Test &test, const Item &item, Operation *point,
                        bool forStores, SmallVector<Region *, 2> path) {
  auto isNeeded = [&](const Summary &part) {
    return forStores ? part.stores : part.loads;
  };
  auto isCertain = [&](const Summary &part) {
    return forStores ? part.alwaysStores : part.alwaysAccesses;
  };
  for (const Body &body : item.bodies) {
    if (!isNeeded(body))
      continue;
    SmallVector<Region *, 2> inner = path;
    if (item.flow == Flow::Opaque)
      return false;
    if (!flow.isAlwaysEntered(body.getRegion())) {
      if (!flow.canTestEntry(body.getRegion(), point))
        return false;
      inner.push_back(body.getRegion());
    }
    if (isCertain(body))
      test.push_back(inner);
    else if (!llvm::all_of(body.items, [&](const Item &nested) {
               return addToTest(test, nested, point, forStores, inner);
             }))
      return false;
    if (test.size() > kMaxAlternatives)
      return false;
  }
  return true;
}

std::vector<PromotionCandidate>
tileir::findPromotionCandidates(Operation *root) {
  if (root->getNumRegions() == 0)
    return {};
  Analyses analyses(root);
  std::deque<Planner> planners;
  for (const Element &element : analyses.interference.getElements())
    planners.emplace_back(root, element, analyses).planLoads();
  std::vector<PromotionCandidate> candidates;
  for (Planner &planner : planners) {
    planner.planStores();
    if (!planner.plan.removedLoads.empty() ||
        !planner.plan.removedStores.empty())
      candidates.push_back(std::move(planner.plan));
  }
  return candidates;
}
