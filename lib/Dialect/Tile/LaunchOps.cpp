//===- LaunchOps.cpp - What a launch needs --------------------------------===//

#include "TileIR/Dialect/Tile/TileOps.h"

using namespace mlir;
using namespace mlir::tileir;

LogicalResult TensorMapOp::verify() {
  auto type = cast<MemRefType>(getSource().getType());
  if (type.getRank() < 1 || type.getRank() > 5 || !type.isLastDimUnitStride())
    return emitOpError("needs rank 1 to 5 and an innermost stride of 1, not ")
           << type;
  Type element = type.getElementType();
  unsigned bits = element.isIntOrFloat() ? element.getIntOrFloatBitWidth() : 0;
  if (!llvm::is_contained({8U, 16U, 32U, 64U}, bits))
    return emitOpError("needs numbers of 8, 16, 32 or 64 bits, not ")
           << element;
  if (int64_t(getBox().size()) != type.getRank() ||
      llvm::any_of(getBox(), [](int64_t n) { return n < 1 || n > 256; }))
    return emitOpError("needs a box of ")
           << type.getRank() << " extents from 1 to 256";

  uint64_t swizzle = getSwizzleBytes(), row = getBox().back() * bits / 8;
  if (!llvm::is_contained({0U, 32U, 64U, 128U}, swizzle))
    return emitOpError("needs a swizzle of 0, 32, 64 or 128 bytes");
  if (row % 16 != 0 || (swizzle != 0 && row > swizzle))
    return emitOpError("has rows of ")
           << row << " bytes in its box; they must be a multiple of 16, and "
           << "no longer than the swizzle";
  return success();
}
