//===- ExprBuilder.h - Layout expressions as IR -----------------*- C++ -*-===//

#ifndef TILEIR_DIALECT_LAYOUT_EXPRBUILDER_H
#define TILEIR_DIALECT_LAYOUT_EXPRBUILDER_H

#include "TileIR/Layout/Layout.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::tileir::layout {

/// Converts `expr`, with `convertLeaf` for its variables and swizzles.
AffineExpr
toAffineExpr(const Expr &expr, MLIRContext *context,
             function_ref<AffineExpr(const Expr::Atom &)> convertLeaf);

/// Lets the algebra compute with SSA values, then builds what it has found in
/// the `affine` and `arith` dialects, which must be loaded.
class ExprBuilder {
public:
  ExprBuilder(OpBuilder &builder, Location loc) : builder(builder), loc(loc) {}

  /// Says what the variable `name` stands for.
  void define(StringRef name, Value value) { values["?" + name.str()] = value; }

  /// Fresh variables for indices that are inside `shape`.
  SmallVector<Expr> addIndices(ValueRange indices, Shape shape);

  Value materialize(const Expr &expr);

private:
  Value materializeLeaf(const Expr::Atom &atom);

  OpBuilder &builder;
  Location loc;
  /// By the atoms' text.
  llvm::StringMap<Value> values;
};

} // namespace mlir::tileir::layout

#endif // TILEIR_DIALECT_LAYOUT_EXPRBUILDER_H
