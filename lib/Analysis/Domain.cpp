//===- Domain.cpp - What is known where an op runs ------------------------===//

#include "TileIR/Analysis/Domain.h"

#include "TileIR/Interfaces/IndexInterfaces.h"

using namespace mlir;
using namespace mlir::tileir;

bool tileir::isDefinedInside(Value value, Operation *scope) {
  return scope->isAncestor(value.getParentRegion()->getParentOp());
}

/// The domains of the regions around `op`, outermost first.
static SmallVector<IterationDomain, 0> getDomains(Operation *op,
                                                  Operation *scope) {
  SmallVector<IterationDomain, 0> domains;
  for (; op != scope && op->getParentOp(); op = op->getParentOp())
    if (auto parent = dyn_cast<IterationDomainOpInterface>(op->getParentOp()))
      domains.push_back(parent.getIterationDomain(*op->getParentRegion()));
  std::reverse(domains.begin(), domains.end());
  return domains;
}

void tileir::assumeDomain(Prover &prover, Operation *op, bool primed) {
  auto assumeNonNegative = [&](const IndexExpr &expr) {
    prover.assumeAtMost(0, {expr, primed});
  };
  for (const IterationDomain &domain : getDomains(op, nullptr)) {
    for (const IterationDomain::Loop &loop : domain.loops) {
      IndexExpr variable = IndexExpr::symbol(loop.variable);
      assumeNonNegative(variable - loop.lower);
      assumeNonNegative(loop.upper - variable - 1);
      if (loop.step.getConstant() > 1)
        prover.assumeEqual(
            {(variable - loop.lower).mod(loop.step.getOffset()), primed}, 0);
    }
    llvm::for_each(domain.conditions, assumeNonNegative);
    llvm::for_each(domain.consequences, assumeNonNegative);
  }
}

Prover tileir::getProverAt(Operation *op) {
  Prover prover;
  assumeDomain(prover, op);
  return prover;
}

SmallVector<Value> tileir::getLoopVariables(Operation *op, Operation *scope) {
  SmallVector<Value> variables;
  for (const IterationDomain &domain : getDomains(op, scope))
    for (const IterationDomain::Loop &loop : domain.loops)
      variables.push_back(loop.variable);
  return variables;
}
