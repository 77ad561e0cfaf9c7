//===- RuntimeCalls.cpp - Calling the GPU runtime -------------------------===//

#include "RuntimeCalls.h"

#include "TileIR/Conversion/Lowering.h"
#include "TileIR/Runtime/Interface.h"

using namespace mlir;
using namespace mlir::tileir;

static_assert(int(runtime::Status::FailedAllocation) ==
                  int(Status::FailedAllocation) &&
              int(runtime::Status::UnsupportedProcessor) ==
                  int(Status::UnsupportedProcessor) &&
              int(runtime::Status::DriverError) == int(Status::DriverError) &&
              int(runtime::Status::FailedAssertion) ==
                  int(Status::FailedAssertion));

void RuntimeCalls::moveTo(Operation *op) {
  rewriter.setInsertionPoint(op);
  loc = op->getLoc();
}

Value RuntimeCalls::word(int64_t number) {
  return LLVM::ConstantOp::create(rewriter, loc, rewriter.getI64Type(), number);
}

Value RuntimeCalls::castTo(Type type, Value value) {
  if (value.getType() == type)
    return value;
  return UnrealizedConversionCastOp::create(rewriter, loc, type, value)
      .getResult(0);
}

Value RuntimeCalls::toLLVM(Value value) {
  return castTo(converter.convertType(value.getType()), value);
}

Value RuntimeCalls::reserve(Type type, unsigned alignment) {
  OpBuilder::InsertionGuard restore(rewriter);
  Region *region = rewriter.getInsertionBlock()->getParent();
  rewriter.setInsertionPointToStart(
      &region->getParentOfType<func::FuncOp>().front());
  return LLVM::AllocaOp::create(rewriter, loc, pointerType, type, word(1),
                                alignment);
}

Value RuntimeCalls::spill(ValueRange words) {
  Type wordType = rewriter.getI64Type();
  Value row = reserve(LLVM::LLVMArrayType::get(wordType, words.size()));
  for (auto [position, value] : llvm::enumerate(words))
    LLVM::StoreOp::create(rewriter, loc, toLLVM(value),
                          LLVM::GEPOp::create(rewriter, loc, pointerType,
                                              wordType, row,
                                              LLVM::GEPArg(int32_t(position))));
  return row;
}

Value RuntimeCalls::describe(Value memref) {
  auto type = cast<MemRefType>(memref.getType());
  MemRefDescriptor descriptor(toLLVM(memref));
  SmallVector<Value> dimensions;
  for (int64_t dimension : llvm::seq(type.getRank()))
    dimensions.append({descriptor.size(rewriter, loc, dimension),
                       descriptor.stride(rewriter, loc, dimension)});
  return spill({descriptor.bufferPtr(rewriter, loc, converter, type),
                word(getStorageBytes(type.getElementType())),
                word(type.getRank()), spill(dimensions)});
}

LLVM::LLVMFuncOp RuntimeCalls::declare(StringRef name, Type result,
                                       TypeRange operands) {
  if (auto function = symbols.lookup<LLVM::LLVMFuncOp>(name))
    return function;
  OpBuilder::InsertionGuard restore(rewriter);
  rewriter.clearInsertionPoint();
  auto function = LLVM::LLVMFuncOp::create(
      rewriter, loc, name,
      LLVM::LLVMFunctionType::get(result, llvm::to_vector(operands)));
  symbols.insert(function);
  return function;
}

void RuntimeCalls::call(StringRef name, ValueRange operands) {
  Type statusType = rewriter.getI32Type();
  Value status = LLVM::CallOp::create(
                     rewriter, loc,
                     declare(name, statusType, operands.getTypes()), operands)
                     .getResult();
  Value succeeded =
      LLVM::ICmpOp::create(rewriter, loc, LLVM::ICmpPredicate::eq, status,
                           LLVM::ZeroOp::create(rewriter, loc, statusType));
  LLVM::CallOp::create(rewriter, loc,
                       declare(kRequireFunction,
                               rewriter.getType<LLVM::LLVMVoidType>(),
                               {succeeded.getType(), statusType}),
                       {succeeded, status});
}
