//===- Speculation.cpp - Running ops that might not have ------------------===//

#include "TileIR/Analysis/Speculation.h"

#include "TileIR/Analysis/Aliasing.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

bool tileir::isIntegerDivision(Operation *op) {
  return isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
             arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp>(op);
}

static bool dividesBySymbol(AffineMap map) {
  bool found = false;
  map.walkExprs([&](AffineExpr expr) {
    auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
    found |= binary && expr.getKind() != AffineExprKind::Add &&
             expr.getKind() != AffineExprKind::Mul &&
             !isa<AffineConstantExpr>(binary.getRHS());
  });
  return found;
}

bool tileir::isSafeToSpeculate(Operation *op) {
  if (op->getNumRegions() > 0 || !isPure(op))
    return false;
  if (isIntegerDivision(op)) {
    APInt divisor;
    return matchPattern(op->getOperand(1), m_ConstantInt(&divisor)) &&
           !divisor.isZero() && !divisor.isAllOnes();
  }
  if (auto digits = dyn_cast<affine::AffineDelinearizeIndexOp>(op))
    return digits.getDynamicBasis().empty();
  if (isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(op))
    return !dividesBySymbol(op->getAttrOfType<AffineMapAttr>("map").getValue());
  return !isa<math::IPowIOp, index::DivSOp, index::DivUOp, index::RemSOp,
              index::RemUOp, index::CeilDivSOp, index::CeilDivUOp,
              index::FloorDivSOp>(op);
}

bool tileir::isAlwaysLive(Value buffer) {
  return isPlainTemporary(buffer) &&
         llvm::all_of(buffer.getUsers(), [&](Operation *user) {
           return !isa<memref::DeallocOp>(user) ||
                  user->getBlock() == buffer.getParentBlock();
         });
}
