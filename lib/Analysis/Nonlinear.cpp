//===- Nonlinear.cpp - Run-time products and quotients --------------------===//

#include "Nonlinear.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::tileir;

/// Each pair costs a few proofs in every question.
static constexpr size_t kMaxValues = 12;

void NonlinearFacts::collect(const IndexExpr &subscript,
                             function_ref<bool(Value)> varies) {
  subscript.anyValue([&](Value value) {
    Operation *op = value.getDefiningOp();
    if (!isa_and_nonnull<arith::MulIOp, arith::DivUIOp, arith::RemUIOp>(op) ||
        !value.getType().isIndex() || !varies(value) ||
        llvm::is_contained(seen, value) || seen.size() == kMaxValues)
      return false;
    seen.push_back(value);
    Use use = {value, IndexExpr::of(op->getOperand(0)),
               IndexExpr::of(op->getOperand(1))};
    if (isa<arith::MulIOp>(op) && use.fixed.anyValue(varies))
      std::swap(use.varying, use.fixed);
    if (use.fixed.anyValue(varies))
      return false;
    (isa<arith::MulIOp>(op)    ? products
     : isa<arith::DivUIOp>(op) ? quotients
                               : remainders)
        .push_back(use);
    collect(use.varying, varies);
    return false;
  });
}

/// Whether the first execution's `first` is the second's `second`.
static bool provesEqual(const Prover &prover, const IndexExpr &first,
                        const IndexExpr &second) {
  return prover.provesAtMost(first, {second, /*primed=*/true}) &&
         prover.provesAtMost({second, /*primed=*/true}, first);
}

void NonlinearFacts::assume(Prover &prover) const {
  // Equal quotients and remainders make equal dividends, which may be quotients
  // themselves. Those were collected later.
  for (size_t round = 0; round < quotients.size(); ++round) {
    for (const Use &quotient : quotients) {
      for (const Use &remainder : remainders) {
        IndexExpr whole = IndexExpr::symbol(quotient.result);
        IndexExpr rest = IndexExpr::symbol(remainder.result);
        if (quotient.varying == remainder.varying &&
            quotient.fixed == remainder.fixed &&
            provesEqual(prover, whole, whole) &&
            provesEqual(prover, rest, rest))
          prover.assumeEqual(quotient.varying,
                             {quotient.varying, /*primed=*/true});
      }
    }
  }

  for (const Use &lhs : products) {
    for (const Use &rhs : products) {
      if (lhs.fixed != rhs.fixed || !prover.provesAtMost(0, lhs.fixed))
        continue;
      IndexExpr first = IndexExpr::symbol(lhs.result);
      IndexExpr second = IndexExpr::symbol(rhs.result);
      if (prover.provesAtMost(lhs.varying + 1, {rhs.varying, /*primed=*/true}))
        prover.assumeAtMost(first + lhs.fixed, {second, /*primed=*/true});
      else if (prover.provesAtMost({rhs.varying + 1, true}, lhs.varying))
        prover.assumeAtMost({second + lhs.fixed, /*primed=*/true}, first);
      else if (provesEqual(prover, lhs.varying, rhs.varying))
        prover.assumeEqual(first, {second, /*primed=*/true});
    }
  }
}
