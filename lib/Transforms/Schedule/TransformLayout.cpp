//===- TransformLayout.cpp - Schedules and layouts ------------------------===//

#include "Legality.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Domain.h"
#include "TileIR/Index/Invert.h"
#include "TileIR/Layout/Try.h"
#include "TileIR/Transforms/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_TILELOOPSTOLAYOUTSPASS
#include "TileIR/Transforms/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

/// What the load or store `op` accesses, behind casts and promises.
static Value getAccessedBuffer(Operation *op) {
  if (!isa<memref::LoadOp, memref::StoreOp>(op))
    return nullptr;
  Value memref = getAccess(op).memref;
  while (isa_and_nonnull<memref::CastOp, memref::AssumeAlignmentOp, RestrictOp>(
      memref.getDefiningOp()))
    memref = memref.getDefiningOp()->getOperand(0);
  return memref;
}

/// Whether `op` is in a copy that `version` keeps for when its test fails,
/// unless all of `scope`, or `buffer`, is in there too.
static bool isInFallback(Operation *op, Value buffer, Operation *scope) {
  for (Region *region = op->getParentRegion();
       region != buffer.getParentRegion() && region->getParentOp() != scope;
       region = region->getParentRegion())
    if (region->getParentOp()->hasAttr(kVersionAttr) &&
        region->getRegionNumber() == 1)
      return true;
  return false;
}

/// The last store to `buffer` in a loop of `scope`, or else the last load if
/// `mayLoad`. The copies that `version` keeps aside don't count.
static Operation *findProducer(Value buffer, Operation *scope, bool mayLoad) {
  Operation *store = nullptr, *load = nullptr;
  scope->walk([&](Operation *op) {
    if (getAccessedBuffer(op) == buffer && op->getParentOfType<ForOp>() &&
        !isInFallback(op, buffer, scope))
      (isa<memref::StoreOp>(op) ? store : load) = op;
  });
  return store || !mayLoad ? store : load;
}

llvm::Expected<SmallVector<ForOp>>
tileir::transformLayout(RewriterBase &rewriter, Value buffer,
                        const LayoutRequest &request, Operation *scope) {
  Operation *home = buffer.getDefiningOp()
                        ? buffer.getDefiningOp()
                        : buffer.getParentRegion()->getParentOp();
  if (!canRecordLayout(buffer))
    return refuse(home, "the buffer is not an argument or an allocation");
  LayoutRequest earlier = LayoutRequest::of(buffer);
  if (earlier && earlier != request)
    return refuse(home, "the buffer has another layout transform already");
  LayoutTransform transform =
      TILEIR_TRY(checkLayout(home, buffer.getType(), request));

  SmallVector<ForOp> loops;
  if (scope) {
    Operation *access = findProducer(buffer, scope, isa<ForOp>(scope));
    if (!access && isa<ForOp>(scope))
      return refuse(scope, "the loop has no load or store of the buffer");
    if (access)
      loops = TILEIR_TRY(
          followLayout(rewriter, access, transform.getOrder(), scope));
  }
  request.recordOn(buffer);
  return loops;
}

namespace {
/// Finds the orders of laid-out buffers, once for each.
class Orders {
public:
  /// Null unless `op` loads from or stores to such a buffer.
  const IndexMap *find(Operation *op) {
    Value buffer = getAccessedBuffer(op);
    if (!buffer)
      return nullptr;
    auto [entry, isNew] = orders.try_emplace(buffer);
    if (!isNew)
      return entry->second.get();
    if (auto layout = layout::MemoryAttr::of(buffer.getType()))
      entry->second = std::make_unique<IndexMap>(IndexMap::getDigits(layout));
    else if (LayoutRequest request = LayoutRequest::of(buffer))
      // Applying a bad transform reports it.
      if (auto transform = llvm::expectedToOptional(
              LayoutTransform::get(buffer.getType(), request)))
        entry->second = std::make_unique<IndexMap>(transform->getOrder());
    return entry->second.get();
  }

  SmallVector<Operation *> getAccesses(Operation *root) {
    SmallVector<Operation *> accesses;
    root->walk([&](Operation *op) {
      if (find(op))
        accesses.push_back(op);
    });
    return accesses;
  }

private:
  DenseMap<Value, std::unique_ptr<IndexMap>> orders;
};
} // namespace

/// Splits one loop whose variable the place of `access` divides, if it can.
static bool splitAtOneDigit(RewriterBase &rewriter, Operation *access,
                            const IndexMap &order) {
  Prover prover = getProverAt(access);
  return llvm::any_of(
      order.apply(*getAccess(access).subscripts), [&](const IndexExpr &entry) {
        return simplifyDivisions(entry, prover).anyAtom([&](const Atom &atom) {
          if (atom.getKind() != Atom::Kind::FloorDiv)
            return false;
          Value variable = atom.getOperands()[0].getSymbol();
          ForOp loop = variable ? ForOp::getOwner(variable) : nullptr;
          return loop &&
                 loop.getConstantExtent().value_or(INT64_MAX) >
                     atom.getNumber() &&
                 llvm::expectedToOptional(
                     split(rewriter, loop, atom.getNumber()));
        });
      });
}

void tileir::splitLoopsAtLayouts(RewriterBase &rewriter, Operation *root) {
  Orders orders;
  for (Operation *access : orders.getAccesses(root))
    while (splitAtOneDigit(rewriter, access, *orders.find(access)))
      ;
}

void tileir::tileLoopsToLayouts(RewriterBase &rewriter, Operation *root) {
  Orders orders;
  llvm::SetVector<Operation *> pending;
  SmallVector<Operation *> accesses = orders.getAccesses(root);
  // From the back, so that stores come first.
  pending.insert_range(
      llvm::make_filter_range(accesses, llvm::IsaPred<memref::LoadOp>));
  pending.insert_range(accesses);
  struct Tracker : RewriterBase::ForwardingListener {
    Tracker(RewriterBase &rewriter, llvm::SetVector<Operation *> &pending)
        : ForwardingListener(rewriter.getListener()), pending(pending) {}
    void notifyOperationErased(Operation *op) override {
      pending.remove(op);
      ForwardingListener::notifyOperationErased(op);
    }
    llvm::SetVector<Operation *> &pending;
  } tracker(rewriter, pending);
  IRRewriter tracked(root->getContext(), &tracker);

  while (!pending.empty()) {
    Operation *access = pending.pop_back_val();
    auto loops = llvm::expectedToOptional(
        followLayout(tracked, access, *orders.find(access), root));
    if (loops && !loops->empty())
      pending.remove_if(
          [&](Operation *other) { return loops->front()->isAncestor(other); });
  }
  splitLoopsAtLayouts(rewriter, root);
}

namespace {
struct TileLoopsToLayoutsPass
    : tileir::impl::TileLoopsToLayoutsPassBase<TileLoopsToLayoutsPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    tileLoopsToLayouts(rewriter, getOperation());
  }
};
} // namespace
