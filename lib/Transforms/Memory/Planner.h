//===- Planner.h - Planning the promotion of an element ---------*- C++ -*-===//

#ifndef TILEIR_TRANSFORMS_MEMORY_PLANNER_H
#define TILEIR_TRANSFORMS_MEMORY_PLANNER_H

#include "Interference.h"

#include "TileIR/Transforms/Promotion.h"

namespace mlir::tileir::promotion {

using Source = PromotionCandidate::Source;

/// What an op or a block does to the element.
struct Summary {
  bool loads = false, stores = false;
  bool alwaysAccesses = false, alwaysStores = false;
  /// Whether one of its loads stays, and so has to find the element in memory.
  bool needsMemory = false;
  /// How often it loads the value that it starts with, and how often it stores,
  /// once all inside it is promoted. 2 stands for "often, or on every path".
  unsigned loadCount = 0, storeCount = 0;
};

struct Body;

/// An access to the element, or an op that holds some.
struct Item : Summary {
  Operation *op;
  /// The access that it is, or the first that it holds.
  const Access *access;
  std::vector<Body> bodies;
  Flow flow = Flow::Opaque;
  /// Whether the element may change unseen in it, or since the item before.
  bool isClobbered = false, followsClobber = false;
  /// Whether it is, or holds, a store of the program as it was written.
  bool hadStores = false;
  bool followsNewLoad = false, isRemoved = false;
  Source valueAfter = {};

  bool isAccess() const { return op == access->op; }
};

/// The items of one block.
struct Body : Summary {
  Block *block;
  std::vector<Item> items = {};
  bool endsWithClobber = false;

  Region *getRegion() const { return block->getParent(); }
  unsigned getNumber() const { return getRegion()->getRegionNumber(); }
};

/// What is known of the element at a point. If `isKnown` is false, `value` is
/// still right on the paths that have stored since the last clobber.
struct State {
  Source value;
  bool isKnown = false;
  /// Whether every path here has accessed it, which shows that it is in bounds.
  bool wasAccessed = false;

  void forget() { *this = {{}, false, wasAccessed}; }
};

/// What the plans for all elements share.
struct Analyses {
  explicit Analyses(Operation *root)
      : flow(root), interference(root, flow.positions, reader) {}
  ControlFlow flow;
  FootprintReader reader;
  Interference interference;
};

/// Plans the promotion of one element. It builds a tree of the ops that hold
/// the element's accesses, and walks it three times: forward to replace loads,
/// backward to drop overwritten stores, and forward to replace the stores of
/// each undisturbed run by one.
class Planner {
public:
  using Test = PromotionCandidate::Test;
  using NewAccess = PromotionCandidate::NewAccess;

  Planner(Operation *root, const Element &element, Analyses &analyses);

  void planLoads();
  /// The loads of all elements have to be planned first.
  void planStores();

  PromotionCandidate plan;

private:
  void findClobbers(Item &item, bool isQuiet);
  /// Brings the summaries up to date with what has been removed.
  void summarize(Item &item);

  State forward(Body &body, State state);
  State forward(Item &item, State state);
  State forwardBranch(Item &item, const State &entry);
  State forwardLoop(Item &item, const State &entry);
  size_t tryNewLoad(MutableArrayRef<Item> stretch, bool isCertain,
                    State &state);
  bool isInBounds(Operation *point);

  bool dropDeadStores(Body &body, bool isDead);
  bool dropDeadStores(Item &item, bool isDead);
  bool isObserved(const Item &item);
  void sinkStores(Body &body);
  bool trySinking(MutableArrayRef<Item> run);
  Source removeStores(Item &item, Source flag);

  std::optional<NewAccess> getAddress(const Item &item);
  bool addToTest(Test &test, const Item &item, Operation *point, bool forStores,
                 SmallVector<Region *, 2> path = {});
  Source addCarry(Operation *op, Type type, Source entry);

  /// The allocation of the element's buffer, if `block` holds it.
  Operation *getAllocationIn(Block *block) const {
    Operation *op = element.buffer.getDefiningOp();
    return isAllocation(element.buffer) && op->getBlock() == block ? op
                                                                   : nullptr;
  }

  const Element &element;
  ControlFlow &flow;
  const Positions &positions;
  FootprintReader &reader;
  Interference &interference;
  Item tree;
};

} // namespace mlir::tileir::promotion

#endif // TILEIR_TRANSFORMS_MEMORY_PLANNER_H
