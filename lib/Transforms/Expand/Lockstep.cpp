//===- Lockstep.cpp - Vector and interleaved loops to code ----------------===//

#include "Lockstep.h"

#include "TileIR/Analysis/Access.h"
#include "TileIR/Analysis/Speculation.h"
#include "TileIR/Transforms/Expand.h"
#include "TileIR/Transforms/LoopUtils.h"
#include "TileIR/Transforms/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tileir {
#define GEN_PASS_DEF_VECTORIZEPASS
#include "TileIR/Transforms/Passes.h.inc"
} // namespace mlir::tileir

using namespace mlir;
using namespace mlir::tileir;

static bool isScalar(Type type) { return type.isSignlessIntOrIndexOrFloat(); }

/// Why `op` can't be part of `loop`, or nothing.
static StringRef whyNotInStep(Operation *op, ForOp loop, LoopKind kind) {
  constexpr StringRef tooLarge = "an index has numbers close to overflow";
  if (auto inner = dyn_cast<ForOp>(op)) {
    if (!inner.isOrdered() && !inner.isLockstep())
      return "the loop holds one that runs on threads";
    if (kind == LoopKind::Vector && inner.getKind() == kind)
      return "vector loops can't be nested";
    if (inner.getNumResults() > 0)
      return "an inner loop carries values";
    if (IndexExpr extent = IndexExpr::of(inner.getExtent());
        !isUniformIn(extent, loop) || !hasModestNumbers(extent))
      return "an inner loop's extent may differ between iterations";
    return "";
  }
  if (isa<memref::AllocOp, memref::AllocaOp, memref::DeallocOp>(op)) {
    Value buffer = op->getNumResults() ? op->getResult(0) : op->getOperand(0);
    auto type = dyn_cast<MemRefType>(buffer.getType());
    bool isOwn = isAlwaysLive(buffer) && type.hasStaticShape() &&
                 type.getLayout().isIdentity() &&
                 loop->isAncestor(buffer.getDefiningOp());
    return isOwn ? "" : "a buffer is not a plain temporary of static shape";
  }
  if (isa<memref::LoadOp, memref::StoreOp>(op)) {
    Access access = getAccess(op);
    if (!llvm::all_of(*access.subscripts, hasModestNumbers))
      return tooLarge;
    return isScalar(getElementTypeOrSelf(access.memref))
               ? ""
               : "elements are not scalars";
  }
  if (auto guard = dyn_cast<GuardOp>(op))
    return hasModestNumbers(guard.getSlack()) ? "" : tooLarge;
  if (op->getNumResults() == 1 && Instance::isDeferred(op->getResult(0)))
    return hasModestNumbers(IndexExpr::of(op->getResult(0))) ? "" : tooLarge;
  if (isa<YieldOp, scf::YieldOp>(op))
    return "";
  if (!llvm::all_of(op->getOperandTypes(), isScalar) ||
      !llvm::all_of(op->getResultTypes(), isScalar))
    return "an op works on more than scalars";
  // LLVM's integer powers take one exponent for all lanes.
  bool hasVectorForm = op->hasTrait<OpTrait::ConstantLike>() ||
                       (OpTrait::hasElementwiseMappableTraits(op) &&
                        !isa<math::FPowIOp, math::IPowIOp>(op));
  if (isa<scf::IfOp>(op) || isIntegerDivision(op) ||
      (hasVectorForm && isPure(op)))
    return "";
  return "an op has no vector form";
}

std::optional<Obstacle> tileir::findLockstepObstacle(ForOp loop,
                                                     LoopKind kind) {
  std::optional<Obstacle> obstacle;
  loop.getBody()->walk([&](Operation *op) {
    StringRef reason = whyNotInStep(op, loop, kind);
    if (reason.empty())
      return WalkResult::advance();
    obstacle = {op, reason};
    return WalkResult::interrupt();
  });
  return obstacle;
}

namespace {
class Expander {
public:
  using Instances = MutableArrayRef<Instance>;

  Expander(ImplicitLocOpBuilder &builder, ForOp root)
      : builder(builder), root(root), memory(builder, root) {}
  void expandLoop(ForOp loop, Instances instances);

private:
  void expandBlock(Block *block, Instances instances);
  /// Expands `block` at the start of the new block `target`.
  void expandInto(Block *target, Block *block, Instances instances);
  /// `extent`, or 0 if no instance is active.
  Value skipIfIdle(Value extent, Instances instances);
  void expandGuard(GuardOp guard, Instances instances);
  void expandBranch(scf::IfOp branch, Instances instances);
  void expandOp(Operation *op, Instance &instance);
  void expandArithmetic(Operation *op, Instance &instance);

  ImplicitLocOpBuilder &builder;
  ForOp root;
  LockstepMemory memory;
};
} // namespace

void Expander::expandBlock(Block *block, Instances instances) {
  for (Operation *op = &block->front(); op != block->getTerminator();) {
    builder.setLoc(op->getLoc());
    if (op->getNumRegions() > 0) {
      TypeSwitch<Operation *>(op)
          .Case([&](ForOp loop) { expandLoop(loop, instances); })
          .Case([&](GuardOp guard) { expandGuard(guard, instances); })
          .Case([&](scf::IfOp branch) { expandBranch(branch, instances); });
      op = op->getNextNode();
      continue;
    }
    // Finishing a run of ops for one instance at a time keeps few values live.
    Operation *end = op;
    while (end != block->getTerminator() && end->getNumRegions() == 0)
      end = end->getNextNode();
    for (Instance &instance : instances)
      for (Operation *next = op; next != end; next = next->getNextNode())
        expandOp(next, instance);
    op = end;
  }
}

void Expander::expandInto(Block *target, Block *block, Instances instances) {
  OpBuilder::InsertionGuard restore(builder);
  builder.setInsertionPointToStart(target);
  memory.forgetLoads();
  expandBlock(block, instances);
  memory.forgetLoads();
}

Value Expander::skipIfIdle(Value extent, Instances instances) {
  Value result = arith::ConstantIndexOp::create(builder, 0);
  for (const Instance &instance : instances)
    result = arith::SelectOp::create(
        builder, instance.getAny(instance.getActivity()), extent, result);
  return result;
}

void Expander::expandLoop(ForOp loop, Instances instances) {
  if (loop.getKind() == LoopKind::Serial) {
    Value extent = instances.front()
                       .translate(IndexExpr::of(loop.getExtent()))
                       .materialize(builder, loop.getLoc());
    if (llvm::any_of(instances, std::mem_fn(&Instance::getNumConditions)))
      extent = memory.skipIfEmpty(loop, extent, instances.front());
    if (isUnderBranch(loop, root))
      extent = skipIfIdle(extent, instances);
    auto shared = ForOp::create(builder, extent);
    for (Instance &instance : instances)
      instance.map(loop.getInductionVar(), shared.getInductionVar());
    return expandInto(shared.getBody(), loop.getBody(), instances);
  }

  int64_t extent = *loop.getConstantExtent();
  if (extent <= 0)
    return;
  if (loop.getKind() == LoopKind::Unrolled) {
    for (int64_t position = 0; position < extent; ++position) {
      for (Instance &instance : instances)
        instance.setPosition(loop, position);
      expandBlock(loop.getBody(), instances);
    }
    return;
  }

  SmallVector<Instance, 0> inner;
  for (const Instance &instance : instances) {
    if (loop.getKind() == LoopKind::Vector)
      inner.emplace_back(instance).enterVectorLoop(loop);
    else
      for (int64_t position = 0; position < extent; ++position)
        inner.emplace_back(instance).setPosition(loop, position);
  }
  expandBlock(loop.getBody(), inner);
}

void Expander::expandGuard(GuardOp guard, Instances instances) {
  IndexExpr slack = guard.getSlack();
  if (isUniformIn(slack, root)) {
    IndexExpr shared = instances.front().translate(slack);
    if (!shared.getConstant())
      expandInto(createGuard(builder, guard.getLoc(), shared).getBody(),
                 guard.getBody(), instances);
    else if (shared.getOffset() >= 0)
      expandBlock(guard.getBody(), instances);
    return;
  }
  SmallVector<Instance, 0> active;
  for (const Instance &instance : instances) {
    Value passes = instance.testNonNegative(instance.translate(slack));
    if (matchPattern(passes, m_Zero()))
      continue;
    active.push_back(instance);
    if (!matchPattern(passes, m_One()))
      active.back().addCondition(passes);
  }
  if (!active.empty())
    expandBlock(guard.getBody(), active);
}

void Expander::expandBranch(scf::IfOp branch, Instances instances) {
  SmallVector<Instance, 0> taking(instances.begin(), instances.end());
  SmallVector<Instance, 0> leaving = taking;
  for (auto [yes, no] : llvm::zip(taking, leaving)) {
    Value condition = yes.get(branch.getCondition());
    yes.addCondition(condition);
    Value never = arith::ConstantOp::create(
        builder, builder.getZeroAttr(condition.getType()));
    no.addCondition(arith::CmpIOp::create(builder, arith::CmpIPredicate::eq,
                                          condition, never));
  }
  expandBlock(branch.thenBlock(), taking);
  if (branch.elseBlock())
    expandBlock(branch.elseBlock(), leaving);

  for (auto [instance, yes, no] : llvm::zip(instances, taking, leaving)) {
    for (OpResult result : branch.getResults()) {
      unsigned i = result.getResultNumber();
      SmallVector<Value> operands = {instance.get(branch.getCondition()),
                                     yes.get(branch.thenYield().getOperand(i)),
                                     no.get(branch.elseYield().getOperand(i))};
      if (llvm::any_of(ValueRange(operands).getTypes(),
                       llvm::IsaPred<VectorType>))
        for (Value &operand : operands)
          operand = instance.broadcast(operand);
      instance.map(result, arith::SelectOp::create(builder, operands[0],
                                                   operands[1], operands[2]));
    }
  }
}

void Expander::expandOp(Operation *op, Instance &instance) {
  builder.setLoc(op->getLoc());
  TypeSwitch<Operation *>(op)
      .Case([&](memref::LoadOp load) { memory.load(load, instance); })
      .Case([&](memref::StoreOp store) { memory.store(store, instance); })
      .Case<memref::AllocOp, memref::AllocaOp>(
          [&](Operation *allocation) { memory.allocate(allocation, instance); })
      .Case([&](memref::DeallocOp dealloc) {
        memref::DeallocOp::create(builder, instance.get(dealloc.getMemref()));
      })
      .Default([&](Operation *) {
        if (op->getNumResults() != 1 || !Instance::isDeferred(op->getResult(0)))
          expandArithmetic(op, instance);
      });
}

static Value createOne(ImplicitLocOpBuilder &builder, Type type) {
  return arith::ConstantOp::create(builder, builder.getOneAttr(type));
}

void Expander::expandArithmetic(Operation *op, Instance &instance) {
  SmallVector<Value> operands = llvm::map_to_vector(
      op->getOperands(), [&](Value operand) { return instance.get(operand); });
  SmallVector<Type> types(op->getResultTypes());
  bool isVector =
      llvm::any_of(ValueRange(operands).getTypes(), llvm::IsaPred<VectorType>);

  auto division = dyn_cast<arith::DivFOp>(op);
  if (division && isVector && !isa<VectorType>(operands[1].getType()) &&
      arith::bitEnumContainsAll(division.getFastmath(),
                                arith::FastMathFlags::arcp)) {
    Value reciprocal = builder.createOrFold<arith::DivFOp>(
        createOne(builder, types[0]), operands[1]);
    return instance.map(division,
                        arith::MulFOp::create(builder, operands[0],
                                              instance.broadcast(reciprocal),
                                              division.getFastmath()));
  }

  if (isVector) {
    for (Value &operand : operands)
      operand = instance.broadcast(operand);
    for (Type &type : types)
      type = instance.getVectorType(type);
  }
  // Where nothing is to run, nothing may trap.
  if (isIntegerDivision(op) && instance.getNumConditions() > 0 &&
      !isSafeToSpeculate(op)) {
    Activity activity = instance.getActivity();
    operands[1] = arith::SelectOp::create(
        builder,
        isVector ? instance.getMask(activity) : instance.getAny(activity),
        operands[1], createOne(builder, operands[1].getType()));
  }

  Operation *copy = builder.clone(*op);
  copy->setOperands(operands);
  for (auto [result, replacement, type] :
       llvm::zip(op->getResults(), copy->getResults(), types)) {
    replacement.setType(type);
    instance.map(result, replacement);
  }
}

void tileir::expandLockstep(RewriterBase &rewriter, ForOp loop) {
  ImplicitLocOpBuilder builder(loop.getLoc(), rewriter);
  builder.setInsertionPoint(loop);
  Instance whole(builder, loop);
  Expander(builder, loop).expandLoop(loop, whole);
  rewriter.eraseOp(loop);
}

namespace {
struct VectorizePass : tileir::impl::VectorizePassBase<VectorizePass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    WalkResult result =
        getOperation()->walk<WalkOrder::PreOrder>([&](ForOp loop) {
          if (!loop.isLockstep())
            return WalkResult::advance();
          if (auto obstacle = findLockstepObstacle(loop, loop.getKind())) {
            obstacle->op->emitError("cannot run this in step: ")
                << obstacle->reason;
            return WalkResult::interrupt();
          }
          expandLockstep(rewriter, loop);
          return WalkResult::skip();
        });
    if (result.wasInterrupted())
      return signalPassFailure();
    tidy(getOperation());
  }
};
} // namespace
