//===- AccessRewriter.cpp - Accesses to rearranged memrefs ----------------===//

#include "AccessRewriter.h"

#include "TileIR/Analysis/Domain.h"
#include "TileIR/Dialect/Tile/TileOps.h"
#include "TileIR/Index/Invert.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tileir;

bool tileir::ignoresLayouts(Operation *op) {
  return op->hasTrait<OpTrait::ReturnLike>() ||
         isa<BranchOpInterface, RegionBranchOpInterface,
             RegionBranchTerminatorOpInterface, CallOpInterface,
             arith::SelectOp, ub::PoisonOp, memref::AllocOp, memref::AllocaOp,
             memref::DeallocOp, memref::GetGlobalOp, memref::MemorySpaceCastOp,
             memref::ExtractAlignedPointerAsIndexOp, gpu::AllocOp,
             gpu::DeallocOp, gpu::LaunchFuncOp, PlaceOp>(op);
}

Value AccessRewriter::buildSubscript(const IndexExpr &subscript,
                                     Operation *access, Value built) {
  IndexExpr simple = hasDivision(subscript)
                         ? simplifyDivisions(subscript, getProverAt(access))
                         : subscript;
  return built && simple == subscript
             ? built
             : simple.materialize(rewriter, access->getLoc());
}

void AccessRewriter::redirect(ElementAccess access, Value array,
                              ValueRange subscripts) {
  rewriter.modifyOpInPlace(access.op, [&] {
    access.memref.assign(array);
    access.indices.assign(subscripts);
    access.op->removeAttr("alignment");
  });
}

void AccessRewriter::rewriteMeasurement(Operation *op) {
  Location loc = op->getLoc();
  SmallVector<IndexExpr> sizes = getLogicalSizes(op->getOperand(0));
  auto build = [&](const IndexExpr &expr) {
    return expr.materialize(rewriter, loc);
  };
  auto dim = dyn_cast<memref::DimOp>(op);
  if (!dim || sizes.empty())
    return rewriter.replaceOp(op, build(sizes.size()));
  if (size_t asked = dim.getConstantIndex().value_or(-1); asked < sizes.size())
    return rewriter.replaceOp(op, build(sizes[asked]));
  Value size = build(sizes.front());
  for (size_t dimension = 1; dimension < sizes.size(); ++dimension) {
    Value isAsked =
        arith::CmpIOp::create(rewriter, loc, arith::CmpIPredicate::eq,
                              dim.getIndex(), build(dimension));
    size = arith::SelectOp::create(rewriter, loc, isAsked,
                                   build(sizes[dimension]), size);
  }
  rewriter.replaceOp(op, size);
}

LogicalResult AccessRewriter::rewrite(ArrayRef<Operation *> users) {
  // Sizes go first: until then, bounds and subscripts would be misread.
  SmallVector<Operation *> rest;
  for (Operation *op : users) {
    rewriter.setInsertionPoint(op);
    if (isa<memref::DimOp, memref::RankOp>(op))
      rewriteMeasurement(op);
    else
      rest.push_back(op);
  }
  for (Operation *op : rest) {
    rewriter.setInsertionPoint(op);
    LogicalResult outcome =
        TypeSwitch<Operation *, LogicalResult>(op)
            .Case<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp,
                  memref::GenericAtomicRMWOp, memref::PrefetchOp>(
                [&](auto access) {
                  return rewriteAccess({op, access.getMemrefMutable(),
                                        access.getIndicesMutable()});
                })
            .Default([&](Operation *) { return rewriteOther(op); });
    if (failed(outcome))
      return failure();
  }
  return success();
}
