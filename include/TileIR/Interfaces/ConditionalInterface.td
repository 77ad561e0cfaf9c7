//===- ConditionalInterface.td - Two-way branches ----------*- tablegen -*-===//

#ifndef TILEIR_INTERFACES_CONDITIONALINTERFACE_TD
#define TILEIR_INTERFACES_CONDITIONALINTERFACE_TD

include "mlir/IR/OpBase.td"

def ConditionalOpInterface : OpInterface<"ConditionalOpInterface"> {
  let cppNamespace = "::mlir::tileir";
  let description = [{
    An op that runs its first region once if a condition holds, and otherwise
    its second, which may be empty or missing. A region is one block without
    arguments, whose terminator's operands become the op's results. The op does
    nothing else, and a condition that is poison is undefined behaviour.
  }];
  let methods = [
    InterfaceMethod<"When the first region runs.",
      "::mlir::tileir::BranchCondition", "getBranchCondition">,
  ];
}

#endif // TILEIR_INTERFACES_CONDITIONALINTERFACE_TD
