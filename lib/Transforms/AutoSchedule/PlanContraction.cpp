//===- PlanContraction.cpp - Tiles for contractions -----------------------===//
//
// Vectors run along a column loop. A tile of rows by columns stays in registers
// through the reduction; a block of the column operand stays in the second
// cache while all rows pass it. Times are in cycles of a core that starts two
// vector operations and two loads in each.
//
//===----------------------------------------------------------------------===//

#include "TilePlan.h"

#include "TileIR/Analysis/Domain.h"
#include "TileIR/Transforms/Expand.h"

using namespace mlir;
using namespace mlir::tileir;
using Axis = TilePlan::Axis;

static constexpr double kAddLatency = 4, kLineCycles = 10;
/// More rows than a cache has ways may evict one another.
static constexpr int64_t kMaxRows = 8;

namespace {
/// A plan in the making, for one choice of the loop along the lanes.
class Candidate {
public:
  Candidate(const Contraction &contraction, const Contraction::Roles &roles,
            ForOp column, const CpuTarget &target, unsigned cores);

  /// Cuts the reduction into blocks of at most `limit` steps.
  void blockReduction(double limit);
  /// Completes the plan, and estimates its `cycles`.
  void chooseBlocks();

  TilePlan getPlan() const;
  double cycles = INFINITY;

private:
  void chooseTile();
  bool isConstant(const Access &operand) const;
  bool shouldPack(const Access &operand) const;
  double getFetchCycles(bool ofColumns) const;
  double getResultCycles() const;
  bool isColumnOperand(const Access &operand) const {
    return isMovedBy(operand, columns.back().loop);
  }

  const Contraction *contraction;
  const CpuTarget *target;
  unsigned cores;
  SmallVector<Axis> batches, rows, columns;
  int64_t numRowOperands, numColumnOperands;
  int64_t elementBytes, reductionBlock = 0;
  /// Steps of the reduction: in all, and in one block.
  double depth, blockDepth;
  /// For one step of one tile.
  double stepCycles = 0;
};
} // namespace

static double countTiles(ArrayRef<Axis> axes) {
  double count = 1;
  for (const Axis &axis : axes)
    count *= llvm::divideCeil(estimateExtent(axis.loop), axis.getTile());
  return count;
}

static double countBlocks(ArrayRef<Axis> axes) {
  double count = 1;
  for (const Axis &axis : axes)
    if (axis.block != 0)
      count *= llvm::divideCeil(estimateExtent(axis.loop), axis.block);
  return count;
}

static int64_t getTileSize(ArrayRef<Axis> axes) {
  int64_t size = 1;
  for (const Axis &axis : axes)
    size *= axis.getTile();
  return size;
}

/// Gives `axes` blocks of at most `limit` tiles, filled from the innermost.
static void fitBlocks(MutableArrayRef<Axis> axes, double limit) {
  for (Axis &axis : llvm::reverse(axes)) {
    int64_t extent = estimateExtent(axis.loop), tile = axis.getTile();
    int64_t most = std::clamp<double>(limit, 1, INT32_MAX / tile);
    bool isKnown = axis.loop.getConstantExtent().has_value();
    axis.block = getEvenBlock(extent, most * tile, tile);
    limit /= double(axis.block) / tile;
    if (axis.block >= extent && isKnown)
      axis.block = 0;
    else
      limit = 1;
  }
}

Candidate::Candidate(const Contraction &contraction,
                     const Contraction::Roles &roles, ForOp column,
                     const CpuTarget &target, unsigned cores)
    : contraction(&contraction), target(&target), cores(cores),
      elementBytes(getWidestElement(contraction.reducing.front())),
      depth(estimateIterations(contraction.reducing)), blockDepth(depth) {
  for (ForOp loop : roles.batches)
    batches.push_back({loop});
  for (ForOp loop : roles.rows)
    rows.push_back({loop});
  for (ForOp loop : roles.columns)
    if (loop != column)
      columns.push_back({loop});
  columns.push_back({column, 1, 1, getLanes(column, target)});
  // The rows of a tile come from one loop, so a short one gives way.
  auto *longest = llvm::max_element(rows, [](Axis lhs, Axis rhs) {
    return std::min<int64_t>(estimateExtent(lhs.loop), 2 * kMaxRows) <=
           std::min<int64_t>(estimateExtent(rhs.loop), 2 * kMaxRows);
  });
  std::rotate(longest, longest + 1, rows.end());

  numColumnOperands =
      llvm::count_if(contraction.operands, [&](const Access &operand) {
        return isColumnOperand(operand);
      });
  numRowOperands = contraction.operands.size() - numColumnOperands;
  chooseTile();
}

void Candidate::chooseTile() {
  auto fusable = dyn_cast<arith::ArithFastMathInterface>(
      contraction->reduction.combiners.front());
  bool isFused =
      target->hasFma && fusable &&
      arith::bitEnumContainsAll(fusable.getFastMathFlagsAttr().getValue(),
                                arith::FastMathFlags::contract);
  int64_t registers = target->vectorRegisters - numRowOperands -
                      (isFused && numRowOperands == 1 ? 0 : 1);
  auto fits = [&](int64_t height, int64_t vectors) {
    return (height + numColumnOperands) * vectors <= registers;
  };
  Axis none = {nullptr};
  Axis &second = columns.size() > 1 ? columns.end()[-2] : none;

  // Rows a multiple of a page apart share a set, which the columns need too.
  bool rowsCollide =
      llvm::any_of(contraction->operands, [&](const Access &operand) {
        int64_t stride =
            getElementStride(operand, rows.back().loop).value_or(0);
        return stride != 0 && stride * elementBytes % 2048 == 0;
      });
  int64_t maxHeight = kMaxRows - (rowsCollide ? 2 : 0);

  double best = INFINITY;
  std::array<int64_t, 3> chosen = {1, 1, 1};
  for (int64_t height = 1; height <= maxHeight; ++height) {
    for (int64_t width = 1; fits(height, width); ++width) {
      for (int64_t layers = 1;
           fits(height, width * layers) && (layers == 1 || second.loop);
           ++layers) {
        rows.back().copies = height;
        columns.back().copies = width;
        second.copies = layers;
        double vectors = width * layers;
        // Loads never quite hide, least of all those from the second cache.
        double step =
            std::max(
                {height * vectors * numRowOperands / 2,
                 (height * numRowOperands + vectors * numColumnOperands) / 2,
                 kAddLatency}) +
            0.25 * vectors + 0.04 * height + 0.05 * layers;
        double total = countTiles(rows) * countTiles(columns) * step;
        if (total < best) {
          best = total;
          stepCycles = step;
          chosen = {height, width, layers};
        }
      }
    }
  }
  rows.back().copies = chosen[0];
  columns.back().copies = chosen[1];
  second.copies = chosen[2];
}

void Candidate::blockReduction(double limit) {
  ForOp outermost = contraction->reducing.front();
  if (depth <= limit && outermost.getConstantExtent())
    return;
  int64_t extent = estimateExtent(outermost);
  double innerDepth = depth / extent;
  reductionBlock = getEvenBlock(extent, std::max(limit / innerDepth, 1.0), 1);
  blockDepth = reductionBlock * innerDepth;
}

/// Whether some op turns the loaded value into another before it meets the
/// other operand.
static bool hasPrologue(const Access &operand, ForOp nest) {
  Value value = operand.op->getResult(0);
  return value.hasOneUse() &&
         llvm::all_of(value.user_begin()->getOperands(), [&](Value input) {
           return input == value || !isDefinedInside(input, nest);
         });
}

static bool isWindow(const Access &operand) {
  return llvm::any_of(*operand.subscripts, [&](const IndexExpr &expr) {
    return expr.getTerms().size() > 1;
  });
}

/// Whether it can be packed once and for all, without the program growing.
bool Candidate::isConstant(const Access &operand) const {
  return operand.memref.hasOneUse() && hasKnownContents(operand.memref) &&
         !hasPrologue(operand, contraction->independent.front());
}

bool Candidate::shouldPack(const Access &operand) const {
  bool isColumn = isColumnOperand(operand);
  ArrayRef<Axis> sharing = isColumn ? rows : columns;
  double sharers = countTiles(sharing) / countBlocks(sharing);
  if (sharers < 2)
    return isColumn && getElementStride(operand, columns.back().loop) != 1;
  if (hasPrologue(operand, contraction->independent.front()))
    return true;
  std::optional<int64_t> step =
      getElementStride(operand, contraction->reducing.back());
  if (!step)
    return true;
  int64_t stepBytes = std::abs(*step) * elementBytes;
  if (!isColumn)
    return stepBytes > 64;
  if (getElementStride(operand, columns.back().loop) != 1)
    return true;
  // Windows that overlap are smaller where they are than packed.
  bool isCompact = stepBytes * blockDepth <= target->l1Bytes / 2.0;
  return !isWindow(operand) && sharers >= (isCompact ? 16 : 3);
}

/// For bringing in one element of each row operand, or each column operand.
double Candidate::getFetchCycles(bool ofColumns) const {
  double sum = 0;
  for (const Access &operand : contraction->operands) {
    if (isColumnOperand(operand) != ofColumns)
      continue;
    sum += elementBytes / 12.0;
    if (isConstant(operand))
      continue;
    // Each step of a tile's rows brings in a cache line, far from the last.
    if (!ofColumns &&
        getElementStride(operand, contraction->reducing.back()) != 1)
      sum += kLineCycles / getTileSize(rows);
    if (ofColumns && getElementStride(operand, columns.back().loop) != 1)
      sum += getElementStride(operand, contraction->reducing.back()) == 1 ? 0.5
                                                                          : 2;
  }
  return sum;
}

/// For the accesses around the reduction, of one element.
double Candidate::getResultCycles() const {
  double sum = 0;
  ForOp column = columns.back().loop;
  for (const Access &access : getOuterAccesses(contraction->independent.back()))
    if (llvm::none_of(contraction->operands, [&](const Access &other) {
          return other.op == access.op;
        }))
      sum += isMovedBy(access, column) && getElementStride(access, column) != 1
                 ? 2
                 : 1.0 / columns.back().lanes;
  return sum;
}

void Candidate::chooseBlocks() {
  double rowTiles = countTiles(rows), columnTiles = countTiles(columns);
  double height = getTileSize(rows), width = getTileSize(columns);
  double rowFetch = getFetchCycles(false) * height * depth;
  double columnFetch = getFetchCycles(true) * width * depth;
  // Each block of the reduction loads and stores the tile, row by row.
  double passes = std::ceil(depth / blockDepth) + (reductionBlock ? 1 : 0);
  double tileCycles =
      stepCycles * depth + getResultCycles() * height * width +
      passes * kLineCycles * height * std::ceil(width * elementBytes / 64);
  double maxColumns = target->l2Bytes / 2.0 /
                      (blockDepth * width * elementBytes * numColumnOperands);
  if (maxColumns < 1)
    tileCycles *= 2;
  // Sums that the source keeps in scalars wait in a buffer of the block's size.
  bool needsBuffer = reductionBlock &&
                     isDefinedInside(contraction->reduction.load->getOperand(0),
                                     contraction->independent.front());
  double maxTiles =
      needsBuffer ? 2.0 * target->l2Bytes / (height * width * elementBytes)
                  : INFINITY;

  std::pair<double, double> chosen = {1, 1};
  for (double across = std::clamp(maxColumns, 1.0, columnTiles); across >= 1;
       across = std::floor(across * 0.8)) {
    for (double down = std::clamp(maxTiles / across, 1.0, rowTiles); down >= 1;
         down = std::floor(down * 0.7)) {
      fitBlocks(columns, across);
      fitBlocks(rows, down);
      double columnBlocks = countBlocks(columns), rowBlocks = countBlocks(rows);
      double work = rowTiles * columnTiles * tileCycles +
                    rowTiles * columnBlocks * rowFetch +
                    columnTiles * rowBlocks * columnFetch;
      // At the end, threads wait for about half a block.
      double blockCycles = work / (rowBlocks * columnBlocks);
      double total = work * countTiles(batches) / cores +
                     blockCycles * (cores - 1) / cores;
      if (total < cycles) {
        cycles = total;
        chosen = {across, down};
      }
    }
  }
  fitBlocks(columns, chosen.first);
  fitBlocks(rows, chosen.second);
}

TilePlan Candidate::getPlan() const {
  TilePlan plan;
  llvm::append_range(plan.axes,
                     llvm::concat<const Axis>(batches, rows, columns));
  plan.reductionBlock = reductionBlock;
  for (const Access &operand : contraction->operands) {
    if (shouldPack(operand))
      plan.packed.push_back(operand.op);
    if (isConstant(operand))
      plan.constants.push_back(operand.op);
  }
  // Scattered windows come in slowly, so they stay while the rows pass them.
  bool keepsColumns =
      llvm::all_of(contraction->operands, [&](const Access &operand) {
        return !isColumnOperand(operand) ||
               (isWindow(operand) && !shouldPack(operand));
      });
  for (Axis &axis : MutableArrayRef(plan.axes).take_back(columns.size()))
    axis.leadsTiles = keepsColumns;
  constexpr double minBalancedCycles = 50000;
  plan.isBalanced = cycles * cores / countBlocks(plan.axes) > minBalancedCycles;
  return plan;
}

std::optional<TilePlan> tileir::planContraction(const Contraction &contraction,
                                                const CpuTarget &target,
                                                unsigned cores) {
  std::optional<Candidate> best;
  for (ForOp column : llvm::reverse(contraction.independent)) {
    std::optional<Contraction::Roles> roles = contraction.getRoles(column);
    if (!roles || getLanes(column, target) < 2 ||
        findLockstepObstacle(column, LoopKind::Vector))
      continue;
    Candidate tiled(contraction, *roles, column, target, cores);
    for (int64_t limit : {4096, 1024, 512, 256, 128}) {

      Candidate candidate = tiled;
      candidate.blockReduction(limit);
      candidate.chooseBlocks();
      if (!best || candidate.cycles < best->cycles)
        best = candidate;
    }
  }
  return best ? std::optional(best->getPlan()) : std::nullopt;
}
