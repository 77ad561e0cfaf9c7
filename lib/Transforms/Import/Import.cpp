//===- Import.cpp - The import pass ---------------------------------------===//

#include "TileIR/Transforms/Import.h"

#include "TileIR/Transforms/LoopUtils.h"
#include "TileIR/Transforms/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_IMPORTPASS
#include "TileIR/Transforms/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

void tileir::allowFastMath(RewriterBase &rewriter, Operation *root) {
  using Flags = arith::FastMathFlags;
  root->walk([&](arith::ArithFastMathInterface op) {
    Flags flags = Flags::reassoc | Flags::contract | Flags::afn | Flags::arcp |
                  Flags::nsz;
    if (arith::FastMathFlagsAttr own = op.getFastMathFlagsAttr())
      flags = flags | own.getValue();
    rewriter.modifyOpInPlace(op, [&] {
      op->setAttr(op.getFastMathAttrName(),
                  arith::FastMathFlagsAttr::get(op->getContext(), flags));
    });
  });
}

static bool isWorthInlining(func::FuncOp callee) {
  int budget = 200;
  if (!callee || !callee.getBody().hasOneBlock() || callee.getNoInline())
    return false;
  // Stack memory and promises about buffers last for one call.
  WalkResult result = callee.walk([&](Operation *op) {
    return --budget < 0 || isa<func::CallOp, memref::AllocaOp, RestrictOp>(op)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  return !result.wasInterrupted();
}

void tileir::inlineBody(RewriterBase &rewriter, Operation *call,
                        FunctionOpInterface callee) {
  IRMapping mapping;
  mapping.map(callee.getArguments(), call->getOperands());
  rewriter.setInsertionPoint(call);
  for (Operation &op : callee.front().without_terminator())
    rewriter.clone(op, mapping);
  rewriter.replaceOp(call,
                     llvm::map_to_vector(
                         callee.front().getTerminator()->getOperands(),
                         [&](Value result) { return mapping.lookup(result); }));
}

void tileir::inlineCallsInLoops(RewriterBase &rewriter, Operation *root) {
  SymbolTableCollection symbols;
  SmallPtrSet<Operation *, 8> seen;
  // Calls of leaves go first, so that their callers become leaves.
  std::function<void(func::CallOp, int)> visit = [&](func::CallOp call,
                                                     int depth) {
    auto callee = symbols.lookupNearestSymbolFrom<func::FuncOp>(
        call, call.getCalleeAttr());
    if (!callee || callee->isAncestor(call))
      return;
    if (depth < 8 && seen.insert(callee).second) {
      SmallVector<func::CallOp> inner;
      callee.walk([&](func::CallOp op) { inner.push_back(op); });
      for (func::CallOp op : inner)
        visit(op, depth + 1);
    }
    if (isWorthInlining(callee))
      inlineBody(rewriter, call, callee);
  };

  root->walk([&](func::FuncOp function) {
    if (!seen.insert(function).second)
      return;
    SmallVector<func::CallOp> calls;
    function.walk([&](func::CallOp call) {
      if (call->getParentOfType<LoopLikeOpInterface>())
        calls.push_back(call);
    });
    for (func::CallOp call : calls)
      visit(call, 0);
  });
}

void tileir::assignNames(FunctionOpInterface function) {
  SmallVector<std::pair<Operation *, std::string>> named;
  llvm::StringMap<unsigned> uses;
  unsigned numLoops = 0, numBuffers = 0;
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    std::string name;
    if (isa<ForOp>(op))
      name = "loop" + std::to_string(numLoops++);
    else if (op->getNumResults() == 1 &&
             isa<MemRefType>(op->getResultTypes()[0]))
      name = "buffer" + std::to_string(numBuffers++);
    else
      return;
    if (auto given = op->getAttrOfType<StringAttr>(TileDialect::kNameAttr))
      name = given.str();
    ++uses[name];
    named.emplace_back(op, name);
  });

  llvm::StringMap<unsigned> next;
  for (auto &[op, name] : named) {
    std::string unique = name;
    if (uses[name] > 1)
      while (uses.contains(unique))
        unique = name + "." + std::to_string(next[name]++);
    op->setAttr(TileDialect::kNameAttr,
                StringAttr::get(op->getContext(), unique));
  }
}

namespace {
struct ImportPass : tileir::impl::ImportPassBase<ImportPass> {
  using Base::Base;

  void runOnOperation() override {
    Operation *root = getOperation();
    IRRewriter rewriter(&getContext());
    if (failed(convertToScf(rewriter, root)))
      return signalPassFailure();
    if (fastMath)
      allowFastMath(rewriter, root);
    inlineCallsInLoops(rewriter, root);
    foldViewsIntoAccesses(rewriter, root);
    convertToTileLoops(rewriter, root);
    tidy(root);
    root->walk(assignNames);
  }
};
} // namespace
