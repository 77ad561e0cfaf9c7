//===- Inputs.cpp - The values that a kernel is given ---------------------===//

#include "Inputs.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"

#include <random>

using namespace mlir;
using namespace mlir::tileir;
using llvm::createStringError;
using llvm::Expected;
using llvm::formatv;

constexpr int64_t kLargestRandomInteger = 100;

static std::optional<SmallVector<int64_t>> parseShape(StringRef text) {
  SmallVector<int64_t> shape;
  for (StringRef word : llvm::split(text, 'x'))
    if (word.getAsInteger(10, shape.emplace_back()) || shape.back() < 0)
      return std::nullopt;
  return shape;
}

static Expected<Array> parseScalar(StringRef text, Type type) {
  Array scalar = llvm::cantFail(Array::create(type, {}));
  auto refuse = [&] {
    return createStringError(
        formatv("neither a .npy file nor a value of type {0}", type));
  };
  if (auto floatType = dyn_cast<FloatType>(type)) {
    APFloat number(floatType.getFloatSemantics());
    if (llvm::errorToBool(
            number.convertFromString(text, APFloat::rmNearestTiesToEven)
                .takeError()))
      return refuse();
    scalar.setBits(0, number.bitcastToAPInt());
    return scalar;
  }

  unsigned width = scalar.getBits(0).getBitWidth();
  bool isNegative = text.consume_front("-");
  APInt number;
  if (text.getAsInteger(10, number))
    return refuse();
  number = number.zext(number.getBitWidth() + 1);
  if (isNegative)
    number.negate();
  if (isNegative ? !number.isSignedIntN(width) : !number.isIntN(width))
    return refuse();
  scalar.setBits(0, number.sextOrTrunc(width));
  return scalar;
}

static Expected<Array> readNpy(StringRef path, Type elementType) {
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> file =
      llvm::MemoryBuffer::getFile(path);
  if (!file)
    return llvm::errorCodeToError(file.getError());
  return parseNpy((*file)->getBuffer(), elementType);
}

/// Sets `isRandom` for an array that is still to be filled.
static Expected<Array> makeInput(Type type, StringRef given,
                                 int64_t defaultSize, bool &isRandom) {
  Type numberType = getNumberType(type);
  SmallVector<int64_t> wanted = getNumberShape(type);
  std::optional<SmallVector<int64_t>> shape =
      wanted.empty() ? std::nullopt : parseShape(given);
  if (given == "random") {
    shape = wanted;
    llvm::replace(*shape, ShapedType::kDynamic, defaultSize);
  }
  isRandom = shape.has_value();

  Expected<Array> array = shape ? Array::create(numberType, *shape)
                          : wanted.empty() && !given.ends_with(".npy")
                              ? parseScalar(given, numberType)
                              : readNpy(given, numberType);
  if (array && failed(verifyCompatibleShape(array->shape, wanted)))
    return createStringError("has the shape " + formatShape(array->shape) +
                             ", not " + formatShape(wanted));
  return array;
}

/// The largest number that can index every dimension of more than one element.
static int64_t getLargestSafeIndex(ArrayRef<Array> arrays,
                                   int64_t defaultSize) {
  std::optional<int64_t> smallest;
  for (const Array &array : arrays)
    for (int64_t size : array.shape)
      if (size > 1)
        smallest = std::min(size, smallest.value_or(size));
  return std::max<int64_t>(1, smallest.value_or(defaultSize) - 1);
}

/// A number of either sign, with a magnitude in [1/64, 1).
static double toFraction(uint64_t bits) {
  double magnitude = (1 + 63 * (bits >> 11) * 0x1p-53) / 64;
  return bits & 1 ? -magnitude : magnitude;
}

static void fillFloats(Array &array, std::mt19937_64 &random) {
  const llvm::fltSemantics &semantics =
      cast<FloatType>(array.elementType).getFloatSemantics();
  bool isF32 = array.elementType.isF32();
  bool hasSign = APFloat::semanticsHasSignedRepr(semantics);
  for (int64_t position = 0, size = array.size(); position < size; ++position) {
    double number = toFraction(random());
    if (isF32)
      *reinterpret_cast<float *>(array.at(position)) = number;
    else
      array.setNumber(position, hasSign ? number : std::abs(number));
  }
}

static void fillIntegers(Array &array, std::mt19937_64 &random,
                         int64_t largest) {
  Type type = array.elementType;
  if (type.isIndex() && array.shape.empty())
    return array.setBits(0, APInt(64, largest));
  largest = std::min(largest, kLargestRandomInteger);
  if (type.isInteger() && type.getIntOrFloatBitWidth() < 8)
    largest = std::min(largest, llvm::maxIntN(type.getIntOrFloatBitWidth()));
  for (int64_t position : llvm::seq(array.size()))
    array.setBits(
        position,
        APInt(64, type.isInteger(1) ? random() % 2 : 1 + random() % largest));
}

Expected<std::vector<Array>> tileir::makeInputs(const Signature &signature,
                                                ArrayRef<std::string> given,
                                                int64_t defaultSize,
                                                uint64_t seed) {
  if (given.size() > signature.arguments.size())
    return createStringError(formatv("{0} inputs were given for {1} arguments",
                                     given.size(), signature.arguments.size()));
  std::vector<Array> inputs;
  SmallVector<size_t> toFill;
  for (auto [position, argument] : llvm::enumerate(signature.arguments)) {
    StringRef text =
        position < given.size() ? StringRef(given[position]) : "random";
    bool isRandom;
    Expected<Array> input =
        makeInput(argument.type, text, defaultSize, isRandom);
    if (!input)
      return createStringError(formatv("input '{0}' for argument {1}: {2}",
                                       text, position,
                                       llvm::toString(input.takeError())));
    inputs.push_back(std::move(*input));
    if (isRandom)
      toFill.push_back(position);
  }

  std::mt19937_64 random(seed);
  int64_t largestIndex = getLargestSafeIndex(inputs, defaultSize);
  for (size_t position : toFill) {
    if (isa<FloatType>(inputs[position].elementType))
      fillFloats(inputs[position], random);
    else
      fillIntegers(inputs[position], random, largestIndex);
  }
  return inputs;
}
