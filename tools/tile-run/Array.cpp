//===- Array.cpp - Values going into and out of a kernel ------------------===//

#include "Array.h"

#include "TileIR/Conversion/Signature.h"

#include <unistd.h>

using namespace mlir;
using namespace mlir::tileir;

llvm::Expected<uint64_t> Array::measure(Type elementType,
                                        ArrayRef<int64_t> shape) {
  uint64_t bytes = getStorageBytes(elementType);
  for (uint64_t size : shape)
    bytes = llvm::SaturatingMultiply(bytes, size);
  if (bytes / sysconf(_SC_PAGESIZE) >
      static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) / 4)
    return llvm::createStringError(
        "an array of shape " + formatShape(shape) +
        " would take over a quarter of this machine's memory");
  return bytes;
}

llvm::Expected<Array> Array::create(Type elementType, ArrayRef<int64_t> shape) {
  llvm::Expected<uint64_t> bytes = measure(elementType, shape);
  if (!bytes)
    return bytes.takeError();
  return Array{elementType, getStorageBytes(elementType),
               llvm::to_vector(shape), std::vector<char>(*bytes)};
}

static unsigned getWidth(Type type) {
  return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
}

APInt Array::getBits(int64_t position) const {
  APInt bits(8 * elementBytes, 0);
  llvm::LoadIntFromMemory(bits, reinterpret_cast<const uint8_t *>(at(position)),
                          elementBytes);
  return bits.trunc(getWidth(elementType));
}

void Array::setBits(int64_t position, const APInt &bits) {
  llvm::StoreIntToMemory(
      bits.zextOrTrunc(getWidth(elementType)).zext(8 * elementBytes),
      reinterpret_cast<uint8_t *>(at(position)), elementBytes);
}

static bool isUnsigned(Type type) {
  return type.isUnsignedInteger() || type.isInteger(1);
}

double Array::getNumber(int64_t position) const {
  if (elementType.isF32())
    return *reinterpret_cast<const float *>(at(position));
  auto type = dyn_cast<FloatType>(elementType);
  if (!type)
    return getBits(position).roundToDouble(!isUnsigned(elementType));
  APFloat number(type.getFloatSemantics(), getBits(position));
  bool isInexact;
  number.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven,
                 &isInexact);
  return number.convertToDouble();
}

void Array::setNumber(int64_t position, double number) {
  APFloat rounded(number);
  bool isInexact;
  rounded.convert(cast<FloatType>(elementType).getFloatSemantics(),
                  APFloat::rmNearestTiesToEven, &isInexact);
  setBits(position, rounded.bitcastToAPInt());
}

void Array::clearPadding() {
  if (getWidth(elementType) != 8 * elementBytes)
    for (int64_t position : llvm::seq(size()))
      setBits(position, getBits(position));
}

std::string Array::format(int64_t position) const {
  SmallString<32> text;
  if (auto type = dyn_cast<FloatType>(elementType))
    APFloat(type.getFloatSemantics(), getBits(position)).toString(text);
  else
    getBits(position).toString(text, 10, !isUnsigned(elementType));
  return std::string(text);
}

/// Calls `copy(dense offset, strided offset, bytes)` for each contiguous run.
static void forEachRun(const Array &array, ArrayRef<int64_t> strides,
                       function_ref<void(int64_t, int64_t, int64_t)> copy) {
  ArrayRef<int64_t> shape = array.shape;
  int64_t runBytes = array.elementBytes;
  while (!shape.empty() && strides[shape.size() - 1] == runBytes)
    runBytes *= shape.consume_back();

  for (int64_t dense = 0; dense < std::ssize(array.bytes); dense += runBytes) {
    int64_t strided = 0, rest = dense / runBytes;
    for (size_t dimension = shape.size(); dimension-- > 0;
         rest /= shape[dimension])
      strided += rest % shape[dimension] * strides[dimension];
    copy(dense, strided, runBytes);
  }
}

void Array::gather(const char *first, ArrayRef<int64_t> strides) {
  forEachRun(*this, strides,
             [&](int64_t dense, int64_t strided, int64_t count) {
               std::memcpy(bytes.data() + dense, first + strided, count);
             });
}

void Array::scatter(char *first, ArrayRef<int64_t> strides) const {
  forEachRun(*this, strides,
             [&](int64_t dense, int64_t strided, int64_t count) {
               std::memcpy(first + strided, bytes.data() + dense, count);
             });
}
