//===- WindowAccess.cpp - A thread's part of a window ---------------------===//

#include "WindowAccess.h"

#include "TileIR/Analysis/Domain.h"
#include "TileIR/Dialect/Layout/ExprBuilder.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tileir;
using arith::CmpIPredicate;
using NVVM::NVVMMemorySpace;

static Value toPointer(ImplicitLocOpBuilder &b, Value memref,
                       NVVMMemorySpace space) {
  Value address = arith::IndexCastOp::create(
      b, b.getI64Type(),
      memref::ExtractAlignedPointerAsIndexOp::create(b, memref));
  return LLVM::IntToPtrOp::create(
      b, b.getType<LLVM::LLVMPointerType>(llvm::to_underlying(space)), address);
}

static Value advance(ImplicitLocOpBuilder &b, Value pointer, int64_t bytes,
                     Value count) {
  return b.createOrFold<LLVM::GEPOp>(pointer.getType(),
                                     b.getIntegerType(8 * bytes), pointer,
                                     ValueRange(count));
}

Value tileir::getPoolPointer(ImplicitLocOpBuilder &b, Value buffer) {
  auto place = buffer.getDefiningOp<PlaceOp>();
  if (!place)
    return toPointer(b, buffer, NVVMMemorySpace::Shared);
  return advance(
      b, getPoolPointer(b, place.getSource()), 1,
      b.createOrFold<arith::IndexCastOp>(b.getI32Type(), place.getOffset()));
}

WindowAccess::WindowAccess(ThreadBuilder &b, Operation *op,
                           const Window &window,
                           const Distribution &distribution)
    : b(b), window(window), steps(Steps::of(window)) {
  for (int64_t dimension : llvm::seq(window.getType().getRank())) {
    Dimension &own = dimensions.emplace_back();
    own.bits = getBitsAlong(window, dimension);
    own.ownCoordinate = b.getCoordinate(distribution, own.bits);
    findBounds(op, own, dimension);
  }
  if (steps)
    findStart(distribution);
}

void WindowAccess::findBounds(Operation *op, Dimension &own,
                              int64_t dimension) {
  IndexExpr first = IndexExpr::of(window.starts[dimension]);
  int64_t extent = getExtentAlong(window, dimension);
  // Clamped to the window, a bound fits in 32 bits.
  auto toCoordinate = [&](const IndexExpr &subscript) -> Value {
    IndexExpr inside =
        IndexExpr::min(IndexExpr::max(subscript - first, 0), extent);
    return b.createOrFold<arith::SubIOp>(
        b.createOrFold<arith::IndexCastOp>(b.getI32Type(),
                                           inside.materialize(b, b.getLoc())),
        own.ownCoordinate);
  };
  if (first.getConstant() ? first.getOffset() < 0
                          : !getProverAt(op).provesAtMost(0, first))
    own.low = toCoordinate(0);
  for (const IndexExpr &bound : getReachedBounds(op, window, dimension)) {
    Value high = toCoordinate(bound);
    own.high = own.high ? arith::MinSIOp::create(b, own.high, high) : high;
  }
}

/// Offsets in shared memory fit in 32 bits.
Value WindowAccess::toOffset(Value index) {
  return b.createOrFold<arith::IndexCastOp>(
      b.getIntegerType(window.memref.getDefiningOp<PlaceOp>() ? 32 : 64),
      index);
}

void WindowAccess::findStart(const Distribution &distribution) {
  MemRefType type = window.getType();
  if (window.memref.getDefiningOp<PlaceOp>())
    array = getPoolPointer(b, window.memref);
  else
    array =
        toPointer(b, window.memref,
                  isInGlobalMemory(window.memref) ? NVVMMemorySpace::Global
                                                  : NVVMMemorySpace::Generic);
  auto add = [&](Value term) {
    start = b.createOrFold<arith::AddIOp>(start, term);
  };
  if (auto attr = layout::MemoryAttr::of(type)) {
    layout::ExprBuilder exprs(b, b.getLoc());
    layout::Place place = llvm::cantFail(layout::apply(
        canonicalize(attr.getShapedLayout()).withoutSwizzle(),
        exprs.addIndices(window.starts, type.getShape()), type.getShape()));
    start = toOffset(exprs.materialize(place[layout::axes::m]));
  } else {
    auto fields = memref::ExtractStridedMetadataOp::create(b, window.memref);
    auto getIndex = [&](OpFoldResult number) {
      return toOffset(IndexExpr::of(number).materialize(b, b.getLoc()));
    };
    start = getIndex(fields.getConstifiedMixedOffset());
    for (auto [own, first, mixed, known] : llvm::zip(
             dimensions, window.starts, fields.getConstifiedMixedStrides(),
             type.getStridesAndOffset().first)) {
      Value stride = getIndex(mixed), subscript = toOffset(first);
      if (ShapedType::isDynamic(known)) {
        own.stride = stride;
        subscript = b.createOrFold<arith::AddIOp>(
            subscript, b.createOrFold<arith::ExtUIOp>(stride.getType(),
                                                      own.ownCoordinate));
      }
      add(b.createOrFold<arith::MulIOp>(subscript, stride));
    }
  }
  llvm::replace(steps->ofBit, ShapedType::kDynamic, int64_t(0));
  add(b.weigh(distribution.threadBits, steps->ofBit, start.getType()));
}

Value WindowAccess::getPointer(int64_t index) {
  auto constant = [&](int64_t n) { return b.getInt(n, start.getType()); };
  int64_t offset = steps->getOffset(index);
  // Whole periods pass a swizzle unchanged, and become the access's immediate.
  layout::Swizzle swizzle = steps->swizzle.value_or(layout::Swizzle{});
  int64_t inPeriod = llvm::mod(offset, swizzle.getPeriod());
  Value &base = pointers[inPeriod];
  if (!base) {
    Value address = b.createOrFold<arith::AddIOp>(start, constant(inPeriod));
    if (swizzle.bits > 0) {
      Value field =
          arith::AndIOp::create(b, address, constant(swizzle.getSourceMask()));
      Value shift = constant(swizzle.shift);
      field = swizzle.outer ? arith::ShLIOp::create(b, field, shift).getResult()
                            : arith::ShRUIOp::create(b, field, shift);
      address = arith::XOrIOp::create(b, address, field);
    }
    base = advance(b, array, steps->elementBytes, address);
  }
  Value pointer = base;
  for (const Dimension &own : dimensions)
    if (own.stride)
      pointer =
          advance(b, pointer, steps->elementBytes,
                  b.createOrFold<arith::MulIOp>(
                      own.stride, constant(extractBits(index, own.bits))));
  return advance(b, pointer, steps->elementBytes, constant(offset - inPeriod));
}

bool WindowAccess::isMasked() const {
  return llvm::any_of(dimensions,
                      [](const Dimension &own) { return own.low || own.high; });
}

Value WindowAccess::getMask(int64_t index) {
  Value all;
  for (auto [dimension, own] : llvm::enumerate(dimensions)) {
    int64_t coordinate = extractBits(index, own.bits);
    Value &mask = masks[{dimension, coordinate}];
    auto compare = [&](CmpIPredicate predicate, Value bound) -> Value {
      return bound ? arith::CmpIOp::create(b, predicate, bound,
                                           b.getInt(coordinate))
                   : Value();
    };
    if (!mask) {
      Value fromLow = compare(CmpIPredicate::sle, own.low);
      mask = b.both(fromLow, compare(CmpIPredicate::sgt, own.high));
    }
    all = b.both(all, mask);
  }
  return all;
}

SmallVector<Value> WindowAccess::getSubscripts(int64_t index) {
  SmallVector<Value> subscripts;
  for (auto [own, first] : llvm::zip(dimensions, window.starts)) {
    Value coordinate = b.createOrFold<arith::AddIOp>(
        own.ownCoordinate, b.getInt(extractBits(index, own.bits)));
    subscripts.push_back(b.createOrFold<arith::AddIOp>(
        first,
        b.createOrFold<arith::IndexCastOp>(b.getIndexType(), coordinate)));
  }
  return subscripts;
}
