//===- TransformExtension.cpp - Registering the steps ---------------------===//
//
// With assertions on, `registerTransformOps` calls a check that a libMLIR built
// without them lacks. CMake compiles this file without them.
//
//===----------------------------------------------------------------------===//

#include "TileIR/Transforms/TransformOps.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace {
struct TileExtension : transform::TransformDialectExtension<TileExtension> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(TileExtension)
  using Base::Base;

  void init() {
    declareGeneratedDialect<affine::AffineDialect>();
    declareGeneratedDialect<memref::MemRefDialect>();
    declareGeneratedDialect<scf::SCFDialect>();
    declareGeneratedDialect<tileir::TileDialect>();
    declareGeneratedDialect<tileir::layout::LayoutDialect>();
    declareGeneratedDialect<ub::UBDialect>();
    declareGeneratedDialect<vector::VectorDialect>();
    registerTransformOps<
#define GET_OP_LIST
#include "TileIR/Transforms/TransformOps.cpp.inc"
        >();
  }
};
} // namespace

void tileir::registerTransformOps(DialectRegistry &registry) {
  registry.addExtensions<TileExtension>();
}
