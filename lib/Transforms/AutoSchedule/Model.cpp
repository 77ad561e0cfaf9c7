//===- Model.cpp - What schedulers estimate -------------------------------===//

#include "Model.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Domain.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tileir;

static constexpr int64_t kUnknownExtent = 1024;

/// A batch of large items is usually a small one.
static int64_t guessDynamicSize(Value memref) {
  constexpr double typicalElements = 1 << 20, fewest = 4;
  double size = typicalElements;
  for (int64_t other : cast<MemRefType>(memref.getType()).getShape())
    size /= std::max<int64_t>(other, 1);
  return std::clamp<double>(size, fewest, kUnknownExtent);
}

static int64_t estimate(const IndexExpr &expr) {
  if (std::optional<int64_t> constant = expr.getConstant())
    return *constant;
  // What is split from an unknown extent is that much shorter.
  double sum = expr.getOffset();
  for (const auto &[atom, coefficient] : expr.getTerms()) {
    ArrayRef<IndexExpr> operands = atom.getOperands();
    int64_t value = kUnknownExtent;
    if (atom.getKind() == Atom::Kind::FloorDiv)
      value = estimate(operands[0]) / atom.getNumber();
    else if (atom.getKind() == Atom::Kind::Min)
      value = std::min(estimate(operands[0]), estimate(operands[1]));
    else if (coefficient < 0)
      value = 0;
    else if (atom.getKind() == Atom::Kind::Size)
      value = guessDynamicSize(atom.getValue());
    sum += double(value) * coefficient;
  }
  return std::clamp<double>(sum, 1, INT32_MAX);
}

int64_t tileir::estimateExtent(ForOp loop) {
  return std::clamp<int64_t>(estimate(IndexExpr::of(loop.getExtent())), 1,
                             INT32_MAX);
}

double tileir::estimateIterations(ArrayRef<ForOp> loops) {
  double iterations = 1;
  for (ForOp loop : loops)
    iterations *= estimateExtent(loop);
  return iterations;
}

double tileir::estimateBytes(Value memref) {
  auto type = cast<MemRefType>(memref.getType());
  double bytes = getElementBytes(type.getElementType());
  for (int64_t dimension : llvm::seq(type.getRank()))
    bytes *= estimate(IndexExpr::sizeOf(memref, dimension));
  return bytes;
}

double tileir::estimateWork(Operation *op) {
  if (op->getNumRegions() > 0) {
    double work = 0;
    for (Region &region : op->getRegions())
      for (Operation &inner : region.getOps())
        work += estimateWork(&inner);
    auto loop = dyn_cast<ForOp>(op);
    return loop ? work * estimateExtent(loop) : work;
  }
  if (op->hasTrait<OpTrait::IsTerminator>() || isAllocOrDealloc(op) ||
      (isPure(op) && op->getNumResults() == 1 &&
       op->getResultTypes()[0].isIndex()))
    return 0;
  if (isa<arith::DivFOp, math::SqrtOp, math::RsqrtOp>(op))
    return 6;
  bool isFunction = isa<math::MathDialect>(op->getDialect()) &&
                    !isa<math::FmaOp, math::AbsFOp, math::AbsIOp>(op);
  return isFunction ? 16 : 1;
}

std::optional<int64_t> tileir::getElementStride(const Access &access,
                                                ForOp loop) {
  auto type = dyn_cast<MemRefType>(access.memref.getType());
  if (!access.subscripts || !type.isStrided())
    return std::nullopt;
  SmallVector<int64_t> strides = type.getStridesAndOffset().first;
  IndexExpr position;
  double dense = 1;
  for (int64_t i = type.getRank() - 1; i >= 0; --i) {
    if (ShapedType::isStatic(strides[i]))
      dense = strides[i];
    else if (i == type.getRank() - 1)
      dense = kUnknownExtent;
    position =
        position + (*access.subscripts)[i] * int64_t(std::min(dense, 1e12));
    dense *= type.isDynamicDim(i) ? kUnknownExtent : type.getDimSize(i);
  }
  return getStride(position, loop);
}

SmallVector<Access, 0> tileir::getOuterAccesses(Operation *op) {
  SmallVector<Access, 0> accesses = collectAccesses(op);
  llvm::erase_if(accesses, [&](const Access &access) {
    return !isa<memref::LoadOp, memref::StoreOp>(access.op) ||
           isDefinedInside(access.memref, op);
  });
  return accesses;
}

SmallVector<Reduction, 1> tileir::getCarriedReductions(ForOp loop) {
  SmallVector<Reduction, 1> reductions;
  for (const Access &access : getOuterAccesses(loop))
    if (access.isWrite && !isMovedBy(access, loop))
      if (std::optional<Reduction> reduction = Reduction::match(access.op))
        reductions.push_back(*reduction);
  return reductions;
}

int64_t tileir::getWidestElement(Operation *op) {
  int64_t widest = 0;
  op->walk([&](Operation *inner) {
    Type type = inner->getNumResults() ? inner->getResultTypes()[0] : nullptr;
    if (auto store = dyn_cast<memref::StoreOp>(inner))
      type = store.getValue().getType();
    if (type && (type.isIntOrFloat() || isa<memref::StoreOp>(inner)))
      widest = std::max(widest, getElementBytes(type));
  });
  return std::max<int64_t>(widest, 1);
}

SmallVector<ForOp> tileir::getParallelBand(ForOp loop) {
  return SmallVector<ForOp>(
      ArrayRef(getPermutableBand(loop)).take_while([](ForOp inner) {
        return getCarried(inner) == Carried::Nothing;
      }));
}

SmallVector<ForOp> tileir::getNests(Block *block) {
  SmallVector<ForOp> nests;
  block->walk<WalkOrder::PreOrder>([&](ForOp loop) {
    nests.push_back(loop);
    return WalkResult::skip();
  });
  return nests;
}

SmallVector<Value> tileir::getTemporaries(Block *block) {
  SmallVector<Value> buffers;
  for (Operation &op : *block)
    if (op.getNumResults() == 1 && isPlainTemporary(op.getResult(0)))
      buffers.push_back(op.getResult(0));
  return buffers;
}

SmallVector<ForOp> tileir::sortByStride(ArrayRef<ForOp> loops,
                                        const Access &access) {
  SmallVector<ForOp> sorted(loops);
  auto getStep = [&](ForOp loop) {
    int64_t stride = getElementStride(access, loop).value_or(0);
    return std::pair(stride == 0 ? INT64_MAX : std::abs(stride),
                     loops.end() - llvm::find(loops, loop));
  };
  llvm::sort(sorted,
             [&](ForOp lhs, ForOp rhs) { return getStep(lhs) > getStep(rhs); });
  return sorted;
}

int64_t tileir::getEvenBlock(int64_t extent, int64_t limit, int64_t unit) {
  int64_t units = llvm::divideCeil(extent, unit);
  int64_t parts = llvm::divideCeil(units, std::max<int64_t>(limit / unit, 1));
  return llvm::divideCeil(units, parts) * unit;
}
