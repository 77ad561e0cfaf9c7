//===- FragType.cpp - Tiles as values -------------------------------------===//

#include "TileIR/Dialect/Tile/TileOps.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/DialectImplementation.h"

using namespace mlir;
using namespace mlir::tileir;

int64_t FragType::getNumElements() const {
  return ShapedType::getNumElements(getShape());
}

LogicalResult FragType::verify(function_ref<InFlightDiagnostic()> emitError,
                               ArrayRef<int64_t> shape, Type elementType,
                               layout::MapAttr layout) {
  if (!elementType.isSignlessIntOrIndexOrFloat())
    return emitError() << "a tile holds signless integers, indices or floats, "
                          "not "
                       << elementType;
  int64_t size = 1;
  for (int64_t extent : shape) {
    if (extent < 1 || !llvm::isPowerOf2_64(extent))
      return emitError() << "each extent of a tile must be a power of two, "
                            "and "
                         << extent << " is not";
    if (extent > kMaxElements || (size *= extent) > kMaxElements)
      return emitError() << "a tile has at most " << kMaxElements
                         << " elements";
  }
  if (layout && layout.getLayout().getSize() != size)
    return emitError() << "the tile has " << size
                       << " elements, and its layout "
                       << layout.getLayout().getSize();
  return success();
}

Type FragType::parse(AsmParser &parser) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<int64_t> shape;
  Type elementType;
  layout::MapAttr layout;
  if (parser.parseLess() ||
      parser.parseDimensionList(shape, /*allowDynamic=*/false) ||
      parser.parseType(elementType) ||
      (succeeded(parser.parseOptionalComma()) &&
       parser.parseAttribute(layout)) ||
      parser.parseGreater())
    return {};
  return getChecked([&] { return parser.emitError(loc); }, shape, elementType,
                    layout);
}

void FragType::print(AsmPrinter &printer) const {
  printer << '<';
  for (int64_t extent : getShape())
    printer << extent << 'x';
  printer << getElementType();
  if (getLayout())
    printer << ", " << Attribute(getLayout());
  printer << '>';
}

bool tileir::holdsTileOps(Operation *root) {
  return root
      ->walk([](Operation *op) { return WalkResult(failure(isTileOp(op))); })
      .wasInterrupted();
}

bool tileir::isTile(Value value) { return isa<FragType>(value.getType()); }

ArrayRef<int64_t> tileir::getShapeOf(Value value) {
  if (auto tile = dyn_cast<FragType>(value.getType()))
    return tile.getShape();
  return cast<MemRefType>(value.getType()).getShape();
}

Type tileir::getElementTypeOf(Value value) {
  if (auto tile = dyn_cast<FragType>(value.getType()))
    return tile.getElementType();
  return cast<MemRefType>(value.getType()).getElementType();
}

SmallVector<Relay> tileir::getTileRelays(Operation *op) {
  SmallVector<Relay> relays;
  if (!isa<ForOp, scf::ForOp, scf::IfOp>(op))
    return relays;
  for (OpResult result : op->getResults()) {
    if (!isTile(result))
      continue;
    unsigned position = result.getResultNumber();
    Relay &relay = relays.emplace_back();
    relay.values.push_back(result);
    if (auto loop = dyn_cast<LoopLikeOpInterface>(op)) {
      relay.sources.push_back(&op->getOpOperand(
          op->getNumOperands() - op->getNumResults() + position));
      relay.values.push_back(loop.getRegionIterArgs()[position]);
    }
    for (Region &region : op->getRegions())
      relay.sources.push_back(
          &region.front().getTerminator()->getOpOperand(position));
  }
  return relays;
}
