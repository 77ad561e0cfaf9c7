//===- UpstreamModels.cpp - The interfaces on upstream's ops --------------===//

#include "TileIR/Interfaces/IndexInterfaces.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IntegerSet.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tileir;

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

/// No target's scalable vectors grow by more.
static constexpr int64_t kMaxVectorScale = 1 << 16;

namespace {
template <typename Op>
struct AccessModel
    : SubscriptedAccessOpInterface::ExternalModel<AccessModel<Op>, Op> {
  Value getAccessedMemRef(Operation *op) const {
    if constexpr (requires(Op access) { access.getBase(); })
      return cast<Op>(op).getBase();
    else
      return cast<Op>(op).getMemref();
  }

  SmallVector<IndexExpr> getSubscripts(Operation *op) const {
    auto access = cast<Op>(op);
    if constexpr (requires { access.getMapOperands(); })
      return IndexExpr::of(access.getAffineMap(), access.getMapOperands());
    else
      return llvm::map_to_vector(access.getIndices(), [](Value index) {
        return IndexExpr::of(index);
      });
  }

  SmallVector<int64_t> getAccessShape(Operation *op) const {
    if constexpr (requires(Op access) { access.getVectorType(); }) {
      auto access = cast<Op>(op);
      VectorType type = access.getVectorType();
      if (isa<VectorType>(access.getMemRefType().getElementType()))
        return {};
      SmallVector<int64_t> shape(type.getShape());
      for (auto [size, isScalable] : llvm::zip(shape, type.getScalableDims()))
        size *= isScalable ? kMaxVectorScale : 1;
      return shape;
    }
    return {};
  }

  Value getTransferredValue(Operation *op) const {
    if (isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp,
            vector::MaskedLoadOp, vector::MaskedStoreOp>(op))
      return nullptr;
    if constexpr (requires(Op access) { access.getNontemporal(); })
      if (cast<Op>(op).getNontemporal())
        return nullptr;
    Value value = op->getNumResults() ? op->getResult(0) : op->getOperand(0);
    auto vector = dyn_cast<VectorType>(value.getType());
    return vector && vector.isScalable() ? nullptr : value;
  }
};

template <typename Op>
struct SynchronizingModel
    : SynchronizingOpInterface::ExternalModel<SynchronizingModel<Op>, Op> {};
} // namespace

//===----------------------------------------------------------------------===//
// Domains
//===----------------------------------------------------------------------===//

// A test is an expression that is 0 or more where it passes. An invalid one may
// always pass.
static IndexExpr both(const IndexExpr &lhs, const IndexExpr &rhs) {
  if (!lhs.isValid() || lhs.getConstant() >= 0)
    return rhs;
  if (!rhs.isValid() || rhs.getConstant() >= 0)
    return lhs;
  return lhs.getConstant() || rhs.getConstant() ? -1 : IndexExpr::min(lhs, rhs);
}

static IndexExpr either(const IndexExpr &lhs, const IndexExpr &rhs) {
  if (std::optional<int64_t> constant = lhs.getConstant())
    return *constant < 0 ? rhs : lhs;
  return rhs.getConstant() ? either(rhs, lhs) : IndexExpr::max(lhs, rhs);
}

static IndexExpr getTest(arith::CmpIPredicate predicate, const IndexExpr &lhs,
                         const IndexExpr &rhs) {
  using Predicate = arith::CmpIPredicate;
  // Read as unsigned, the negative numbers lie above all others.
  auto isUnsignedBelow = [](const IndexExpr &low, const IndexExpr &high,
                            int64_t gap) {
    IndexExpr slack = high - low - gap;
    return either(both(low, slack), both(high * -1 - 1, either(low, slack)));
  };
  switch (predicate) {
  case Predicate::eq:
    return both(lhs - rhs, rhs - lhs);
  case Predicate::ne:
    return either(lhs - rhs - 1, rhs - lhs - 1);
  case Predicate::sge:
  case Predicate::sgt:
    return lhs - rhs - (predicate == Predicate::sgt);
  case Predicate::sle:
  case Predicate::slt:
    return rhs - lhs - (predicate == Predicate::slt);
  case Predicate::uge:
  case Predicate::ugt:
    return isUnsignedBelow(rhs, lhs, predicate == Predicate::ugt);
  default:
    return isUnsignedBelow(lhs, rhs, predicate == Predicate::ult);
  }
}

/// How deep the logic of a condition is followed.
static constexpr int kMaxDepth = 6;

/// The test that the i1 `condition` is `holds`.
static IndexExpr getTest(Value condition, bool holds, int depth) {
  if (std::optional<int64_t> constant = getConstantIntValue(condition))
    return (*constant != 0) == holds ? 0 : -1;
  Operation *op = condition.getDefiningOp();
  if (!op || depth >= kMaxDepth)
    return IndexExpr::invalid();
  if (isa<arith::XOrIOp>(op) && matchPattern(op->getOperand(1), m_One()))
    return getTest(op->getOperand(0), !holds, depth + 1);
  if (isa<arith::AndIOp, arith::OrIOp>(op))
    return (isa<arith::AndIOp>(op) == holds ? both : either)(
        getTest(op->getOperand(0), holds, depth + 1),
        getTest(op->getOperand(1), holds, depth + 1));
  auto compare = dyn_cast<arith::CmpIOp>(op);
  if (!compare ||
      ConstantIntRanges::getStorageBitwidth(compare.getLhs().getType()) > 64)
    return IndexExpr::invalid();
  IndexExpr test =
      getTest(holds ? compare.getPredicate()
                    : arith::invertPredicate(compare.getPredicate()),
              IndexExpr::of(compare.getLhs()), IndexExpr::of(compare.getRhs()));
  // Addresses tell nothing of subscripts, and would enlarge every question.
  bool isOnAddresses = test.anyValue([](Value value) {
    return value.getDefiningOp<memref::ExtractAlignedPointerAsIndexOp>() !=
           nullptr;
  });
  return isOnAddresses ? IndexExpr::invalid() : test;
}

/// Records that the i1 `condition` is `holds`.
static void addCondition(IterationDomain &domain, Value condition, bool holds,
                         int depth = 0) {
  Operation *op = condition.getDefiningOp();
  if (depth < kMaxDepth && (holds ? isa_and_nonnull<arith::AndIOp>(op)
                                  : isa_and_nonnull<arith::OrIOp>(op))) {
    for (Value operand : op->getOperands())
      addCondition(domain, operand, holds, depth + 1);
    return;
  }
  using Predicate = arith::CmpIPredicate;
  IndexExpr test = getTest(condition, holds, std::min(depth, kMaxDepth - 1));
  auto compare = dyn_cast_or_null<arith::CmpIOp>(op);
  if (compare && compare.getLhs().getType().isIndex()) {
    Predicate predicate = holds
                              ? compare.getPredicate()
                              : arith::invertPredicate(compare.getPredicate());
    if (predicate == Predicate::eq) {
      IndexExpr excess =
          IndexExpr::of(compare.getLhs()) - IndexExpr::of(compare.getRhs());
      return domain.conditions.append({excess, excess * -1});
    }
    if (llvm::is_contained(
            {Predicate::slt, Predicate::sle, Predicate::sgt, Predicate::sge},
            predicate))
      return domain.conditions.push_back(test);
  }
  domain.isExact = false;
  if (test.isValid())
    domain.consequences.push_back(test);
}

static IterationDomain getDomain(scf::IfOp branch, Region &region) {
  IterationDomain domain;
  addCondition(domain, branch.getCondition(),
               &region == &branch.getThenRegion());
  return domain;
}

static IterationDomain getDomain(affine::AffineIfOp branch, Region &region) {
  IntegerSet set = branch.getIntegerSet();
  SmallVector<IndexExpr> constraints =
      IndexExpr::of(AffineMap::get(set.getNumDims(), set.getNumSymbols(),
                                   set.getConstraints(), set.getContext()),
                    branch.getOperands());
  IterationDomain domain;
  if (&region == &branch.getThenRegion()) {
    for (auto [constraint, isZero] : llvm::zip(constraints, set.getEqFlags())) {
      domain.conditions.push_back(constraint);
      if (isZero)
        domain.conditions.push_back(constraint * -1);
    }
  } else if (constraints.size() == 1 && !set.isEq(0)) {
    domain.conditions.push_back(constraints[0] * -1 - 1);
  } else {
    IndexExpr fails = -1;
    for (auto [constraint, isZero] : llvm::zip(constraints, set.getEqFlags()))
      fails = either(fails, getTest(isZero ? arith::CmpIPredicate::ne
                                           : arith::CmpIPredicate::slt,
                                    constraint, 0));
    domain.consequences.push_back(fails);
    domain.isExact = false;
  }
  return domain;
}

/// The loop of `variable` between the greatest result of one map and the least
/// of another.
static IterationDomain::Loop getAffineLoop(Value variable,
                                           ArrayRef<IndexExpr> lowers,
                                           ArrayRef<IndexExpr> uppers,
                                           int64_t step) {
  IterationDomain::Loop loop = {variable, lowers[0], uppers[0], step};
  for (const IndexExpr &lower : lowers.drop_front())
    loop.lower = IndexExpr::max(loop.lower, lower);
  for (const IndexExpr &upper : uppers.drop_front())
    loop.upper = IndexExpr::min(loop.upper, upper);
  return loop;
}

static IterationDomain getDomain(affine::AffineForOp loop, Region &) {
  return {{getAffineLoop(
      loop.getInductionVar(),
      IndexExpr::of(loop.getLowerBoundMap(), loop.getLowerBoundOperands()),
      IndexExpr::of(loop.getUpperBoundMap(), loop.getUpperBoundOperands()),
      loop.getStepAsInt())}};
}

static IterationDomain getDomain(affine::AffineParallelOp loop, Region &) {
  IterationDomain domain;
  for (auto [i, step] : llvm::enumerate(loop.getSteps()))
    domain.loops.push_back(getAffineLoop(
        loop.getIVs()[i],
        IndexExpr::of(loop.getLowerBoundMap(i), loop.getLowerBoundsOperands()),
        IndexExpr::of(loop.getUpperBoundMap(i), loop.getUpperBoundsOperands()),
        step));
  domain.isOrdered = false;
  return domain;
}

static IterationDomain getDomain(LoopLikeOpInterface loop, Region &) {
  // Expressions are signed, so they can't tell where an unsigned loop runs.
  auto counted = dyn_cast<scf::ForOp>(*loop);
  auto read = [&](OpFoldResult bound) {
    return counted && counted.getUnsignedCmp() ? IndexExpr::invalid()
                                               : IndexExpr::of(bound);
  };
  SmallVector<Value> variables = *loop.getLoopInductionVars();
  SmallVector<OpFoldResult> lowers = *loop.getLoopLowerBounds(),
                            uppers = *loop.getLoopUpperBounds(),
                            steps = *loop.getLoopSteps();
  IterationDomain domain;
  for (auto [variable, lower, upper, step] :
       llvm::zip(variables, lowers, uppers, steps))
    domain.loops.push_back({variable, read(lower), read(upper), read(step)});
  domain.isOrdered = bool(counted);
  auto forall = dyn_cast<scf::ForallOp>(*loop);
  domain.isOffloaded = forall && forall.getMapping();
  return domain;
}

namespace {
template <typename Op>
struct DomainModel
    : IterationDomainOpInterface::ExternalModel<DomainModel<Op>, Op> {
  IterationDomain getIterationDomain(Operation *op, Region &region) const {
    return getDomain(cast<Op>(op), region);
  }
};
} // namespace

template <template <typename> class Model, typename... Ops>
static void attach(MLIRContext *context) {
  (Ops::template attachInterface<Model<Ops>>(*context), ...);
}

void tileir::registerIndexInterfaceModels(DialectRegistry &registry) {
  using namespace affine;
  registry.addExtension(+[](MLIRContext *context, AffineDialect *) {
    attach<AccessModel, AffineLoadOp, AffineStoreOp, AffineVectorLoadOp,
           AffineVectorStoreOp>(context);
    attach<DomainModel, AffineForOp, AffineParallelOp, AffineIfOp>(context);
  });
  registry.addExtension(+[](MLIRContext *context, memref::MemRefDialect *) {
    attach<AccessModel, memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp,
           memref::GenericAtomicRMWOp>(context);
    attach<SynchronizingModel, memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(
        context);
  });
  registry.addExtension(+[](MLIRContext *context, gpu::GPUDialect *) {
    attach<SynchronizingModel, gpu::BarrierOp>(context);
  });
  registry.addExtension(+[](MLIRContext *context, LLVM::LLVMDialect *) {
    attach<SynchronizingModel, LLVM::AtomicRMWOp, LLVM::AtomicCmpXchgOp,
           LLVM::FenceOp>(context);
  });
  registry.addExtension(+[](MLIRContext *context, omp::OpenMPDialect *) {
    attach<SynchronizingModel, omp::BarrierOp, omp::FlushOp, omp::CriticalOp>(
        context);
  });
  registry.addExtension(+[](MLIRContext *context, scf::SCFDialect *) {
    attach<DomainModel, scf::ForOp, scf::ParallelOp, scf::ForallOp, scf::IfOp>(
        context);
  });
  registry.addExtension(+[](MLIRContext *context, vector::VectorDialect *) {
    attach<AccessModel, vector::LoadOp, vector::StoreOp, vector::MaskedLoadOp,
           vector::MaskedStoreOp>(context);
  });
}
