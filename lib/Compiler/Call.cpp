//===- Call.cpp - Checking the arguments of a call ------------------------===//

#include "TileIR/Compiler/Call.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::tileir;
using llvm::Error;
using llvm::formatv;

Call::Call(const Function &function)
    : function(function),
      scalars(function.arguments.size() + function.results.size()) {
  descriptors.reserve(scalars.size());
}

Error Call::checkCount(size_t count) const {
  size_t expected = function.arguments.size();
  if (count == expected)
    return Error::success();
  return llvm::createStringError(
      formatv("{0} takes {1} argument{2}, but got {3}", function.describe(),
              expected, expected == 1 ? "" : "s", count));
}

Error Call::refuse(const Twine &reason) const {
  const Parameter &parameter = function.arguments[descriptors.size()];
  return llvm::createStringError(
      formatv("{0}: argument {1} ({2}{3}{4}) ", function.name,
              descriptors.size(), parameter.name,
              parameter.name.empty() ? "" : ": ", parameter.typeName) +
      reason);
}

static bool accepts(const Parameter &parameter, NumberType given) {
  NumberType number = parameter.number;
  return given == number || given == number.getPortable() ||
         (parameter.isSignless && number.code == NumberType::Int &&
          given == NumberType{NumberType::UInt, number.bits});
}

Error Call::checkDevice(const ArrayView &array) {
  if (!function.isOnGpu || !function.arguments[descriptors.size()].isMemRef)
    return array.device ? refuse("must be in the host's memory")
                        : Error::success();
  if (!array.device)
    return refuse("must be in a GPU's memory, unless the code is simulated");
  if (device && device != array.device)
    return refuse(formatv("is on GPU {0}, but an earlier one is on GPU {1}",
                          *array.device, *device));
  device = array.device;
  return Error::success();
}

Error Call::checkLayout(const ArrayView &array) const {
  const Parameter &parameter = function.arguments[descriptors.size()];
  if (!llvm::equal(
          parameter.shape, array.shape, [](int64_t size, int64_t given) {
            return given >= 0 && (ShapedType::isDynamic(size) || size == given);
          }))
    return refuse("needs the shape " + formatShape(parameter.shape) +
                  ", but has " + formatShape(array.shape));
  if (llvm::is_contained(array.shape, 0))
    return Error::success();

  uint64_t denseStride = parameter.numbersPerElement;
  for (int64_t dimension = array.shape.size(); dimension-- > 0;) {
    int64_t wanted = parameter.strides[dimension];
    if (parameter.isRowMajor && dimension < parameter.rank) {
      wanted = denseStride;
      denseStride *= array.shape[dimension];
    }
    int64_t given = array.strides[dimension];
    if (array.shape[dimension] == 1 || given == wanted)
      continue;
    if (ShapedType::isStatic(wanted))
      return refuse(formatv(
          "{0}needs the stride {1} in dimension {2}, but has {3}",
          parameter.isRowMajor ? "must be contiguous and row-major: it " : "",
          wanted, dimension, given));
    if (given % parameter.numbersPerElement != 0)
      return refuse(formatv("needs a stride of whole vectors in dimension {0}",
                            dimension));
  }
  if (!array.first)
    return refuse("is a null pointer");
  unsigned alignment = std::min(parameter.number.bits / 8, 16U);
  if (llvm::bit_cast<uintptr_t>(array.first) % alignment != 0)
    return refuse(formatv("must be aligned to {0} bytes", alignment));
  return Error::success();
}

Error Call::checkOverlap(Descriptor &array) {
  for (auto [position, other] : llvm::enumerate(descriptors)) {
    const Parameter &first = *other.parameter, &second = *array.parameter;
    if (!(first.isNoAlias || second.isNoAlias) ||
        !(first.mayBeWritten || second.mayBeWritten))
      continue;
    auto [begin, end] = array.getByteRange();
    auto [otherBegin, otherEnd] = other.getByteRange();
    int64_t distance =
        other.fields[Descriptor::Aligned] - array.fields[Descriptor::Aligned];
    if (std::max(begin, otherBegin + distance) <
        std::min(end, otherEnd + distance))
      return refuse(formatv("overlaps argument {0}, which llvm.noalias forbids",
                            position));
  }
  return Error::success();
}

Error Call::add(const ArrayView &array) {
  const Parameter &parameter = function.arguments[descriptors.size()];
  if (!accepts(parameter, array.type))
    return refuse("needs elements of " + parameter.number.getName() +
                  ", but has " + array.type.getName());
  if (Error error = checkDevice(array))
    return error;
  if (Error error = checkLayout(array))
    return error;
  if (parameter.mayBeWritten && !array.isWritable)
    return refuse("is written, but the array is read-only");

  // A stride that is never taken may be anything, but code relies on the type.
  Descriptor descriptor(parameter);
  uint64_t denseStride = 1;
  for (int64_t dimension = parameter.rank; dimension-- > 0;) {
    int64_t stride = parameter.strides[dimension];
    descriptor.sizes()[dimension] = array.shape[dimension];
    descriptor.strides()[dimension] =
        parameter.isRowMajor
            ? denseStride
            : (ShapedType::isStatic(stride) ? stride
                                            : array.strides[dimension]) /
                  parameter.numbersPerElement;
    denseStride *= array.shape[dimension];
  }
  descriptor.fields[Descriptor::Aligned] =
      llvm::bit_cast<int64_t>(array.first) -
      descriptor.fields[Descriptor::Offset] * descriptor.getElementBytes();
  if (Error error = checkOverlap(descriptor))
    return error;
  areAllWritable &= array.isWritable;
  descriptors.push_back(std::move(descriptor));
  return Error::success();
}

Error Call::add(Scalar scalar) {
  const Parameter &parameter = function.arguments[descriptors.size()];
  if (!parameter.isScalar())
    return refuse("must be an array, not a number");
  uint64_t &bits = scalars[descriptors.size()];
  if (parameter.semantics) {
    APFloat number(
        std::visit([](auto value) { return double(value); }, scalar));
    bool isInexact;
    number.convert(*parameter.semantics, APFloat::rmNearestTiesToEven,
                   &isInexact);
    bits = number.bitcastToAPInt().getZExtValue();
  } else if (std::holds_alternative<double>(scalar)) {
    return refuse("must be an integer");
  } else {
    bits = std::visit([](auto value) { return uint64_t(value); }, scalar);
    bool isNegative =
        std::holds_alternative<int64_t>(scalar) && int64_t(bits) < 0;
    bool maySign = parameter.isSignless || parameter.isSigned;
    bool fits = isNegative
                    ? maySign && llvm::isIntN(parameter.width, bits)
                    : llvm::isUIntN(parameter.width - parameter.isSigned, bits);
    if (!fits)
      return refuse("is out of range");
    bits &= llvm::maxUIntN(parameter.width);
  }
  descriptors.emplace_back(parameter).setBase(reinterpret_cast<char *>(&bits));
  return Error::success();
}

Status Call::runOnGpu(void **slots, cuda::Handle stream) {
  gpu = llvm::expectedToOptional(Gpu::open(getDevice()));
  if (!gpu)
    return Status::UnsupportedProcessor;
  Status status = Status::DriverError;
  llvm::consumeError(gpu->enter([&] {
    status = static_cast<Status>(function.entry(slots, stream));
    return cuda::Result::Success;
  }));
  return status;
}

void Call::ownResults(cuda::Handle stream) {
  for (const Descriptor &result : getResults()) {
    void *buffer = result.getAllocation();
    auto *same = llvm::find_if(
        owners, [&](auto &owner) { return owner.get() == buffer; });
    std::shared_ptr<void> owner;
    if (same != owners.end())
      owner = *same;
    else if (buffer && gpu && result.parameter->isMemRef)
      owner.reset(buffer, [gpu = *gpu, stream](void *buffer) {
        gpu.free(buffer, stream);
      });
    else if (buffer)
      owner.reset(buffer, std::free);
    owners.push_back(std::move(owner));
  }
}

Status Call::run(cuda::Handle stream) {
  Status status = Status::Success;
  for (const Parameter &parameter : function.results) {
    auto *storage = reinterpret_cast<char *>(&scalars[descriptors.size()]);
    Descriptor &result = descriptors.emplace_back(parameter);
    if (parameter.isMemRef)
      continue;
    if (!parameter.isScalar()) {
      storage = static_cast<char *>(std::malloc(result.getByteRange().second));
      result.fields[Descriptor::Allocated] = llvm::bit_cast<int64_t>(storage);
    }
    result.setBase(storage);
    if (!storage)
      status = Status::FailedAllocation;
  }
  SmallVector<void *, 8> slots;
  for (Descriptor &descriptor : descriptors)
    slots.push_back(descriptor.getSlot());
  if (status == Status::Success)
    status = function.isOnGpu
                 ? runOnGpu(slots.data(), stream)
                 : static_cast<Status>(function.entry(slots.data(), nullptr));
  ownResults(stream);
  return status;
}

MutableArrayRef<Descriptor> Call::getResults() {
  return MutableArrayRef(descriptors).take_back(function.results.size());
}

Scalar Call::getScalar(size_t result) {
  const Parameter &parameter = function.results[result];
  APInt bits(parameter.width, scalars[function.arguments.size() + result],
             /*isSigned=*/false, /*implicitTrunc=*/true);
  if (parameter.semantics)
    return APFloat(*parameter.semantics, bits).convertToDouble();
  if (parameter.isSigned || (parameter.isSignless && parameter.width > 1))
    return bits.getSExtValue();
  return bits.getZExtValue();
}

ArrayView Call::getArray(size_t result) {
  ArrayView view = getResults()[result].getView();
  view.isWritable &= owners[result] || areAllWritable;
  if (function.isOnGpu && function.results[result].isMemRef)
    view.device = getDevice();
  return view;
}
