//===- Signature.h - How C calls a compiled function ------------*- C++ -*-===//

#ifndef TILEIR_CONVERSION_SIGNATURE_H
#define TILEIR_CONVERSION_SIGNATURE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::tileir {

/// What `tileir_NAME` returns.
enum class Status : int32_t {
  Success,
  BadSize,
  FailedAllocation,
  UnsupportedProcessor,
  DriverError,
  FailedAssertion,
};

/// The status in a few lower-case words, such as "bad size".
StringRef describe(Status status);

struct Argument {
  Type type;
  /// What the user calls it, if anything.
  std::string name;
  bool mayBeWritten = false;
  bool isNoAlias = false;
};

/// The interface of a public function on memrefs.
struct Signature {
  explicit Signature(func::FuncOp function);

  std::string getMlirEntryName() const;
  std::string getPlainEntryName() const;
  /// `int (void **, void *)`. First comes a pointer for each argument and then
  /// each result: to the descriptor of a memref, and to the elements of any
  /// other value. Then a GPU's stream, or null to wait for the work.
  std::string getPackedEntryName() const;

  /// Whether every argument and result is made of numbers at strides, which the
  /// plain and packed entry points need.
  bool isPlain() const;

  /// Gives `function`, as it was written, the layout transforms that its
  /// schedule added, so that it can be called in the same way without one.
  void recordLayoutsOn(func::FuncOp function) const;

  Location loc;
  std::string name;
  SmallVector<Argument> arguments;
  SmallVector<Type> results;
  /// The laid-out type that each argument, then each result, had; or empty.
  SmallVector<std::string> laidOutTypes;
  /// Likewise the layout transform, packed; or null.
  SmallVector<ArrayAttr, 0> layoutRequests;
};

/// Whether values of `type` are made of numbers at strides.
bool isPlainType(Type type);

/// The functions that get entry points.
SmallVector<func::FuncOp> getPublicFunctions(ModuleOp module);

/// `text` with an underscore for each character that C does not allow in a
/// name.
std::string toIdentifier(StringRef text);

/// The bytes from one element of this type to the next in a memref.
int64_t getStorageBytes(Type elementType);

/// Whether `tileir_NAME` takes an argument of this type by value.
bool isPassedByValue(Type type);

/// The array through which an argument of `type` is passed to `tileir_NAME`.
MemRefType getArgumentArrayType(Type type);

/// The dense array into which `tileir_NAME` writes a result of `type`.
MemRefType getResultArrayType(Type type);

} // namespace mlir::tileir

#endif // TILEIR_CONVERSION_SIGNATURE_H
