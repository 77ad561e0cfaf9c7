//===- RuntimeCalls.h - Calling the GPU runtime -----------------*- C++ -*-===//
//
// `TileIR/Runtime/Interface.h` declares what these calls reach.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_LIB_CONVERSION_LAUNCH_RUNTIMECALLS_H
#define TILEIR_LIB_CONVERSION_LAUNCH_RUNTIMECALLS_H

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::tileir {

/// Builds at the rewriter's insertion point. Values cross to LLVM's types by
/// casts, which cancel once everything is converted.
class RuntimeCalls {
public:
  RuntimeCalls(RewriterBase &rewriter, ModuleOp module)
      : rewriter(rewriter), loc(module.getLoc()), symbols(module),
        converter(module.getContext()),
        pointerType(rewriter.getType<LLVM::LLVMPointerType>()) {}

  /// Goes on before `op`, with its location.
  void moveTo(Operation *op);

  Value word(int64_t number);
  Value toLLVM(Value value);
  Value castTo(Type type, Value value);
  /// Room for a `type` in the function's frame.
  Value reserve(Type type, unsigned alignment = 0);
  /// The address of a row of 64-bit values.
  Value spill(ValueRange words);
  /// The address of a `runtime::Array` for `memref`.
  Value describe(Value memref);
  /// Calls a function that returns a status, and fails as it does.
  void call(StringRef name, ValueRange operands);
  LLVM::LLVMFuncOp declare(StringRef name, Type result, TypeRange operands);

  RewriterBase &rewriter;
  Location loc;
  SymbolTable symbols;
  LLVMTypeConverter converter;
  Type pointerType;
};

} // namespace mlir::tileir

#endif // TILEIR_LIB_CONVERSION_LAUNCH_RUNTIMECALLS_H
