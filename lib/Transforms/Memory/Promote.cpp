//===- Promote.cpp - Carrying out promotions ------------------------------===//

#include "ControlFlow.h"

#include "TileIR/Interfaces/IndexInterfaces.h"
#include "TileIR/Transforms/Passes.h"
#include "TileIR/Transforms/Promotion.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_PROMOTESCALARSPASS
#include "TileIR/Transforms/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;
using Source = PromotionCandidate::Source;
using NewAccess = PromotionCandidate::NewAccess;

namespace {
/// Rewrites in three steps, so that each op is rebuilt once however many values
/// it comes to carry: new accesses with placeholders for what they store,
/// longer loops and branches with placeholders for what they pass on, and the
/// wiring.
class Promoter {
public:
  Promoter(RewriterBase &rewriter, ArrayRef<PromotionCandidate> candidates);
  void run();

private:
  /// A candidate, and what has been built for it.
  struct Job {
    const PromotionCandidate &plan;
    SmallVector<Value, 1> loaded;
    /// For each carry that is used: its op, and its place from the end.
    SmallVector<std::pair<Operation *, unsigned>, 1> carried;
  };
  /// A new access, to be built before or after its point.
  struct Task {
    Job *job;
    const NewAccess *access;
    bool isStore;
    SmallVector<Value, 2> indices = {};
  };
  struct Wire {
    Job *job;
    Operation *user;
    unsigned operand;
    Source source;
  };

  void hoist(Value value, Operation *point);
  void buildAddress(Task &task);
  Value buildTest(const NewAccess &access);
  Value buildAccess(const Task &task);
  void buildGroup(MutableArrayRef<Task> group);
  void buildNewAccesses();
  void extendCarriers();
  Value getPlaceholder(Type type, Location loc);
  Value getValue(Job &job, Source source, Type type, Operation *user);
  void eraseAndCleanUp(ArrayRef<Operation *> accesses);

  RewriterBase &rewriter;
  Positions positions;
  std::vector<Job> jobs;
  SmallVector<Wire, 0> wires;
  SmallVector<Operation *, 0> placeholders;
};
} // namespace

static Value getTransferredValue(Operation *op) {
  return cast<SubscriptedAccessOpInterface>(op).getTransferredValue();
}

Promoter::Promoter(RewriterBase &rewriter,
                   ArrayRef<PromotionCandidate> candidates)
    : rewriter(rewriter), positions(candidates.front().root) {
  for (const PromotionCandidate &plan : candidates) {
    Job &job = jobs.emplace_back(Job{plan});
    job.loaded.resize(plan.newLoads.size());
    job.carried.resize(plan.carries.size());
  }
}

/// A value of `type` that nothing depends on.
Value Promoter::getPlaceholder(Type type, Location loc) {
  TypedAttr zero = rewriter.getZeroAttr(type);
  return placeholders
      .emplace_back(
          zero ? arith::ConstantOp::create(rewriter, loc, zero)
               : ub::PoisonOp::create(rewriter, loc, type).getOperation())
      ->getResult(0);
}

//===----------------------------------------------------------------------===//
// New accesses
//===----------------------------------------------------------------------===//

/// Moves the ops that compute `value` up to the insertion point, before
/// `point`.
void Promoter::hoist(Value value, Operation *point) {
  auto isLate = [&](Value used) {
    return positions.of(used) >= positions.of(point).begin;
  };
  for (SmallVector<Value> pending = {value}; !pending.empty();) {
    if (!isLate(pending.back())) {
      pending.pop_back();
      continue;
    }
    Operation *op = pending.back().getDefiningOp();
    auto late = llvm::find_if(op->getOperands(), isLate);
    if (late != op->operand_end()) {
      pending.push_back(*late);
      continue;
    }
    rewriter.moveOpBefore(op, point);
    positions.noteMove(op, point);
  }
}

void Promoter::buildAddress(Task &task) {
  const NewAccess &access = *task.access;
  hoist(access.memref, access.point);
  for (const IndexExpr &subscript : access.subscripts) {
    // An index that the model has is as good as a new one.
    auto same = llvm::find_if(access.model->getOperands(), [&](Value operand) {
      return operand.getType().isIndex() &&
             positions.of(operand) < positions.of(access.point).begin &&
             IndexExpr::of(operand) == subscript;
    });
    if (same != access.model->operand_end()) {
      task.indices.push_back(*same);
      continue;
    }
    subscript.anyValue(
        [&](Value used) { return hoist(used, access.point), false; });
    task.indices.push_back(
        subscript.materialize(rewriter, access.model->getLoc()));
  }
}

Value Promoter::buildTest(const NewAccess &access) {
  Location loc = access.point->getLoc();
  Value any;
  for (ArrayRef<Region *> path : access.test) {
    Value all;
    for (Region *region : path) {
      Value enters = buildEntryTest(
          rewriter, region, [&](Value used) { hoist(used, access.point); });
      // Unlike `and`, a select hides poison from a test that was never reached.
      all = all ? arith::SelectOp::create(rewriter, loc, all, enters, all)
                : enters;
    }
    any = any ? arith::OrIOp::create(rewriter, loc, any, all) : all;
  }
  return any;
}

/// Gives the value that a load reads.
Value Promoter::buildAccess(const Task &task) {
  const NewAccess &access = *task.access;
  Location loc = access.model->getLoc();
  Value memref = access.memref;
  Type type = task.job->plan.type;
  bool isVector = type != getElementTypeOrSelf(memref);
  bool isAffine =
      isa<affine::AffineReadOpInterface, affine::AffineWriteOpInterface>(
          access.model) &&
      llvm::all_of(task.indices, [&](Value index) {
        return affine::isValidDim(index, affine::getAffineScope(access.model));
      });
  if (!task.isStore) {
    if (isVector)
      return vector::LoadOp::create(rewriter, loc, cast<VectorType>(type),
                                    memref, task.indices);
    if (isAffine)
      return affine::AffineLoadOp::create(rewriter, loc, memref, task.indices);
    return memref::LoadOp::create(rewriter, loc, memref, task.indices);
  }
  Value value = getPlaceholder(type, loc);
  Operation *store;
  if (isVector)
    store = vector::StoreOp::create(rewriter, loc, value, memref, task.indices);
  else if (isAffine)
    store = affine::AffineStoreOp::create(rewriter, loc, value, memref,
                                          task.indices);
  else
    store = memref::StoreOp::create(rewriter, loc, value, memref, task.indices);
  wires.push_back({task.job, store, 0, access.value});
  return nullptr;
}

/// Builds accesses that have the same place and condition.
void Promoter::buildGroup(MutableArrayRef<Task> group) {
  const Task &first = group.front();
  Operation *point = first.access->point;
  Location loc = point->getLoc();
  rewriter.setInsertionPoint(point);
  for (Task &task : group)
    buildAddress(task);
  Value condition = buildTest(*first.access);
  if (first.isStore)
    rewriter.setInsertionPointAfter(point);
  bool hasFlag = first.access->flag.kind != Source::True;
  if (hasFlag)
    condition = getPlaceholder(rewriter.getI1Type(), loc);

  SmallVector<Value> loaded;
  auto buildAll = [&] {
    for (const Task &task : group)
      if (Value value = buildAccess(task))
        loaded.push_back(value);
  };
  if (!condition) {
    buildAll();
  } else {
    SmallVector<Type> types;
    for (const Task &task : first.isStore ? ArrayRef<Task>() : group)
      types.push_back(task.job->plan.type);
    auto branch =
        scf::IfOp::create(rewriter, loc, types, condition, !types.empty());
    if (hasFlag)
      wires.push_back({first.job, branch, 0, first.access->flag});
    rewriter.setInsertionPointToStart(branch.thenBlock());
    buildAll();
    if (!types.empty()) {
      scf::YieldOp::create(rewriter, loc, loaded);
      rewriter.setInsertionPointToStart(branch.elseBlock());
      scf::YieldOp::create(rewriter, loc,
                           llvm::map_to_vector(types, [&](Type type) {
                             return getPlaceholder(type, loc);
                           }));
      loaded = branch.getResults();
    }
  }
  for (auto [task, value] : llvm::zip(group, loaded))
    task.job->loaded[task.access - task.job->plan.newLoads.data()] = value;
}

void Promoter::buildNewAccesses() {
  SmallVector<Task, 0> tasks;
  for (Job &job : jobs) {
    for (const NewAccess &load : job.plan.newLoads)
      tasks.push_back({&job, &load, /*isStore=*/false});
    for (const NewAccess &store : job.plan.newStores)
      tasks.push_back({&job, &store, /*isStore=*/true});
  }
  // In program order, so that an op that is hoisted for one task serves the
  // rest.
  auto getPlace = [&](const Task &task) {
    return std::pair(positions.of(task.access->point).begin, task.isStore);
  };
  llvm::sort(tasks, [&](const Task &lhs, const Task &rhs) {
    return std::pair(getPlace(lhs), lhs.job) <
           std::pair(getPlace(rhs), rhs.job);
  });
  auto isAlike = [&](const Task &lhs, const Task &rhs) {
    return getPlace(lhs) == getPlace(rhs) &&
           lhs.access->test == rhs.access->test &&
           lhs.access->flag.kind == Source::True &&
           rhs.access->flag.kind == Source::True;
  };
  for (MutableArrayRef<Task> rest = tasks; !rest.empty();) {
    size_t size = 1;
    while (size < rest.size() && isAlike(rest.front(), rest[size]))
      ++size;
    buildGroup(rest.take_front(size));
    rest = rest.drop_front(size);
  }
}

//===----------------------------------------------------------------------===//
// Carried values
//===----------------------------------------------------------------------===//

/// The numbers of the carries that some load or store depends on.
static SmallVector<unsigned> getUsedCarries(const PromotionCandidate &plan) {
  SetVector<unsigned> used;
  auto use = [&](Source source) {
    if (source.kind == Source::Argument || source.kind == Source::Result)
      used.insert(source.number);
  };
  llvm::for_each(llvm::make_second_range(plan.removedLoads), use);
  for (const NewAccess &store : plan.newStores) {
    use(store.value);
    use(store.flag);
  }
  // NOLINTNEXTLINE(modernize-loop-convert): `used` grows on the way.
  for (size_t next = 0; next < used.size(); ++next) {
    use(plan.carries[used[next]].entry);
    llvm::for_each(plan.carries[used[next]].exits, use);
  }
  return SmallVector<unsigned>(used.getArrayRef());
}

void Promoter::extendCarriers() {
  llvm::MapVector<Operation *, SmallVector<std::pair<Job *, unsigned>>>
      carriers;
  for (Job &job : jobs)
    for (unsigned number : getUsedCarries(job.plan))
      carriers[job.plan.carries[number].op].emplace_back(&job, number);

  for (auto &[op, carries] : carriers) {
    rewriter.setInsertionPoint(op);
    SmallVector<Value> values;
    for (auto [job, number] : carries)
      values.push_back(
          getPlaceholder(job->plan.carries[number].type, op->getLoc()));
    Operation *longer = addCarriedValues(rewriter, op, values);

    unsigned fromEnd = carries.size();
    for (auto [job, number] : carries) {
      const PromotionCandidate::Carry &carry = job->plan.carries[number];
      auto wire = [&, job = job](Operation *user, Source source) {
        wires.push_back({job, user, user->getNumOperands() - fromEnd, source});
      };
      if (isa<LoopLikeOpInterface>(longer))
        wire(longer, carry.entry);
      for (auto [region, exit] : llvm::zip(longer->getRegions(), carry.exits))
        wire(region.front().getTerminator(), exit);
      job->carried[number] = {longer, fromEnd--};
    }
  }
}

Value Promoter::getValue(Job &job, Source source, Type type, Operation *user) {
  rewriter.setInsertionPoint(user);
  switch (source.kind) {
  case Source::Undefined:
  case Source::False:
    return getPlaceholder(type, user->getLoc());
  case Source::True:
    return arith::ConstantIntOp::create(rewriter, user->getLoc(), 1, 1);
  case Source::Transferred:
    return getTransferredValue(source.op);
  case Source::NewLoad:
    return job.loaded[source.number];
  case Source::Argument:
  case Source::Result:
    break;
  }
  auto [op, fromEnd] = job.carried[source.number];
  ValueRange values = source.kind == Source::Result
                          ? ValueRange(op->getResults())
                          : op->getRegion(source.region).getArguments();
  return values[values.size() - fromEnd];
}

/// Erases `accesses`, and then the pure ops that nothing else needs.
void Promoter::eraseAndCleanUp(ArrayRef<Operation *> accesses) {
  SetVector<Operation *> suspects(llvm::from_range, placeholders);
  auto erase = [&](Operation *op) {
    for (Value operand : op->getOperands())
      if (Operation *producer = operand.getDefiningOp())
        if (producer->getNumRegions() == 0 && isMemoryEffectFree(producer))
          suspects.insert(producer);
    rewriter.eraseOp(op);
  };
  llvm::for_each(accesses, erase);
  while (!suspects.empty())
    if (Operation *op = suspects.pop_back_val(); op->use_empty())
      erase(op);
}

void Promoter::run() {
  buildNewAccesses();
  extendCarriers();
  for (const Wire &wire : wires) {
    OpOperand &operand = wire.user->getOpOperand(wire.operand);
    Value value =
        getValue(*wire.job, wire.source, operand.get().getType(), wire.user);
    rewriter.modifyOpInPlace(wire.user, [&] { operand.set(value); });
  }

  // In program order, so that no use is passed along a chain of loads.
  SmallVector<std::tuple<unsigned, Job *, Operation *, Source>, 0> loads;
  SmallVector<Operation *> removed;
  for (Job &job : jobs) {
    for (auto [load, source] : job.plan.removedLoads)
      loads.emplace_back(positions.of(load).begin, &job, load, source);
    removed.append(job.plan.removedStores);
  }
  llvm::sort(loads, llvm::less_first());
  for (auto [position, job, load, source] : loads) {
    rewriter.replaceAllUsesWith(getTransferredValue(load),
                                getValue(*job, source, job->plan.type, load));
    removed.push_back(load);
  }
  eraseAndCleanUp(removed);
}

void tileir::promote(RewriterBase &rewriter,
                     ArrayRef<PromotionCandidate> candidates) {
  OpBuilder::InsertionGuard restore(rewriter);
  if (!candidates.empty())
    Promoter(rewriter, candidates).run();
}

bool tileir::promoteScalars(RewriterBase &rewriter, Operation *root) {
  // A forwarded load may be a subscript, which makes further elements equal.
  for (bool hasChanged = false;; hasChanged = true) {
    std::vector<PromotionCandidate> candidates = findPromotionCandidates(root);
    if (candidates.empty())
      return hasChanged;
    promote(rewriter, candidates);
  }
}

namespace {
struct PromoteScalarsPass
    : tileir::impl::PromoteScalarsPassBase<PromoteScalarsPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    bool hasChanged = false;
    getOperation()->walk<WalkOrder::PreOrder>(
        [&](FunctionOpInterface function) {
          hasChanged |= promoteScalars(rewriter, function);
          return WalkResult::skip();
        });
    if (!hasChanged)
      markAllAnalysesPreserved();
  }
};
} // namespace
