//===- Signature.cpp - How C calls a compiled function --------------------===//

#include "TileIR/Conversion/Signature.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Dialect/Tile/TileOps.h"
#include "TileIR/Transforms/LayoutTransform.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::tileir;

StringRef tileir::describe(Status status) {
  static constexpr StringLiteral descriptions[] = {
      "success",           "bad size",
      "failed allocation", "unsupported processor",
      "driver error",      "failed assertion"};
  return descriptions[static_cast<int32_t>(status)];
}

Signature::Signature(func::FuncOp function)
    : loc(function.getLoc()), name(function.getName()),
      results(function.getResultTypes()) {
  for (auto [position, value] : llvm::enumerate(function.getArguments())) {
    Argument &argument = arguments.emplace_back(Argument{value.getType()});
    argument.mayBeWritten = mayBeWritten(value, llvm::IsaPred<TensorMapOp>);
    argument.isNoAlias =
        function.getArgAttr(position,
                            LLVM::LLVMDialect::getNoAliasAttrName()) != nullptr;
  }
  SmallVector<DictionaryAttr> places;
  function.getAllArgAttrs(places);
  function.getAllResultAttrs(places);
  for (NamedAttrList attributes : places) {
    auto text = dyn_cast_or_null<StringAttr>(attributes.get(kLaidOutAttr));
    laidOutTypes.push_back(text ? text.str() : "");
    layoutRequests.push_back(dyn_cast_or_null<ArrayAttr>(
        attributes.get(LayoutRequest::kAppliedAttr)));
  }
}

void Signature::recordLayoutsOn(func::FuncOp function) const {
  for (auto [position, packed] : llvm::enumerate(layoutRequests)) {
    if (!packed)
      continue;
    LayoutRequest request = LayoutRequest::unpack(packed);
    if (position < arguments.size())
      request.recordOn(function.getArgument(position));
    else
      request.recordOnResult(function, position - arguments.size());
  }
}

std::string Signature::getMlirEntryName() const {
  return "_mlir_ciface_" + toIdentifier(name);
}

std::string Signature::getPlainEntryName() const {
  return "tileir_" + toIdentifier(name);
}

std::string Signature::getPackedEntryName() const {
  return "tileir.packed." + toIdentifier(name);
}

bool tileir::isPlainType(Type type) {
  if (auto memref = dyn_cast<MemRefType>(type)) {
    if (!memref.isStrided() || memref.getMemorySpace())
      return false;
    type = memref.getElementType();
  }
  if (auto vector = dyn_cast<VectorType>(type); vector && !vector.isScalable())
    type = vector.getElementType();
  return type.isIntOrIndexOrFloat();
}

bool Signature::isPlain() const {
  return llvm::all_of(results, isPlainType) &&
         llvm::all_of(arguments, [](const Argument &argument) {
           return isPlainType(argument.type);
         });
}

SmallVector<func::FuncOp> tileir::getPublicFunctions(ModuleOp module) {
  return llvm::filter_to_vector(
      module.getOps<func::FuncOp>(), [](func::FuncOp function) {
        return function.isPublic() && !function.isExternal();
      });
}

std::string tileir::toIdentifier(StringRef text) {
  std::string identifier = text.str();
  std::ranges::replace_if(
      identifier, [](char c) { return !llvm::isAlnum(c); }, '_');
  return identifier;
}

int64_t tileir::getStorageBytes(Type elementType) {
  if (auto vector = dyn_cast<VectorType>(elementType)) {
    int64_t lanes = vector.getRank() ? vector.getShape().back() : 1;
    Type lane = vector.getElementType();
    int64_t bits = lane.isIntOrFloat() ? lane.getIntOrFloatBitWidth() : 64;
    return vector.getNumElements() / lanes *
           llvm::PowerOf2Ceil(llvm::divideCeil(lanes * bits, 8));
  }
  if (auto memref = dyn_cast<BaseMemRefType>(elementType))
    return 8 * (memref.hasRank() ? 3 + 2 * memref.getRank() : 2);
  if (auto complex = dyn_cast<ComplexType>(elementType))
    return 2 * getStorageBytes(complex.getElementType());
  if (!elementType.isIntOrFloat())
    return 8;
  int64_t bytes = llvm::divideCeil(elementType.getIntOrFloatBitWidth(), 8);
  return bytes > 16 ? llvm::alignTo(bytes, 16) : llvm::PowerOf2Ceil(bytes);
}

bool tileir::isPassedByValue(Type type) {
  return type.isIntOrIndexOrFloat() && getStorageBytes(type) <= 8;
}

MemRefType tileir::getArgumentArrayType(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref ? memref : getResultArrayType(type);
}

MemRefType tileir::getResultArrayType(Type type) {
  if (auto shaped = dyn_cast<ShapedType>(type))
    return MemRefType::get(shaped.getShape(), shaped.getElementType());
  return MemRefType::get({}, type);
}
