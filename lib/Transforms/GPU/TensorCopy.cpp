//===- TensorCopy.cpp - Copies by the tensor memory accelerator -----------===//

#include "TensorCopy.h"

#include "TileIR/Transforms/LoopUtils.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tileir;

static constexpr int64_t kMaxBoxExtent = 256;
/// A box starts at a multiple of this, and of 8 rows under a swizzle.
static constexpr int64_t kBoxAlignment = 128;

std::optional<TensorCopy> TensorCopy::plan(Operation *access, Value buffer) {
  std::optional<int64_t> swizzleBytes = getSwizzleBytes(buffer);
  if (!access->hasAttr(kTensorMapAttr) || !swizzleBytes)
    return std::nullopt;
  TensorCopy copy;
  copy.window = *Window::of(access);
  copy.swizzleBytes = *swizzleBytes;
  copy.elementBytes = getElementBytes(getElementTypeOf(buffer));
  copy.columns = copy.window.shape.back();
  copy.rows = ShapedType::getNumElements(copy.window.shape) / copy.columns;
  copy.boxColumns = *swizzleBytes ? *swizzleBytes / copy.elementBytes
                                  : std::min(copy.columns, kMaxBoxExtent);
  bool hasLongRows = !*swizzleBytes && copy.columns > copy.boxColumns;
  copy.boxRows = hasLongRows ? 1 : std::min(copy.rows, kMaxBoxExtent);
  return copy;
}

void TensorCopy::shareAmong(int64_t blocks) {
  int64_t share = boxRows / blocks;
  if (boxRows % blocks != 0 || share % 8 != 0 ||
      share * boxColumns * elementBytes % kBoxAlignment != 0)
    return;
  sharers = blocks;
  boxRows = share;
}

void TensorCopy::describe(gpu::LaunchOp kernel) {
  ImplicitLocOpBuilder b(window.memref.getLoc(), kernel);
  Value source = window.memref;
  int64_t rank = window.getType().getRank();
  if (!window.ends.empty()) {
    SmallVector<OpFoldResult> sizes =
        memref::getMixedSizes(b, b.getLoc(), source);
    for (auto [dimension, end] : llvm::zip(window.along, window.ends))
      sizes[dimension] =
          IndexExpr::min(IndexExpr::of(sizes[dimension]), IndexExpr::of(end))
              .materialize(b, b.getLoc());
    source = memref::SubViewOp::create(
        b, source, SmallVector<OpFoldResult>(rank, b.getIndexAttr(0)), sizes,
        SmallVector<OpFoldResult>(rank, b.getIndexAttr(1)));
  }
  SmallVector<int64_t> box(rank, 1);
  box[window.along.front()] = boxRows;
  box.back() = boxColumns;
  descriptor = TensorMapOp::create(b, b.getType<TensorMapType>(), source, box,
                                   swizzleBytes);
}

void TensorCopy::visitBoxes(ImplicitLocOpBuilder &b, ValueRange starts,
                            Value buffer, BoxVisitor visit) const {
  auto constant = [&](int64_t n) { return getInt(b, n); };
  auto add = [&](Value x, Value y) {
    return b.createOrFold<arith::AddIOp>(x, y);
  };
  // A window that starts further out than this is outside all the same.
  constexpr int64_t reach = int64_t(3) << 29;
  SmallVector<Value> first = llvm::map_to_vector(starts, [&](Value start) {
    return b.createOrFold<arith::IndexCastOp>(
        b.getI32Type(),
        IndexExpr::min(IndexExpr::max(IndexExpr::of(start), -reach), reach)
            .materialize(b, b.getLoc()));
  });
  Value map = UnrealizedConversionCastOp::create(
                  b, b.getType<LLVM::LLVMPointerType>(), descriptor)
                  .getResult(0);
  Value base = getSharedPointer(b, buffer);
  Value ownRow = constant(0);
  if (isMulticast())
    ownRow = arith::MulIOp::create(
        b, NVVM::BlockInClusterIdXOp::create(b, b.getI32Type()),
        constant(boxRows));

  // A swizzled buffer holds each strip of columns whole, and any other each
  // row.
  int64_t rowStep = swizzleBytes ? boxColumns : columns;
  int64_t columnStep = swizzleBytes ? rows : 1;
  for (int64_t column = 0; column < columns; column += boxColumns) {
    for (int64_t top = 0; top < rows; top += boxRows * sharers) {
      Value row = add(ownRow, constant(top));
      SmallVector<Value> coordinates = first;
      coordinates[window.along.front()] = add(first[window.along.front()], row);
      coordinates.back() = add(coordinates.back(), constant(column));
      std::ranges::reverse(coordinates);
      Value offset = add(
          b.createOrFold<arith::MulIOp>(row, constant(rowStep * elementBytes)),
          constant(column * columnStep * elementBytes));
      visit(map,
            LLVM::GEPOp::create(b, base.getType(), b.getI8Type(), base,
                                ValueRange(offset)),
            coordinates);
    }
  }
}

void TensorCopy::load(ImplicitLocOpBuilder &b, ValueRange starts, Value buffer,
                      Value full) const {
  Type inCluster = b.getType<LLVM::LLVMPointerType>(
      llvm::to_underlying(NVVM::NVVMMemorySpace::SharedCluster));
  Value receivers;
  if (isMulticast())
    receivers = arith::ConstantIntOp::create(b, (1 << sharers) - 1, 16);
  visitBoxes(
      b, starts, buffer, [&](Value map, Value address, ValueRange coordinates) {
        NVVM::CpAsyncBulkTensorGlobalToSharedClusterOp::create(
            b, LLVM::AddrSpaceCastOp::create(b, inCluster, address), map,
            coordinates, full, ValueRange(), receivers,
            /*l2CacheHint=*/Value(), NVVM::TMALoadMode::TILE,
            /*isCTAOnly=*/false, /*group=*/nullptr, /*predicate=*/Value());
      });
}

void TensorCopy::store(ImplicitLocOpBuilder &b, ValueRange starts,
                       Value buffer) const {
  visitBoxes(b, starts, buffer,
             [&](Value map, Value address, ValueRange coordinates) {
               NVVM::CpAsyncBulkTensorSharedCTAToGlobalOp::create(
                   b, map, address, coordinates, /*l2CacheHint=*/Value(),
                   NVVM::TMAStoreMode::TILE, /*predicate=*/Value());
             });
  NVVM::CpAsyncBulkCommitGroupOp::create(b);
}
