//===- Rules.h - The rewrites of one op -------------------------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_SIMPLIFY_RULES_H
#define TILEIR_LIB_TRANSFORMS_SIMPLIFY_RULES_H

#include "Planner.h"

namespace mlir::tileir::terms {

/// What the rewrites share. The reader holds the facts at the op.
struct RuleContext {
  RewriterBase &rewriter;
  Reader &reader;
  AffineRoles &roles;
  /// Null if only the values that feed an op are known.
  FindValuesFn findValues;
};

/// Applies to `op` the first rewrite that pays. The ops that it was the last
/// user of are left for the caller to erase.
LogicalResult simplifyOp(RuleContext context, Operation *op);

/// Replaces a branch by the region that it is known to take.
LogicalResult foldBranch(RuleContext context, ConditionalOpInterface branch);

// Terms stand for integers, and have a limited size. These two work on the ops
// themselves, so they take floats, and chains of any length.

/// Simplifies the chain of one kind of min or max that ends in `root`.
LogicalResult simplifyExtremumChain(RuleContext context, Operation *root);
/// Collects the like terms of the long sum that ends in `root`.
LogicalResult simplifySumChain(RuleContext context, Operation *root);

} // namespace mlir::tileir::terms

#endif // TILEIR_LIB_TRANSFORMS_SIMPLIFY_RULES_H
