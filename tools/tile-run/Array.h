//===- Array.h - Values going into and out of a kernel ----------*- C++ -*-===//

#ifndef TILEIR_TOOLS_TILE_RUN_ARRAY_H
#define TILEIR_TOOLS_TILE_RUN_ARRAY_H

#include "TileIR/Compiler/Call.h"

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace mlir::tileir {

/// Numbers in row-major order, each stored as in a memref.
class Array {
public:
  /// An array of zeros. Fails if it could not fit in memory.
  static llvm::Expected<Array> create(Type elementType,
                                      ArrayRef<int64_t> shape);

  /// The bytes that such an array takes. Fails as `create` does.
  static llvm::Expected<uint64_t> measure(Type elementType,
                                          ArrayRef<int64_t> shape);

  int64_t size() const { return bytes.size() / elementBytes; }
  char *at(int64_t position) { return bytes.data() + position * elementBytes; }
  const char *at(int64_t position) const {
    return bytes.data() + position * elementBytes;
  }

  APInt getBits(int64_t position) const;
  void setBits(int64_t position, const APInt &bits);
  double getNumber(int64_t position) const;
  /// Rounds `number` to the element type, which must be a float.
  void setNumber(int64_t position, double number);
  /// Zeroes the bits of each element's storage that its type does not use.
  void clearPadding();
  std::string format(int64_t position) const;

  /// Copies from or to memory in which indices have these strides, in bytes.
  void gather(const char *first, ArrayRef<int64_t> strides);
  void scatter(char *first, ArrayRef<int64_t> strides) const;

  Type elementType;
  int64_t elementBytes;
  SmallVector<int64_t> shape;
  std::vector<char> bytes;
};

llvm::Expected<Array> parseNpy(StringRef bytes, Type elementType);
std::string writeNpy(const Array &array);

} // namespace mlir::tileir

#endif // TILEIR_TOOLS_TILE_RUN_ARRAY_H
