//===- Copy.cpp - Copies between layouts ----------------------------------===//

#include "FlatBuffer.h"

#include "TileIR/Dialect/Tile/TileOps.h"
#include "TileIR/Layout/Hardware.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tileir;
using layout::CopyPlan;
using layout::Expr;
using layout::ExprBuilder;
using layout::Layout;
using layout::MemoryAttr;

static Type getWordType(const CopyOperand &operand) {
  return operand.buffer ? operand.buffer->getWordType()
                        : getElementTypeOrSelf(operand.ordinary.getType());
}

static Layout getLayout(const CopyOperand &operand, ArrayRef<int64_t> shape) {
  if (operand.buffer)
    return operand.buffer->getAttr().getShapedLayout();
  // A vector must stay inside one row of an ordinary memref, and needs a unit
  // stride there. These strides say just that.
  bool hasRuns =
      cast<MemRefType>(operand.ordinary.getType()).isLastDimUnitStride();
  int64_t columns = shape.back();
  int64_t rows = ShapedType::getNumElements(shape) / columns;
  return llvm::cantFail(
      Layout::get({{{rows, 2 * columns}, {columns, hasRuns ? 1 : 2}}}));
}

/// If both sides fill one range in one order, that order doesn't matter.
static void simplifyEqualLayouts(CopyOperand &source, CopyOperand &target) {
  if (!source.buffer || !target.buffer || source.buffer->offset)
    return;
  Layout common = canonicalize(source.buffer->getAttr().getShapedLayout());
  if (common != canonicalize(target.buffer->getAttr().getShapedLayout()) ||
      llvm::cantFail(span(common)) != common.getSize())
    return;
  for (FlatBuffer *buffer : {&*source.buffer, &*target.buffer}) {
    ArrayRef<int64_t> shape = buffer->type.getShape();
    buffer->type =
        MemRefType::Builder(buffer->type)
            .setLayout(MemoryAttr::get(buffer->type.getContext(), shape,
                                       llvm::cantFail(Layout::getDense(shape)),
                                       buffer->getAttr().getStorage()));
  }
}

/// Builds an empty loop, and moves the builder into it.
static Value enterLoop(OpBuilder &builder, Location loc, int64_t extent,
                       CopyLoops loops) {
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(builder, loc, value);
  };
  Value end = constant(extent);
  Block *body;
  if (loops == CopyLoops::Tile) {
    body = ForOp::create(builder, loc, end).getBody();
  } else {
    Value zero = constant(0), one = constant(1);
    body = scf::ForOp::create(builder, loc, zero, end, one).getBody();
  }
  builder.setInsertionPointToStart(body);
  return body->getArgument(0);
}

namespace {
/// Moves what is at `position` in the block that starts at `coordinates`.
struct Mover {
  OpBuilder &builder;
  Location loc;
  ExprBuilder &exprs;
  SmallVector<Expr> coordinates;
  Expr position;

  Expr getAddress(const CopyOperand &operand) {
    return operand.buffer->getAddress(exprs, coordinates, position);
  }
  SmallVector<Value> getSubscripts() {
    SmallVector<Expr> subscripts = coordinates;
    subscripts.back().add(position);
    return llvm::map_to_vector(
        subscripts, [&](const Expr &expr) { return exprs.materialize(expr); });
  }
  /// The memref and subscripts of the first of `words` that hold `width`
  /// elements.
  std::pair<Value, SmallVector<Value>> locate(const CopyOperand &operand,
                                              int64_t width, int64_t words) {
    if (!operand.buffer)
      return {operand.ordinary, getSubscripts()};
    Expr address = getAddress(operand);
    address = words < width ? address.floorDiv(width / words)
                            : address * (words / width);
    return {operand.buffer->words, {exprs.materialize(address)}};
  }

  void moveWords(const CopyOperand &source, const CopyOperand &target,
                 int64_t width, int64_t words) {
    auto [from, fromIndices] = locate(source, width, words);
    auto [to, toIndices] = locate(target, width, words);
    if (words == 1) {
      Value word = memref::LoadOp::create(builder, loc, from, fromIndices);
      memref::StoreOp::create(builder, loc, word, to, toIndices);
      return;
    }
    auto type = VectorType::get(words, getWordType(source));
    Value run = vector::LoadOp::create(builder, loc, type, from, fromIndices);
    vector::StoreOp::create(builder, loc, run, to, toIndices);
  }

  LogicalResult moveElement(const CopyOperand &source,
                            const CopyOperand &target, bool isShared) {
    Value element =
        source.buffer
            ? source.buffer->load(builder, loc, exprs, getAddress(source))
            : memref::LoadOp::create(builder, loc, source.ordinary,
                                     getSubscripts());
    if (target.buffer)
      return target.buffer->store(builder, loc, exprs, getAddress(target),
                                  element, isShared);
    memref::StoreOp::create(builder, loc, element, target.ordinary,
                            getSubscripts());
    return success();
  }
};
} // namespace

LogicalResult tileir::buildCopy(OpBuilder &builder, Location loc,
                                CopyOperand source, CopyOperand target,
                                CopyLoops loops, bool isShared) {
  MemRefType type = (source.buffer ? source : target).buffer->type;
  ArrayRef<int64_t> shape = type.getShape();
  for (CopyOperand *operand : {&source, &target})
    if (!operand->buffer && !isa<MemRefType>(operand->ordinary.getType()))
      return emitError(loc, "cannot copy between a laid-out memref and one of "
                            "unknown rank");
  if (type.getNumElements() > INT64_MAX / 2)
    return emitError(loc) << type << " is too large to copy";
  simplifyEqualLayouts(source, target);

  auto planFor = [&](int64_t bits) {
    return llvm::cantFail(
        planCopy(getLayout(source, shape), getLayout(target, shape), bits));
  };
  // Runs move as whole words, if both sides have the same ones.
  Type word = getWordType(source);
  std::optional<int64_t> bits = layout::getPackableBits(type.getElementType());
  CopyPlan plan = planFor(layout::kMaxVectorBits);
  int64_t words = 0;
  if (bits && *bits <= layout::kMaxVectorBits && word == getWordType(target)) {
    CopyPlan wide = planFor(*bits);
    words = wide.width * *bits / word.getIntOrFloatBitWidth();
    if (words > 0)
      plan = wide;
  }

  OpBuilder::InsertionGuard guard(builder);
  ExprBuilder exprs(builder, loc);
  auto loopTo = [&](int64_t extent) -> Expr {
    if (extent == 1)
      return 0;
    return exprs.addIndices(enterLoop(builder, loc, extent, loops), extent)[0];
  };
  // A loop for each dimension that a digit spans keeps divisions out.
  Expr index;
  SmallVector<int64_t> weights = computeSuffixProduct(shape);
  for (layout::Iter loop : plan.loops) {
    for (int64_t weight : weights) {
      int64_t inside = weight / loop.stride;
      if (weight % loop.stride == 0 && loop.extent % inside == 0)
        index.add(loopTo(std::exchange(loop.extent, inside) / inside), weight);
    }
    index.add(loopTo(loop.extent), loop.stride);
  }
  Mover mover = {builder, loc, exprs, layout::delinearize(index, shape),
                 loopTo(plan.blockLength / plan.width) * plan.width};
  if (words == 0)
    return mover.moveElement(source, target, isShared);
  mover.moveWords(source, target, plan.width, words);
  return success();
}

void tileir::clearHoles(OpBuilder &builder, Location loc,
                        const FlatBuffer &buffer, CopyLoops loops) {
  auto flat = cast<MemRefType>(buffer.words.getType());
  auto countBits = [&](MemRefType type) {
    return type.getNumElements() *
           (buffer.isDirect() ? 1 : type.getElementTypeBitWidth());
  };
  TypedAttr zero = builder.getZeroAttr(flat.getElementType());
  if (!zero || countBits(flat) == countBits(buffer.type))
    return;
  OpBuilder::InsertionGuard guard(builder);
  Value word = arith::ConstantOp::create(builder, loc, zero);
  Value index = enterLoop(builder, loc, flat.getNumElements(), loops);
  memref::StoreOp::create(builder, loc, word, buffer.words, index);
}
