//===- Lift.cpp - Loops into tile ops -------------------------------------===//
//
// The lifted loops run in step: each statement is done for all their iterations
// before the next starts.
//
//===----------------------------------------------------------------------===//

#include "../Legality.h"
#include "Reductions.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::tileir;
using namespace mlir::tileir::lifting;

namespace {
class Lifter {
public:
  Lifter(ImplicitLocOpBuilder &b, const LiftPlan &plan, bool tf32)
      : b(b), plan(plan), tiles(b, plan), tf32(tf32) {}

  void lift(Operation *op);
  void writeBack();

private:
  using Variables = SmallVector<const Variable *>;

  /// Loads `variable` if this is the first time that it is needed.
  Tile read(const Variable *variable);
  void liftBody(Operation *op);
  void liftLoad(memref::LoadOp load);
  void liftStore(memref::StoreOp store);
  Variables readAllUsedIn(Operation *op);
  SmallVector<Value> getCarriedTiles(const Variables &carried);
  void setCarriedTiles(const Variables &carried, ValueRange values);
  void keepLoop(ForOp loop);
  void keepGuard(GuardOp guard);

  ImplicitLocOpBuilder &b;
  const LiftPlan &plan;
  TileBuilder tiles;
  bool tf32;
  DenseMap<const Variable *, Tile> contents;
};
} // namespace

Tile Lifter::read(const Variable *variable) {
  if (auto found = contents.find(variable); found != contents.end())
    return found->second;
  if (!variable->allocation)
    return contents[variable] = tiles.load(variable->place, variable->domain);
  return contents[variable] = tiles.build(variable->dims, [&](Element &e) {
    return arith::ConstantOp::create(e, e.getZeroAttr(variable->carriedType));
  });
}

void Lifter::writeBack() {
  for (const Variable &variable : plan.getVariables()) {
    b.setLoc(variable.accesses.back()->getLoc());
    if (!variable.allocation)
      tiles.store(read(&variable), variable.place, variable.domain);
  }
}

void Lifter::liftLoad(memref::LoadOp load) {
  Value result = load.getResult();
  Place place = plan.getPlace(load);
  Conditions mask = plan.getMask(load);
  if (!plan.varies(result))
    return tiles.scalars.map(result, tiles.loadScalar(place, !mask.empty()));
  const Variable *variable = plan.getVariable(load);
  Tile tile = variable ? read(variable) : tiles.load(place, mask);
  tiles.known.values[result] = tile;
}

void Lifter::liftStore(memref::StoreOp store) {
  Place place = plan.getPlace(store);
  const Variable *variable = plan.getVariable(store);
  Conditions mask = plan.getMask(store);
  Tile tile;
  if (const Update *update = plan.getUpdate(store)) {
    Conditions inside;
    std::tie(inside, mask) = plan.partition(mask, update->reduced);
    tile = buildUpdate(b, tiles, plan, *update, inside, tf32);
  } else {
    tile = tiles.get(store.getValue(), variable ? variable->dims : place.dims);
  }
  if (!variable)
    return tiles.store(tile, place, mask);

  llvm::erase_if(mask, [&](const IndexExpr &slack) {
    return llvm::is_contained(variable->domain, slack);
  });
  if (!mask.empty()) {
    Tile old = read(variable);
    tile = tiles.build(variable->dims, [&](Element &e) {
      Value element = e.get(tile);
      return e.select(mask, element,
                      [&] { return e.convert(e.get(old), element.getType()); });
    });
  }
  contents[variable] = tile;
}

//===----------------------------------------------------------------------===//
// Control flow that stays
//===----------------------------------------------------------------------===//

/// Returns the variables from outside `op` that it changes.
Lifter::Variables Lifter::readAllUsedIn(Operation *op) {
  Variables changed;
  for (const Variable &variable : plan.getVariables()) {
    auto inside = llvm::make_filter_range(
        variable.accesses, [&](Operation *own) { return op->isAncestor(own); });
    if (inside.empty() ||
        (variable.allocation && op->isAncestor(variable.allocation)))
      continue;
    read(&variable);
    if (llvm::any_of(inside, llvm::IsaPred<memref::StoreOp>))
      changed.push_back(&variable);
  }
  return changed;
}

SmallVector<Value> Lifter::getCarriedTiles(const Variables &carried) {
  return llvm::map_to_vector(carried, [&](const Variable *variable) {
    return tiles.convert(read(variable), variable->carriedType).value;
  });
}

void Lifter::setCarriedTiles(const Variables &carried, ValueRange values) {
  for (auto [variable, value] : llvm::zip(carried, values))
    contents[variable] = {value, variable->dims};
}

/// The handles of the old loops are lost, so a script needs names to find the
/// new ones.
static void ensureName(ForOp loop) {
  if (loop->hasAttr(TileDialect::kNameAttr))
    return;
  llvm::StringSet<> taken;
  loop->getParentWithTrait<OpTrait::IsIsolatedFromAbove>()->walk(
      [&](ForOp other) {
        if (auto name =
                other->getAttrOfType<StringAttr>(TileDialect::kNameAttr))
          taken.insert(name);
      });
  std::string name;
  for (int number = 0; name.empty() || taken.contains(name); ++number)
    name = "kept" + std::to_string(number);
  loop->setAttr(TileDialect::kNameAttr,
                StringAttr::get(loop.getContext(), name));
}

void Lifter::keepLoop(ForOp loop) {
  Variables carried = readAllUsedIn(loop);
  Value extent = tiles.getScalar(IndexExpr::of(loop.getExtent()));
  auto kept =
      ForOp::create(b, extent, loop.getKind(), getCarriedTiles(carried));
  kept->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
  ensureName(kept);
  tiles.scalars.map(loop.getInductionVar(), kept.getInductionVar());

  OpBuilder::InsertionGuard restore(b);
  llvm::SaveAndRestore outside(tiles.known);
  b.setInsertionPointToStart(kept.getBody());
  setCarriedTiles(carried, kept.getRegionIterArgs());
  liftBody(loop);
  if (!carried.empty())
    YieldOp::create(b, getCarriedTiles(carried));
  setCarriedTiles(carried, kept.getResults());
}

void Lifter::keepGuard(GuardOp guard) {
  Variables carried = readAllUsedIn(guard);
  SmallVector<Value> before = getCarriedTiles(carried);
  Value below = tiles.getScalar(-1), slack = tiles.getScalar(guard.getSlack());
  OpBuilder::InsertionGuard restore(b);
  llvm::SaveAndRestore outside(tiles.known);
  if (carried.empty()) {
    b.setInsertionPointToStart(GuardOp::create(b, below, slack).getBody());
    return liftBody(guard);
  }
  auto branch = scf::IfOp::create(
      b, ValueRange(before).getTypes(),
      arith::CmpIOp::create(b, arith::CmpIPredicate::slt, below, slack),
      /*withElseRegion=*/true);
  b.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(b, before);
  b.setInsertionPointToStart(branch.thenBlock());
  liftBody(guard);
  scf::YieldOp::create(b, getCarriedTiles(carried));
  setCarriedTiles(carried, branch.getResults());
}

void Lifter::liftBody(Operation *op) {
  for (Operation &inner : op->getRegion(0).front().without_terminator())
    lift(&inner);
}

void Lifter::lift(Operation *op) {
  b.setLoc(op->getLoc());
  if (auto loop = dyn_cast<ForOp>(op)) {
    if (!plan.isLifted(loop))
      return keepLoop(loop);
    if (!plan.varies(loop.getInductionVar()))
      tiles.scalars.map(loop.getInductionVar(), tiles.getScalar(0));
    return liftBody(loop);
  }
  if (auto guard = dyn_cast<GuardOp>(op))
    return plan.varies(guard.getSlack()) ? liftBody(guard) : keepGuard(guard);
  if (auto load = dyn_cast<memref::LoadOp>(op))
    return liftLoad(load);
  if (auto store = dyn_cast<memref::StoreOp>(op))
    return liftStore(store);
  if (!isAllocOrDealloc(op) &&
      llvm::none_of(op->getOperands(), [&](Value v) { return plan.varies(v); }))
    b.clone(*op, tiles.scalars);
}

llvm::Error tileir::lift(RewriterBase &rewriter, ArrayRef<ForOp> loops,
                         bool tf32) {
  llvm::Expected<LiftPlan> plan = LiftPlan::get(loops);
  if (!plan)
    return plan.takeError();

  ForOp root = loops.front();
  OpBuilder::InsertionGuard restore(rewriter);
  rewriter.setInsertionPoint(root);
  ImplicitLocOpBuilder builder(root.getLoc(), rewriter);
  Operation *before = root->getPrevNode();
  Lifter lifter(builder, *plan, tf32);
  lifter.lift(root);
  lifter.writeBack();
  for (Operation *op = root->getPrevNode(); op != before;)
    eraseDeadValues(rewriter, std::exchange(op, op->getPrevNode()));
  rewriter.eraseOp(root);
  return llvm::Error::success();
}
