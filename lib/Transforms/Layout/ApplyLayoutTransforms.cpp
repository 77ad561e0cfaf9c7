//===- ApplyLayoutTransforms.cpp - Logical to physical --------------------===//

#include "AccessRewriter.h"
#include "LayoutFlow.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Footprint.h"
#include "TileIR/Transforms/Import.h"
#include "TileIR/Transforms/LoopUtils.h"
#include "TileIR/Transforms/Passes.h"
#include "TileIR/Transforms/Schedule.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Iterators.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_APPLYLAYOUTTRANSFORMSPASS
#include "TileIR/Transforms/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

namespace {
/// Rewrites one function, once the flow has settled which values change.
class Transformer : AccessRewriter {
public:
  Transformer(RewriterBase &rewriter, LayoutFlow &flow, func::FuncOp function,
              const DenseSet<Value> &written)
      : AccessRewriter(rewriter), flow(flow), function(function),
        written(written) {}

  LogicalResult run(CopyLoops loops);

private:
  /// Whether `memref` is a transformed buffer, or a view of one.
  bool isRearranged(Value memref) const;
  bool isView(Value memref) const {
    return isRearranged(memref) && !flow.lookup(memref);
  }

  void expandCopy(memref::CopyOp copy);
  void goPastView(Operation *op, FootprintReader &reader);
  LogicalResult removeViews();
  void retype(Value memref);
  void retypeFunction();
  void padBuffers(ArrayRef<Value> memrefs);

  SmallVector<IndexExpr> getLogicalSizes(Value memref) override;
  LogicalResult rewriteAccess(ElementAccess access) override;
  LogicalResult rewriteOther(Operation *op) override;

  LayoutFlow &flow;
  func::FuncOp function;
  const DenseSet<Value> &written;
  SmallVector<Operation *> newNests;
  /// Logical subscripts and the physical ones built for them. Sharing those
  /// keeps a reduction's load and store visibly at one element.
  using Built = std::pair<SmallVector<IndexExpr, 0>, SmallVector<Value>>;
  DenseMap<std::pair<Block *, Value>, SmallVector<Built, 0>> built;
};
} // namespace

bool Transformer::isRearranged(Value memref) const {
  while (memref && !flow.lookup(memref)) {
    Value viewed = getViewSource(memref);
    memref = viewed ? viewed : getPromisedSource(memref);
  }
  return memref != nullptr;
}

static LogicalResult refuse(Operation *op) {
  return op->emitOpError("cannot work on a buffer with a layout transform, or "
                         "on a view of one; copy it to an ordinary memref "
                         "first");
}

void Transformer::expandCopy(memref::CopyOp copy) {
  auto source = dyn_cast<MemRefType>(copy.getSource().getType());
  if (!source || !isa<MemRefType>(copy.getTarget().getType()))
    return;
  Location loc = copy.getLoc();
  SmallVector<IndexExpr> sizes;
  for (int64_t dimension = 0; dimension < source.getRank(); ++dimension)
    sizes.push_back(IndexExpr::sizeOf(copy.getSource(), dimension));
  rewriter.setInsertionPoint(copy);
  if (Operation *nest = buildLoops(rewriter, loc, sizes, [&](ValueRange at) {
        Value element =
            memref::LoadOp::create(rewriter, loc, copy.getSource(), at);
        memref::StoreOp::create(rewriter, loc, element, copy.getTarget(), at);
      }))
    newNests.push_back(nest);
  rewriter.eraseOp(copy);
}

/// Makes an access or a `memref.dim` use the buffer behind a view, if it can.
void Transformer::goPastView(Operation *op, FootprintReader &reader) {
  Location loc = op->getLoc();
  rewriter.setInsertionPoint(op);
  auto fold = [&](auto access) {
    Footprint view = reader.read(access.getMemref());
    if (!isView(access.getMemref()) || !flow.lookup(view.memref))
      return;
    auto subscripts = llvm::map_to_vector(view.subscripts, [&](auto &expr) {
      return expr
          .replace([&](const Atom &atom) -> std::optional<IndexExpr> {
            if (atom.getKind() != Atom::Kind::Counter)
              return std::nullopt;
            return IndexExpr::symbol(access.getIndices()[atom.getNumber()]);
          })
          .materialize(rewriter, loc);
    });
    op->removeAttr(kPrefetchAttr);
    redirect({op, access.getMemrefMutable(), access.getIndicesMutable()},
             view.memref, subscripts);
  };
  TypeSwitch<Operation *>(op)
      .Case<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp,
            memref::GenericAtomicRMWOp, memref::PrefetchOp>(fold)
      .Case([&](memref::DimOp dim) {
        auto type = dyn_cast<MemRefType>(dim.getSource().getType());
        int64_t asked = dim.getConstantIndex().value_or(-1);
        if (type && asked >= 0 && asked < type.getRank())
          rewriter.replaceAllUsesWith(dim,
                                      reader.getSize(dim.getSource(), asked)
                                          .materialize(rewriter, loc));
      });
}

LogicalResult Transformer::removeViews() {
  auto usesView = [&](Operation *op) {
    return llvm::any_of(op->getOperands(),
                        [&](Value operand) { return isView(operand); });
  };
  auto isViewOp = [&](Operation *op) {
    return op->getNumResults() > 0 && isView(op->getResult(0));
  };
  function.walk([&](Operation *op) {
    // A reader must not outlive a change to the sizes that it has seen.
    if (FootprintReader reader; usesView(op))
      goPastView(op, reader);
  });
  function.walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if ((usesView(op) || isViewOp(op)) && op->getNumRegions() == 0 &&
        isOpTriviallyDead(op))
      rewriter.eraseOp(op);
  });
  WalkResult result = function.walk([&](Operation *op) -> WalkResult {
    return usesView(op) && !isViewOp(op) ? refuse(op) : success();
  });
  return failure(result.wasInterrupted());
}

void Transformer::retype(Value memref) {
  const LayoutTransform &transform = *flow.lookup(memref);
  Operation *op = memref.getDefiningOp();
  if (isa_and_nonnull<memref::CastOp>(op)) {
    flow.forget(memref);
    return rewriter.replaceOp(op, op->getOperand(0));
  }
  MemRefType physical = transform.getPhysicalType(
      cast<BaseMemRefType>(memref.getType()).getMemorySpace());
  if (!isAllocation(memref))
    return memref.setType(physical);

  SmallVector<IndexExpr> sizes;
  auto given = op->operand_begin();
  for (int64_t size : transform.getLogicalType().getShape())
    sizes.push_back(ShapedType::isDynamic(size) ? IndexExpr::symbol(*given++)
                                                : size);
  rewriter.setInsertionPoint(op);
  SmallVector<Value> dynamicSizes;
  for (auto [i, size] : llvm::enumerate(transform.getPhysicalSizes(sizes)))
    if (physical.isDynamicDim(i))
      dynamicSizes.push_back(size.materialize(rewriter, op->getLoc()));
  rewriter.modifyOpInPlace(op, [&] {
    op->setOperands(dynamicSizes);
    memref.setType(physical);
  });
}

void Transformer::retypeFunction() {
  MLIRContext *context = function.getContext();
  auto getRecord = [&](const LayoutTransform &transform) {
    return std::array{
        rewriter.getNamedAttr(kLaidOutAttr,
                              rewriter.getStringAttr(transform.describe())),
        rewriter.getNamedAttr(LayoutRequest::kAppliedAttr,
                              transform.getRequest().pack(context))};
  };
  SmallVector<Type> results(function.getResultTypes());
  for (auto [i, type] : llvm::enumerate(results)) {
    const LayoutTransform *transform = flow.lookupResult(function, i);
    if (!transform)
      continue;
    type =
        transform->getPhysicalType(cast<BaseMemRefType>(type).getMemorySpace());
    if (function.isPublic())
      for (NamedAttribute entry : getRecord(*transform))
        function.setResultAttr(i, entry.getName(), entry.getValue());
  }
  for (auto [i, argument] : llvm::enumerate(function.getArguments()))
    if (flow.lookup(argument) && function.isPublic())
      for (NamedAttribute entry : getRecord(*flow.lookup(argument)))
        function.setArgAttr(i, entry.getName(), entry.getValue());
  rewriter.modifyOpInPlace(function, [&] {
    function.setFunctionType(
        rewriter.getFunctionType(function.front().getArgumentTypes(), results));
  });
}

SmallVector<IndexExpr> Transformer::getLogicalSizes(Value memref) {
  // Behind the size of an allocation may be a dimension not yet rewritten.
  SmallVector<IndexExpr> physical;
  for (auto [i, size] :
       llvm::enumerate(cast<MemRefType>(memref.getType()).getShape()))
    physical.push_back(ShapedType::isStatic(size)
                           ? size
                           : IndexExpr::symbol(memref::DimOp::create(
                                 rewriter, memref.getLoc(), memref, i)));
  return flow.lookup(memref)->getLogicalSizes(physical);
}

/// A prefetch survives if it stays a fixed distance ahead.
static void moveHint(Operation *load, const LayoutTransform &transform,
                     Value array, ArrayRef<IndexExpr> indices) {
  auto ahead =
      dyn_cast_or_null<DenseI64ArrayAttr>(load->removeAttr(kPrefetchAttr));
  if (!ahead)
    return;
  SmallVector<IndexExpr> later(indices);
  for (auto [index, distance] : llvm::zip(later, ahead.asArrayRef()))
    index = index + distance;
  auto locate = [&](ArrayRef<IndexExpr> element) {
    return transform.flatten(transform.getPlaces().apply(element), array);
  };
  SmallVector<int64_t> distances;
  for (auto [from, to] : llvm::zip(locate(indices), locate(later))) {
    std::optional<int64_t> distance = (to - from).getConstant();
    if (!distance)
      return;
    distances.push_back(*distance);
  }
  load->setAttr(kPrefetchAttr,
                DenseI64ArrayAttr::get(load->getContext(), distances));
}

LogicalResult Transformer::rewriteAccess(ElementAccess access) {
  Value array = access.memref.get();
  const LayoutTransform *transform = flow.lookup(array);
  if (!transform || (isa<memref::StoreOp>(access.op) &&
                     flow.lookup(access.op->getOperand(0))))
    return refuse(access.op);
  SmallVector<IndexExpr, 0> indices;
  for (Value index : OperandRange(access.indices))
    indices.push_back(IndexExpr::of(index));
  SmallVector<IndexExpr> place = transform->getPlaces().apply(indices);
  if (!llvm::all_of(transform->flatten(place, array),
                    std::mem_fn(&IndexExpr::isValid)))
    return access.op->emitOpError("has a subscript too large to transform");

  moveHint(access.op, *transform, array, indices);
  SmallVector<Built, 0> &earlier = built[{access.op->getBlock(), array}];
  const Built *same = llvm::find_if(
      earlier, [&](const Built &entry) { return entry.first == indices; });
  if (same == earlier.end())
    same = &earlier.emplace_back(
        indices, buildPhysicalSubscripts(rewriter, *transform, array, place,
                                         [&](const IndexExpr &subscript) {
                                           return buildSubscript(subscript,
                                                                 access.op);
                                         }));
  redirect(access, array, same->second);
  return success();
}

LogicalResult Transformer::rewriteOther(Operation *op) {
  if (auto call = dyn_cast<func::CallOp>(op)) {
    if (SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(call,
                                                           call.getCalleeAttr())
            .isExternal())
      return op->emitOpError("passes a buffer with a layout transform to an "
                             "external function");
    return success();
  }
  bool isFine =
      keepsSubscripts(op) || (ignoresLayouts(op) && !isa<CallOpInterface>(op));
  return isFine ? success() : refuse(op);
}

/// Arguments are padded at the end, and allocations that others may see at the
/// start. No access touches a hole in between.
void Transformer::padBuffers(ArrayRef<Value> memrefs) {
  for (Value memref : memrefs) {
    const LayoutTransform &transform = *flow.lookup(memref);
    if (!transform.getPlaces().hasHoles())
      continue;
    auto pad = [&] {
      newNests.append(fillHoles(rewriter, memref.getLoc(), transform, memref));
    };
    if (isAllocation(memref) && !isPlainTemporary(memref)) {
      rewriter.setInsertionPointAfterValue(memref);
      pad();
    }
    if (written.contains(memref))
      for (auto exit : llvm::to_vector(function.getOps<func::ReturnOp>())) {
        rewriter.setInsertionPoint(exit);
        pad();
      }
  }
}

LogicalResult Transformer::run(CopyLoops loops) {
  auto isRearranged = [&](Value memref) { return this->isRearranged(memref); };
  if (failed(decomposeAccesses(rewriter, function, isRearranged,
                               [](Value) { return false; })))
    return failure();
  function.walk([&](memref::CopyOp copy) {
    if (llvm::any_of(copy->getOperands(), isRearranged))
      expandCopy(copy);
  });
  if (failed(removeViews()))
    return failure();

  auto isTransformed = [&](Value value) { return flow.lookup(value); };
  SmallVector<Value> memrefs;
  SmallVector<Operation *> users;
  function.walk([&](Block *block) {
    llvm::copy_if(block->getArguments(), std::back_inserter(memrefs),
                  isTransformed);
    for (Operation &op : *block) {
      llvm::copy_if(op.getResults(), std::back_inserter(memrefs),
                    isTransformed);
      if (llvm::any_of(op.getOperands(), isTransformed) &&
          !isa<memref::CastOp>(op))
        users.push_back(&op);
    }
  });
  SmallVector<Value> roots = llvm::filter_to_vector(
      memrefs, [&](Value memref) { return flow.isRoot(memref); });
  SmallVector<RestrictOp> promises;
  for (Value memref : memrefs)
    if (auto promise = memref.getDefiningOp<RestrictOp>();
        promise && flow.lookup(memref)->getPlaces().hasHoles())
      promises.push_back(promise);
  for (Value memref : memrefs)
    retype(memref);
  retypeFunction();
  if (failed(rewrite(users)))
    return failure();
  for (RestrictOp promise : promises)
    if (failed(retestOverlap(rewriter, promise)))
      return promise.emitOpError("does not cover the padding of its buffer");
  padBuffers(roots);
  if (loops == CopyLoops::Tile)
    for (Operation *nest : newNests)
      convertToTileLoops(rewriter, nest);
  return success();
}

LogicalResult tileir::applyLayoutTransforms(RewriterBase &rewriter,
                                            ModuleOp module, CopyLoops loops) {
  if (!hasLayoutRequests(module))
    return success();
  OpBuilder::InsertionGuard restore(rewriter);
  LayoutFlow flow(rewriter, module);
  if (failed(flow.settle()))
    return failure();

  DenseSet<Value> written;
  for (auto function : module.getOps<func::FuncOp>())
    for (Value argument : function.getArguments())
      if (flow.isRoot(argument) && mayBeWritten(argument) &&
          !reachesDealloc(argument))
        written.insert(argument);
  for (auto function : module.getOps<func::FuncOp>())
    if (!function.isExternal() &&
        failed(Transformer(rewriter, flow, function, written).run(loops)))
      return failure();
  return flow.packsElements() ? lowerLayouts(rewriter, module, loops)
                              : success();
}

namespace {
struct ApplyLayoutTransformsPass
    : tileir::impl::ApplyLayoutTransformsPassBase<ApplyLayoutTransformsPass> {
  using Base::Base;

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    if (failed(applyLayoutTransforms(rewriter, getOperation(),
                                     tileLoops ? CopyLoops::Tile
                                               : CopyLoops::Scf)))
      signalPassFailure();
  }
};
} // namespace
