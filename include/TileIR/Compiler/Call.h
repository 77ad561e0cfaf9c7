//===- Call.h - Calling compiled functions ----------------------*- C++ -*-===//
//
// Nothing here refers to an MLIR context once it is constructed.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_COMPILER_CALL_H
#define TILEIR_COMPILER_CALL_H

#include "TileIR/Compiler/Gpu.h"
#include "TileIR/Conversion/Signature.h"

#include "llvm/Support/Error.h"

#include <variant>

namespace mlir::tileir {

/// The type of an array's numbers, in DLPack's terms.
struct NumberType {
  enum Code : uint8_t {
    Int = 0,
    UInt = 1,
    Float = 2,
    BFloat = 4,
    Complex = 5,
    Bool = 6,
    Float8E4M3FN = 10,
    Float8E5M2 = 12,
  };
  /// As NumPy and PyTorch spell it, such as "float32".
  std::string getName() const;
  /// This type if NumPy has it, and otherwise unsigned integers of its size.
  NumberType getPortable() const;
  bool operator==(const NumberType &) const = default;

  Code code;
  unsigned bits;
};

/// Somebody else's array. Strides count numbers.
struct ArrayView {
  void *first;
  NumberType type;
  SmallVector<int64_t> shape, strides;
  bool isWritable = true;
  /// The number of the GPU whose memory it is in, if any.
  std::optional<int> device = {};
};

using Scalar = std::variant<double, int64_t, uint64_t>;

/// The type of the numbers in a value of `type`, and their shape, which may be
/// dynamic. The lanes of vectors come last.
Type getNumberType(Type type);
SmallVector<int64_t> getNumberShape(Type type);

/// As in "4x?x2", or "scalar".
std::string formatShape(ArrayRef<int64_t> shape);

/// Whether values of `type` are numbers, or arrays with a stride for each of
/// the dimensions of `getNumberShape`.
bool isArrayOfNumbers(Type type);

/// An argument or a result, whose type `isArrayOfNumbers`. A scalar or a vector
/// is treated as a memref of it, but passed by the address of its numbers.
struct Parameter {
  explicit Parameter(const Argument &argument);
  /// Whether a `Scalar` can hold it.
  bool isScalar() const { return !isMemRef && shape.empty() && width <= 64; }

  std::string name, typeName;
  bool mayBeWritten, isNoAlias, isMemRef, isRowMajor;

  NumberType number;
  /// The bits of `number` that are used.
  unsigned width;
  /// Null for an integer.
  const llvm::fltSemantics *semantics = nullptr;
  bool isSignless, isSigned;

  /// The memref's dimensions, then the lanes of its elements. Strides count
  /// numbers. Both may be dynamic, as may the offset, which counts elements.
  SmallVector<int64_t> shape, strides;
  int64_t rank, offset, numbersPerElement;
};

/// A memref's descriptor, as compiled code reads and writes it.
class Descriptor {
public:
  explicit Descriptor(const Parameter &parameter);

  MutableArrayRef<int64_t> sizes();
  MutableArrayRef<int64_t> strides();
  int64_t getElementBytes() const;
  void setBase(char *base);
  /// What `free` takes; null unless compiled code allocated the array.
  void *getAllocation() const;
  /// The bytes that the elements lie in, from the base.
  std::pair<int64_t, int64_t> getByteRange();
  ArrayView getView();
  /// What a packed entry point takes for this array.
  void *getSlot();

  const Parameter *parameter;

private:
  friend class Call;
  enum Field { Allocated, Aligned, Offset, Sizes };
  char *getBase() const { return llvm::bit_cast<char *>(fields[Aligned]); }

  SmallVector<int64_t, 15> fields;
};

/// Frees the results of a call. One may be an argument, or be repeated.
void freeResults(ArrayRef<Descriptor> results);

/// A function in this process. Any number of threads may call it.
struct Function {
  /// As in "scale(f32, memref<?xf32>) -> f32".
  std::string describe() const;

  std::string name;
  std::vector<Parameter> arguments, results;
  /// See `Signature::getPackedEntryName`.
  int32_t (*entry)(void **, void *);
  /// Whether its memrefs are in a GPU's memory.
  bool isOnGpu = false;
};

/// One call, whose arguments are checked and never copied.
class Call {
public:
  explicit Call(const Function &function);
  Call(const Call &) = delete;

  /// Fails unless the function takes this many arguments.
  llvm::Error checkCount(size_t count) const;
  /// Each sets the next argument. A failure names it.
  llvm::Error add(const ArrayView &array);
  llvm::Error add(Scalar scalar);
  /// A failure of the next argument.
  llvm::Error refuse(const Twine &reason) const;

  /// The GPU that the arguments so far are on.
  int getDevice() const { return device.value_or(0); }

  /// Runs the function, once all arguments are added. Given a GPU's `stream`,
  /// it only queues the work there.
  Status run(cuda::Handle stream = nullptr);

  /// These need a call that succeeded.
  Scalar getScalar(size_t result);
  ArrayView getArray(size_t result);
  /// Keeps a result's memory. Null if that is an argument's or a global's.
  std::shared_ptr<void> getOwner(size_t result) const { return owners[result]; }

private:
  llvm::Error checkDevice(const ArrayView &array);
  llvm::Error checkLayout(const ArrayView &array) const;
  llvm::Error checkOverlap(Descriptor &array);
  MutableArrayRef<Descriptor> getResults();
  Status runOnGpu(void **slots, cuda::Handle stream);
  void ownResults(cuda::Handle stream);

  const Function &function;
  /// Of the arguments so far; after `run`, also of the results.
  SmallVector<Descriptor, 8> descriptors;
  /// Where the scalar at each position is kept.
  SmallVector<uint64_t, 8> scalars;
  SmallVector<std::shared_ptr<void>, 2> owners;
  std::optional<int> device;
  std::optional<Gpu> gpu;
  bool areAllWritable = true;
};

} // namespace mlir::tileir

#endif // TILEIR_COMPILER_CALL_H
