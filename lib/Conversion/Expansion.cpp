//===- Expansion.cpp - Passes that every target needs ---------------------===//

#include "TileIR/Conversion/Expansion.h"

#include "TileIR/Conversion/Passes.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/MathToFuncs/MathToFuncs.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"

void mlir::tileir::addExpansionPasses(OpPassManager &pm) {
  pm.addPass(memref::createExpandOpsPass());
  pm.addPass(createExpandMemRefOpsPass());
  pm.addPass(memref::createExpandStridedMetadataPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createConvertMathToFuncs());
  pm.addPass(createExpandFloatsPass());
}
