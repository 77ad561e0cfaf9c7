//===- IndexInterfaces.td - Accesses and domains -----------*- tablegen -*-===//

#ifndef TILEIR_INTERFACES_INDEXINTERFACES_TD
#define TILEIR_INTERFACES_INDEXINTERFACES_TD

include "mlir/IR/OpBase.td"

/// The op's result is its operand, with different elements at different
/// subscripts, and shares no written element with the result of another such op
/// in the same block.
def RestrictedBuffer : NativeOpTrait<"RestrictedBuffer">;

def SubscriptedAccessOpInterface : OpInterface<"SubscriptedAccessOpInterface"> {
  let cppNamespace = "::mlir::tileir";
  let description = [{
    An op that touches one element of a memref, or a box that starts there.
    Its memory effects say whether it reads, writes or does both.
  }];
  let methods = [
    InterfaceMethod<"The memref that is accessed.",
      "::mlir::Value", "getAccessedMemRef">,
    InterfaceMethod<"The element, with one subscript for each dimension.",
      "::llvm::SmallVector<::mlir::tileir::IndexExpr>", "getSubscripts">,
    InterfaceMethod<[{
        The most elements touched along each of the last dimensions; empty for
        a single element.
      }], "::llvm::SmallVector<int64_t>", "getAccessShape">,
    InterfaceMethod<[{
        The value that is loaded or stored, if the op does nothing else and a
        plain memref or vector access could take its place. Null otherwise.
      }], "::mlir::Value", "getTransferredValue", (ins), "",
      "return nullptr;">,
  ];
}

def SynchronizingOpInterface : OpInterface<"SynchronizingOpInterface"> {
  let cppNamespace = "::mlir::tileir";
  let description = [{
    A barrier or an atomic: an op at which other threads may read and write any
    memory that they share with this one.
  }];
}

def IterationDomainOpInterface : OpInterface<"IterationDomainOpInterface"> {
  let cppNamespace = "::mlir::tileir";
  let description = [{
    A loop or a conditional op that can say for which indices its regions run.
  }];
  let methods = [
    InterfaceMethod<"The loop variables of `region`, and when it runs.",
      "::mlir::tileir::IterationDomain", "getIterationDomain",
      (ins "::mlir::Region &":$region)>,
  ];
}

#endif // TILEIR_INTERFACES_INDEXINTERFACES_TD
