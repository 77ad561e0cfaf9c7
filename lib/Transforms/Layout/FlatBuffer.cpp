//===- FlatBuffer.cpp - The array behind a laid-out memref ----------------===//

#include "FlatBuffer.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::tileir;
using layout::Expr;
using layout::ExprBuilder;
using layout::MemoryAttr;

FailureOr<MemRefType> tileir::getFlatType(MemRefType type, Location loc) {
  MemoryAttr attr = MemoryAttr::of(type);
  Type element = type.getElementType(), word = attr.getWordType(element);
  if (word != element && !layout::getPackableBits(element))
    return emitError(loc) << "cannot pack elements of type " << element
                          << ", whose width is not a power of two";
  if (!attr.getOffset().isConstant())
    return MemRefType::get(
        ShapedType::kDynamic, word,
        StridedLayoutAttr::get(type.getContext(), ShapedType::kDynamic, 1),
        type.getMemorySpace());

  int64_t size = llvm::cantFail(span(attr.getShapedLayout()));
  if (word != element) {
    if (llvm::MulOverflow<int64_t>(size, element.getIntOrFloatBitWidth(), size))
      return emitError(loc) << type << " is too large";
    size = llvm::divideCeil(size, word.getIntOrFloatBitWidth());
  }
  return MemRefType::get(size, word, AffineMap(), type.getMemorySpace());
}

static Value castWords(OpBuilder &builder, Location loc, Value words,
                       MemRefType type, OpFoldResult offset,
                       OpFoldResult size) {
  return memref::ReinterpretCastOp::create(
      builder, loc, type, words, offset, ArrayRef(size),
      ArrayRef<OpFoldResult>(builder.getIndexAttr(1)));
}

FlatBuffer FlatBuffer::unpack(OpBuilder &builder, MemRefType type,
                              Value value) {
  if (MemoryAttr::of(type).getOffset().isConstant())
    return {type, value};
  Location loc = value.getLoc();
  auto fields = memref::ExtractStridedMetadataOp::create(builder, loc, value);
  MemRefType whole =
      MemRefType::Builder(cast<MemRefType>(value.getType())).setLayout({});
  return {type,
          castWords(builder, loc, fields.getBaseBuffer(), whole,
                    builder.getIndexAttr(0), fields.getSizes().front()),
          fields.getOffset()};
}

Value FlatBuffer::pack(OpBuilder &builder, Location loc,
                       MemRefType flatType) const {
  if (words.getType() == flatType)
    return words;
  if (offset)
    return castWords(builder, loc, words, flatType, offset,
                     builder.createOrFold<memref::DimOp>(loc, words, 0));
  return castWords(builder, loc, words, flatType, builder.getIndexAttr(0),
                   builder.getIndexAttr(flatType.getDimSize(0)));
}

Value FlatBuffer::getStridedView(OpBuilder &builder, Location loc) const {
  SmallVector<int64_t> strides;
  int64_t staticStart;
  if (!isDirect() || failed(type.getStridesAndOffset(strides, staticStart)))
    return nullptr;
  OpFoldResult start = builder.getIndexAttr(staticStart);
  if (offset) {
    ExprBuilder exprs(builder, loc);
    exprs.define(MemoryAttr::kOffsetName, offset);
    start = exprs.materialize(getAttr().getOffset());
  }
  MLIRContext *context = builder.getContext();
  MemRefType strided = MemRefType::Builder(type).setLayout(
      StridedLayoutAttr::get(context, staticStart, strides));
  return memref::ReinterpretCastOp::create(
      builder, loc, strided, words, start,
      getAsIndexOpFoldResult(context, type.getShape()),
      getAsIndexOpFoldResult(context, strides));
}

Expr FlatBuffer::getAddress(ExprBuilder &exprs, ArrayRef<Expr> coordinates,
                            const Expr &further) const {
  exprs.define(MemoryAttr::kOffsetName, offset);
  layout::Layout shaped = getAttr().getShapedLayout();
  layout::Place place = llvm::cantFail(
      layout::apply(shaped.withoutSwizzle(), coordinates, type.getShape()));
  return (place[layout::axes::m] + further)
      .swizzled(shaped.getSwizzle().value_or(layout::Swizzle{}));
}

//===----------------------------------------------------------------------===//
// Elements that are not words
//===----------------------------------------------------------------------===//

namespace {
/// Arithmetic on the bits of elements and words.
struct BitBuilder {
  OpBuilder &builder;
  Location loc;

  template <typename Op, typename... Args>
  Value create(Args... args) {
    return builder.createOrFold<Op>(loc, args...);
  }
  Value getConstant(const APInt &bits) {
    return arith::ConstantIntOp::create(
        builder, loc, builder.getIntegerType(bits.getBitWidth()), bits);
  }
  Value bitcast(Value value, Type type) {
    return value.getType() == type ? value
                                   : create<arith::BitcastOp>(type, value);
  }
  /// The bits of `value`, cut or padded with zeros to `width`.
  Value resize(Value value, unsigned width) {
    unsigned own = value.getType().getIntOrFloatBitWidth();
    Value bits = bitcast(value, builder.getIntegerType(own));
    Type type = builder.getIntegerType(width);
    if (width == own)
      return bits;
    return width < own ? create<arith::TruncIOp>(type, bits)
                       : create<arith::ExtUIOp>(type, bits);
  }
};

/// Where in the array an element narrower than a word is.
struct Field {
  Value index;
  Value shift;
};
} // namespace

static Field findField(BitBuilder &bits, ExprBuilder &exprs,
                       const Expr &address, unsigned width,
                       unsigned wordWidth) {
  int64_t count = wordWidth / width;
  Value index = exprs.materialize(address.floorDiv(count));
  Value shift = exprs.materialize(address.mod(count) * width);
  return {index, bits.create<arith::IndexCastOp>(
                     bits.builder.getIntegerType(wordWidth), shift)};
}

Value FlatBuffer::load(OpBuilder &builder, Location loc, ExprBuilder &exprs,
                       const Expr &address) const {
  auto loadWord = [&](Value index) -> Value {
    return memref::LoadOp::create(builder, loc, words, index);
  };
  if (isDirect())
    return loadWord(exprs.materialize(address));

  BitBuilder bits = {builder, loc};
  unsigned width = type.getElementTypeBitWidth();
  unsigned wordWidth = getWordType().getIntOrFloatBitWidth();
  if (width < wordWidth) {
    auto [index, shift] = findField(bits, exprs, address, width, wordWidth);
    Value word = bits.resize(loadWord(index), wordWidth);
    return bits.bitcast(
        bits.resize(bits.create<arith::ShRUIOp>(word, shift), width),
        type.getElementType());
  }

  Value element;
  for (int64_t part = 0, count = width / wordWidth; part < count; ++part) {
    Value word = loadWord(exprs.materialize(address * count + part));
    Value shift = bits.getConstant(APInt(width, part * wordWidth));
    word = bits.create<arith::ShLIOp>(bits.resize(word, width), shift);
    element = element ? bits.create<arith::OrIOp>(element, word) : word;
  }
  return bits.bitcast(element, type.getElementType());
}

LogicalResult FlatBuffer::store(OpBuilder &builder, Location loc,
                                ExprBuilder &exprs, const Expr &address,
                                Value value, bool isShared) const {
  if (isDirect()) {
    memref::StoreOp::create(builder, loc, value, words,
                            exprs.materialize(address));
    return success();
  }

  BitBuilder bits = {builder, loc};
  Type wordType = getWordType();
  unsigned width = type.getElementTypeBitWidth();
  unsigned wordWidth = wordType.getIntOrFloatBitWidth();
  auto storeWord = [&](Value word, Value index) {
    word = bits.bitcast(bits.resize(word, wordWidth), wordType);
    memref::StoreOp::create(builder, loc, word, words, index);
  };
  if (width >= wordWidth) {
    Value element = bits.resize(value, width);
    for (int64_t part = 0, count = width / wordWidth; part < count; ++part) {
      Value index = exprs.materialize(address * count + part);
      Value shift = bits.getConstant(APInt(width, part * wordWidth));
      storeWord(bits.create<arith::ShRUIOp>(element, shift), index);
    }
    return success();
  }

  auto [index, shift] = findField(bits, exprs, address, width, wordWidth);
  Value field =
      bits.create<arith::ShLIOp>(bits.resize(value, wordWidth), shift);
  Value mask = bits.create<arith::ShLIOp>(
      bits.getConstant(APInt::getLowBitsSet(wordWidth, width)), shift);
  Value others = bits.create<arith::XOrIOp>(
      mask, bits.getConstant(APInt::getAllOnes(wordWidth)));
  if (!isShared) {
    Value word = bits.resize(memref::LoadOp::create(builder, loc, words, index),
                             wordWidth);
    storeWord(bits.create<arith::OrIOp>(
                  bits.create<arith::AndIOp>(word, others), field),
              index);
    return success();
  }
  if (!wordType.isSignlessInteger())
    return emitError(loc) << "threads cannot each write part of an element of "
                          << wordType << "; use integers as the storage";
  memref::AtomicRMWOp::create(builder, loc, arith::AtomicRMWKind::andi, others,
                              words, index);
  memref::AtomicRMWOp::create(builder, loc, arith::AtomicRMWKind::ori, field,
                              words, index);
  return success();
}
