//===- Placement.h - What must stay on the host -----------------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_GPU_PLACEMENT_H
#define TILEIR_LIB_TRANSFORMS_GPU_PLACEMENT_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::tileir {

/// Finds the code that one thread of a kernel can't run: launches, recursion,
/// and allocations that are large, of run-time size, or that outlive it.
class Placement {
public:
  explicit Placement(ModuleOp module);

  bool needsHost(func::FuncOp function) const {
    return hostFunctions.lookup(function.getNameAttr());
  }
  bool needsHost(Operation *op) const;

private:
  void visit(func::FuncOp function, const SymbolTable &symbols);
  bool itselfNeedsHost(Operation *op) const;

  DenseMap<StringAttr, bool> hostFunctions;
};

/// Whether `buffer` and its views are used only until `block` ends.
bool staysInBlock(Value buffer, Block *block);

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_GPU_PLACEMENT_H
