//===- Draft.h - Rewrites that are weighed before they land -----*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_SIMPLIFY_DRAFT_H
#define TILEIR_LIB_TRANSFORMS_SIMPLIFY_DRAFT_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::tileir::terms {

/// The map of an affine op that has just one.
AffineMap getMap(Operation *op);

/// A constant of an integer or index type, or a splat of one.
Value createConstant(ImplicitLocOpBuilder &builder, Type type,
                     const APInt &bits);

/// The operators in the results of `map`.
unsigned getCost(AffineMap map);
/// 0 for a constant, the operators of an affine apply, min or max, or else 1.
unsigned getCost(Operation *op);

/// The ops that die if `released` each lose a use and `kept` stay, users first.
/// The search ends once they cost more than `enough`.
SmallVector<Operation *> findDying(ValueRange released, ValueRange kept,
                                   unsigned enough);

/// Where an affine op may use a value. Each role includes those after it.
enum class AffineRole { Symbol, Dimension, None };

/// Remembers roles, because upstream recomputes them by unbounded recursion.
class AffineRoles {
public:
  AffineRole get(Value value);
  /// Whether every affine op stays valid if `old` gives way to such a value.
  bool allowsReplacing(Value old, AffineRole role);

private:
  DenseMap<Value, AffineRole> roles;
};

/// Ops that are meant to go before `root`, but are not yet in the program.
class Draft {
public:
  Draft(Operation *root, AffineRoles &roles);

  /// The role that a value, drafted or not, has once the draft has landed.
  AffineRole getRole(Value value);
  /// The sign of the fall in cost, if `saved` operators go, `released` each
  /// lose a use and `kept` gain one.
  int weigh(int saved, ValueRange released, ValueRange kept);
  void land(RewriterBase &rewriter);

  /// Replaces the root's result by `value` if that lowers the cost. It may also
  /// stay the same if nothing is added, or if the caller `allowsTie`.
  LogicalResult replaceRoot(RewriterBase &rewriter, Value value,
                            bool allowsTie = false);

  ImplicitLocOpBuilder builder;

private:
  Operation *root;
  AffineRoles &roles;
  Block block;
  DenseMap<Value, AffineRole> draftedRoles;
};

} // namespace mlir::tileir::terms

#endif // TILEIR_LIB_TRANSFORMS_SIMPLIFY_DRAFT_H
