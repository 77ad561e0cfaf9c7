//===- Holes.cpp - Padding a transformed buffer ---------------------------===//

#include "LayoutFlow.h"

#include "TileIR/Dialect/Layout/ExprBuilder.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tileir;

Operation *tileir::buildLoops(OpBuilder &builder, Location loc,
                              ArrayRef<IndexExpr> sizes,
                              function_ref<void(ValueRange)> body) {
  OpBuilder::InsertionGuard restore(builder);
  auto build = [&](const IndexExpr &expr) {
    return expr.materialize(builder, loc);
  };
  Value zero = build(0), one = build(1);
  Operation *outermost = nullptr;
  SmallVector<Value> variables;
  for (Value size : llvm::map_to_vector(sizes, build)) {
    auto loop = scf::ForOp::create(builder, loc, zero, size, one);
    outermost = outermost ? outermost : loop;
    variables.push_back(loop.getInductionVar());
    builder.setInsertionPointToStart(loop.getBody());
  }
  body(variables);
  return outermost;
}

SmallVector<Value> tileir::buildPhysicalSubscripts(
    OpBuilder &builder, const LayoutTransform &transform, Value array,
    ArrayRef<IndexExpr> place, function_ref<Value(const IndexExpr &)> build) {
  SmallVector<Value> subscripts =
      llvm::map_to_vector(transform.flatten(place, array), build);
  if (std::optional<layout::Swizzle> swizzle = transform.getSwizzle()) {
    layout::ExprBuilder exprs(builder, subscripts[0].getLoc());
    exprs.define("address", subscripts[0]);
    subscripts[0] =
        exprs.materialize(layout::Expr::variable("address").swizzled(*swizzle));
  }
  return subscripts;
}

namespace {
struct HoleFiller {
  /// A nest for each way in which a place can fail to have an element.
  void fillWhereFalse(ArrayRef<IndexExpr> conditions,
                      const ScratchSymbols &place);
  /// For any map: marks the elements' places, and fills the rest.
  void fillUnmarked();

  Value build(const IndexExpr &expr) { return expr.materialize(builder, loc); }
  SmallVector<Value> locate(ArrayRef<IndexExpr> place) {
    return buildPhysicalSubscripts(
        builder, transform, array, place,
        [&](const IndexExpr &subscript) { return build(subscript); });
  }
  void addNest(ArrayRef<IndexExpr> sizes, function_ref<void(ValueRange)> body) {
    if (Operation *nest = buildLoops(builder, loc, sizes, body))
      nests.push_back(nest);
  }
  void padIf(Value condition, function_ref<SmallVector<Value>()> subscripts) {
    builder.setInsertionPointToStart(
        scf::IfOp::create(builder, loc, condition).thenBlock());
    Value pad = arith::ConstantOp::create(
        builder, loc, cast<TypedAttr>(transform.getRequest().padValue));
    memref::StoreOp::create(builder, loc, pad, array, subscripts());
  }

  OpBuilder &builder;
  Location loc;
  const LayoutTransform &transform;
  Value array;
  SmallVector<IndexExpr> sizes = transform.getLogicalSizes(array);
  SmallVector<Operation *> nests = {};
};
} // namespace

static SmallVector<IndexExpr> asSymbols(ValueRange values) {
  return llvm::map_to_vector<2>(values, IndexExpr::symbol);
}

void HoleFiller::fillWhereFalse(ArrayRef<IndexExpr> conditions,
                                const ScratchSymbols &place) {
  for (const IndexExpr &slack : conditions)
    addNest(transform.getPlaces().getTargetSizes(sizes), [&](ValueRange at) {
      Value value = build(place.bind(slack, at));
      padIf(arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::slt,
                                  value, build(0)),
            [&] { return locate(asSymbols(at)); });
    });
}

void HoleFiller::fillUnmarked() {
  SmallVector<IndexExpr> physical = transform.getPhysicalSizes(sizes);
  Value isHole = memref::AllocOp::create(
      builder, loc, memref::getMixedSizes(builder, loc, array),
      builder.getI1Type());
  auto mark = [&](bool value, ValueRange at) {
    memref::StoreOp::create(
        builder, loc, arith::ConstantIntOp::create(builder, loc, value, 1),
        isHole, at);
  };
  addNest(physical, [&](ValueRange at) { mark(true, at); });
  addNest(sizes, [&](ValueRange at) {
    mark(false, locate(transform.getPlaces().apply(asSymbols(at))));
  });
  addNest(physical, [&](ValueRange at) {
    padIf(memref::LoadOp::create(builder, loc, isHole, at),
          [&] { return SmallVector<Value>(at); });
  });
  memref::DeallocOp::create(builder, loc, isHole);
}

SmallVector<Operation *> tileir::fillHoles(OpBuilder &builder, Location loc,
                                           const LayoutTransform &transform,
                                           Value array) {
  const IndexMap &places = transform.getPlaces();
  ScratchSymbols place(builder.getContext(), places.getTargetShape().size());
  std::optional<IndexMap::Preimage> preimage = places.invert(place.get());
  HoleFiller filler = {builder, loc, transform, array};
  // A swizzle may move places past the end of the array.
  if (preimage && !transform.getSwizzle())
    filler.fillWhereFalse(preimage->conditions, place);
  else
    filler.fillUnmarked();
  return filler.nests;
}
