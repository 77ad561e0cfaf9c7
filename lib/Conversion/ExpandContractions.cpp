//===- ExpandContractions.cpp - Vector products, row by row ---------------===//
//
// Upstream fuses each product into its sum whatever the flags, and has no
// lowering for some kinds and widths.
//
//===----------------------------------------------------------------------===//

#include "TileIR/Conversion/Lowering.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

#include <map>

using namespace mlir;
using namespace mlir::tileir;

namespace {
/// A scalar or vector, and the loop that runs along each of its dimensions.
struct Operand {
  Value value;
  SmallVector<int64_t> loops;

  /// Transposes the value so that `loop`, if it has that, is last.
  void moveLast(ImplicitLocOpBuilder &b, int64_t loop);
  /// The subscripts at `point`, without that of `laneLoop`.
  SmallVector<int64_t> locate(ArrayRef<int64_t> point, int64_t laneLoop) const;
};

/// `total = kind(total, lhs * rhs)`, in a loop nest.
struct Contraction {
  Operand lhs, rhs, total;
  SmallVector<int64_t> extents;
  vector::CombiningKind kind;
};
} // namespace

void Operand::moveLast(ImplicitLocOpBuilder &b, int64_t loop) {
  if (!value || !llvm::is_contained(loops, loop) || loops.back() == loop)
    return;
  int64_t dimension = llvm::find(loops, loop) - loops.begin();
  auto order = llvm::to_vector(llvm::seq<int64_t>(loops.size()));
  order.erase(order.begin() + dimension);
  order.push_back(dimension);
  value = vector::TransposeOp::create(b, value, order);
  applyPermutationToVector(loops, order);
}

SmallVector<int64_t> Operand::locate(ArrayRef<int64_t> point,
                                     int64_t laneLoop) const {
  SmallVector<int64_t> position;
  for (int64_t loop : loops)
    if (loop != laneLoop)
      position.push_back(point[loop]);
  return position;
}

/// Whether a value of `from` can be extended to `to`.
static bool fits(Type from, Type to) {
  if (from == to)
    return from.isSignlessIntOrIndexOrFloat();
  return ((from.isSignlessInteger() && to.isSignlessInteger()) ||
          (from.isFloat() && to.isFloat())) &&
         from.getIntOrFloatBitWidth() < to.getIntOrFloatBitWidth();
}

static Value extend(ImplicitLocOpBuilder &b, Value row, VectorType type) {
  if (row.getType() == type)
    return row;
  if (type.getElementType().isFloat())
    return arith::ExtFOp::create(b, type, row);
  return arith::ExtSIOp::create(b, type, row);
}

/// Unrolls every loop but one, whose iterations become the lanes.
static Value expand(ImplicitLocOpBuilder &b, Contraction nest, Type resultType,
                    Value maskValue) {
  int64_t numLoops = std::ssize(nest.extents);
  Operand mask{maskValue, llvm::to_vector(llvm::seq(numLoops))};
  bool isScalar = nest.total.loops.empty();
  int64_t laneLoop = isScalar ? numLoops - 1 : nest.total.loops.back();
  auto rowType = VectorType::get(std::exchange(nest.extents[laneLoop], 1),
                                 getElementTypeOrSelf(resultType));
  for (Operand *operand : {&nest.lhs, &nest.rhs, &mask})
    operand->moveLast(b, laneLoop);

  std::map<SmallVector<int64_t>, Value> rows;
  SmallVector<int64_t> strides = computeStrides(nest.extents);
  for (int64_t iteration : llvm::seq(computeProduct(nest.extents))) {
    SmallVector<int64_t> point = delinearize(iteration, strides);
    auto read = [&](const Operand &operand) -> Value {
      SmallVector<int64_t> at = operand.locate(point, laneLoop);
      if (!operand.value || at.empty())
        return operand.value;
      return vector::ExtractOp::create(b, operand.value, at);
    };
    auto readFactor = [&](const Operand &operand) {
      Type type = rowType.clone(getElementTypeOrSelf(operand.value));
      return extend(b, b.createOrFold<vector::BroadcastOp>(type, read(operand)),
                    rowType);
    };
    Value lhs = readFactor(nest.lhs), rhs = readFactor(nest.rhs);
    Value product = vector::makeArithReduction(
        b, b.getLoc(), vector::CombiningKind::MUL, lhs, rhs);
    Value &row = rows[nest.total.locate(point, laneLoop)];
    if (!row)
      row = read(nest.total);
    if (!row) {
      row = product;
    } else if (isScalar) {
      Operation *sum = vector::ReductionOp::create(b, nest.kind, product, row);
      row = vector::maskOperation(b, sum, read(mask))->getResult(0);
    } else {
      Value next =
          vector::makeArithReduction(b, b.getLoc(), nest.kind, row, product);
      row = vector::selectPassthru(b, read(mask), next, row);
    }
  }

  if (nest.total.loops.size() <= 1)
    return rows.begin()->second;
  Value result = ub::PoisonOp::create(b, resultType);
  for (auto &[position, row] : rows)
    result = vector::InsertOp::create(b, row, result, position);
  return result;
}

static Contraction getContraction(vector::ContractionOp op) {
  auto getOperand = [&](unsigned number) {
    AffineMap map = op.getIndexingMapsArray()[number];
    Operand operand{op->getOperand(number), {}};
    for (unsigned result : llvm::seq(map.getNumResults()))
      operand.loops.push_back(map.getDimPosition(result));
    return operand;
  };
  auto extents = cast<VectorType>(op.getExpectedMaskType()).getShape();
  return {getOperand(0), getOperand(1), getOperand(2), llvm::to_vector(extents),
          op.getKind()};
}

static Contraction getContraction(vector::OuterProductOp op) {
  auto extents = llvm::to_vector(op.getResultVectorType().getShape());
  auto loops = llvm::to_vector(llvm::seq<int64_t>(extents.size()));
  return {{op.getLhs(), {0}},
          {op.getRhs(), llvm::to_vector(llvm::drop_begin(loops))},
          {op.getAcc(), loops},
          extents,
          op.getKind()};
}

void tileir::expandContractions(RewriterBase &rewriter, Operation *root) {
  SmallVector<vector::MaskableOpInterface> ops;
  root->walk([&](vector::MaskableOpInterface op) {
    if (isa<vector::ContractionOp, vector::OuterProductOp>(op))
      ops.push_back(op);
  });
  for (vector::MaskableOpInterface op : ops) {
    Type type = op->getResult(0).getType();
    if (cast<VectorType>(op.getExpectedMaskType()).isScalable() ||
        !llvm::all_of(op->getOperands(), [&](Value operand) {
          return fits(getElementTypeOrSelf(operand),
                      getElementTypeOrSelf(type));
        }))
      continue;
    Operation *whole = op.isMasked() ? op->getParentOp() : op.getOperation();
    ImplicitLocOpBuilder b(op.getLoc(), whole);
    auto contraction = dyn_cast<vector::ContractionOp>(*op);
    Contraction nest = contraction
                           ? getContraction(contraction)
                           : getContraction(cast<vector::OuterProductOp>(*op));
    Value mask = op.isMasked() ? op.getMaskingOp().getMask() : Value();
    rewriter.replaceOp(whole, expand(b, std::move(nest), type, mask));
  }
}
