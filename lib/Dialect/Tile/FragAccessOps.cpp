//===- FragAccessOps.cpp - Tiles in memory --------------------------------===//

#include "TileIR/Dialect/Tile/TileOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tileir;

static SmallVector<int64_t> getLastDimensions(int64_t count, int64_t rank) {
  return llvm::to_vector(llvm::seq(rank - count, rank));
}

template <typename Op>
static Window readWindow(Op op, Value tile, Value mask) {
  Window window = {op.getMemref(), op.getStarts()};
  llvm::append_range(window.shape, getShapeOf(tile));
  window.along = op.getAlong() ? llvm::to_vector(*op.getAlong())
                               : getLastDimensions(window.shape.size(),
                                                   window.getType().getRank());
  window.ends = op.getEnds();
  window.mask = mask;
  return window;
}

std::optional<Window> Window::of(Operation *op) {
  return TypeSwitch<Operation *, std::optional<Window>>(op)
      .Case([](LoadOp op) { return readWindow(op, op, op.getMask()); })
      .Case<StoreOp, AtomicAddOp>(
          [](auto op) { return readWindow(op, op.getValue(), op.getMask()); })
      .Case([](CopyOp op) { return readWindow(op, op.getTarget(), {}); })
      .Default(std::nullopt);
}

Window Window::getWhole(ImplicitLocOpBuilder &builder, Value buffer) {
  ArrayRef<int64_t> shape = getShapeOf(buffer);
  return {buffer,
          SmallVector<Value>(shape.size(),
                             arith::ConstantIndexOp::create(builder, 0)),
          llvm::to_vector(shape),
          getLastDimensions(shape.size(), shape.size())};
}

/// Null for the default.
static DenseI64ArrayAttr makeAlong(OpBuilder &builder, const Window &window) {
  if (window.along ==
      getLastDimensions(window.along.size(), window.starts.size()))
    return nullptr;
  return builder.getDenseI64ArrayAttr(window.along);
}

void LoadOp::build(OpBuilder &builder, OperationState &state, FragType type,
                   const Window &window, Value fill) {
  build(builder, state, type, window.memref, window.starts,
        makeAlong(builder, window), window.ends, window.mask, fill);
}

void StoreOp::build(OpBuilder &builder, OperationState &state, Value value,
                    const Window &window) {
  build(builder, state, value, window.memref, window.starts,
        makeAlong(builder, window), window.ends, window.mask);
}

void AtomicAddOp::build(OpBuilder &builder, OperationState &state, Value value,
                        const Window &window) {
  build(builder, state, value, window.memref, window.starts,
        makeAlong(builder, window), window.ends, window.mask);
}

void CopyOp::build(OpBuilder &builder, OperationState &state,
                   const Window &window, Value target) {
  build(builder, state, window.memref, window.starts,
        makeAlong(builder, window), window.ends, target);
}

//===----------------------------------------------------------------------===//
// Verifiers
//===----------------------------------------------------------------------===//

static LogicalResult verifyAccess(Operation *op, Value memref,
                                  size_t numSubscripts, Value tile,
                                  Value mask) {
  if (numSubscripts != getShapeOf(memref).size())
    return op->emitOpError() << "needs " << getShapeOf(memref).size()
                             << " subscripts, and has " << numSubscripts;
  if (getElementTypeOf(memref) != getElementTypeOf(tile))
    return op->emitOpError() << "has a memref of " << getElementTypeOf(memref)
                             << " and a tile of " << getElementTypeOf(tile);
  if (mask && (getShapeOf(mask) != getShapeOf(tile) ||
               !getElementTypeOf(mask).isInteger(1)))
    return op->emitOpError("needs a mask of i1 in the tile's shape");
  return success();
}

static LogicalResult verifyWindow(Operation *op, Value tile) {
  Window window = *Window::of(op);
  if (failed(verifyAccess(op, window.memref, window.starts.size(), tile,
                          window.mask)))
    return failure();
  if (window.along.size() != window.shape.size() ||
      llvm::any_of(window.along, [&](int64_t dimension) {
        return dimension < 0 || dimension >= window.getType().getRank() ||
               llvm::count(window.along, dimension) > 1;
      }))
    return op->emitOpError("needs a dimension of the memref for each of the "
                           "tile's, and none twice");
  if (!window.ends.empty() && window.ends.size() != window.shape.size())
    return op->emitOpError("needs an end for each dimension of the tile");
  return success();
}

LogicalResult LoadOp::verify() { return verifyWindow(*this, getResult()); }
LogicalResult StoreOp::verify() { return verifyWindow(*this, getValue()); }

LogicalResult AtomicAddOp::verify() {
  Type type = getElementTypeOf(getValue());
  if (type.isIndex() ||
      !llvm::is_contained({8U, 16U, 32U, 64U}, type.getIntOrFloatBitWidth()) ||
      type.isFloat(8))
    return emitOpError("adds integers of 8 to 64 bits, or floats of 16 to 64");
  return verifyWindow(*this, getValue());
}

LogicalResult CopyOp::verify() {
  if (failed(FragType::verify([&] { return emitOpError("copies a tile: "); },
                              getShapeOf(getTarget()),
                              getElementTypeOf(getTarget()), {})))
    return failure();
  return verifyWindow(*this, getTarget());
}

LogicalResult GatherOp::verify() {
  for (Value indices : getIndices())
    if (getShapeOf(indices) != getType().getShape() ||
        !getElementTypeOf(indices).isIndex())
      return emitOpError("needs subscripts of index in the result's shape");
  return verifyAccess(*this, getMemref(), getIndices().size(), getResult(),
                      getMask());
}

//===----------------------------------------------------------------------===//
// What the analyses see
//===----------------------------------------------------------------------===//

static SmallVector<IndexExpr> getStartsOf(Operation *op) {
  return llvm::map_to_vector(Window::of(op)->starts,
                             [](Value start) { return IndexExpr::of(start); });
}

static SmallVector<int64_t> getSpanOf(Operation *op) {
  Window window = *Window::of(op);
  SmallVector<int64_t> span(window.starts.size(), 1);
  for (auto [dimension, extent] : llvm::zip(window.along, window.shape))
    span[dimension] = extent;
  // A tile may be padded past what it accesses.
  for (auto [dimension, end] : llvm::zip(window.along, window.ends))
    for (const IndexExpr &length :
         (IndexExpr::of(end) - IndexExpr::of(window.starts[dimension]))
             .splitMinimum())
      span[dimension] = std::clamp<int64_t>(
          length.getConstant().value_or(INT64_MAX), 1, span[dimension]);
  return span;
}

#define DEFINE_WINDOW_ACCESS(Op)                                               \
  Value Op::getAccessedMemRef() { return getMemref(); }                        \
  SmallVector<IndexExpr> Op::getSubscripts() { return getStartsOf(*this); }    \
  SmallVector<int64_t> Op::getAccessShape() { return getSpanOf(*this); }

DEFINE_WINDOW_ACCESS(LoadOp)
DEFINE_WINDOW_ACCESS(StoreOp)
DEFINE_WINDOW_ACCESS(AtomicAddOp)

/// A copy within one buffer also writes outside its window.
Value CopyOp::getAccessedMemRef() {
  return getMemref() == getTarget() ? Value() : getMemref();
}
SmallVector<IndexExpr> CopyOp::getSubscripts() { return getStartsOf(*this); }
SmallVector<int64_t> CopyOp::getAccessShape() { return getSpanOf(*this); }
