//===- KernelParameters.cpp - How a kernel takes its arguments ------------===//

#include "TileIR/Conversion/NVVM.h"

using namespace mlir;
using namespace mlir::tileir;

SmallVector<KernelParameter> tileir::getKernelParameters(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref)
    return {{KernelParameter::Number}};
  SmallVector<KernelParameter> parameters = {{KernelParameter::Address}};
  auto [strides, offset] = memref.getStridesAndOffset();
  if (ShapedType::isDynamic(offset))
    parameters.push_back({KernelParameter::Offset});
  for (int64_t dimension : llvm::seq(memref.getRank()))
    if (memref.isDynamicDim(dimension))
      parameters.push_back({KernelParameter::Size, dimension});
  // The sizes of a dense array give its strides.
  for (int64_t dimension : llvm::seq(memref.getRank()))
    if (ShapedType::isDynamic(strides[dimension]) &&
        !memref.getLayout().isIdentity())
      parameters.push_back({KernelParameter::Stride, dimension});
  return parameters;
}

/// Replaces the fields of one descriptor that are not parameters, and adds them
/// to `unused`.
static void trimDescriptor(RewriterBase &rewriter, MemRefType type,
                           ArrayRef<BlockArgument> fields, BitVector &unused) {
  Location loc = fields.front().getLoc();
  SmallVector<KernelParameter> parameters = getKernelParameters(type);
  auto drop = [&](BlockArgument field, Value replacement) {
    rewriter.replaceAllUsesWith(field, replacement);
    unused.set(field.getArgNumber());
    return replacement;
  };
  auto get = [&](KernelParameter parameter, BlockArgument field,
                 int64_t number) -> Value {
    if (llvm::is_contained(parameters, parameter))
      return field;
    return drop(field, LLVM::ConstantOp::create(rewriter, loc, field.getType(),
                                                number));
  };

  // A kernel frees nothing, so it has no use for the allocated pointer.
  drop(fields[0], fields[1]);
  auto [strides, offset] = type.getStridesAndOffset();
  get({KernelParameter::Offset}, fields[2], offset);
  Value size, stride;
  for (int64_t i = type.getRank() - 1; i >= 0; --i) {
    BlockArgument field = fields[3 + type.getRank() + i];
    if (type.getLayout().isIdentity() && ShapedType::isDynamic(strides[i]))
      stride = drop(field, LLVM::MulOp::create(rewriter, loc, stride, size));
    else
      stride = get({KernelParameter::Stride, i}, field, strides[i]);
    size = get({KernelParameter::Size, i}, fields[3 + i], type.getDimSize(i));
  }
}

/// LLVM would write a type such as `.u4`, which PTX does not have.
static void widenInteger(RewriterBase &rewriter, BlockArgument parameter) {
  auto type = dyn_cast<IntegerType>(parameter.getType());
  if (!type)
    return;
  unsigned width = llvm::PowerOf2Ceil(std::max(type.getWidth(), 8U));
  if (width == type.getWidth())
    return;
  parameter.setType(rewriter.getIntegerType(width));
  auto low =
      LLVM::TruncOp::create(rewriter, parameter.getLoc(), type, parameter);
  rewriter.replaceAllUsesExcept(parameter, low, low);
}

void tileir::trimKernelParameters(RewriterBase &rewriter,
                                  LLVM::LLVMFuncOp kernel, TypeRange types) {
  OpBuilder::InsertionGuard restore(rewriter);
  rewriter.setInsertionPointToStart(&kernel.front());
  BitVector unused(kernel.getNumArguments());
  ArrayRef<BlockArgument> fields = kernel.getArguments();
  for (Type type : types) {
    auto memref = dyn_cast<MemRefType>(type);
    if (memref)
      trimDescriptor(rewriter, memref, fields, unused);
    else
      widenInteger(rewriter, fields.front());
    fields = fields.drop_front(memref ? 3 + 2 * memref.getRank() : 1);
  }

  // Upstream's `eraseArguments` fails on an LLVM function with no result.
  SmallVector<DictionaryAttr> attributes;
  for (unsigned position : llvm::seq(kernel.getNumArguments()))
    if (!unused[position])
      attributes.push_back(kernel.getArgAttrDict(position));
  kernel.front().eraseArguments(unused);
  kernel.setFunctionType(LLVM::LLVMFunctionType::get(
      kernel.getFunctionType().getReturnType(),
      llvm::to_vector(kernel.front().getArgumentTypes())));
  kernel.setAllArgAttrs(attributes);
}
