//===- Products.cpp - Tiles of contractions -------------------------------===//

#include "GpuScheduler.h"

#include "TileIR/Analysis/Aliasing.h"

using namespace mlir;
using namespace mlir::tileir;

/// An unknown extent is more often long than short.
static constexpr int64_t kUnknownSide = 2048;
/// For barriers and alignment.
static constexpr int64_t kSpareSharedBytes = 2048;
/// A part of the depth is worth a block if it has this many steps.
static constexpr int64_t kMinStepsOfPart = 8;

/// One or more contractions in the same loops.
struct GpuScheduler::Product {
  SmallVector<ForOp> band, reducing;
  ForOp row, column;
  /// Null unless all are sums of products in an open order.
  ForOp depth;
  SmallVector<Access, 2> operands;
  /// For each element of a tile, in registers of 32 bits.
  int64_t accumulators = 0;
  int64_t factorBytes = 0;
  bool usesTensorCores = true;
};

//===----------------------------------------------------------------------===//
// Recognising
//===----------------------------------------------------------------------===//

/// Whether `second` has the independent loops of `first`, and takes from it
/// only the element that it is at itself.
static bool continuesElements(ForOp first, ForOp second) {
  SmallVector<ForOp> lhs = getParallelBand(first),
                     rhs = getParallelBand(second);
  if (lhs.empty() || !llvm::equal(lhs, rhs, [](ForOp one, ForOp other) {
        return IndexExpr::of(one.getExtent()) ==
               IndexExpr::of(other.getExtent());
      }))
    return false;
  bool takesAny = false;
  for (const Access &store : getOuterAccesses(first)) {
    for (Access load : getOuterAccesses(second)) {
      if (!store.isWrite || store.memref != load.memref)
        continue;
      for (IndexExpr &subscript : *load.subscripts)
        for (auto [to, from] : llvm::zip(lhs, rhs))
          subscript = subscript.substitute(
              from.getInductionVar(), IndexExpr::symbol(to.getInductionVar()));
      if (!load.hasSameAddress(store) || !isPlainTemporary(store.memref))
        return false;
      takesAny = true;
    }
  }
  return takesAny;
}

/// The one nest in the body of `band`, or null.
static ForOp getOnlyNest(ArrayRef<ForOp> band) {
  SmallVector<ForOp> nests = getInnerNests(band);
  return nests.size() == 1 ? nests.front() : nullptr;
}

static bool shareAnOperand(ForOp first, ForOp second) {
  if (!first || !second ||
      IndexExpr::of(first.getExtent()) != IndexExpr::of(second.getExtent()))
    return false;
  SmallVector<Access, 0> others = getOuterAccesses(second);
  return llvm::any_of(getOuterAccesses(first), [&](const Access &load) {
    return isMovedBy(load, first) &&
           llvm::any_of(others, [&](const Access &other) {
             return other.memref == load.memref;
           });
  });
}

/// Puts products that share a factor, and whose results are combined, into one
/// nest.
bool GpuScheduler::joinProducts(Block *block) {
  bool hasJoined = false;
  ForOp earlier;
  for (ForOp nest : llvm::to_vector(block->getOps<ForOp>())) {
    if (!holdsContraction(nest))
      continue;
    if (!earlier || !continuesElements(earlier, nest) ||
        !shareAnOperand(getOnlyNest(getParallelBand(earlier)),
                        getOnlyNest(getParallelBand(nest)))) {
      earlier = nest;
      continue;
    }
    SmallVector<ForOp> firsts = getParallelBand(std::exchange(earlier, {}));
    for (auto [first, second] : llvm::zip(firsts, getParallelBand(nest))) {
      if (!script.merge(first, second))
        break;
      hasJoined = true;
    }
  }
  return hasJoined;
}

static bool varies(Value value, ForOp loop) {
  return getStride(IndexExpr::symbol(value), loop) != 0;
}

/// The type of the factors, if `lift` would make `term` a `tile.dot`.
static Type getFactorType(const Reduction::Term &term, ForOp row, ForOp column,
                          ForOp depth) {
  if (!term.factor || !varies(term.value, depth) || !varies(term.factor, depth))
    return nullptr;
  for (Value factor : {term.value, term.factor})
    if (varies(factor, row) == varies(factor, column))
      return nullptr;
  if (varies(term.value, row) == varies(term.factor, row))
    return nullptr;
  for (Operation *op = depth; op; op = getOnlyChild(op))
    if (auto guard = dyn_cast<GuardOp>(op))
      if (getStride(guard.getSlack(), depth) != 0 &&
          (getStride(guard.getSlack(), row) != 0 ||
           getStride(guard.getSlack(), column) != 0))
        return nullptr;
  return term.getNarrowFactors().first.getType();
}

static ForOp getLongest(ArrayRef<ForOp> loops) {
  return *std::ranges::max_element(llvm::reverse(loops).begin(),
                                   llvm::reverse(loops).end(), {},
                                   estimateExtent);
}

std::optional<GpuScheduler::Product>
GpuScheduler::matchProduct(ArrayRef<ForOp> band) const {
  SmallVector<Contraction, 1> all = Contraction::matchAll(band);
  if (all.empty())
    return std::nullopt;
  auto sides = llvm::filter_to_vector(band, [&](ForOp loop) {
    return getPaddedExtent(loop) > 1 &&
           getStepping(loop, band) == Stepping::OwnDimension;
  });
  Product product = {SmallVector<ForOp>(band), all.front().reducing};
  for (ForOp column : llvm::reverse(sides)) {
    std::optional<Contraction::Roles> roles = all.front().getRoles(column);
    if (!roles)
      continue;
    for (SmallVector<ForOp> *loops : {&roles->rows, &roles->columns})
      llvm::erase_if(
          *loops, [&](ForOp loop) { return !llvm::is_contained(sides, loop); });
    if (roles->rows.empty())
      continue;
    product.row = getLongest(roles->rows);
    product.column = getLongest(roles->columns);
    break;
  }
  if (!product.row)
    return std::nullopt;

  ForOp depth = getLongest(product.reducing);
  bool isDot = llvm::none_of(product.reducing, [](ForOp loop) {
    return getCarried(loop) == Carried::Other;
  });
  for (Contraction &contraction : all) {
    for (const Access &operand : contraction.operands)
      if (llvm::none_of(product.operands, [&](const Access &other) {
            return other.hasSameAddress(operand);
          }))
        product.operands.push_back(operand);
    Type sum = contraction.reduction.load.getType();
    product.accumulators += llvm::divideCeil(getElementBytes(sum), 4);
    for (const Reduction::Term &term : contraction.reduction.getTerms()) {
      Type factor = getFactorType(term, product.row, product.column, depth);
      if (!(isDot &= !!factor))
        break;
      bool isFp8 = isa<Float8E4M3FNType, Float8E5M2Type>(factor);
      product.usesTensorCores &=
          (factor.isInteger(8) && sum.isInteger(32)) ||
          ((factor.isF16() || factor.isBF16() || (isFp8 && target.isHopper)) &&
           getElementBytes(sum) <= 4);
      // Their sums move to a second set of registers now and then.
      product.accumulators += isFp8 && target.isHopper;
      product.factorBytes =
          std::max(product.factorBytes, getElementBytes(factor));
    }
  }
  product.depth = isDot ? depth : nullptr;
  product.usesTensorCores &= isDot;
  return product;
}

//===----------------------------------------------------------------------===//
// Choosing
//===----------------------------------------------------------------------===//

static int64_t guessSide(ForOp loop) {
  return loop.getConstantExtent().value_or(kUnknownSide);
}

/// The shared memory through which narrow results are stored, for each element.
static int64_t getStagedResultBytes(ForOp nest) {
  llvm::SmallDenseSet<Value> seen;
  int64_t total = 0;
  for (const Access &store : getOuterAccesses(nest))
    if (int64_t bytes = getElementBytes(getElementTypeOf(store.memref));
        store.isWrite && bytes <= 2 && seen.insert(store.memref).second)
      total += bytes;
  return total;
}

GpuScheduler::ProductTile
GpuScheduler::chooseTile(const Product &product) const {
  constexpr std::pair<int64_t, int64_t> shapes[] = {
      {128, 256}, {128, 128}, {128, 64}, {64, 128},
      {64, 64},   {64, 32},   {64, 16}};
  bool isByGroups = product.usesTensorCores && target.isHopper;
  int64_t registers = product.usesTensorCores ? 128 : product.depth ? 64 : 16;
  // Loading an element of a factor takes as long as this many products.
  int64_t loadCost = product.usesTensorCores ? 64 : 16;
  double batches = estimateIterations(product.band) /
                   estimateExtent(product.row) / estimateExtent(product.column);

  ProductTile tile = {.rows = 64, .columns = 16, .warps = 4};
  double least = INFINITY;
  for (auto [rows, columns] : shapes) {
    int64_t needed = llvm::PowerOf2Ceil(llvm::divideCeil(
        rows * columns * product.accumulators, registers * target.warpSize));
    // Without tensor cores, factors take many registers too.
    int64_t wanted = product.usesTensorCores ? needed : 2 * needed;
    int64_t warps = isByGroups ? rows / 16 : std::clamp<int64_t>(wanted, 4, 8);
    double blocks = batches * llvm::divideCeil(guessSide(product.row), rows) *
                    llvm::divideCeil(guessSide(product.column), columns);
    double time = std::ceil(blocks / target.multiprocessors) *
                  (rows * columns + loadCost * (rows + columns));
    if (needed <= warps && (columns <= 128 || isByGroups) && time < least) {
      least = time;
      tile = {.rows = rows, .columns = columns, .warps = warps};
    }
  }
  if (!product.depth)
    return tile;

  tile.depth = 16;
  if (product.usesTensorCores) {
    int64_t bytes = isByGroups || product.factorBytes == 1 ? 128 : 64;
    tile.depth =
        std::clamp(getPaddedExtent(product.depth), 32 / product.factorBytes,
                   bytes / product.factorBytes);
  }
  int64_t stageBytes = 0;
  for (const Access &operand : product.operands)
    stageBytes += getElementBytes(getElementTypeOf(operand.memref)) *
                  (isMovedBy(operand, product.row) ? tile.rows : 1) *
                  (isMovedBy(operand, product.column) ? tile.columns : 1) *
                  tile.depth;
  int64_t room =
      target.sharedBytesPerBlock - kSpareSharedBytes -
      tile.rows * tile.columns * getStagedResultBytes(product.band.front());
  double steps = countBlocks(product.reducing, {{product.depth, tile.depth}});
  tile.stages = std::min<double>(
      {4, steps, double(room) / std::max<int64_t>(stageBytes, 1)});
  return tile;
}

std::optional<GpuScheduler::TileSide>
GpuScheduler::chooseDepthParts(ArrayRef<ForOp> band) const {
  std::optional<Product> product =
      band.empty() ? std::nullopt : matchProduct(band);
  if (!product || !product->depth || !product->depth.getConstantExtent())
    return std::nullopt;
  ProductTile tile = chooseTile(*product);
  int64_t steps = llvm::divideCeil(estimateExtent(product->depth), tile.depth);
  auto countParts = [&](int64_t columns) -> int64_t {
    double blocks = countBlocks(
        band, {{product->row, tile.rows}, {product->column, columns}});
    return std::min<double>(target.multiprocessors / blocks,
                            double(steps) / kMinStepsOfPart);
  };
  if (countParts(tile.columns) < 2)
    return std::nullopt;
  // Once there is a second kernel, more parts beat narrow tiles.
  int64_t parts = countParts(std::max(tile.columns, tile.rows));
  return TileSide{product->depth,
                  int64_t(llvm::divideCeil(steps, parts)) * tile.depth};
}

//===----------------------------------------------------------------------===//
// Applying
//===----------------------------------------------------------------------===//

/// Makes one pipelined loop of all steps through the reduction. Returns the
/// loop within a step.
ForOp GpuScheduler::cutDepth(const Product &product, const ProductTile &tile) {
  auto [steps, within] = script.split(product.depth, tile.depth);
  SmallVector<ForOp> order = product.reducing;
  llvm::erase(order, product.depth);
  order.append({steps, within});
  if (script.reorder(order)) {
    for (ForOp outer : llvm::reverse(ArrayRef(order).drop_back(2))) {
      ForOp fused =
          steps.getConstantExtent() > 0 ? script.fuse(outer, steps) : nullptr;
      if (!fused)
        break;
      steps = fused;
    }
  }
  if (tile.stages > 1)
    script.hint(steps, LoopHint::Stages, tile.stages);
  return within;
}

GpuScheduler::Outcome GpuScheduler::tileProduct(ArrayRef<ForOp> band) {
  std::optional<Product> product = matchProduct(band);
  if (!product)
    return std::nullopt;
  ProductTile tile = chooseTile(*product);
  BlockPlan plan = {
      .sides = {{product->row, tile.rows}, {product->column, tile.columns}},
      .warps = tile.warps};
  if (!product->depth) {
    remarkMissed(product->reducing.front(), "dot",
                 "this reduction runs in order, without tensor cores; they "
                 "take sums of products, with reassoc or --fast-math");
    return apply(band, plan);
  }

  if (product->usesTensorCores && target.isHopper) {
    int64_t down = llvm::divideCeil(
        product->row.getConstantExtent().value_or(0), tile.rows);
    double blocks = countBlocks(band, plan.sides);
    plan.isPersistent =
        tile.rows > 64 &&
        (blocks > target.multiprocessors || !product->row.getConstantExtent() ||
         !product->column.getConstantExtent());
    // An odd tile leaves half of its cluster idle.
    plan.isPaired = tile.rows > 64 && tile.stages > 1 &&
                    2 * blocks > target.multiprocessors && down > 1 &&
                    (down % 2 == 0 || down > 16);
  }
  plan.lanes = {cutDepth(*product, tile)};
  return apply(band, plan);
}
