//===- LayoutTransform.cpp - Storing a buffer otherwise -------------------===//

#include "TileIR/Transforms/LayoutTransform.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Layout/Try.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::tileir;
using layout::fail;
using layout::MemoryAttr;

//===----------------------------------------------------------------------===//
// Requests
//===----------------------------------------------------------------------===//

static FunctionOpInterface getFunctionOf(Value buffer) {
  auto argument = dyn_cast<BlockArgument>(buffer);
  if (!argument || !argument.getOwner()->isEntryBlock())
    return nullptr;
  return dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
}

bool tileir::canRecordLayout(Value buffer) {
  return isAllocation(buffer) || getFunctionOf(buffer);
}

LayoutRequest LayoutRequest::of(DictionaryAttr attributes) {
  if (!attributes)
    return {};
  return {attributes.get(kMapAttr), attributes.get(kPadAttr),
          attributes.get(kSeparatorsAttr)};
}

LayoutRequest LayoutRequest::of(Value buffer) {
  if (FunctionOpInterface function = getFunctionOf(buffer)) {
    unsigned position = cast<BlockArgument>(buffer).getArgNumber();
    // The entry block of a GPU function has more arguments than its type.
    return position < function.getNumArguments()
               ? of(function.getArgAttrDict(position))
               : LayoutRequest();
  }
  return isAllocation(buffer)
             ? of(buffer.getDefiningOp()->getDiscardableAttrDictionary())
             : LayoutRequest();
}

static DictionaryAttr withRequest(DictionaryAttr attributes,
                                  const LayoutRequest &request,
                                  MLIRContext *context) {
  NamedAttrList list(attributes ? attributes : DictionaryAttr::get(context));
  for (auto [name, value] :
       {std::pair(LayoutRequest::kMapAttr, request.map),
        std::pair(LayoutRequest::kPadAttr, request.padValue),
        std::pair(LayoutRequest::kSeparatorsAttr, request.separators)}) {
    if (value)
      list.set(name, value);
    else
      list.erase(name);
  }
  return list.getDictionary(context);
}

void LayoutRequest::recordOn(Value buffer) const {
  MLIRContext *context = buffer.getContext();
  if (Operation *op = buffer.getDefiningOp())
    return op->setDiscardableAttrs(
        withRequest(op->getDiscardableAttrDictionary(), *this, context));
  FunctionOpInterface function = getFunctionOf(buffer);
  unsigned position = cast<BlockArgument>(buffer).getArgNumber();
  function.setArgAttrs(
      position, withRequest(function.getArgAttrDict(position), *this, context));
}

void LayoutRequest::recordOnResult(FunctionOpInterface function,
                                   unsigned position) const {
  function.setResultAttrs(position,
                          withRequest(function.getResultAttrDict(position),
                                      *this, function.getContext()));
}

ArrayAttr LayoutRequest::pack(MLIRContext *context) const {
  Attribute none = UnitAttr::get(context);
  return ArrayAttr::get(context, {map ? map : none, padValue ? padValue : none,
                                  separators ? separators : none});
}

LayoutRequest LayoutRequest::unpack(ArrayAttr packed) {
  auto get = [&](unsigned i) {
    return packed && i < packed.size() && !isa<UnitAttr>(packed[i])
               ? packed[i]
               : Attribute();
  };
  return {get(0), get(1), get(2)};
}

bool tileir::hasLayoutRequests(Operation *root) {
  auto find = [](Operation *op) {
    SmallVector<DictionaryAttr> places = {op->getDiscardableAttrDictionary()};
    if (auto function = dyn_cast<FunctionOpInterface>(op)) {
      function.getAllArgAttrs(places);
      function.getAllResultAttrs(places);
    }
    return llvm::any_of(
               places,
               [](DictionaryAttr place) { return !!LayoutRequest::of(place); })
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return root->walk(find).wasInterrupted();
}

//===----------------------------------------------------------------------===//
// Transforms
//===----------------------------------------------------------------------===//

static llvm::Expected<IndexMap> getPlaces(MemRefType type, Attribute map) {
  if (auto affine = dyn_cast_or_null<AffineMapAttr>(map))
    return IndexMap::get(affine.getValue(), type.getShape());
  auto layout = dyn_cast_or_null<MemoryAttr>(map);
  if (!layout)
    return fail("'{0}' must be an affine map or a #layout.memory",
                LayoutRequest::kMapAttr);
  if (layout.getShape() != type.getShape())
    return fail("the buffer's shape is not its layout's");
  if (!layout.getOffset().isConstant() || layout.getStorage())
    return fail("a buffer cannot have the layout of a view");
  return IndexMap::getAddresses(layout);
}

llvm::Expected<LayoutTransform> LayoutTransform::get(Type logical,
                                                     LayoutRequest request) {
  auto type = dyn_cast<MemRefType>(logical);
  if (!type || !type.getLayout().isIdentity())
    return fail("only a ranked memref without a layout can be transformed, "
                "and not {0}",
                logical);
  LayoutTransform transform(type, request,
                            TILEIR_TRY(::getPlaces(type, request.map)));
  TILEIR_CHECK(transform.findGroups());
  if (request.padValue && !arith::ConstantOp::isBuildableWith(
                              request.padValue, type.getElementType()))
    return fail("the pad value must be a constant of type {0}",
                type.getElementType());
  if (!request.padValue && transform.places.hasHoles())
    return fail("the map leaves holes in {0}, so it needs a pad value",
                transform.getPhysicalType(type.getMemorySpace()));
  return transform;
}

llvm::Error LayoutTransform::findGroups() {
  ArrayRef<int64_t> extents = places.getTargetShape();
  if (!request.separators) {
    for (size_t result = 0; result < extents.size(); ++result)
      groups.push_back(llvm::seq(result, result + 1));
    return llvm::Error::success();
  }
  auto separators = dyn_cast<DenseI64ArrayAttr>(request.separators);
  if (!separators || isa<MemoryAttr>(request.map))
    return fail("axis separators must be an array<i64>, beside an affine map");
  size_t start = 0;
  for (int64_t separator : separators.asArrayRef()) {
    if (separator <= int64_t(start) || separator >= std::ssize(extents))
      return fail("axis separators must rise, and lie between the map's {0} "
                  "results",
                  extents.size());
    groups.push_back(llvm::seq<size_t>(start, separator));
    start = separator;
  }
  groups.push_back(llvm::seq(start, extents.size()));

  for (auto [position, group] : llvm::enumerate(groups)) {
    auto numDynamic = llvm::count_if(group, [&](size_t result) {
      return ShapedType::isDynamic(extents[result]);
    });
    if (numDynamic > 1 || (numDynamic == 1 && getStaticSize(position) == 0))
      return fail("the size of physical dimension {0} would not tell the "
                  "dynamic sizes that are flattened into it",
                  position);
  }
  return llvm::Error::success();
}

int64_t LayoutTransform::getStaticSize(size_t group) const {
  int64_t size = 1;
  for (size_t result : groups[group])
    if (int64_t extent = places.getTargetShape()[result];
        ShapedType::isStatic(extent))
      size *= extent;
  return size;
}

MemRefType LayoutTransform::getPhysicalType(Attribute memorySpace) const {
  SmallVector<int64_t> shape;
  for (auto [position, group] : llvm::enumerate(groups)) {
    bool isDynamic = llvm::any_of(group, [&](size_t result) {
      return ShapedType::isDynamic(places.getTargetShape()[result]);
    });
    shape.push_back(isDynamic ? ShapedType::kDynamic : getStaticSize(position));
  }
  // A layout packs narrow elements, which `lowerLayouts` sees to.
  Type element = logical.getElementType();
  MemRefLayoutAttrInterface packing;
  if (auto layout = dyn_cast<MemoryAttr>(request.map);
      layout && layout.getWordType(element) != element)
    packing = MemoryAttr::get(element.getContext(), shape,
                              llvm::cantFail(layout::Layout::getDense(shape)),
                              Type());
  return MemRefType::get(shape, element, packing, memorySpace);
}

IndexMap LayoutTransform::getOrder() const {
  auto layout = dyn_cast<MemoryAttr>(request.map);
  return layout ? IndexMap::getDigits(layout) : places;
}

std::optional<layout::Swizzle> LayoutTransform::getSwizzle() const {
  auto layout = dyn_cast<MemoryAttr>(request.map);
  return layout ? layout.getLayout().getSwizzle() : std::nullopt;
}

SmallVector<IndexExpr>
LayoutTransform::getPhysicalSizes(ArrayRef<IndexExpr> sizes) const {
  SmallVector<IndexExpr> extents = places.getTargetSizes(sizes), physical;
  for (llvm::iota_range<size_t> group : groups) {
    IndexExpr &size = physical.emplace_back(1);
    for (size_t result : group)
      size = IndexExpr::multiply(size, extents[result]);
  }
  return physical;
}

SmallVector<IndexExpr> LayoutTransform::getLogicalSizes(Value array) const {
  SmallVector<IndexExpr> physical;
  for (size_t dimension = 0; dimension < groups.size(); ++dimension)
    physical.push_back(IndexExpr::sizeOf(array, dimension));
  return getLogicalSizes(physical);
}

SmallVector<IndexExpr>
LayoutTransform::getLogicalSizes(ArrayRef<IndexExpr> physical) const {
  SmallVector<IndexExpr> sizes(logical.getRank());
  for (auto [size, known] : llvm::zip(sizes, logical.getShape()))
    if (ShapedType::isStatic(known))
      size = known;
  for (auto [position, group] : llvm::enumerate(groups))
    for (size_t result : group)
      if (ShapedType::isDynamic(places.getTargetShape()[result]))
        sizes[places.getSourceOf(result)] =
            physical[position].floorDiv(getStaticSize(position));
  return sizes;
}

SmallVector<IndexExpr> LayoutTransform::flatten(ArrayRef<IndexExpr> place,
                                                Value array) const {
  SmallVector<IndexExpr> subscripts,
      extents = places.getTargetSizes(getLogicalSizes(array));
  for (llvm::iota_range<size_t> group : groups) {
    IndexExpr &subscript = subscripts.emplace_back();
    for (size_t result : group)
      subscript =
          IndexExpr::multiply(subscript, extents[result]) + place[result];
  }
  return subscripts;
}

std::string LayoutTransform::describe() const {
  std::string text = llvm::formatv("{0} by {1}", logical, request.map);
  if (request.separators)
    text += ", flattened";
  if (places.hasHoles())
    text += llvm::formatv(", padded with {0}", request.padValue);
  return text;
}
