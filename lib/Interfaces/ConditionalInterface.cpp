//===- ConditionalInterface.cpp - Two-way branches ------------------------===//

#include "TileIR/Interfaces/ConditionalInterface.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include "TileIR/Interfaces/ConditionalInterface.cpp.inc"

using namespace mlir;
using namespace mlir::tileir;

namespace {
struct IfModel : ConditionalOpInterface::ExternalModel<IfModel, scf::IfOp> {
  BranchCondition getBranchCondition(Operation *op) const {
    return Value(cast<scf::IfOp>(op).getCondition());
  }
};

struct AffineIfModel
    : ConditionalOpInterface::ExternalModel<AffineIfModel, affine::AffineIfOp> {
  BranchCondition getBranchCondition(Operation *op) const {
    return SetMembership{cast<affine::AffineIfOp>(op).getIntegerSet(),
                         op->getOperands()};
  }
};
} // namespace

void tileir::registerConditionalInterfaceModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, scf::SCFDialect *) {
    scf::IfOp::attachInterface<IfModel>(*context);
  });
  registry.addExtension(+[](MLIRContext *context, affine::AffineDialect *) {
    affine::AffineIfOp::attachInterface<AffineIfModel>(*context);
  });
}
