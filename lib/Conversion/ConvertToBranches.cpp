//===- ConvertToBranches.cpp - Structured control flow to cf --------------===//

#include "TileIR/Conversion/Lowering.h"
#include "TileIR/Conversion/Passes.h"

#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_CONVERTTOBRANCHESPASS
#include "TileIR/Conversion/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

void tileir::expandSwitch(RewriterBase &rewriter, scf::IndexSwitchOp op) {
  Location loc = op.getLoc();
  rewriter.setInsertionPoint(op);
  auto scope = scf::ExecuteRegionOp::create(rewriter, loc, op.getResultTypes());
  Region &body = scope.getRegion();
  rewriter.createBlock(&body);
  auto take = [&](Region &region) {
    Block *block = &region.front();
    rewriter.inlineRegionBefore(region, body, body.end());
    return block;
  };
  SmallVector<APInt> values;
  SmallVector<Block *> cases;
  for (auto [value, region] : llvm::zip(op.getCases(), op.getCaseRegions())) {
    values.emplace_back(64, value, /*isSigned=*/true);
    cases.push_back(take(region));
  }
  Value selector = arith::IndexCastOp::create(
      rewriter, loc, rewriter.getI64Type(), op.getArg());
  cf::SwitchOp::create(rewriter, loc, selector, take(op.getDefaultRegion()),
                       ValueRange(), values, cases,
                       SmallVector<ValueRange>(cases.size()));
  rewriter.replaceOp(op, scope);
}

namespace {
struct ConvertToBranchesPass
    : tileir::impl::ConvertToBranchesPassBase<ConvertToBranchesPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    Operation *root = getOperation();
    root->walk([&](scf::IndexSwitchOp op) { expandSwitch(rewriter, op); });
    OpPassManager upstream(root->getName());
    upstream.addPass(createSCFToControlFlowPass());
    if (failed(runPipeline(upstream, root)))
      signalPassFailure();
  }
};
} // namespace
