//===- Globals.cpp - Initial values in physical order ---------------------===//

#include "FlatBuffer.h"

#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace mlir::tileir;
using layout::MemoryAttr;

/// The physical array is built in memory, holes and all.
static constexpr int64_t kMaxInitializedWords = int64_t(1) << 30;

static DenseElementsAttr getDenseValue(Attribute value) {
  auto resource = dyn_cast<DenseResourceElementsAttr>(value);
  if (!resource)
    return dyn_cast<DenseIntOrFPElementsAttr>(value);
  bool isSplat;
  if (!DenseElementsAttr::isValidRawBuffer(resource.getType(),
                                           resource.getData(), isSplat))
    return nullptr;
  return DenseElementsAttr::getFromRawBuffer(resource.getType(),
                                             resource.getData());
}

LogicalResult tileir::flattenInitialValue(RewriterBase &rewriter,
                                          memref::GlobalOp global) {
  MemRefType type = global.getType();
  MemoryAttr attr = MemoryAttr::of(type);
  if (!attr.getOffset().isConstant() || attr.getStorage())
    return global.emitOpError("cannot have the layout of a view");
  if (global.isExternal() || global.isUninitialized())
    return success();
  FailureOr<MemRefType> flat = getFlatType(type, global.getLoc());
  if (failed(flat))
    return failure();
  DenseElementsAttr logical = getDenseValue(*global.getInitialValue());
  if (!logical)
    return global.emitOpError("needs a dense initial value to be laid out");
  if (flat->getNumElements() > kMaxInitializedWords)
    return global.emitOpError("spans more than ")
           << kMaxInitializedWords << " words, too many to initialise";

  // The attribute gives each element whole bytes, but for booleans.
  bool isPacked = flat->getElementType() != type.getElementType();
  ArrayRef<char> raw = logical.getRawData();
  size_t count = logical.isSplat() ? 1 : logical.size();
  size_t wordBytes = isPacked ? 1 : raw.size() / count;
  std::vector<char> physical(flat->getNumElements() * wordBytes);
  layout::Layout layout = canonicalize(attr.getShapedLayout());
  for (int64_t index = 0; index < logical.size(); ++index) {
    int64_t address =
        llvm::cantFail(apply(layout, index))[layout::axes::m].getConstant();
    if (!isPacked) {
      llvm::copy(raw.slice(index % count * wordBytes, wordBytes),
                 &physical[address * wordBytes]);
      continue;
    }
    unsigned width = type.getElementTypeBitWidth();
    int bits = width == 1 ? logical.getValues<bool>()[index]
                          : raw[index % count] & ((1 << width) - 1);
    physical[address * width / 8] |= bits << (address * width % 8);
  }

  auto tensor = RankedTensorType::get(flat->getShape(), flat->getElementType());
  rewriter.modifyOpInPlace(global, [&] {
    global.setInitialValueAttr(
        DenseElementsAttr::getFromRawBuffer(tensor, physical));
  });
  return success();
}
