//===- ConditionalInterface.h - Two-way branches ----------------*- C++ -*-===//

#ifndef TILEIR_INTERFACES_CONDITIONALINTERFACE_H
#define TILEIR_INTERFACES_CONDITIONALINTERFACE_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IntegerSet.h"
#include "mlir/IR/OpDefinition.h"

#include <variant>

namespace mlir::tileir {

/// Holds when `arith.cmpi` would give true.
struct Comparison {
  arith::CmpIPredicate predicate;
  Value lhs, rhs;
};

/// Holds when the operands are a point of the set.
struct SetMembership {
  IntegerSet set;
  ValueRange operands;
};

/// A value is an i1. Unlike an `IterationDomain`, a condition stays in terms of
/// SSA values, so it is exact even if the arithmetic behind them wraps.
using BranchCondition = std::variant<Value, Comparison, SetMembership>;

/// Implements the interface for `scf.if` and `affine.if`.
void registerConditionalInterfaceModels(DialectRegistry &registry);

} // namespace mlir::tileir

#include "TileIR/Interfaces/ConditionalInterface.h.inc"

#endif // TILEIR_INTERFACES_CONDITIONALINTERFACE_H
