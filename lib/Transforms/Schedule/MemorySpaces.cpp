//===- MemorySpaces.cpp - A GPU's memories on a CPU -----------------------===//

#include "TileIR/Transforms/Passes.h"
#include "TileIR/Transforms/Schedule.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_DROPGPUSPACESPASS
#include "TileIR/Transforms/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

void tileir::dropGpuSpaces(Operation *root) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([](BaseMemRefType type) -> std::optional<Type> {
    if (!isa_and_nonnull<gpu::AddressSpaceAttr>(type.getMemorySpace()))
      return std::nullopt;
    if (auto ranked = dyn_cast<MemRefType>(type))
      return MemRefType(MemRefType::Builder(ranked).setMemorySpace({}));
    return UnrankedMemRefType::get(type.getElementType(), Attribute());
  });
  replacer.recursivelyReplaceElementsIn(root, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

namespace {
struct DropGpuSpacesPass
    : tileir::impl::DropGpuSpacesPassBase<DropGpuSpacesPass> {
  void runOnOperation() override { dropGpuSpaces(getOperation()); }
};
} // namespace
