//===- SearchOps.cpp - Searching sorted memory ----------------------------===//

#include "TileIR/Dialect/Tile/TileOps.h"

using namespace mlir;
using namespace mlir::tileir;

LogicalResult BucketizeOp::verify() {
  MemRefType boundaries = getBoundaries().getType();
  if (getSorter() &&
      failed(verifyCompatibleShape(getSorter().getType(), boundaries)))
    return emitOpError() << "needs a sorter as long as " << boundaries
                         << ", but has " << getSorter().getType();
  if (getType().isInteger(32) && boundaries.getDimSize(0) > INT32_MAX)
    return emitOpError() << "cannot count " << boundaries.getDimSize(0)
                         << " boundaries in i32";
  return success();
}

void BucketizeOp::inferResultRangesFromOptional(
    ArrayRef<IntegerValueRange>, SetIntLatticeFn setResultRange) {
  unsigned width = ConstantIntRanges::getStorageBitwidth(getType());
  MemRefType boundaries = getBoundaries().getType();
  APInt most = boundaries.hasStaticShape()
                   ? APInt(width, boundaries.getDimSize(0))
                   : APInt::getSignedMaxValue(width);
  setResultRange(getResult(),
                 ConstantIntRanges::fromSigned(APInt::getZero(width), most));
}
