//===- Producer.cpp - A warp that only copies -----------------------------===//
//
// The block gets one more warpgroup. One of its threads runs the kernel's loops
// and conditions with nothing in them but the TMA loads, and so gets as far
// ahead of the workers as there are stages.
//
//===----------------------------------------------------------------------===//

#include "Channel.h"

#include "TileIR/Transforms/Distribution.h"
#include "TileIR/Transforms/LoopUtils.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tileir;

static constexpr int64_t kProducerThreads = 1 << kWarpgroupBits;

//===----------------------------------------------------------------------===//
// Which copies the producer makes
//===----------------------------------------------------------------------===//

/// The values that decide whether and how often `op` runs; nothing if it is
/// inside an op that the producer can't follow.
static std::optional<SmallVector<Value>> getControls(Operation *op) {
  SmallVector<Value> controls;
  while (!isa<gpu::LaunchOp>(op = op->getParentOp())) {
    if (auto loop = dyn_cast<ForOp>(op))
      controls.push_back(loop.getExtent());
    else if (isa<GuardOp, scf::IfOp>(op))
      llvm::append_range(controls, op->getOperands());
    else
      return std::nullopt;
  }
  return controls;
}

static bool dependsOn(ValueRange values, ForOp loop) {
  Value variable = loop.getInductionVar();
  return llvm::is_contained(values, variable) ||
         llvm::any_of(getSlice(values, loop), [&](Operation *op) {
           return llvm::is_contained(op->getOperands(), variable);
         });
}

static int64_t getStages(CopyOp copy) {
  return copy->getParentOfType<ForOp>().getHint(LoopHint::Stages).value_or(1);
}

static SmallVector<Channel, 0> findChannels(gpu::LaunchOp kernel) {
  SmallVector<Channel, 0> channels;
  bool hasStages = false;
  for (CopyOp copy : collectOps<CopyOp>(kernel)) {
    std::optional<TensorCopy> boxes = TensorCopy::plan(copy, copy.getTarget());
    std::optional<SmallVector<Value>> controls = getControls(copy);
    if (!boxes || !controls || !areComputableAhead(*controls, kernel))
      continue;
    std::optional<StagedCopy> staged = StagedCopy::get(copy, kernel);
    if (!staged)
      continue;

    int64_t clusterSize = 1;
    for (ForOp loop : getEnclosingLoops(copy, kernel)) {
      if (loop.getKind() != LoopKind::Cluster)
        continue;
      clusterSize = *loop.getConstantExtent();
      if (!dependsOn(*controls, loop) && !dependsOn(copy.getStarts(), loop))
        boxes->shareAmong(clusterSize);
    }
    hasStages |= getStages(copy) > 1;
    if (channels.empty() || !channels.back().add({*staged, *boxes}))
      channels.emplace_back(getStages(copy), clusterSize)
          .add({*staged, *boxes});
  }
  if (!hasStages)
    channels.clear();
  return channels;
}

//===----------------------------------------------------------------------===//
// The producer's loops
//===----------------------------------------------------------------------===//

namespace {
class SkeletonBuilder {
public:
  SkeletonBuilder(ImplicitLocOpBuilder &b, gpu::LaunchOp kernel,
                  ArrayRef<Channel> channels);

  void build(Operation *op);

private:
  void buildBody(Region &from, Region &to);

  ImplicitLocOpBuilder &b;
  DenseMap<Operation *, const Channel *> turns;
  DenseSet<Operation *> needed;
  IRMapping mapping;
};
} // namespace

SkeletonBuilder::SkeletonBuilder(ImplicitLocOpBuilder &b, gpu::LaunchOp kernel,
                                 ArrayRef<Channel> channels)
    : b(b) {
  for (const Channel &channel : channels) {
    CopyOp last = channel.getLastCopy();
    turns[last] = &channel;
    for (Operation *op = last->getParentOp(); op != kernel;
         op = op->getParentOp())
      needed.insert(op);
    SmallVector<Value> values = *getControls(last);
    for (Channel::Transfer transfer : channel.getTransfers())
      llvm::append_range(values, transfer.staged.copy.getStarts());
    needed.insert_range(getSlice(values, kernel));
  }
}

void SkeletonBuilder::buildBody(Region &from, Region &to) {
  if (from.empty())
    return;
  OpBuilder::InsertionGuard restore(b);
  b.setInsertionPoint(to.front().getTerminator());
  for (Operation &op : from.front())
    build(&op);
}

void SkeletonBuilder::build(Operation *op) {
  if (const Channel *channel = turns.lookup(op))
    return channel->produce(b, mapping);
  if (!needed.contains(op))
    return;
  if (op->getNumRegions() == 0) {
    b.clone(*op, mapping);
    return;
  }
  auto getOperand = [&](unsigned position) {
    return mapping.lookupOrDefault(op->getOperand(position));
  };
  Operation *copy;
  if (auto loop = dyn_cast<ForOp>(op)) {
    // Nothing here is worth unrolling.
    auto own =
        ForOp::create(b, getOperand(0),
                      loop.isOnGpuAxis() ? loop.getKind() : LoopKind::Serial);
    if (std::optional<int64_t> rows = loop.getHint(LoopHint::Persistent))
      own.setHint(LoopHint::Persistent, *rows);
    mapping.map(loop.getInductionVar(), own.getInductionVar());
    copy = own;
  } else if (isa<GuardOp>(op)) {
    copy = GuardOp::create(b, getOperand(0), getOperand(1));
  } else {
    copy = scf::IfOp::create(b, getOperand(0), /*withElseRegion=*/true);
  }
  for (auto [from, to] : llvm::zip(op->getRegions(), copy->getRegions()))
    buildBody(from, to);
}

//===----------------------------------------------------------------------===//
// The two roles
//===----------------------------------------------------------------------===//

static void waitForCluster(ImplicitLocOpBuilder &b) {
  NVVM::ClusterArriveOp::create(b, /*aligned=*/UnitAttr());
  NVVM::ClusterWaitOp::create(b, /*aligned=*/UnitAttr());
}

/// Moves the registers that the producer has no use for to the workers, at the
/// start of each one's block.
static void moveRegisters(gpu::LaunchOp kernel, scf::IfOp roles,
                          const GpuTarget &target) {
  constexpr int64_t forProducer = 40, mostUseful = 232, unit = 8;
  int64_t workers = getWorkers(kernel), all = workers + kProducerThreads;
  int64_t atLaunch = llvm::alignDown(target.registersPerBlock / all, unit);
  if (atLaunch >= mostUseful)
    return;
  int64_t forWorkers = llvm::alignDown(
      (atLaunch * all - forProducer * kProducerThreads) / workers, unit);
  auto b =
      ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), roles.thenBlock());
  NVVM::SetMaxRegisterOp::create(b, std::min(forWorkers, mostUseful),
                                 NVVM::SetMaxRegisterAction::increase);
  b.setInsertionPointToStart(roles.elseBlock());
  NVVM::SetMaxRegisterOp::create(b, forProducer,
                                 NVVM::SetMaxRegisterAction::decrease);
  // This fixes how many registers the kernel starts with.
  kernel->setAttr(NVVM::NVVMDialect::getMinctasmAttrName(),
                  b.getI32IntegerAttr(1));
}

void tileir::addProducer(RewriterBase &rewriter, gpu::LaunchOp kernel,
                         const GpuTarget &target) {
  int64_t workers = getWorkers(kernel);
  if (workers % kProducerThreads != 0 ||
      workers + kProducerThreads > target.maxThreadsPerBlock)
    return;
  SmallVector<Channel, 0> channels = findChannels(kernel);
  // A channel keeps its bytes throughout, where other buffers take turns.
  int64_t bytes = countSharedBytes(kernel);
  for (const Channel &channel : channels)
    bytes += channel.countMoreBytes();
  if (channels.empty() || bytes > target.sharedBytesPerBlock)
    return;
  bool isMulticast = llvm::any_of(channels, std::mem_fn(&Channel::isMulticast));

  ImplicitLocOpBuilder b(kernel.getLoc(), kernel);
  kernel->setAttr(kWorkersAttr, b.getI64IntegerAttr(workers));
  kernel.getBlockSizeXMutable().assign(
      arith::ConstantIndexOp::create(b, workers + kProducerThreads));
  ForOp root = *kernel.getBody().getOps<ForOp>().begin();
  b.setInsertionPoint(root);
  for (Channel &channel : channels)
    channel.allocate(b, kernel);
  buildForLeader(b, 0, [&] {
    for (const Channel &channel : channels)
      channel.initialize(b, workers);
    NVVM::FenceMbarrierInitOp::create(b);
    fenceAsyncProxy(b);
  });
  if (isMulticast)
    waitForCluster(b);
  else
    NVVM::Barrier0Op::create(b);

  Value warp = getWarpNumber(b);
  Value isWorker = arith::CmpIOp::create(b, arith::CmpIPredicate::ult, warp,
                                         getInt(b, workers >> kLaneBits));
  auto roles = scf::IfOp::create(b, isWorker, /*withElseRegion=*/true);
  // No block may leave while others still signal its barriers.
  if (isMulticast)
    waitForCluster(b);
  moveRegisters(kernel, roles, target);

  b.setInsertionPoint(roles.elseYield());
  buildForLeader(b, workers >> kLaneBits,
                 [&] { SkeletonBuilder(b, kernel, channels).build(root); });

  rewriter.moveOpBefore(root, roles.thenYield());
  for (ForOp loop : collectOps<ForOp>(root))
    overlapProducts(loop, channels);
  for (const Channel &channel : channels)
    channel.consume(rewriter);
}
