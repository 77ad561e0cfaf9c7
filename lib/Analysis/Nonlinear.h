//===- Nonlinear.h - Run-time products and quotients ------------*- C++ -*-===//
//
// The prover takes such a value for any number at all. Splitting a loop into
// parts, or fusing two, leaves one in each subscript if the extents are known
// only at run time. These facts compare its values in two executions.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_LIB_ANALYSIS_NONLINEAR_H
#define TILEIR_LIB_ANALYSIS_NONLINEAR_H

#include "TileIR/Index/Prover.h"

namespace mlir::tileir {

class NonlinearFacts {
public:
  /// Notes the products and quotients in `subscript` by values that don't vary.
  void collect(const IndexExpr &subscript, function_ref<bool(Value)> varies);

  /// Tells `prover` what follows of them from what it knows already.
  void assume(Prover &prover) const;

private:
  struct Use {
    Value result;
    IndexExpr varying, fixed;
  };
  SmallVector<Use, 0> products, quotients, remainders;
  SmallVector<Value, 0> seen;
};

} // namespace mlir::tileir

#endif // TILEIR_LIB_ANALYSIS_NONLINEAR_H
