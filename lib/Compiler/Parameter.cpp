//===- Parameter.cpp - Values as compiled code takes them -----------------===//

#include "TileIR/Compiler/Call.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::tileir;

/// What upstream's lowering gives a global as its allocated pointer.
constexpr int64_t kNotAllocated = 0xdeadbeef;

std::string NumberType::getName() const {
  std::string size = std::to_string(bits);
  switch (code) {
  case Int:
    return "int" + size;
  case UInt:
    return "uint" + size;
  case Float:
    return "float" + size;
  case BFloat:
    return "bfloat" + size;
  case Complex:
    return "complex" + size;
  case Bool:
    return "bool";
  case Float8E4M3FN:
    return "float8_e4m3fn";
  case Float8E5M2:
    return "float8_e5m2";
  }
  return "DLPack's type " + std::to_string(code);
}

NumberType NumberType::getPortable() const {
  return code <= Float || code == Bool ? *this : NumberType{UInt, bits};
}

static NumberType::Code getCode(Type number) {
  if (number.isInteger(1))
    return NumberType::Bool;
  if (isa<Float16Type, Float32Type, Float64Type>(number))
    return NumberType::Float;
  if (number.isBF16())
    return NumberType::BFloat;
  if (isa<Float8E4M3FNType>(number))
    return NumberType::Float8E4M3FN;
  if (isa<Float8E5M2Type>(number))
    return NumberType::Float8E5M2;
  bool isWhole =
      number.isIndex() || (number.isInteger(8 * getStorageBytes(number)) &&
                           !number.isUnsignedInteger());
  return isWhole ? NumberType::Int : NumberType::UInt;
}

Type tileir::getNumberType(Type type) {
  return getElementTypeOrSelf(getElementTypeOrSelf(type));
}

SmallVector<int64_t> tileir::getNumberShape(Type type) {
  SmallVector<int64_t> shape;
  for (; isa<ShapedType>(type); type = getElementTypeOrSelf(type))
    llvm::append_range(shape, cast<ShapedType>(type).getShape());
  return shape;
}

std::string tileir::formatShape(ArrayRef<int64_t> shape) {
  auto format = [](int64_t size) {
    return ShapedType::isDynamic(size) ? "?" : std::to_string(size);
  };
  return shape.empty() ? "scalar"
                       : llvm::join(llvm::map_range(shape, format), "x");
}

bool tileir::isArrayOfNumbers(Type type) {
  if (!isPlainType(type) || getNumberType(type).isInteger(0))
    return false;
  // LLVM packs a vector of narrow lanes.
  Type number = getNumberType(type);
  return !isa<VectorType>(getArgumentArrayType(type).getElementType()) ||
         number.isIndex() ||
         number.getIntOrFloatBitWidth() == 8 * getStorageBytes(number);
}

Parameter::Parameter(const Argument &argument)
    : name(argument.name), typeName(llvm::formatv("{0}", argument.type)),
      mayBeWritten(argument.mayBeWritten), isNoAlias(argument.isNoAlias),
      isMemRef(isa<MemRefType>(argument.type)) {
  Type type = getNumberType(argument.type);
  int64_t numberBytes = getStorageBytes(type);
  number = {getCode(type), static_cast<unsigned>(8 * numberBytes)};
  width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  isSigned = type.isSignedInteger();
  isSignless = type.isSignlessIntOrIndex();
  if (auto floatType = dyn_cast<FloatType>(type))
    semantics = &floatType.getFloatSemantics();

  MemRefType array = getArgumentArrayType(argument.type);
  rank = array.getRank();
  isRowMajor = array.getLayout().isIdentity();
  shape = getNumberShape(array);
  numbersPerElement = getStorageBytes(array.getElementType()) / numberBytes;
  std::tie(strides, offset) = array.getStridesAndOffset();
  for (int64_t &stride : strides)
    stride *= ShapedType::isStatic(stride) ? numbersPerElement : 1;
  auto vector = dyn_cast<VectorType>(array.getElementType());
  for (; vector && vector.getRank() > 1;
       strides.push_back(getStorageBytes(vector) / numberBytes))
    vector = VectorType::Builder(vector).dropDim(0);
  if (vector && vector.getRank() == 1)
    strides.push_back(1);
}

Descriptor::Descriptor(const Parameter &parameter)
    : parameter(&parameter), fields(Sizes + 2 * parameter.rank) {
  fields[Offset] =
      ShapedType::isStatic(parameter.offset) ? parameter.offset : 0;
  // Nothing else says where the numbers of a vector are.
  if (!parameter.isMemRef) {
    llvm::copy(parameter.shape, sizes().begin());
    llvm::copy(parameter.strides, strides().begin());
  }
}

MutableArrayRef<int64_t> Descriptor::sizes() {
  return MutableArrayRef(fields).slice(Sizes, parameter->rank);
}

MutableArrayRef<int64_t> Descriptor::strides() {
  return MutableArrayRef(fields).take_back(parameter->rank);
}

int64_t Descriptor::getElementBytes() const {
  return parameter->numbersPerElement * parameter->number.bits / 8;
}

void Descriptor::setBase(char *base) {
  fields[Aligned] = llvm::bit_cast<int64_t>(base);
}

void *Descriptor::getAllocation() const {
  return fields[Allocated] == kNotAllocated
             ? nullptr
             : llvm::bit_cast<void *>(fields[Allocated]);
}

std::pair<int64_t, int64_t> Descriptor::getByteRange() {
  if (llvm::is_contained(sizes(), 0))
    return {0, 0};
  int64_t begin = fields[Offset], end = begin + 1;
  for (auto [size, stride] : llvm::zip(sizes(), strides()))
    (stride < 0 ? begin : end) += (size - 1) * stride;
  return {begin * getElementBytes(), end * getElementBytes()};
}

ArrayView Descriptor::getView() {
  ArrayView view = {getBase() + fields[Offset] * getElementBytes(),
                    parameter->number, parameter->shape, parameter->strides,
                    /*isWritable=*/fields[Allocated] != kNotAllocated};
  llvm::copy(sizes(), view.shape.begin());
  for (auto [stride, inElements] : llvm::zip(view.strides, strides()))
    stride = inElements * parameter->numbersPerElement;
  return view;
}

void *Descriptor::getSlot() {
  return parameter->isMemRef ? static_cast<void *>(fields.data()) : getBase();
}

void tileir::freeResults(ArrayRef<Descriptor> results) {
  SmallPtrSet<void *, 4> freed;
  for (const Descriptor &result : results)
    if (void *buffer = result.getAllocation();
        buffer && freed.insert(buffer).second)
      std::free(buffer);
}

std::string Function::describe() const {
  auto list = [](ArrayRef<Parameter> parameters) {
    auto describe = [](const Parameter &parameter) {
      return (parameter.name.empty() ? "" : parameter.name + ": ") +
             parameter.typeName;
    };
    return llvm::join(llvm::map_range(parameters, describe), ", ");
  };
  return name + "(" + list(arguments) + ")" +
         (results.empty() ? "" : " -> " + list(results));
}
