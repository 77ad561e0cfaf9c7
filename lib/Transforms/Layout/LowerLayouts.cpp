//===- LowerLayouts.cpp - Laid-out memrefs to flat ones -------------------===//
//
// One value becomes one value, so ops that only hand memrefs on keep their form
// and change their types in place, whatever their dialect. Views leave no op
// behind: accesses go straight to the array of the view's source.
//
//===----------------------------------------------------------------------===//

#include "AccessRewriter.h"
#include "FlatBuffer.h"

#include "TileIR/Dialect/Tile/TileOps.h"
#include "TileIR/Layout/Text.h"
#include "TileIR/Transforms/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_LOWERLAYOUTSPASS
#include "TileIR/Transforms/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;
using layout::Expr;
using layout::ExprBuilder;
using layout::MemoryAttr;

static bool isView(Operation *op) {
  return isa_and_nonnull<SliceOp, PermuteOp, ReshapeOp, ReinterpretOp>(op);
}

/// Whether `memref`, or a view of it, may reach code that sees the whole array.
static bool isHandedOn(Value memref) {
  return llvm::any_of(memref.getUsers(), [](Operation *user) {
    return isView(user) ? isHandedOn(user->getResult(0))
                        : ignoresLayouts(user) && !isa<memref::DeallocOp>(user);
  });
}

/// Whether several threads may run `op` at once, as far as `root` shows.
static bool mayRunInThreads(Operation *op, Operation *root,
                            SmallPtrSetImpl<Operation *> &seen) {
  for (op = op->getParentOp(); !isa<FunctionOpInterface>(op) && op != root;
       op = op->getParentOp()) {
    auto loop = dyn_cast<ForOp>(op);
    if (loop ? !loop.isOrdered()
             : !isa<GuardOp, scf::ForOp, scf::IfOp, scf::WhileOp,
                    scf::IndexSwitchOp, scf::ExecuteRegionOp,
                    affine::AffineForOp, affine::AffineIfOp,
                    memref::AllocaScopeOp>(op))
      return true;
  }
  if (op == root || !seen.insert(op).second)
    return false;
  auto uses = SymbolTable::getSymbolUses(op, root);
  return !uses || op->getParentOfType<gpu::GPUModuleOp>() ||
         llvm::any_of(*uses, [&](const SymbolTable::SymbolUse &use) {
           return !isa<CallOpInterface>(use.getUser()) ||
                  mayRunInThreads(use.getUser(), root, seen);
         });
}

namespace {
class Flattener : AccessRewriter {
public:
  Flattener(RewriterBase &rewriter, Operation *root, CopyLoops copyLoops)
      : AccessRewriter(rewriter), root(root), copyLoops(copyLoops) {}

  LogicalResult run();

private:
  LogicalResult flattenDefinition(Value value);
  LogicalResult flattenRemainingTypes();
  /// Nothing unless `value` is, or was, laid out.
  std::optional<FlatBuffer> getBuffer(Value value);

  SmallVector<IndexExpr> getLogicalSizes(Value memref) override {
    ArrayRef<int64_t> shape = getBuffer(memref)->type.getShape();
    return {shape.begin(), shape.end()};
  }
  LogicalResult rewriteAccess(ElementAccess access) override;
  LogicalResult rewriteOther(Operation *op) override;
  LogicalResult lowerCopy(memref::CopyOp op);
  LogicalResult lowerApply(layout::ApplyOp op);
  LogicalResult lowerOther(Operation *op);

  /// Whether a store into `buffer` must allow for other threads in its word.
  bool isShared(Operation *op, const FlatBuffer &buffer) {
    SmallPtrSet<Operation *, 4> seen;
    return !buffer.isDirect() && mayRunInThreads(op, root, seen);
  }

  Operation *root;
  CopyLoops copyLoops;
  DenseMap<Value, FlatBuffer> buffers;
  /// Of each view, found while its source still has its layout.
  DenseMap<Operation *, Expr> exactOffsets;
};
} // namespace

LogicalResult Flattener::flattenDefinition(Value value) {
  auto type = cast<MemRefType>(value.getType());
  FailureOr<MemRefType> flat = getFlatType(type, value.getLoc());
  if (failed(flat))
    return failure();
  Operation *op = value.getDefiningOp();
  if (isView(op))
    return success();
  if (op && !ignoresLayouts(op))
    return op->emitOpError("cannot give a laid-out memref; use tile.slice, "
                           "tile.permute, tile.reshape or tile.reinterpret");
  if (isa_and_nonnull<memref::AllocOp, memref::AllocaOp, gpu::AllocOp>(op) &&
      !flat->hasStaticShape())
    return op->emitOpError("cannot allocate a layout with a run-time offset");

  value.setType(*flat);
  rewriter.setInsertionPointAfterValue(value);
  bool clears = isa_and_nonnull<memref::AllocOp>(op) && isHandedOn(value);
  buffers[value] = FlatBuffer::unpack(rewriter, type, value);
  // A caller that gets the array can compare or save all of it.
  if (clears)
    clearHoles(rewriter, op->getLoc(), buffers[value], copyLoops);
  return success();
}

std::optional<FlatBuffer> Flattener::getBuffer(Value value) {
  if (auto known = buffers.find(value); known != buffers.end())
    return known->second;
  Operation *view = value.getDefiningOp();
  if (!isView(view))
    return std::nullopt;
  FlatBuffer source = *getBuffer(view->getOperand(0));
  FlatBuffer buffer = {cast<MemRefType>(value.getType()), source.words};
  const Expr &stated = buffer.getAttr().getOffset();
  if (!stated.isConstant()) {
    OpBuilder::InsertionGuard guard(rewriter);
    rewriter.setInsertionPoint(view);
    ExprBuilder exprs(rewriter, view->getLoc());
    exprs.define(MemoryAttr::kOffsetName, source.offset);
    for (OpOperand &start : view->getOpOperands().drop_front())
      exprs.define(std::to_string(start.getOperandNumber()), start.get());
    // A copy, because the op that gives the value may itself be replaced.
    buffer.offset = affine::AffineApplyOp::create(
        rewriter, view->getLoc(), rewriter.getDimIdentityMap(),
        exprs.materialize(exactOffsets.at(view).floorDiv(stated.getStep())));
  }
  return buffers[value] = buffer;
}

LogicalResult Flattener::rewriteAccess(ElementAccess access) {
  Operation *op = access.op;
  std::optional<FlatBuffer> buffer = getBuffer(access.memref.get());
  if (!buffer || isa<MemRefType>(buffer->type.getElementType()))
    return lowerOther(op);
  Location loc = op->getLoc();
  ExprBuilder exprs(rewriter, loc);
  Expr address =
      buffer->getAddress(exprs, exprs.addIndices(OperandRange(access.indices),
                                                 buffer->type.getShape()));
  if (buffer->isDirect()) {
    Value subscript = exprs.materialize(address);
    redirect(access, buffer->words,
             buildSubscript(IndexExpr::of(subscript), op, subscript));
    return success();
  }

  if (auto load = dyn_cast<memref::LoadOp>(op)) {
    rewriter.replaceAllUsesWith(load,
                                buffer->load(rewriter, loc, exprs, address));
  } else if (auto store = dyn_cast<memref::StoreOp>(op)) {
    if (failed(buffer->store(rewriter, loc, exprs, address, store.getValue(),
                             isShared(op, *buffer))))
      return failure();
  } else if (!isa<memref::PrefetchOp>(op)) {
    return op->emitOpError("cannot be atomic on elements that are stored as ")
           << buffer->getWordType();
  }
  rewriter.eraseOp(op);
  return success();
}

LogicalResult Flattener::lowerCopy(memref::CopyOp op) {
  CopyOperand source = {getBuffer(op->getOperand(0)), op->getOperand(0)};
  CopyOperand target = {getBuffer(op->getOperand(1)), op->getOperand(1)};
  if (failed(buildCopy(rewriter, op.getLoc(), source, target, copyLoops,
                       target.buffer && isShared(op, *target.buffer))))
    return failure();
  rewriter.eraseOp(op);
  return success();
}

LogicalResult Flattener::lowerApply(layout::ApplyOp op) {
  ExprBuilder exprs(rewriter, op.getLoc());
  Expr result = llvm::cantFail(
      op.evaluate(exprs.addIndices(op.getIndices(), op.getShape())));
  rewriter.replaceOp(op, exprs.materialize(result));
  return success();
}

/// Gives `op` flat memrefs if it ignores layouts, and strided ones if not.
LogicalResult Flattener::lowerOther(Operation *op) {
  Location loc = op->getLoc();
  for (OpOperand &operand : op->getOpOperands()) {
    std::optional<FlatBuffer> buffer = getBuffer(operand.get());
    if (!buffer || (ignoresLayouts(op) && !isLaidOut(operand.get())))
      continue;
    Value replacement =
        ignoresLayouts(op)
            ? buffer->pack(rewriter, loc, *getFlatType(buffer->type, loc))
            : buffer->getStridedView(rewriter, loc);
    bool isStored = isa<memref::StoreOp>(op) && operand.getOperandNumber() == 0;
    if (!replacement || isStored)
      return op->emitOpError("cannot work on ")
             << buffer->type << "; copy it to an ordinary memref first";
    rewriter.modifyOpInPlace(op, [&] { operand.assign(replacement); });
  }
  return success();
}

LogicalResult Flattener::rewriteOther(Operation *op) {
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case([&](memref::CopyOp copy) { return lowerCopy(copy); })
      .Case([&](layout::ApplyOp apply) { return lowerApply(apply); })
      .Default([&](Operation *) { return lowerOther(op); });
}

static void recordLaidOutTypes(FunctionOpInterface function) {
  auto getText = [](Type type) {
    return StringAttr::get(type.getContext(), layout::toText(type));
  };
  for (auto [position, type] : llvm::enumerate(function.getArgumentTypes()))
    if (MemoryAttr::of(type) && !function.getArgAttr(position, kLaidOutAttr))
      function.setArgAttr(position, kLaidOutAttr, getText(type));
  for (auto [position, type] : llvm::enumerate(function.getResultTypes()))
    if (MemoryAttr::of(type) && !function.getResultAttr(position, kLaidOutAttr))
      function.setResultAttr(position, kLaidOutAttr, getText(type));
}

/// Signatures, the types of globals, and values of function type.
LogicalResult Flattener::flattenRemainingTypes() {
  Operation *current = root;
  bool isValid = true;
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](MemRefType type) -> std::optional<Type> {
    if (!MemoryAttr::of(type))
      return std::nullopt;
    FailureOr<MemRefType> flat = getFlatType(type, current->getLoc());
    isValid &= succeeded(flat);
    return succeeded(flat) ? *flat : type;
  });
  root->walk([&](Operation *op) {
    auto global = dyn_cast<memref::GlobalOp>(current = op);
    if (global && MemoryAttr::of(global.getType()))
      isValid &= succeeded(flattenInitialValue(rewriter, global));
    if (auto function = dyn_cast<FunctionOpInterface>(op);
        function && function.isPublic())
      recordLaidOutTypes(function);
    replacer.replaceElementsIn(op, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                               /*replaceTypes=*/true);
  });
  return success(isValid);
}

LogicalResult Flattener::run() {
  SmallVector<Value> definitions;
  SmallVector<Operation *> users, views;
  root->walk([&](Operation *op) {
    llvm::copy_if(op->getResults(), std::back_inserter(definitions), isLaidOut);
    for (Region &region : op->getRegions())
      for (Block &block : region)
        llvm::copy_if(block.getArguments(), std::back_inserter(definitions),
                      isLaidOut);
    TypeSwitch<Operation *>(op)
        .Case<SliceOp, PermuteOp, ReshapeOp, ReinterpretOp>([&](auto view) {
          views.push_back(op);
          exactOffsets[op] =
              llvm::cantFail(view.deriveLayout()).getOffset()[layout::axes::m];
        })
        .Default([&](Operation *) {
          if (isa<layout::ApplyOp>(op) ||
              llvm::any_of(op->getOperands(), isLaidOut))
            users.push_back(op);
        });
  });

  for (Value value : definitions)
    if (failed(flattenDefinition(value)))
      return failure();
  if (failed(rewrite(users)))
    return failure();
  for (Operation *view : views)
    view->dropAllReferences();
  for (Operation *view : views)
    rewriter.eraseOp(view);
  return flattenRemainingTypes();
}

bool tileir::hasTileOpOnLayout(Operation *root) {
  WalkResult result = root->walk([](Operation *op) {
    return WalkResult(failure(
        isTileOp(op) && llvm::any_of(op->getOperandTypes(), [](Type type) {
          return !!MemoryAttr::of(type);
        })));
  });
  return result.wasInterrupted();
}

LogicalResult tileir::lowerLayouts(RewriterBase &rewriter, Operation *root,
                                   CopyLoops copyLoops) {
  if (hasTileOpOnLayout(root))
    return success();
  // A promise about a view need not hold for the array behind it.
  root->walk([&](Operation *op) {
    if (isa<memref::AssumeAlignmentOp, memref::DistinctObjectsOp, RestrictOp>(
            op) &&
        llvm::any_of(op->getOperands(), isLaidOut) &&
        llvm::equal(op->getOperandTypes(), op->getResultTypes()))
      rewriter.replaceOp(op, op->getOperands());
  });
  auto isStrided = [](Value memref) {
    return cast<MemRefType>(memref.getType()).isStrided();
  };
  if (failed(decomposeAccesses(rewriter, root, isLaidOut, isStrided)))
    return failure();
  return Flattener(rewriter, root, copyLoops).run();
}

namespace {
struct LowerLayoutsPass : tileir::impl::LowerLayoutsPassBase<LowerLayoutsPass> {
  using Base::Base;

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    if (failed(lowerLayouts(rewriter, getOperation(),
                            tileLoops ? CopyLoops::Tile : CopyLoops::Scf)))
      signalPassFailure();
  }
};
} // namespace
