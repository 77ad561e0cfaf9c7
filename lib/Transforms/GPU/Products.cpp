//===- Products.cpp - The instructions for a product ----------------------===//

#include "Products.h"

#include "TileIR/Layout/Hardware.h"
#include "TileIR/Transforms/Addressing.h"
#include "TileIR/Transforms/LoopUtils.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Remarks.h"

using namespace mlir;
using namespace mlir::tileir;

namespace {
/// A tile or a shared buffer, and which of its two dimensions is K.
struct Factor {
  Value value;
  int64_t depthDimension;
};

class ProductBuilder {
public:
  ProductBuilder(DotOp dot, const GpuTarget &target)
      : b(dot.getLoc(), dot), dot(dot), target(target),
        kernel(dot->getParentOfType<gpu::LaunchOp>()),
        threads(getWorkers(kernel)), shape(dot.getType().getShape()),
        depth(dot.getDepth()), type(dot.getFactorType()),
        bytes(getElementBytes(type)) {}

  Value build();

private:
  StringRef findObstacle(Type sumType);
  Value buildOnWarpgroups(Factor lhs, Factor rhs, Value sum);
  Value buildOnWarps(Factor lhs, Factor rhs, Value sum);
  Value buildOnLanes(Factor lhs, Factor rhs, Value sum);

  Distribution embed(StringRef fragment, ArrayRef<int64_t> fragmentShape,
                     ArrayRef<int64_t> tileShape, int64_t depthDimension = -1,
                     std::optional<int64_t> count = {});
  void dealWarps(Distribution &sums, int firstRow, int firstColumn,
                 bool rowsFirst);
  Value toOperand(Value tile, int64_t depthDimension, const Distribution &sums);
  Value convert(Value tile, const Distribution &distribution);
  Value getSlice(Factor factor, int64_t depthDimension, OpFoldResult start,
                 int64_t length);
  Factor toBuffer(Factor factor, bool isDepthMajor);

  ImplicitLocOpBuilder b;
  DotOp dot;
  const GpuTarget &target;
  gpu::LaunchOp kernel;
  int64_t threads;
  ArrayRef<int64_t> shape;
  int64_t depth;
  Type type;
  int64_t bytes;
};
} // namespace

//===----------------------------------------------------------------------===//
// Factors
//===----------------------------------------------------------------------===//

/// Whether the buffer keeps what `load` saw for as long as its result is used.
static bool staysUnchanged(LoadOp load) {
  return llvm::all_of(load.getMemref().getUsers(), [&](Operation *user) {
    return isa<LoadOp, DotOp, memref::LoadOp>(user) ||
           (isa<CopyOp, StoreOp>(user) &&
            user->getBlock() == load->getBlock() &&
            user->isBeforeInBlock(load));
  });
}

/// Looks through transposes, and through a load of a whole buffer.
static Factor findSource(Factor factor) {
  while (auto transpose = factor.value.getDefiningOp<TransposeOp>())
    factor = {transpose.getSource(),
              transpose.getPermutation()[factor.depthDimension]};
  auto load = factor.value.getDefiningOp<LoadOp>();
  if (load && isWholeSharedBuffer(*Window::of(load)) && staysUnchanged(load))
    factor.value = load.getMemref();
  if (!isTile(factor.value))
    useMatrixLayout(factor.value);
  return factor;
}

/// Some of the depth of `factor`, as a tile with K in `depthDimension`. Only a
/// buffer can have a `start` that is not constant.
Value ProductBuilder::getSlice(Factor factor, int64_t depthDimension,
                               OpFoldResult start, int64_t length) {
  SmallVector<int64_t> sliced(getShapeOf(factor.value));
  sliced[factor.depthDimension] = length;
  auto sliceType = FragType::get(sliced, type);
  Value slice;
  if (isTile(factor.value)) {
    SmallVector<int64_t> offsets(2, 0);
    offsets[factor.depthDimension] = *getConstantIntValue(start);
    slice = ExtractOp::create(b, sliceType, factor.value, offsets);
  } else {
    Window window = Window::getWhole(b, factor.value);
    window.starts[factor.depthDimension] =
        IndexExpr::of(start).materialize(b, b.getLoc());
    slice = LoadOp::create(b, sliceType, window);
  }
  if (dot.getTf32())
    slice = MapOp::create(b, sliced, slice,
                          [](ImplicitLocOpBuilder &b, ValueRange x) {
                            return roundToTf32(b, x[0]);
                          });
  if (factor.depthDimension != depthDimension)
    slice = TransposeOp::create(b, slice, {1, 0});
  return slice;
}

/// `factor` in a new shared buffer: as it lies, or with K along the rows.
Factor ProductBuilder::toBuffer(Factor factor, bool isDepthMajor) {
  Value tile = isTile(factor.value) ? factor.value : loadWhole(b, factor.value);
  if (isDepthMajor && factor.depthDimension == 0) {
    tile = TransposeOp::create(b, tile, {1, 0});
    // Each thread turns small blocks, so that it loads and stores whole words.
    if (!isTile(factor.value) && bytes == 1) {
      Bits order(llvm::drop_begin(getBitsOf(getShapeOf(tile), 1), 2));
      llvm::append_range(order, llvm::reverse(getBitsOf(getShapeOf(tile), 0)));
      tile = convert(tile, Distribution::deal(countBits(getShapeOf(tile)),
                                              order, threads));
    }
    factor.depthDimension = 1;
  }
  factor.value = createShared(b, getShapeOf(tile), type);
  StoreOp::create(b, tile, Window::getWhole(b, factor.value));
  useMatrixLayout(factor.value);
  return factor;
}

//===----------------------------------------------------------------------===//
// Layouts
//===----------------------------------------------------------------------===//

Value ProductBuilder::convert(Value tile, const Distribution &distribution) {
  return ConvertOp::create(
      b, distribution.toType(getShapeOf(tile), getElementTypeOf(tile)), tile);
}

/// The threads of a tile that is made of copies of an instruction's `fragment`.
/// That is given for 16-bit factors, and others fill the same words.
Distribution ProductBuilder::embed(StringRef fragment,
                                   ArrayRef<int64_t> fragmentShape,
                                   ArrayRef<int64_t> tileShape,
                                   int64_t depthDimension,
                                   std::optional<int64_t> count) {
  Bits positions = matchBits(fragmentShape, tileShape);
  if (depthDimension >= 0) {
    int lowest = getBitsOf(tileShape, depthDimension).front();
    for (auto [k, bit] :
         llvm::enumerate(getBitsOf(fragmentShape, depthDimension)))
      positions[bit] = lowest + k + 1 - llvm::Log2_64(bytes);
  }
  return Distribution::read(llvm::cantFail(layout::fragment(fragment, count)))
      ->move(positions, countBits(tileShape));
}

/// Gives the warps that `sums` leaves over the top bits of its rows and
/// columns, from those numbers on. Squarer parts load less for each product.
void ProductBuilder::dealWarps(Distribution &sums, int firstRow,
                               int firstColumn, bool rowsFirst) {
  Bits rows = getBitsOf(shape, 0), columns = getBitsOf(shape, 1);
  while (sums.threadBits.size() < llvm::Log2_64(threads)) {
    bool hasRows = int(rows.size()) > firstRow;
    bool hasColumns = int(columns.size()) > firstColumn;
    if (hasRows && (rowsFirst || !hasColumns || rows.size() >= columns.size()))
      sums.threadBits.push_back(rows.pop_back_val());
    else
      sums.threadBits.push_back(hasColumns ? columns.pop_back_val() : kNoBit);
  }
}

/// `tile` in the registers from which tensor cores take a factor.
Value ProductBuilder::toOperand(Value tile, int64_t depthDimension,
                                const Distribution &sums) {
  ArrayRef<int64_t> own = getShapeOf(tile);
  Distribution lanes = depthDimension == 1
                           ? embed("mma_m16n8k16_a", {16, 16}, own, 1)
                           : embed("mma_m16n8k16_b", {16, 8}, own, 0);
  // Warps that share rows of the result each need all of these rows.
  SmallVector<int64_t> line(shape);
  line[depthDimension] = 1;
  Distribution operand = sums.resize(shape, line).resize(line, own);
  llvm::copy(lanes.threadBits, operand.threadBits.begin());
  return convert(tile, operand);
}

//===----------------------------------------------------------------------===//
// The three ways
//===----------------------------------------------------------------------===//

Value ProductBuilder::buildOnWarpgroups(Factor lhs, Factor rhs, Value sum) {
  Distribution sums = embed("wgmma_acc", {64, 8}, shape, -1, 8);
  dealWarps(sums, /*firstRow=*/6, /*firstColumn=*/6, /*rowsFirst=*/true);
  // The instruction can transpose only elements of 16 bits.
  auto isReadable = [&](Factor factor) {
    return !isTile(factor.value) && getSwizzleBytes(factor.value) > 0 &&
           (factor.depthDimension == 1 || bytes == 2);
  };
  if (!isReadable(lhs))
    lhs = {toOperand(getSlice(lhs, 1, b.getIndexAttr(0), depth), 1, sums), 1};
  if (!isReadable(rhs))
    rhs = toBuffer(rhs, bytes != 2 || shape[1] * bytes < kDepthBytes);
  sum = convert(sum, sums);
  return DotOp::create(b, lhs.value, rhs.value, sum, lhs.depthDimension == 0,
                       rhs.depthDimension == 1);
}

Value ProductBuilder::buildOnWarps(Factor lhs, Factor rhs, Value sum) {
  // A warp that has whole rows can reduce them, and multiply them again.
  bool wantsRows = !collectOps<ReduceOp>(kernel).empty();
  Distribution sums = embed("mma_m16n8k16_c", {16, 8}, shape);
  dealWarps(sums, /*firstRow=*/4, /*firstColumn=*/3, wantsRows);
  sum = convert(sum, sums);
  int64_t step = kDepthBytes / bytes;
  for (int64_t k = 0; k < depth; k += step) {
    Value left = toOperand(getSlice(lhs, 1, b.getIndexAttr(k), step), 1, sums);
    Value right = toOperand(getSlice(rhs, 0, b.getIndexAttr(k), step), 0, sums);
    sum = DotOp::create(b, left, right, sum, false, false, dot.getTf32());
  }
  return sum;
}

/// Each thread has a small block of the result, and takes a few steps along K
/// at a time.
Value ProductBuilder::buildOnLanes(Factor lhs, Factor rhs, Value sum) {
  for (Factor *factor : {&lhs, &rhs})
    if (isTile(factor->value))
      *factor = toBuffer(*factor, /*isDepthMajor=*/false);
  // Lanes form 4x8. Where memory allows, each loads vectors of 4.
  Bits rows = getBitsOf(shape, 0), columns = getBitsOf(shape, 1);
  int firstRow = rows.size() >= 5 ? 2 : 0;
  int firstColumn = columns.size() >= 6 && rhs.depthDimension == 0 ? 2 : 0;
  Bits lanes(ArrayRef(columns).drop_front(firstColumn).take_front(3));
  llvm::append_range(lanes, ArrayRef(rows).drop_front(firstRow).take_front(2));
  Distribution sums =
      Distribution::deal(countBits(shape), lanes, 1 << kLaneBits);
  dealWarps(sums, firstRow + 2, firstColumn + 3, /*rowsFirst=*/false);

  int64_t step = std::min<int64_t>(depth, 4);
  auto loop = ForOp::create(b, arith::ConstantIndexOp::create(b, depth / step),
                            LoopKind::Serial, convert(sum, sums));
  OpBuilder::InsertionGuard restore(b);
  b.setInsertionPointToStart(loop.getBody());
  Value start = (IndexExpr::symbol(loop.getInductionVar()) * step)
                    .materialize(b, b.getLoc());
  Value left = getSlice(lhs, 1, start, step),
        right = getSlice(rhs, 0, start, step);
  Value total = loop.getRegionIterArgs().front();
  for (int64_t k : llvm::seq(step)) {
    Value column = ExtractOp::create(b, FragType::get({shape[0], 1}, type),
                                     left, ArrayRef<int64_t>{0, k});
    Value row = ExtractOp::create(b, FragType::get({1, shape[1]}, type), right,
                                  ArrayRef<int64_t>{k, 0});
    total = MapOp::create(b, shape, {total, column, row},
                          [](ImplicitLocOpBuilder &b, ValueRange x) {
                            return addProduct(b, x[0], x[1], x[2]);
                          });
    total.setType(loop.getResult(0).getType());
  }
  YieldOp::create(b, total);
  return loop.getResult(0);
}

//===----------------------------------------------------------------------===//
// Choosing
//===----------------------------------------------------------------------===//

static bool isFp8(Type type) {
  return isa<Float8E4M3FNType, Float8E5M2Type>(type);
}

/// Why tensor cores can't take the product; empty if they can.
StringRef ProductBuilder::findObstacle(Type sumType) {
  if (type.isF32() && !dot.getTf32())
    return "they take f32 only as tf32, which has to be asked for";
  if (!(type.isInteger(8) && sumType.isInteger(32)) &&
      !((type.isF16() || type.isBF16() || type.isF32() || isFp8(type)) &&
        sumType.isF32()))
    return "they have no instruction for these types";
  if (shape[0] < 16 || shape[1] < 8 || depth * bytes < kDepthBytes)
    return "the tiles are smaller than one instruction";
  return "";
}

Value ProductBuilder::build() {
  Factor lhs = findSource({dot.getLhs(), !dot.getLhsTransposed()});
  Factor rhs = findSource({dot.getRhs(), dot.getRhsTransposed()});
  Value sum = dot.getSum();
  Type sumType = getElementTypeOf(sum);
  if (sumType.isF16() || sumType.isBF16())
    sum = MapOp::create(b, shape, sum,
                        [](ImplicitLocOpBuilder &b, ValueRange x) -> Value {
                          return arith::ExtFOp::create(b, b.getF32Type(), x[0]);
                        });

  bool onWarpgroups = target.isHopper && threads >= 1 << kWarpgroupBits &&
                      shape[0] >= 64 && !type.isF32();
  StringRef obstacle = findObstacle(getElementTypeOf(sum));
  if (obstacle.empty() && isFp8(type) && !onWarpgroups)
    obstacle = "fp8 needs sm_90a, 4 warps and 64 rows";
  auto topic = remark::RemarkOpts::name("dot").category("tile-gpu");
  if (!obstacle.empty()) {
    remark::missed(dot.getLoc(), topic)
        << remark::reason("this product is not on tensor cores: {0}", obstacle);
    sum = buildOnLanes(lhs, rhs, sum);
  } else {
    remark::passed(dot.getLoc(), topic) << remark::reason(
        "this product uses {0}", onWarpgroups ? "wgmma" : "mma.sync");
    sum = onWarpgroups ? buildOnWarpgroups(lhs, rhs, sum)
                       : buildOnWarps(lhs, rhs, sum);
  }

  if (getElementTypeOf(sum) != sumType)
    sum = MapOp::create(b, shape, sum,
                        [&](ImplicitLocOpBuilder &b, ValueRange x) -> Value {
                          return arith::TruncFOp::create(b, sumType, x[0]);
                        });
  return ConvertOp::create(b, dot.getType(), sum);
}

void tileir::chooseProduct(RewriterBase &rewriter, DotOp dot,
                           const GpuTarget &target) {
  rewriter.replaceOp(dot, ProductBuilder(dot, target).build());
}
