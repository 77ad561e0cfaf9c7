//===- ExprBuilder.cpp - Layout expressions as IR -------------------------===//

#include "TileIR/Dialect/Layout/ExprBuilder.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::tileir;
using namespace mlir::tileir::layout;

AffineExpr
layout::toAffineExpr(const Expr &expr, MLIRContext *context,
                     function_ref<AffineExpr(const Expr::Atom &)> convertLeaf) {
  auto convertAtom = [&](const Expr::Atom &atom) {
    using Kind = Expr::Atom::Kind;
    if (atom.kind != Kind::FloorDiv && atom.kind != Kind::Mod)
      return convertLeaf(atom);
    AffineExpr operand = toAffineExpr(atom.operand, context, convertLeaf);
    return atom.kind == Kind::Mod ? operand % atom.divisor
                                  : operand.floorDiv(atom.divisor);
  };
  AffineExpr sum = getAffineConstantExpr(0, context);
  for (const Expr::Term &term : expr.getTerms())
    sum = sum + convertAtom(*term.atom) * term.coefficient;
  return sum + expr.getConstant();
}

SmallVector<Expr> ExprBuilder::addIndices(ValueRange indices, Shape shape) {
  SmallVector<Expr> variables;
  for (auto [index, size] : llvm::zip_equal(indices, shape)) {
    std::string name = "index" + std::to_string(values.size());
    define(name, index);
    variables.push_back(Expr::variable(name, size));
  }
  return variables;
}

Value ExprBuilder::materializeLeaf(const Expr::Atom &atom) {
  if (Value known = values.lookup(atom.text))
    return known;
  assert(atom.kind == Expr::Atom::Kind::Swizzle && "undefined variable");
  Value address = materialize(atom.operand);
  Value mask = arith::ConstantIndexOp::create(builder, loc,
                                              atom.swizzle.getSourceMask());
  Value shift =
      arith::ConstantIndexOp::create(builder, loc, atom.swizzle.shift);
  Value field = builder.createOrFold<arith::AndIOp>(loc, address, mask);
  Value moved = atom.swizzle.outer
                    ? builder.createOrFold<arith::ShLIOp>(loc, field, shift)
                    : builder.createOrFold<arith::ShRUIOp>(loc, field, shift);
  return values[atom.text] =
             builder.createOrFold<arith::XOrIOp>(loc, address, moved);
}

/// Writes each `x mod k` as `x - k * (x div k)`. Neighbouring digits then share
/// a quotient, so that n digits take n - 1 divisions.
static Expr shareQuotients(const Expr &expr) {
  Expr result = expr;
  for (const auto &[coefficient, atom] : expr.getTerms()) {
    if (atom->kind != Expr::Atom::Kind::Mod)
      continue;
    const Expr &operand = atom->operand;
    result.add(operand.mod(atom->divisor), -coefficient);
    result.add(shareQuotients(operand), coefficient);
    result.add(operand.floorDiv(atom->divisor) * atom->divisor, -coefficient);
  }
  return llvm::errorToBool(result.check()) ? expr : result;
}

Value ExprBuilder::materialize(const Expr &expr) {
  SmallVector<OpFoldResult> operands;
  AffineExpr affine = toAffineExpr(
      shareQuotients(expr), builder.getContext(), [&](const Expr::Atom &atom) {
        operands.push_back(materializeLeaf(atom));
        return builder.getAffineDimExpr(operands.size() - 1);
      });
  return getValueOrCreateConstantIndexOp(
      builder, loc,
      affine::makeComposedFoldedAffineApply(
          builder, loc, AffineMap::get(operands.size(), 0, affine), operands));
}
