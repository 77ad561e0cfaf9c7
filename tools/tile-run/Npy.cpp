//===- Npy.cpp - NumPy's file format --------------------------------------===//

#include "Array.h"

#include "TileIR/Conversion/Signature.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace mlir::tileir;
using llvm::createStringError;
using llvm::formatv;

static constexpr StringLiteral kMagic = "\x93NUMPY";

/// NumPy's kind and size for `type`, or for its bits.
static std::string getTypeCode(Type type) {
  int64_t bytes = getStorageBytes(type);
  char kind = bytes > 8 ? 'V' : 'u';
  if (type.isF16() || type.isF32() || type.isF64())
    kind = 'f';
  else if (type.isInteger(1))
    kind = 'b';
  else if (type.isIndex() || (bytes <= 8 && type.isInteger(8 * bytes) &&
                              !type.isUnsignedInteger()))
    kind = 'i';
  return kind + std::to_string(bytes);
}

/// MLIR's integers have no sign, so either of NumPy's will do.
static bool canHold(StringRef code, Type type) {
  return code == getTypeCode(type) ||
         (type.isIntOrIndex() &&
          (code.consume_front("i") || code.consume_front("u")) &&
          code == std::to_string(getStorageBytes(type)));
}

/// What the group in `pattern` matches after `key` in a header.
static std::optional<StringRef> findField(StringRef header, StringRef key,
                                          StringRef pattern) {
  SmallVector<StringRef> groups;
  if (!llvm::Regex(("['\"]" + key + "['\"] *: *" + pattern).str())
           .match(header, &groups))
    return std::nullopt;
  return groups[1];
}

/// Splits the header's text off `bytes`, leaving the data.
static std::optional<StringRef> takeHeader(StringRef &bytes) {
  if (!bytes.consume_front(kMagic) || bytes.size() < 6 || bytes[0] < 1 ||
      bytes[0] > 3)
    return std::nullopt;
  bool isShort = bytes[0] == 1;
  size_t length = isShort ? llvm::support::endian::read16le(bytes.data() + 2)
                          : llvm::support::endian::read32le(bytes.data() + 2);
  bytes = bytes.drop_front(isShort ? 4 : 6);
  if (length > bytes.size())
    return std::nullopt;
  StringRef header = bytes.take_front(length);
  bytes = bytes.drop_front(length);
  return header;
}

/// Fails if an element of an odd width has bits set beyond it, sign aside.
static llvm::Error checkRange(const Array &array) {
  Type type = array.elementType;
  if (!type.isIntOrFloat() || array.elementBytes > 8 ||
      type.getIntOrFloatBitWidth() == 8 * array.elementBytes)
    return llvm::Error::success();
  unsigned width = type.getIntOrFloatBitWidth();
  for (int64_t position : llvm::seq(array.size())) {
    uint64_t bits = 0;
    std::memcpy(&bits, array.at(position), array.elementBytes);
    if (!llvm::isUIntN(width, bits) &&
        !llvm::isIntN(width, llvm::SignExtend64(bits, 8 * array.elementBytes)))
      return createStringError(
          formatv("element {0} does not fit in {1}", position, type));
  }
  return llvm::Error::success();
}

llvm::Expected<Array> tileir::parseNpy(StringRef bytes, Type elementType) {
  StringRef header = takeHeader(bytes).value_or("");
  std::optional<StringRef> code =
      findField(header, "descr", "['\"]([<>|=][^'\"]+)['\"]");
  std::optional<StringRef> isFortran =
      findField(header, "fortran_order", "(True|False)");
  std::optional<StringRef> sizes =
      findField(header, "shape", "\\(([0-9, ]*)\\)");
  if (!code || !isFortran || !sizes)
    return createStringError("not a .npy file of numbers");
  if (!canHold(code->drop_front(), elementType))
    return createStringError(
        formatv("has elements of type '{0}', where {1} needs '<{2}'", *code,
                elementType, getTypeCode(elementType)));

  SmallVector<StringRef> words;
  llvm::SplitString(*sizes, words, ", ");
  SmallVector<int64_t> shape(words.size());
  uint64_t expected = getStorageBytes(elementType);
  for (auto [word, size] : llvm::zip(words, shape)) {
    if (word.getAsInteger(10, size))
      return createStringError("has a size that is out of range");
    expected = llvm::SaturatingMultiply<uint64_t>(expected, size);
  }
  if (bytes.size() != expected)
    return createStringError(
        formatv("has {0} bytes of data, which does not suit its shape {1}",
                bytes.size(), formatShape(shape)));

  llvm::Expected<Array> array = Array::create(elementType, shape);
  if (!array)
    return array;
  SmallVector<int64_t> strides(shape.size());
  uint64_t stride = array->elementBytes;
  for (size_t step : llvm::seq(shape.size())) {
    size_t dimension = *isFortran == "True" ? step : shape.size() - 1 - step;
    strides[dimension] = stride;
    stride *= shape[dimension];
  }
  array->gather(bytes.data(), strides);
  if (code->front() == '>')
    for (int64_t position : llvm::seq(array->size()))
      std::reverse(array->at(position), array->at(position + 1));
  if (llvm::Error error = checkRange(*array))
    return error;
  array->clearPadding();
  return array;
}

std::string tileir::writeNpy(const Array &array) {
  std::string header = "{'descr': '<" + getTypeCode(array.elementType) +
                       "', 'fortran_order': False, 'shape': (";
  for (int64_t size : array.shape)
    header += std::to_string(size) + ", ";
  header += ")}";

  // The data starts at a multiple of 64 bytes.
  char versionAndLength[4] = {1, 0};
  size_t prefixBytes = kMagic.size() + sizeof(versionAndLength);
  header.resize(
      llvm::alignTo(prefixBytes + header.size() + 1, 64) - prefixBytes, ' ');
  header.back() = '\n';
  llvm::support::endian::write16le(versionAndLength + 2, header.size());
  return (kMagic + StringRef(versionAndLength, sizeof(versionAndLength)) +
          header + StringRef(array.bytes.data(), array.bytes.size()))
      .str();
}
