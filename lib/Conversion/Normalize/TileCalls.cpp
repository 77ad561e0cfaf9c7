//===- TileCalls.cpp - Tiles stay in one function -------------------------===//

#include "Normalize.h"

#include "TileIR/Dialect/Tile/TileOps.h"
#include "TileIR/Transforms/Import.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tileir;

/// Helpers that each call the next twice would grow without bound.
static constexpr int64_t kMaxInlinedOps = 100000;

static bool holdsTiles(Type type) {
  return type.walk([](FragType) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

static bool isHelper(func::FuncOp function) {
  return holdsTiles(function.getFunctionType());
}

static LogicalResult checkHelper(func::FuncOp helper) {
  if (helper.isPublic())
    return emitError(helper.getLoc(),
                     "a public function cannot take or return tiles; pass "
                     "memrefs, or make it private");
  if (!helper.getBody().hasOneBlock())
    return emitError(helper.getLoc(), "a function that takes or returns tiles "
                                      "needs a body of one block");
  return success();
}

namespace {
class HelperInliner {
public:
  HelperInliner(RewriterBase &rewriter, ModuleOp module)
      : rewriter(rewriter), symbols(module) {}

  LogicalResult inlineInto(func::FuncOp function);

private:
  RewriterBase &rewriter;
  SymbolTable symbols;
  SmallPtrSet<Operation *, 8> active;
  int64_t budget = kMaxInlinedOps;
};
} // namespace

LogicalResult HelperInliner::inlineInto(func::FuncOp function) {
  SmallVector<func::CallOp> calls;
  function.walk([&](func::CallOp call) {
    if (holdsTiles(call.getCalleeType()))
      calls.push_back(call);
  });
  active.insert(function);
  for (func::CallOp call : calls) {
    auto helper = symbols.lookup<func::FuncOp>(call.getCallee());
    if (active.contains(helper))
      return emitError(call.getLoc(), "a function that takes or returns tiles "
                                      "cannot be recursive");
    if (failed(inlineInto(helper)))
      return failure();
    helper.walk([&](Operation *op) {
      --budget;
      // The promise holds for one call.
      if (auto promise = dyn_cast<RestrictOp>(op)) {
        rewriter.setInsertionPoint(op);
        rewriter.replaceOpWithNewOp<memref::CastOp>(op, promise.getType(),
                                                    promise.getSource());
      }
    });
    if (budget < 0)
      return emitError(call.getLoc(), "the calls that pass tiles expand to "
                                      "more than ")
             << kMaxInlinedOps << " ops";
    inlineBody(rewriter, call, helper);
  }
  active.erase(function);
  return success();
}

static LogicalResult checkTileUses(Operation *op) {
  Operation *owner = isa<YieldOp, scf::YieldOp>(op) ? op->getParentOp() : op;
  bool takesTiles = isTileOp(op) || isa<ForOp, scf::ForOp, scf::IfOp>(owner);
  SmallVector<Value> values(op->getOperands());
  llvm::append_range(values, op->getResults());
  for (Region &region : op->getRegions())
    for (Block &block : region)
      llvm::append_range(values, block.getArguments());
  for (Value value : values) {
    if (isTile(value) ? !takesTiles : holdsTiles(value.getType()))
      return emitError(op->getLoc(), "'")
             << op->getName()
             << "' cannot work on tiles; only tile ops, tile.for, scf.for, "
                "scf.if and direct calls can";
    if (isTile(value) &&
        !op->isAncestor(value.getParentBlock()->getParentOp()) &&
        !value.getParentBlock()->findAncestorOpInBlock(*op))
      return emitError(op->getLoc(),
                       "a tile cannot be used across a branch; use scf");
  }
  return success();
}

LogicalResult tileir::inlineTileCalls(RewriterBase &rewriter, ModuleOp module) {
  auto helpers =
      llvm::filter_to_vector(module.getOps<func::FuncOp>(), isHelper);
  for (func::FuncOp helper : helpers)
    if (failed(checkHelper(helper)))
      return failure();
  if (!helpers.empty()) {
    HelperInliner inliner(rewriter, module);
    for (auto function : module.getOps<func::FuncOp>())
      if (failed(inliner.inlineInto(function)))
        return failure();
  }
  for (func::FuncOp helper : helpers)
    rewriter.eraseOp(helper);
  WalkResult result = module.walk<WalkOrder::PreOrder>(
      [](Operation *op) { return WalkResult(checkTileUses(op)); });
  return failure(result.wasInterrupted());
}
