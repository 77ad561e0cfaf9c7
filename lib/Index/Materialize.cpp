//===- Materialize.cpp - Ops from index expressions -----------------------===//

#include "TileIR/Index/IndexExpr.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tileir;

/// Builds the ops of an atom that affine expressions have no form for.
static Value materializeAtom(OpBuilder &builder, Location loc,
                             const Atom &atom) {
  Value value = atom.getValue();
  if (atom.getKind() == Atom::Kind::Size)
    return memref::DimOp::create(builder, loc, value, atom.getNumber());
  if (atom.getKind() == Atom::Kind::Symbol)
    return value.getType().isIndex()
               ? value
               : arith::IndexCastOp::create(builder, loc,
                                            builder.getIndexType(), value);
  assert(atom.getKind() != Atom::Kind::Counter && "a counter has no value");
  Value lhs = atom.getOperands()[0].materialize(builder, loc);
  if (atom.getKind() == Atom::Kind::Product) {
    for (const IndexExpr &factor : atom.getOperands().drop_front())
      lhs = arith::MulIOp::create(builder, loc, lhs,
                                  factor.materialize(builder, loc));
    return lhs;
  }
  Value rhs = atom.getOperands()[1].materialize(builder, loc);
  if (atom.getKind() == Atom::Kind::Quotient)
    return arith::FloorDivSIOp::create(builder, loc, lhs, rhs);
  if (atom.getKind() == Atom::Kind::Min)
    return arith::MinSIOp::create(builder, loc, lhs, rhs);
  return arith::MaxSIOp::create(builder, loc, lhs, rhs);
}

static AffineExpr toAffine(OpBuilder &builder, Location loc,
                           const IndexExpr &expr,
                           SmallVectorImpl<Value> &operands) {
  AffineExpr sum = builder.getAffineConstantExpr(0);
  for (const auto &[atom, coefficient] : expr.getTerms()) {
    if (atom.getKind() == Atom::Kind::FloorDiv) {
      sum = sum + toAffine(builder, loc, atom.getOperands()[0], operands)
                          .floorDiv(atom.getNumber()) *
                      coefficient;
      continue;
    }
    Value value = materializeAtom(builder, loc, atom);
    unsigned position = llvm::find(operands, value) - operands.begin();
    if (position == operands.size())
      operands.push_back(value);
    sum = sum + builder.getAffineDimExpr(position) * coefficient;
  }
  return sum + expr.getOffset();
}

Value IndexExpr::materialize(OpBuilder &builder, Location loc) const {
  assert(valid && "an invalid expression has no value");
  if (terms.empty())
    return arith::ConstantIndexOp::create(builder, loc, constant);
  SmallVector<Value> operands;
  AffineExpr expr = toAffine(builder, loc, *this, operands);
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return operands[dim.getPosition()];
  return affine::AffineApplyOp::create(
      builder, loc, AffineMap::get(operands.size(), 0, expr), operands);
}
