//===- ExpandMemRefOps.cpp - Copies, atomics and size checks --------------===//

#include "TileIR/Conversion/Lowering.h"
#include "TileIR/Conversion/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_EXPANDMEMREFOPSPASS
#include "TileIR/Conversion/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

void tileir::require(OpBuilder &builder, Location loc, Value condition,
                     Status status) {
  cf::AssertOp::create(builder, loc, condition, describe(status))
      ->setAttr(kStatusAttr,
                builder.getI32IntegerAttr(static_cast<int32_t>(status)));
}

void tileir::requireValidSizes(OpBuilder &builder, Location loc,
                               MemRefType type, ValueRange dynamicSizes) {
  ImplicitLocOpBuilder b(loc, builder);
  auto index = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(b, value);
  };
  uint64_t staticBytes = getStorageBytes(type.getElementType());
  for (int64_t size : type.getShape())
    if (size > 0)
      staticBytes = llvm::SaturatingMultiply<uint64_t>(staticBytes, size);
  if (dynamicSizes.empty() && staticBytes <= INT64_MAX)
    return;

  // No size, and no count of bytes on the way, may reach the sign bit.
  Value zero = index(0);
  Value bytes = index(staticBytes);
  Value isValid =
      arith::CmpIOp::create(b, arith::CmpIPredicate::sge, bytes, zero);
  for (Value size : dynamicSizes) {
    auto product = arith::MulUIExtendedOp::create(b, bytes, size);
    bytes = product.getLow();
    Value signs = arith::ShRUIOp::create(
        b, arith::OrIOp::create(b, bytes, size), index(63));
    Value excess = arith::OrIOp::create(b, signs, product.getHigh());
    isValid = arith::AndIOp::create(
        b, isValid,
        arith::CmpIOp::create(b, arith::CmpIPredicate::eq, excess, zero));
  }
  require(b, loc, isValid, Status::BadSize);
}

/// Upstream turns a dense copy into `memcpy`, but any other into a call to its
/// test library.
static void expandStridedCopy(RewriterBase &rewriter, memref::CopyOp copy) {
  Location loc = copy.getLoc();
  Value source = copy.getSource(), target = copy.getTarget();
  auto sourceType = dyn_cast<MemRefType>(source.getType());
  auto targetType = dyn_cast<MemRefType>(target.getType());
  if (!sourceType || !targetType ||
      (sourceType.getLayout().isIdentity() &&
       targetType.getLayout().isIdentity()))
    return;

  int64_t rank = sourceType.getRank();
  SmallVector<Value> zeros(rank,
                           arith::ConstantIndexOp::create(rewriter, loc, 0));
  SmallVector<Value> ones(rank,
                          arith::ConstantIndexOp::create(rewriter, loc, 1));
  SmallVector<Value> sizes;
  for (int64_t dimension : llvm::seq(rank))
    sizes.push_back(
        rewriter.createOrFold<memref::DimOp>(loc, source, dimension));
  scf::buildLoopNest(rewriter, loc, zeros, sizes, ones,
                     [&](OpBuilder &b, Location, ValueRange indices) {
                       Value value =
                           memref::LoadOp::create(b, loc, source, indices);
                       memref::StoreOp::create(b, loc, value, target, indices);
                     });
  rewriter.eraseOp(copy);
}

/// The subscripts of the element that is `count` after `start` in `memref`.
static SmallVector<Value> advance(OpBuilder &b, Location loc, Value memref,
                                  ValueRange start, Value count) {
  SmallVector<Value> subscripts(start);
  for (int64_t dimension : llvm::reverse(llvm::seq<int64_t>(start.size()))) {
    Value sum = arith::AddIOp::create(b, loc, start[dimension], count);
    Value size = b.createOrFold<memref::DimOp>(loc, memref, dimension);
    subscripts[dimension] = arith::RemUIOp::create(b, loc, sum, size);
    count = arith::DivUIOp::create(b, loc, sum, size);
  }
  return subscripts;
}

/// Copies at once, so that there is nothing to wait for.
static void expandDma(RewriterBase &rewriter, memref::DmaStartOp dma) {
  Value source = dma.getSrcMemRef(), target = dma.getDstMemRef();
  auto sourceType = cast<MemRefType>(source.getType());
  auto targetType = cast<MemRefType>(target.getType());
  if (dma.isStrided() || !sourceType.getLayout().isIdentity() ||
      !targetType.getLayout().isIdentity() ||
      sourceType.getElementType() != targetType.getElementType())
    return;
  Location loc = dma.getLoc();
  Value zero = arith::ConstantIndexOp::create(rewriter, loc, 0);
  Value one = arith::ConstantIndexOp::create(rewriter, loc, 1);
  scf::buildLoopNest(
      rewriter, loc, zero, dma.getNumElements(), one,
      [&](OpBuilder &b, Location, ValueRange count) {
        Value value = memref::LoadOp::create(
            b, loc, source,
            advance(b, loc, source, dma.getSrcIndices(), count.front()));
        memref::StoreOp::create(
            b, loc, value, target,
            advance(b, loc, target, dma.getDstIndices(), count.front()));
      });
  rewriter.eraseOp(dma);
}

/// LLVM has no atomic product, and no atomics on padded or 8-bit-float types.
static bool isNative(memref::AtomicRMWOp atomic) {
  Type type = atomic.getType();
  return atomic.getKind() != arith::AtomicRMWKind::mulf &&
         atomic.getKind() != arith::AtomicRMWKind::muli &&
         type.getIntOrFloatBitWidth() == 8 * getStorageBytes(type) &&
         (type.isInteger() || type.getIntOrFloatBitWidth() > 8);
}

static void expandAtomic(RewriterBase &rewriter, memref::AtomicRMWOp atomic) {
  if (isNative(atomic))
    return;
  Location loc = atomic.getLoc();
  auto generic = memref::GenericAtomicRMWOp::create(
      rewriter, loc, atomic.getMemref(), atomic.getIndices());
  rewriter.setInsertionPointToStart(generic.getBody());
  Value next = atomic.getValue();
  if (atomic.getKind() != arith::AtomicRMWKind::assign)
    next = arith::getReductionOp(atomic.getKind(), rewriter, loc,
                                 generic.getCurrentValue(), next);
  memref::AtomicYieldOp::create(rewriter, loc, next);
  rewriter.replaceOp(atomic, generic);
}

/// Upstream allocates only dense buffers, so view one with the strides of `op`.
template <typename Op>
static void flattenStridedAllocation(RewriterBase &rewriter, Op op) {
  MemRefType type = op.getType();
  if (type.getLayout().isIdentity() || !type.isStrided())
    return;
  auto [strides, offset] = type.getStridesAndOffset();
  auto isFixed = [](int64_t value) { return value >= 0; };
  if (!isFixed(offset) || !llvm::all_of(strides, isFixed))
    return;

  ImplicitLocOpBuilder b(op.getLoc(), op);
  auto index = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(b, value);
  };
  SmallVector<OpFoldResult> sizes = op.getMixedSizes();
  Value length = index(offset + 1);
  for (auto [size, stride] : llvm::zip(sizes, strides)) {
    Value extent = getValueOrCreateConstantIndexOp(b, b.getLoc(), size);
    Value last = b.createOrFold<arith::SubIOp>(
        b.createOrFold<arith::MaxSIOp>(extent, index(1)), index(1));
    length = b.createOrFold<arith::AddIOp>(
        length, b.createOrFold<arith::MulIOp>(last, index(stride)));
  }
  std::optional<int64_t> known = getConstantIntValue(length);
  auto flatType = MemRefType::get(
      known.value_or(ShapedType::kDynamic), type.getElementType(),
      MemRefLayoutAttrInterface(), type.getMemorySpace());
  Value flat =
      Op::create(b, flatType, known ? ValueRange() : ValueRange(length),
                 op.getAlignmentAttr());
  rewriter.replaceOp(op, memref::ReinterpretCastOp::create(
                             b, type, flat, b.getIndexAttr(offset), sizes,
                             getAsIndexOpFoldResult(b.getContext(), strides)));
}

/// Upstream crashes on a dimension that expands to two of run-time size.
static void expandReshape(RewriterBase &rewriter, memref::ExpandShapeOp op) {
  MemRefType type = op.getResultType();
  SmallVector<ReassociationIndices> groups = op.getReassociationIndices();
  if (llvm::all_of(groups, [&](const ReassociationIndices &group) {
        return llvm::count_if(
                   type.getShape().slice(group.front(), group.size()),
                   ShapedType::isDynamic) < 2;
      }))
    return;

  ImplicitLocOpBuilder b(op.getLoc(), op);
  auto preferStatic = [&](int64_t known, Value value) -> OpFoldResult {
    if (ShapedType::isStatic(known))
      return b.getIndexAttr(known);
    return value;
  };
  auto source = memref::ExtractStridedMetadataOp::create(b, op.getSrc());
  auto [staticStrides, staticOffset] = type.getStridesAndOffset();
  SmallVector<OpFoldResult> sizes(type.getRank()), strides(type.getRank());
  SmallVector<Value> extents =
      getValueOrCreateConstantIndexOp(b, b.getLoc(), op.getMixedOutputShape());
  for (auto [number, group] : llvm::enumerate(groups)) {
    Value stride = source.getStrides()[number];
    for (int64_t k : llvm::reverse(group)) {
      sizes[k] = preferStatic(type.getDimSize(k), extents[k]);
      strides[k] = preferStatic(staticStrides[k], stride);
      stride = arith::MulIOp::create(b, stride, extents[k]);
    }
  }
  rewriter.replaceOp(op, memref::ReinterpretCastOp::create(
                             b, type, source.getBaseBuffer(),
                             preferStatic(staticOffset, source.getOffset()),
                             sizes, strides));
}

void tileir::expandMemRefOps(RewriterBase &rewriter, Operation *root) {
  root->walk(
      [&](memref::AllocOp op) { flattenStridedAllocation(rewriter, op); });
  root->walk(
      [&](memref::AllocaOp op) { flattenStridedAllocation(rewriter, op); });
  root->walk([&](Operation *op) {
    rewriter.setInsertionPoint(op);
    if (auto copy = dyn_cast<memref::CopyOp>(op))
      expandStridedCopy(rewriter, copy);
    else if (auto atomic = dyn_cast<memref::AtomicRMWOp>(op))
      expandAtomic(rewriter, atomic);
    else if (auto reshape = dyn_cast<memref::ExpandShapeOp>(op))
      expandReshape(rewriter, reshape);
    else if (auto dma = dyn_cast<memref::DmaStartOp>(op))
      expandDma(rewriter, dma);
    else if (isa<memref::DmaWaitOp>(op))
      rewriter.eraseOp(op);
    else if (auto alloc = dyn_cast<memref::AllocOp>(op))
      requireValidSizes(rewriter, op->getLoc(), alloc.getType(),
                        alloc.getDynamicSizes());
  });
}

namespace {
struct ExpandMemRefOpsPass
    : tileir::impl::ExpandMemRefOpsPassBase<ExpandMemRefOpsPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    expandMemRefOps(rewriter, getOperation());
  }
};
} // namespace
