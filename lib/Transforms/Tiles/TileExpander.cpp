//===- TileExpander.cpp - Writing tile ops as loops -----------------------===//

#include "TileExpander.h"

#include "TileIR/Transforms/LoopUtils.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tileir;
using Kind = vector::CombiningKind;

static Value buildIndex(ImplicitLocOpBuilder &b, const IndexExpr &expr) {
  return expr.materialize(b, b.getLoc());
}

/// Moves `b` into a new nest over `shape`, and returns its variables.
static SmallVector<Value> enterLoops(ImplicitLocOpBuilder &b,
                                     ArrayRef<int64_t> shape) {
  SmallVector<Value> indices = llvm::map_to_vector(shape, [&](int64_t extent) {
    return buildIndex(b, extent == 1 ? 0 : extent);
  });
  for (auto [extent, index] : llvm::zip(shape, indices)) {
    if (extent == 1)
      continue;
    auto loop = ForOp::create(b, index);
    b.setInsertionPointToStart(loop.getBody());
    index = loop.getInductionVar();
  }
  return indices;
}

static void enterIf(ImplicitLocOpBuilder &b, Value condition) {
  b.setInsertionPointToStart(scf::IfOp::create(b, condition).thenBlock());
}

static Value buildFill(ImplicitLocOpBuilder &b, Value fill, Value tile) {
  if (fill)
    return fill;
  return arith::ConstantOp::create(b, b.getZeroAttr(getElementTypeOf(tile)));
}

static Value combine(ImplicitLocOpBuilder &b, Kind kind, Value total,
                     Value element) {
  return vector::makeArithReduction(
      b, b.getLoc(), kind, total, element,
      b.getAttr<arith::FastMathFlagsAttr>(arith::FastMathFlags::reassoc));
}

//===----------------------------------------------------------------------===//
// Temporaries
//===----------------------------------------------------------------------===//

ImplicitLocOpBuilder TileExpander::getBuilderAt(Operation *op) {
  rewriter.setInsertionPoint(op);
  return {op->getLoc(), rewriter};
}

Value TileExpander::allocate(Value tile, Operation *op) {
  return temporaries.emplace_back(createTemporary(
      rewriter, op, op, llvm::to_vector_of<IndexExpr>(getShapeOf(tile)),
      getElementTypeOf(tile)));
}

void TileExpander::finish() {
  for (Value buffer : temporaries) {
    Operation *last = buffer.getDefiningOp(), *dealloc = nullptr;
    for (Operation *user : buffer.getUsers()) {
      user = last->getBlock()->findAncestorOpInBlock(*user);
      if (isa<memref::DeallocOp>(user))
        dealloc = user;
      else if (last->isBeforeInBlock(user))
        last = user;
    }
    if (dealloc)
      rewriter.moveOpAfter(dealloc, last);
  }
}

void TileExpander::define(Builder &b, Value tile, ElementFn compute) {
  Value buffer = buffers[tile] = allocate(tile, tile.getDefiningOp());
  OpBuilder::InsertionGuard restore(b);
  Indices indices = enterLoops(b, getShapeOf(tile));
  memref::StoreOp::create(b, compute(b, indices), buffer, indices);
}

void TileExpander::copy(Builder &b, Value tile, Value buffer) {
  OpBuilder::InsertionGuard restore(b);
  Indices indices = enterLoops(b, getShapeOf(tile));
  memref::StoreOp::create(b, read(b, tile, indices), buffer, indices);
}

Value TileExpander::read(Builder &b, Value tile, ValueRange indices) {
  if (auto splat = tile.getDefiningOp<SplatOp>())
    return splat.getValue();
  Indices own = indices;
  for (auto [index, extent] : llvm::zip(own, getShapeOf(tile)))
    if (extent == 1)
      index = buildIndex(b, 0);
  auto iota = tile.getDefiningOp<IotaOp>();
  if (!iota)
    return memref::LoadOp::create(b, isTile(tile) ? buffers.at(tile) : tile,
                                  own);
  Value position = own[iota.getDimension()];
  Type type = getElementTypeOf(tile);
  return type.isIndex() ? position
                        : arith::IndexCastOp::create(b, type, position);
}

//===----------------------------------------------------------------------===//
// Relays
//===----------------------------------------------------------------------===//

void TileExpander::enter(Operation *op) {
  for (const Relay &relay : getTileRelays(op)) {
    Value buffer = allocate(relay.values.front(), op);
    for (Value value : relay.values)
      buffers[value] = buffer;
    Builder b = getBuilderAt(op);
    if (relay.sources.front()->getOwner() == op)
      copy(b, relay.sources.front()->get(), buffer);
  }
}

void TileExpander::leave(Operation *op) {
  SmallVector<std::tuple<Operation *, Value, Value>> copies;
  for (const Relay &relay : getTileRelays(op)) {
    for (OpOperand *source : relay.sources) {
      Operation *yield = source->getOwner();
      Value tile = source->get();
      if (yield == op || llvm::is_contained(relay.values, tile))
        continue;
      // Carried tiles may change places.
      if (isa<BlockArgument>(tile) &&
          tile.getParentBlock() == yield->getBlock()) {
        Value spare = allocate(tile, yield);
        Builder b = getBuilderAt(yield);
        copy(b, tile, spare);
        tile = spare;
      }
      copies.emplace_back(yield, tile, buffers.at(relay.values.front()));
    }
  }
  for (auto [yield, tile, buffer] : copies) {
    Builder b = getBuilderAt(yield);
    copy(b, tile, buffer);
  }
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

TileExpander::Indices TileExpander::enterWindow(Builder &b,
                                                const Window &window,
                                                ValueRange indices) {
  Indices subscripts;
  for (auto [dimension, start] : llvm::enumerate(window.starts)) {
    size_t k = llvm::find(window.along, dimension) - window.along.begin();
    Value subscript = start;
    Value end = b.createOrFold<memref::DimOp>(window.memref, dimension);
    if (k < indices.size())
      subscript = b.createOrFold<arith::AddIOp>(start, indices[k]);
    // Clamped, so that guards can compute with it.
    if (k < window.ends.size())
      end = b.createOrFold<arith::MinSIOp>(
          end,
          b.createOrFold<arith::MaxSIOp>(window.ends[k], buildIndex(b, 0)));
    for (auto [low, high] :
         {std::pair(buildIndex(b, -1), subscript), std::pair(subscript, end)})
      b.setInsertionPointToStart(GuardOp::create(b, low, high).getBody());
    subscripts.push_back(subscript);
  }
  if (window.mask)
    enterIf(b, read(b, window.mask, indices));
  return subscripts;
}

Value TileExpander::load(Builder &b, const Window &window, Value like,
                         Value fill) {
  Value buffer = allocate(like, &*b.getInsertionPoint());
  OpBuilder::InsertionGuard restore(b);
  Indices indices = enterLoops(b, window.shape);
  memref::StoreOp::create(b, buildFill(b, fill, like), buffer, indices);
  Indices subscripts = enterWindow(b, window, indices);
  memref::StoreOp::create(
      b, memref::LoadOp::create(b, window.memref, subscripts), buffer, indices);
  return buffer;
}

static bool mayRunInThreads(Operation *op) {
  return !op->getParentOfType<func::FuncOp>() ||
         !llvm::all_of(getEnclosingLoops(op),
                       [](ForOp loop) { return loop.isOrdered(); });
}

void TileExpander::expandWrite(Builder &b, Operation *op, Value tile) {
  Window window = *Window::of(op);
  Indices indices = enterLoops(b, window.shape);
  Indices subscripts = enterWindow(b, window, indices);
  Value element = read(b, tile, indices);
  if (isa<AtomicAddOp>(op) && mayRunInThreads(op)) {
    memref::AtomicRMWOp::create(b,
                                isa<FloatType>(element.getType())
                                    ? arith::AtomicRMWKind::addf
                                    : arith::AtomicRMWKind::addi,
                                element, window.memref, subscripts);
    return;
  }
  if (isa<AtomicAddOp>(op))
    element =
        combine(b, Kind::ADD,
                memref::LoadOp::create(b, window.memref, subscripts), element);
  memref::StoreOp::create(b, element, window.memref, subscripts);
}

void TileExpander::expandGather(Builder &b, GatherOp op) {
  Value buffer = buffers[op] = allocate(op, op);
  Indices indices = enterLoops(b, getShapeOf(op)), subscripts;
  memref::StoreOp::create(b, buildFill(b, op.getFill(), op), buffer, indices);
  Value isRead = op.getMask() ? read(b, op.getMask(), indices)
                              : arith::ConstantIntOp::create(b, 1, 1);
  for (auto [dimension, tile] : llvm::enumerate(op.getIndices())) {
    Value subscript = subscripts.emplace_back(read(b, tile, indices));
    Value size = b.createOrFold<memref::DimOp>(op.getMemref(), dimension);
    isRead = b.createOrFold<arith::AndIOp>(
        arith::CmpIOp::create(b, arith::CmpIPredicate::ult, subscript, size),
        isRead);
  }
  enterIf(b, isRead);
  memref::StoreOp::create(b,
                          memref::LoadOp::create(b, op.getMemref(), subscripts),
                          buffer, indices);
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

void TileExpander::expandReduce(Builder &b, ReduceOp op) {
  Kind kind = op.getKind();
  Type type = getElementTypeOf(op);
  define(b, op, [&](Builder &b, ValueRange indices) -> Value {
    // Taking an element twice changes nothing, and narrow floats may lack the
    // infinities to start from.
    if (kind != Kind::ADD && kind != Kind::MUL && kind != Kind::XOR)
      return read(b, op.getSource(), indices);
    if (kind == Kind::MUL)
      return arith::ConstantOp::create(b, b.getOneAttr(type));
    return arith::ConstantOp::create(b, isa<FloatType>(type)
                                            ? b.getFloatAttr(type, -0.0)
                                            : b.getZeroAttr(type));
  });
  Indices indices = enterLoops(b, getShapeOf(op.getSource()));
  auto total = read(b, op, indices).getDefiningOp<memref::LoadOp>();
  memref::StoreOp::create(
      b, combine(b, kind, total, read(b, op.getSource(), indices)),
      total.getMemref(), total.getIndices());
}

void TileExpander::expandDot(Builder &b, DotOp op) {
  Value buffer = buffers[op] = allocate(op, op);
  copy(b, op.getSum(), buffer);
  Indices at = enterLoops(b, getShapeOf(op));
  Value k = enterLoops(b, op.getDepth()).front();
  auto readFactor = [&](Value matrix, Value row, Value column, bool swap) {
    Value element =
        read(b, matrix, swap ? Indices{column, row} : Indices{row, column});
    return op.getTf32() ? roundToTf32(b, element) : element;
  };
  Value lhs = readFactor(op.getLhs(), at[0], k, op.getLhsTransposed());
  Value rhs = readFactor(op.getRhs(), k, at[1], op.getRhsTransposed());
  memref::StoreOp::create(b, addProduct(b, read(b, op, at), lhs, rhs), buffer,
                          at);
}

/// The subscripts in its source of an element of an op that only moves them.
static SmallVector<Value> findInSource(ImplicitLocOpBuilder &b, Operation *op,
                                       ValueRange indices) {
  SmallVector<Value> found = indices;
  if (auto transpose = dyn_cast<TransposeOp>(op))
    for (auto [index, from] : llvm::zip(indices, transpose.getPermutation()))
      found[from] = index;
  if (auto extract = dyn_cast<ExtractOp>(op))
    for (auto [index, offset] : llvm::zip(found, extract.getOffsets()))
      index = buildIndex(b, IndexExpr::of(index) + offset);
  if (auto cast = dyn_cast<ShapeCastOp>(op)) {
    IndexExpr position;
    for (auto [index, extent] : llvm::zip(indices, getShapeOf(cast)))
      position = position * extent + IndexExpr::of(index);
    ArrayRef<int64_t> shape = getShapeOf(cast.getSource());
    found.clear();
    for (auto [extent, stride] : llvm::zip(shape, computeStrides(shape)))
      found.push_back(buildIndex(b, position.floorDiv(stride).mod(extent)));
  }
  return found;
}

void TileExpander::expand(Operation *any) {
  Builder b = getBuilderAt(any);
  TypeSwitch<Operation *>(any)
      .Case<SplatOp, IotaOp>([](auto) { /* Their readers compute them. */ })
      .Case([&](LoadOp op) {
        Value buffer = load(b, *Window::of(op), op, op.getFill());
        buffers[op] = buffer;
      })
      .Case([&](CopyOp op) {
        Value target = op.getTarget();
        copy(b, load(b, *Window::of(op), target, {}), target);
      })
      .Case<StoreOp, AtomicAddOp>(
          [&](auto op) { expandWrite(b, op, op.getValue()); })
      .Case([&](GatherOp op) { expandGather(b, op); })
      .Case([&](ReduceOp op) { expandReduce(b, op); })
      .Case([&](DotOp op) { expandDot(b, op); })
      .Case([&](MapOp op) {
        define(b, op, [&](Builder &b, ValueRange indices) {
          return op.buildElement(
              b, llvm::map_to_vector(op.getInputs(), [&](Value input) {
                return read(b, input, indices);
              }));
        });
      })
      .Case<BroadcastOp, TransposeOp, ShapeCastOp, ExtractOp, ConvertOp>(
          [&](auto op) {
            define(b, op, [&](Builder &b, ValueRange indices) {
              return read(b, op.getSource(), findInSource(b, op, indices));
            });
          });
}
