//===- Exchange.cpp - Moving elements between warps -----------------------===//

#include "Exchange.h"
#include "Products.h"

#include "TileIR/Transforms/Addressing.h"
#include "TileIR/Transforms/LoopUtils.h"

using namespace mlir;
using namespace mlir::tileir;

/// Shared memory serves one row of its banks at a time.
static constexpr int64_t kBankRowBytes = 128;

/// Lets each warp reduce what it has, and then every thread the warps' results.
static void splitReduction(RewriterBase &rewriter, ReduceOp op,
                           int64_t threads) {
  Distribution source = Distribution::of(op.getSource(), threads);
  Bits kept = matchBits(getShapeOf(op.getSource()), op.getType().getShape());
  // With a dimension for each bit, any set of bits can be reduced.
  SmallVector<int64_t> all(source.numBits, 2), perWarp, last;
  for (int bit : llvm::reverse(llvm::seq(source.numBits))) {
    last.push_back(kept[bit] == kNoBit ? 1 : 2);
    perWarp.push_back(source.isWarpBit(bit) ? 2 : last.back());
  }
  if (perWarp == last)
    return;

  ImplicitLocOpBuilder b(op.getLoc(), op);
  Type type = op.getType().getElementType();
  Distribution result = source.resize(all, last);
  Value tile = ShapeCastOp::create(b, source.toType(all, type), op.getSource());
  tile = ReduceOp::create(b, source.resize(all, perWarp).toType(perWarp, type),
                          op.getKind(), tile);
  tile = ConvertOp::create(
      b, result.resize(last, perWarp).toType(perWarp, type), tile);
  tile = ReduceOp::create(b, result.toType(last, type), op.getKind(), tile);
  rewriter.replaceOp(op, ShapeCastOp::create(b, op.getType(), tile));
}

static void convertThroughMemory(RewriterBase &rewriter, ConvertOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Window whole =
      Window::getWhole(b, createShared(b, op.getType().getShape(),
                                       op.getType().getElementType()));
  StoreOp::create(b, op.getSource(), whole);
  rewriter.replaceOp(op, LoadOp::create(b, op.getType(), whole));
}

/// A layout that `writer` and `reader` both access in the widest vectors that
/// they have in common, and without bank conflicts. From the lowest, an address
/// has the bits of a vector, those of a bank, and the rest. The lanes that the
/// writer runs together get different banks. Any of the reader's that find no
/// room there come next, and are swizzled onto bits that only the writer's use.
static layout::Layout findConflictFree(const Distribution &writer,
                                       const Distribution &reader,
                                       int64_t bytes) {
  Bits order;
  auto take = [&](ArrayRef<int> bits, int64_t untilBytes) {
    for (int bit : bits)
      if (bit != kNoBit && !llvm::is_contained(order, bit) &&
          bytes << order.size() < untilBytes)
        order.push_back(bit);
  };
  auto without = [](ArrayRef<int> bits, ArrayRef<int> others) {
    return Bits(llvm::make_filter_range(
        bits, [&](int bit) { return !llvm::is_contained(others, bit); }));
  };
  Bits all = llvm::to_vector<16>(llvm::seq(writer.numBits));
  take(without(writer.getRegisterBits(), reader.threadBits), kMaxAccessBytes);
  take(writer.threadBits, kWordBytes);
  take(all, kWordBytes);

  int64_t vectorBits = order.size();
  int64_t bankBits = llvm::Log2_64(kBankRowBytes / (bytes << vectorBits));
  ArrayRef<int> writing = ArrayRef(writer.threadBits).take_front(bankBits);
  ArrayRef<int> reading = ArrayRef(reader.threadBits).take_front(bankBits);
  for (const Bits &bits :
       {without(writing, reading), Bits(writing), Bits(reading), all})
    take(bits, kBankRowBytes);
  int64_t rowBits = order.size();
  take(reading, INT64_MAX);
  int64_t swizzledBits = order.size() - rowBits;
  take(all, INT64_MAX);

  layout::Parts parts;
  for (int bit : llvm::reverse(all))
    parts.shard.push_back(
        {2, int64_t(1) << (llvm::find(order, bit) - order.begin())});
  if (swizzledBits > 0)
    parts.swizzle = layout::Swizzle{vectorBits, swizzledBits, bankBits};
  return canonicalize(llvm::cantFail(layout::Layout::get(parts)));
}

/// Whether lanes have the 8x8 matrices that `ldmatrix` and `stmatrix` move.
static bool holdsMatrices(Value tile, int64_t threads) {
  ArrayRef<int64_t> shape = getShapeOf(tile);
  if (shape.size() != 2 || getElementBytes(getElementTypeOf(tile)) != 2)
    return false;
  Bits lanes = Distribution::of(tile, threads).threadBits;
  Bits rows = getBitsOf(shape, 0), columns = getBitsOf(shape, 1);
  return rows.size() >= 3 && columns.size() >= 4 &&
         ArrayRef(lanes).take_front(kLaneBits) ==
             ArrayRef{columns[1], columns[2], rows[0], rows[1], rows[2]};
}

/// Whether one tile is matrices, and the other is too or has their whole rows.
static bool suitMatrixLayout(Value lhs, Value rhs, int64_t threads) {
  if (!holdsMatrices(lhs, threads))
    std::swap(lhs, rhs);
  return holdsMatrices(lhs, threads) &&
         (holdsMatrices(rhs, threads) ||
          ArrayRef<int>(Distribution::of(rhs, threads).getRegisterBits())
                  .take_front(3) == ArrayRef{0, 1, 2});
}

/// Goes by the first tile that is stored to all of `buffer`, and the first that
/// is loaded from all of it.
static void chooseLayout(Value buffer, int64_t threads) {
  Value stored, loaded;
  bool isTransposed = false;
  buffer.getParentBlock()->walk([&](Operation *op) {
    std::optional<Window> window = Window::of(op);
    if (!window || window->memref != buffer ||
        ShapedType::getNumElements(window->shape) !=
            window->getType().getNumElements() ||
        window->shape.size() != window->starts.size())
      return;
    if (isa<StoreOp>(op) && !stored && llvm::is_sorted(window->along))
      stored = op->getOperand(0);
    if (isa<LoadOp>(op) && !loaded) {
      loaded = op->getResult(0);
      isTransposed = !llvm::is_sorted(window->along);
    }
  });
  if (!stored || !loaded || isTransposed ||
      suitMatrixLayout(stored, loaded, threads))
    return useMatrixLayout(buffer);
  if (countBits(getShapeOf(buffer)) > 0)
    setLayout(buffer,
              findConflictFree(Distribution::of(stored, threads),
                               Distribution::of(loaded, threads),
                               getElementBytes(getElementTypeOf(buffer))));
}

void tileir::exchangeBetweenWarps(RewriterBase &rewriter,
                                  gpu::LaunchOp kernel) {
  int64_t threads = getWorkers(kernel);
  for (ReduceOp op : collectOps<ReduceOp>(kernel))
    splitReduction(rewriter, op, threads);
  // A chain of conversions is one.
  for (ConvertOp op : collectOps<ConvertOp>(kernel))
    if (auto earlier = op.getSource().getDefiningOp<ConvertOp>())
      op.getSourceMutable().assign(earlier.getSource());
  eraseDeadValues(rewriter, kernel);
  for (ConvertOp op : collectOps<ConvertOp>(kernel)) {
    Distribution from = Distribution::of(op.getSource(), threads);
    Distribution to = Distribution::of(op, threads);
    if (from == to)
      rewriter.replaceOp(op, op.getSource());
    else if (!convertsInWarps(from, to))
      convertThroughMemory(rewriter, op);
  }
  kernel.walk([&](Operation *op) {
    if (op->hasAttr(kSharedAttr) && takesAnyLayout(op->getResult(0)) &&
        llvm::any_of(op->getUsers(), llvm::IsaPred<StoreOp>) &&
        llvm::none_of(op->getUsers(), llvm::IsaPred<CopyOp, DotOp>))
      chooseLayout(op->getResult(0), threads);
  });
}
