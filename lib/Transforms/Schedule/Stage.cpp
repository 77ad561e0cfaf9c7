//===- Stage.cpp - Caches and partial reductions --------------------------===//

#include "Legality.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Domain.h"
#include "TileIR/Analysis/Reduction.h"
#include "TileIR/Analysis/Speculation.h"
#include "TileIR/Transforms/Flow.h"

#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::tileir;

namespace {
/// Builds the buffer that stands in for the elements of one access during a run
/// of `loop`, and the nests that visit those elements.
class Stager {
public:
  static llvm::Expected<Stager> get(const Access &access, ForOp loop,
                                    ArrayRef<ForOp> along);

  /// Lets the nests visit more elements, as long as those are in bounds.
  void dropNeedlessConditions();

  /// Checks `place` for a buffer of `elementType`, and keeps both.
  llvm::Error choose(Type elementType, CachePlace place = {});
  void allocate(RewriterBase &rewriter);

  /// Builds a nest at the insertion point. Each staged element first gets
  /// `initial`, if given; `visit` is called where it stands for a real one.
  using Visitor = function_ref<void(ValueRange staged, ValueRange real)>;
  SmallVector<ForOp> buildNest(RewriterBase &rewriter, TypedAttr initial,
                               Visitor visit) const;

  /// Makes `op` access the staged element.
  void adopt(RewriterBase &rewriter, Operation *op) const;

  /// Checks that no access but those of `own` meets a staged element.
  llvm::Error checkExclusive(ArrayRef<Operation *> own) const;

  /// Whether each staged element stands for another one.
  bool isOneToOne() const;

  Value buffer;

private:
  Stager(const Access &access, ForOp loop, ArrayRef<ForOp> along)
      : access(access), loop(loop), along(along) {}
  bool dependsOnOtherLoops(const IndexExpr &expr) const;
  void findConditions();
  SmallVector<IndexExpr> getShape() const {
    return llvm::map_to_vector<2>(
        along, [](ForOp along) { return IndexExpr::of(along.getExtent()); });
  }

  Access access;
  ForOp loop;
  SmallVector<ForOp> along;
  MemRefType type;
  LayoutRequest layout;
  /// All are 0 or more for the elements that are accessed, and only for ones
  /// that are in bounds.
  SmallVector<IndexExpr> conditions;
  /// Hold wherever some iteration that runs in step meets the conditions.
  SmallVector<IndexExpr> tileConditions;
};
} // namespace

bool Stager::dependsOnOtherLoops(const IndexExpr &expr) const {
  return !expr.isValid() || expr.anyValue([&](Value value) {
    return isDefinedInside(value, loop) &&
           !llvm::is_contained(along, ForOp::getOwner(value));
  });
}

llvm::Expected<Stager> Stager::get(const Access &access, ForOp loop,
                                   ArrayRef<ForOp> along) {
  Stager stager(access, loop, along);
  if (isDefinedInside(access.memref, loop))
    return refuse(access.op, "the buffer is made inside the loop");
  if (!getElementTypeOrSelf(access.memref).isSignlessIntOrIndexOrFloat())
    return refuse(access.op, "the elements are not scalars");
  for (ForOp dimension : along) {
    if (!loop->isAncestor(dimension) || !dimension->isAncestor(access.op) ||
        llvm::count(along, dimension) > 1)
      return refuse(dimension, "each dimension needs a loop of its own, inside "
                               "the staged loop and around the access");
    if (variesIn(IndexExpr::of(dimension.getExtent()), loop))
      return refuse(dimension, "an extent changes within the loop");
  }
  for (const IndexExpr &subscript : *access.subscripts)
    if (stager.dependsOnOtherLoops(subscript))
      return refuse(access.op,
                    "a subscript depends on more than the loops listed");
  for (Operation *op = access.op->getParentOp(); op != loop;
       op = op->getParentOp())
    if (!isa<ForOp, GuardOp>(op) && !isAlwaysLive(access.memref))
      return refuse(op, "the buffer may be touched only where this allows");
  stager.findConditions();
  return stager;
}

void Stager::findConditions() {
  SmallVector<ForOp> others = getEnclosingLoops(access.op, loop);
  llvm::erase_if(others,
                 [&](ForOp other) { return llvm::is_contained(along, other); });
  SmallVector<IndexExpr> slacks;
  bool isExact = true;
  for (Operation *op = access.op; op != loop;) {
    op = op->getParentOp();
    if (auto guard = dyn_cast<GuardOp>(op))
      slacks.push_back(guard.getSlack());
    else if (auto other = dyn_cast<ForOp>(op); !other)
      isExact = false;
    else if (llvm::is_contained(others, other))
      slacks.push_back(IndexExpr::of(other.getExtent()) - 1);
  }

  // Each guard is kept for the iterations of the other loops that suit it best.
  // That is exact if all guards agree on those.
  for (ForOp other : others) {
    bool rises = false, falls = false;
    for (const IndexExpr &slack : slacks) {
      std::optional<int64_t> stride = getStride(slack, other);
      rises |= !stride || *stride > 0;
      falls |= !stride || *stride < 0;
    }
    isExact &=
        !(rises && falls) && !variesIn(IndexExpr::of(other.getExtent()), loop);
  }
  for (const IndexExpr &slack : slacks) {
    IndexExpr relaxed = getExtreme(Extreme::Greatest, slack, others);
    if (dependsOnOtherLoops(relaxed))
      isExact = false;
    else
      conditions.push_back(relaxed);
  }
  if (!isExact)
    llvm::append_range(conditions, getBoundsConditions(access));

  auto lockstep = llvm::filter_to_vector(
      along, [](ForOp dimension) { return dimension.isLockstep(); });
  for (const IndexExpr &condition : conditions)
    if (IndexExpr forAny = getExtreme(Extreme::Greatest, condition, lockstep);
        !lockstep.empty() && forAny.isValid())
      tileConditions.push_back(forAny);
}

void Stager::dropNeedlessConditions() {
  if (tileConditions.empty())
    return;
  for (size_t i = conditions.size(); i-- > 0;) {
    Prover prover = getProverAt(loop);
    for (ForOp dimension : along)
      assumeInRange(prover, dimension);
    for (const IndexExpr &other :
         llvm::concat<IndexExpr>(conditions, tileConditions))
      if (&other != &conditions[i])
        prover.assumeAtMost(0, other);
    if (llvm::all_of(getBoundsConditions(access), [&](const IndexExpr &slack) {
          return prover.provesAtMost(0, slack);
        }))
      conditions.erase(conditions.begin() + i);
  }
}

llvm::Error Stager::choose(Type elementType, CachePlace place) {
  if (place.memorySpace && !isa<IntegerAttr>(place.memorySpace) &&
      isa<BuiltinDialect>(place.memorySpace.getDialect()))
    return refuse(loop, "a memory space is a number, or a dialect's attribute");
  SmallVector<int64_t> shape;
  for (const IndexExpr &extent : getShape())
    shape.push_back(
        IndexExpr::max(extent, 0).getConstant().value_or(ShapedType::kDynamic));
  type = MemRefType::get(shape, elementType, AffineMap(), place.memorySpace);
  if (!place.layout)
    return llvm::Error::success();
  // Nothing sees the holes of a cache, so any pad value will do.
  layout = {place.layout, Builder(loop).getZeroAttr(elementType)};
  return checkLayout(access.op, type, layout).takeError();
}

void Stager::allocate(RewriterBase &rewriter) {
  buffer = createTemporary(rewriter, loop, loop, getShape(),
                           type.getElementType(), type.getMemorySpace());
  layout.recordOn(buffer);
}

SmallVector<ForOp> Stager::buildNest(RewriterBase &rewriter, TypedAttr initial,
                                     Visitor visit) const {
  OpBuilder::InsertionGuard restore(rewriter);
  Location loc = access.op->getLoc();
  SmallVector<Value> staged;
  SmallVector<ForOp> nest =
      tileir::buildNest(rewriter, loc, getShape(), staged);
  auto translate = [&](IndexExpr expr) {
    for (auto [dimension, index] : llvm::zip(along, staged))
      expr = expr.substitute(ForOp(dimension).getInductionVar(),
                             IndexExpr::symbol(index));
    return expr;
  };

  auto initialize = [&] {
    memref::StoreOp::create(rewriter, loc,
                            arith::ConstantOp::create(rewriter, loc, initial),
                            buffer, staged);
  };
  if (!visit) {
    initialize();
    return nest;
  }
  auto mayFail = [&](const IndexExpr &slack) {
    return !getProverAt(&*rewriter.getInsertionPoint())
                .provesAtMost(0, translate(slack));
  };
  auto enterGuard = [&](const IndexExpr &slack) {
    if (mayFail(slack))
      rewriter.setInsertionPointToStart(
          createGuard(rewriter, loc, translate(slack)).getBody());
  };
  if (initial) {
    // Only iterations that run in step with a real one read the padding.
    llvm::for_each(tileConditions, enterGuard);
    if (llvm::any_of(conditions, mayFail))
      initialize();
  }
  llvm::for_each(conditions, enterGuard);
  visit(staged,
        llvm::map_to_vector(*access.subscripts, [&](const IndexExpr &expr) {
          return translate(expr).materialize(rewriter, loc);
        }));
  return nest;
}

void Stager::adopt(RewriterBase &rewriter, Operation *op) const {
  redirect(rewriter, op, buffer, llvm::map_to_vector(along, [](ForOp along) {
             return along.getInductionVar();
           }));
}

llvm::Error Stager::checkExclusive(ArrayRef<Operation *> own) const {
  // The nests may visit more elements than the access does, so its own guards
  // and loops must not count. Placing it at the loop hides them.
  Access staged = access;
  staged.op = loop;
  staged.isWrite = true;
  for (const Access &other : collectAccesses(loop)) {
    if (llvm::is_contained(own, other.op))
      continue;
    if (auto conflict = AccessPair(staged, other, loop).find()) {
      conflict->first = access.op;
      conflict->firstIteration.clear();
      return refuse(*conflict, "another access would miss the staged element");
    }
  }
  return llvm::Error::success();
}

bool Stager::isOneToOne() const {
  Prover prover([&](Value value) { return isDefinedInside(value, loop); });
  for (ForOp dimension : along) {
    Value variable = dimension.getInductionVar();
    prover.measureFrom(variable, variable);
    for (bool primed : {false, true})
      assumeInRange(prover, dimension, primed);
  }
  for (const IndexExpr &subscript : *access.subscripts)
    prover.assumeEqual(subscript, {subscript, /*primed=*/true});
  return llvm::all_of(along, [&](ForOp dimension) {
    IndexExpr variable = IndexExpr::symbol(dimension.getInductionVar());
    return hasDistinctElements(access.memref) &&
           prover.provesAtMost({variable, /*primed=*/true}, variable);
  });
}

/// The ops that, one after another, take only `value` and invariants of `loop`.
static SmallVector<Operation *> getPrologue(Value value, ForOp loop) {
  SmallVector<Operation *> prologue;
  while (value.hasOneUse()) {
    Operation *user = *value.user_begin();
    if (user->getNumResults() != 1 || !isSafeToSpeculate(user) ||
        !user->getResult(0).getType().isSignlessIntOrIndexOrFloat() ||
        llvm::any_of(user->getOperands(), [&](Value operand) {
          return operand != value && isDefinedInside(operand, loop);
        }))
      break;
    value = prologue.emplace_back(user)->getResult(0);
  }
  return prologue;
}

llvm::Expected<Stage> tileir::cacheRead(RewriterBase &rewriter, Value buffer,
                                        ForOp loop, ArrayRef<ForOp> along,
                                        int64_t ordinal, CachePlace place) {
  auto loads = getAccessesOf<memref::LoadOp>(buffer, loop);
  if (ordinal < 0 || ordinal >= int64_t(loads.size()))
    return refuse(loop, "the loop has " + Twine(loads.size()) +
                            " loads of the buffer");
  memref::LoadOp load = loads[ordinal];
  Access access = getAccess(load);
  llvm::Expected<Stager> stager = Stager::get(access, loop, along);
  if (!stager)
    return stager.takeError();
  if (auto conflict = findEarlierWrite(access, loop))
    return refuse(*conflict, "the loop writes what would be cached");

  SmallVector<Operation *> prologue = getPrologue(load, loop);
  Value cached = (prologue.empty() ? load : prologue.back())->getResult(0);
  if (llvm::Error refusal = stager->choose(cached.getType(), place))
    return refusal;
  stager->dropNeedlessConditions();
  stager->allocate(rewriter);
  OpBuilder::InsertionGuard restore(rewriter);
  Location loc = load.getLoc();
  rewriter.setInsertionPoint(loop);
  // Masked lanes may read the padding, where stray denormals would be slow.
  SmallVector<ForOp> fill = stager->buildNest(
      rewriter, rewriter.getZeroAttr(cached.getType()),
      [&](ValueRange staged, ValueRange real) {
        IRMapping mapping;
        mapping.map(load.getResult(),
                    memref::LoadOp::create(rewriter, loc, buffer, real));
        for (Operation *op : prologue)
          rewriter.clone(*op, mapping);
        memref::StoreOp::create(rewriter, loc, mapping.lookup(cached),
                                stager->buffer, staged);
      });

  rewriter.setInsertionPoint(load);
  auto replacement = memref::LoadOp::create(
      rewriter, loc, stager->buffer, llvm::map_to_vector(along, [](ForOp loop) {
        return loop.getInductionVar();
      }));
  rewriter.replaceAllUsesWith(cached, replacement);
  eraseDeadValues(rewriter, loop);
  return Stage{stager->buffer, fill, {}};
}

llvm::Expected<Stage> tileir::cacheWrite(RewriterBase &rewriter, Value buffer,
                                         ForOp loop, ArrayRef<ForOp> along,
                                         CachePlace place) {
  auto stores = getAccessesOf<memref::StoreOp>(buffer, loop);
  if (stores.empty())
    return refuse(loop, "the loop has no store to the buffer");
  Access access = getAccess(stores.front());
  llvm::Expected<Stager> stager = Stager::get(access, loop, along);
  if (!stager)
    return stager.takeError();

  if (!stager->isOneToOne())
    return refuse(access.op,
                  "two places of the cache may stand for one element");
  SmallVector<Operation *> own;
  for (const Access &other : collectAccesses(loop))
    if (other.op->getBlock() == access.op->getBlock() &&
        isa<memref::LoadOp, memref::StoreOp>(other.op) &&
        other.hasSameAddress(access))
      own.push_back(other.op);
  if (llvm::Error refusal = stager->checkExclusive(own))
    return refusal;
  if (llvm::Error refusal = stager->choose(getElementTypeOrSelf(buffer), place))
    return refusal;

  // Inside the guards, the cache needs no masks of its own.
  SmallVector<ForOp> band = getBand(loop);
  for (ForOp inner : llvm::reverse(band))
    hoistOwnGuards(rewriter, inner);
  stager->allocate(rewriter);
  OpBuilder::InsertionGuard restore(rewriter);
  Location loc = access.op->getLoc();
  auto copy = [&](Value from, ValueRange source, Value to, ValueRange target) {
    memref::StoreOp::create(rewriter, loc,
                            memref::LoadOp::create(rewriter, loc, from, source),
                            to, target);
  };
  Stage stage = {stager->buffer};
  rewriter.setInsertionPoint(loop);
  stage.before =
      stager->buildNest(rewriter, {}, [&](ValueRange staged, ValueRange real) {
        copy(buffer, real, stage.buffer, staged);
      });
  rewriter.setInsertionPointAfter(loop);
  stage.after =
      stager->buildNest(rewriter, {}, [&](ValueRange staged, ValueRange real) {
        copy(stage.buffer, staged, buffer, real);
      });
  for (Operation *op : own)
    stager->adopt(rewriter, op);
  eraseDeadValues(rewriter, loop);
  return stage;
}

llvm::Expected<Stage> tileir::rfactor(RewriterBase &rewriter, Value buffer,
                                      ForOp loop, ArrayRef<ForOp> along) {
  std::optional<Reduction> reduction;
  for (memref::StoreOp store : getAccessesOf<memref::StoreOp>(buffer, loop))
    if (!reduction)
      reduction = Reduction::match(store);
  if (!reduction)
    return refuse(loop, "the loop has no reduction into the buffer");
  if (!reduction->isReorderable())
    return refuse(reduction->store, "reordering a float reduction needs "
                                    "reassoc or --fast-math");
  llvm::Expected<Stager> stager =
      Stager::get(getAccess(reduction->store), loop, along);
  if (!stager)
    return stager.takeError();
  if (llvm::Error refusal =
          stager->checkExclusive({reduction->load, reduction->store}))
    return refusal;

  reduction->prepareToReorder(rewriter);
  llvm::cantFail(stager->choose(getElementTypeOrSelf(buffer)));
  stager->allocate(rewriter);
  OpBuilder::InsertionGuard restore(rewriter);
  Location loc = reduction->store.getLoc();
  Stage stage = {stager->buffer};
  rewriter.setInsertionPoint(loop);
  stage.before = stager->buildNest(rewriter, reduction->getIdentity(), nullptr);
  rewriter.setInsertionPointAfter(loop);
  stage.after =
      stager->buildNest(rewriter, {}, [&](ValueRange staged, ValueRange real) {
        Value total = memref::LoadOp::create(rewriter, loc, buffer, real);
        Value part =
            memref::LoadOp::create(rewriter, loc, stage.buffer, staged);
        total = vector::makeArithReduction(rewriter, loc, reduction->kind, part,
                                           total, reduction->getFlags());
        memref::StoreOp::create(rewriter, loc, total, buffer, real);
      });
  stager->adopt(rewriter, reduction->load);
  stager->adopt(rewriter, reduction->store);
  eraseDeadValues(rewriter, loop);
  return stage;
}
