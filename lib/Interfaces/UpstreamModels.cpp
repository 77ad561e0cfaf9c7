//===- UpstreamModels.cpp - The interfaces on upstream's ops --------------===//

#include "TileIR/Interfaces/IndexInterfaces.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IntegerSet.h"

using namespace mlir;
using namespace mlir::tileir;

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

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
      if (!isa<VectorType>(access.getMemRefType().getElementType()))
        return llvm::to_vector(access.getVectorType().getShape());
    }
    return {};
  }
};
} // namespace

//===----------------------------------------------------------------------===//
// Domains
//===----------------------------------------------------------------------===//

/// Records that the i1 `condition` is `holds`.
static void addCondition(IterationDomain &domain, Value condition, bool holds,
                         int depth = 0) {
  Operation *op = condition.getDefiningOp();
  if (depth < 6 && (holds ? isa_and_nonnull<arith::AndIOp>(op)
                          : isa_and_nonnull<arith::OrIOp>(op))) {
    for (Value operand : op->getOperands())
      addCondition(domain, operand, holds, depth + 1);
    return;
  }
  auto compare = dyn_cast_or_null<arith::CmpIOp>(op);
  if (!compare || !compare.getLhs().getType().isIndex()) {
    domain.isExact = false;
    return;
  }
  IndexExpr excess =
      IndexExpr::of(compare.getLhs()) - IndexExpr::of(compare.getRhs());
  using Predicate = arith::CmpIPredicate;
  switch (holds ? compare.getPredicate()
                : arith::invertPredicate(compare.getPredicate())) {
  case Predicate::eq:
    return domain.conditions.append({excess, excess * -1});
  case Predicate::sge:
    return domain.conditions.push_back(excess);
  case Predicate::sgt:
    return domain.conditions.push_back(excess - 1);
  case Predicate::sle:
    return domain.conditions.push_back(excess * -1);
  case Predicate::slt:
    return domain.conditions.push_back(excess * -1 - 1);
  default:
    domain.isExact = false;
  }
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
    attach<AccessModel, memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp>(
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
