//===- SplitVectorAccesses.cpp - Vector accesses that LLVM lacks ----------===//

#include "TileIR/Conversion/Lowering.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tileir;

namespace {
/// Any of `vector.load`, `store`, `maskedload` and `maskedstore`, or a part of
/// one, down to a single lane.
struct Access {
  Type type;
  Value base;
  SmallVector<Value> indices;
  bool isStore = false;
  /// What is stored, or what a load gives where `mask` is off.
  Value value, mask;
};
} // namespace

static Access getAccess(vector::LoadOp op) {
  return {op.getType(), op.getBase(), op.getIndices()};
}
static Access getAccess(vector::StoreOp op) {
  return {op.getVectorType(), op.getBase(), op.getIndices(), true,
          op.getValueToStore()};
}
static Access getAccess(vector::MaskedLoadOp op) {
  return {op.getType(), op.getBase(),     op.getIndices(),
          false,        op.getPassThru(), op.getMask()};
}
static Access getAccess(vector::MaskedStoreOp op) {
  return {op.getVectorType(),   op.getBase(), op.getIndices(), true,
          op.getValueToStore(), op.getMask()};
}

/// Like the other builders here, returns what is loaded, or nothing.
static SmallVector<Value> buildWhole(OpBuilder &b, Location loc,
                                     const Access &access) {
  const auto &[type, base, indices, isStore, value, mask] = access;
  auto vector = dyn_cast<VectorType>(type);
  bool isElement = cast<MemRefType>(base.getType()).getElementType() == type;
  Operation *op;
  if (isElement && isStore)
    op = memref::StoreOp::create(b, loc, value, base, indices);
  else if (isElement)
    op = memref::LoadOp::create(b, loc, base, indices);
  else if (mask && isStore)
    op = vector::MaskedStoreOp::create(b, loc, base, indices, mask, value);
  else if (mask)
    op = vector::MaskedLoadOp::create(b, loc, vector, base, indices, mask,
                                      value);
  else if (isStore)
    op = vector::StoreOp::create(b, loc, value, base, indices);
  else
    op = vector::LoadOp::create(b, loc, vector, base, indices);
  return op->getResults();
}

static SmallVector<Value> buildPart(OpBuilder &b, Location loc,
                                    const Access &part) {
  if (!part.mask || isa<VectorType>(part.type))
    return buildWhole(b, loc, part);
  auto whenOn = [&](OpBuilder &b, Location) {
    scf::YieldOp::create(b, loc, buildWhole(b, loc, part));
  };
  auto whenOff = [&](OpBuilder &b, Location) {
    scf::YieldOp::create(b, loc, part.isStore ? ValueRange() : part.value);
  };
  return scf::IfOp::create(b, loc, part.mask, whenOn, whenOff).getResults();
}

/// Splits `access` along its vector's first dimension.
static SmallVector<Value> buildParts(OpBuilder &b, Location loc,
                                     const Access &access) {
  auto type = cast<VectorType>(access.type);
  Value loaded = ub::PoisonOp::create(b, loc, type);
  for (int64_t position : llvm::seq(type.getDimSize(0))) {
    Access part = access;
    part.type = type.getRank() == 1
                    ? type.getElementType()
                    : VectorType(VectorType::Builder(type).dropDim(0));
    Value &index = part.indices.end()[-type.getRank()];
    index = b.createOrFold<arith::AddIOp>(
        loc, index, arith::ConstantIndexOp::create(b, loc, position));
    for (Value *operand : {&part.value, &part.mask})
      if (*operand)
        *operand = vector::ExtractOp::create(b, loc, *operand, position);
    for (Value result : buildPart(b, loc, part))
      loaded = vector::InsertOp::create(b, loc, result, loaded, position);
  }
  return access.isStore ? SmallVector<Value>() : SmallVector<Value>{loaded};
}

template <typename Op>
static LogicalResult splitAccess(Op op, PatternRewriter &rewriter) {
  Access access = getAccess(op);
  auto type = cast<VectorType>(access.type);
  Type element = op.getMemRefType().getElementType();
  if (element == type) {
    rewriter.replaceOp(op, buildWhole(rewriter, op.getLoc(), access));
    return success();
  }

  // LLVM packs the lanes of a vector, where a memref pads its elements.
  bool isPadded = element.isIntOrFloat() && element.getIntOrFloatBitWidth() !=
                                                8 * getStorageBytes(element);
  if (type.getRank() <= (isPadded ? 0 : 1) || type.isScalable() ||
      type.getRank() > op.getMemRefType().getRank())
    return rewriter.notifyMatchFailure(op, "is one access");
  rewriter.replaceOp(op, buildParts(rewriter, op.getLoc(), access));
  return success();
}

static LogicalResult splitScatter(vector::ScatterOp op,
                                  PatternRewriter &rewriter) {
  if (op.getVectorType().getRank() < 2 || op.getVectorType().isScalable() ||
      op.getResult())
    return rewriter.notifyMatchFailure(op, "is one access");
  for (int64_t position : llvm::seq(op.getVectorType().getDimSize(0))) {
    auto row = [&](Value vector) -> Value {
      return vector::ExtractOp::create(rewriter, op.getLoc(), vector, position);
    };
    vector::ScatterOp::create(rewriter, op.getLoc(), Type(), op.getBase(),
                              op.getOffsets(), row(op.getIndices()),
                              row(op.getMask()), row(op.getValueToStore()));
  }
  rewriter.eraseOp(op);
  return success();
}

void tileir::populateVectorAccessSplittingPatterns(
    RewritePatternSet &patterns) {
  patterns.add(splitAccess<vector::LoadOp>);
  patterns.add(splitAccess<vector::StoreOp>);
  patterns.add(splitAccess<vector::MaskedLoadOp>);
  patterns.add(splitAccess<vector::MaskedStoreOp>);
  patterns.add(splitScatter);
}
