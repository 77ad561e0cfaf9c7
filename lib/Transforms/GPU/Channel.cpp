//===- Channel.cpp - A ring of stages between warps -----------------------===//

#include "Channel.h"

#include "TileIR/Transforms/Distribution.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tileir;
using arith::CmpIPredicate;

bool Channel::add(const Transfer &transfer) {
  Operation *first = transfer.staged.firstReader;
  Operation *last = transfer.staged.lastReader;
  if (firstReader) {
    if (first->getBlock() != firstReader->getBlock())
      return false;
    auto [earlier, later] = first->isBeforeInBlock(firstReader)
                                ? std::pair(first, firstReader)
                                : std::pair(firstReader, first);
    if (std::any_of(
            earlier->getIterator(), later->getIterator(),
            [](Operation &op) { return !collectOps<DotOp>(&op).empty(); }))
      return false;
    first = earlier;
    last = last->isBeforeInBlock(lastReader) ? lastReader : last;
  }
  firstReader = first;
  lastReader = last;
  transfers.push_back(transfer);
  return true;
}

bool Channel::isMulticast() const {
  return llvm::any_of(transfers, [](const Transfer &transfer) {
    return transfer.boxes.isMulticast();
  });
}

int64_t Channel::countMoreBytes() const {
  // Even 16 stages have no more than this in mbarriers.
  int64_t bytes = 256;
  for (Transfer transfer : transfers)
    bytes += Ring::getBytes(transfer.staged.copy.getTarget(), stages - 1);
  return bytes;
}

void Channel::allocate(ImplicitLocOpBuilder &b, gpu::LaunchOp kernel) {
  for (auto &[staged, boxes] : transfers) {
    boxes.describe(kernel);
    rings.emplace_back(b, staged.copy.getTarget(), stages);
  }
  barriers = createShared(b, 2 * stages, b.getI64Type());
  counter = memref::AllocaOp::create(b, MemRefType::get({}, b.getI32Type()));
  memref::StoreOp::create(b, getInt(b, 0), counter);
}

Value Channel::getBarrier(ImplicitLocOpBuilder &b, Side side,
                          Value stage) const {
  Value first = getSharedPointer(b, barriers);
  Value position =
      b.createOrFold<arith::AddIOp>(stage, getInt(b, side * stages));
  return LLVM::GEPOp::create(b, first.getType(), b.getI64Type(), first,
                             ValueRange(position));
}

void Channel::initialize(ImplicitLocOpBuilder &b, int64_t workers) const {
  int64_t readers = (workers >> kLaneBits) * (isMulticast() ? clusterSize : 1);
  for (int64_t stage : llvm::seq(stages))
    for (Side side : {Full, Empty})
      NVVM::MBarrierInitOp::create(b, getBarrier(b, side, getInt(b, stage)),
                                   getInt(b, side == Full ? 1 : readers),
                                   /*predicate=*/Value());
}

/// The counter runs twice around the ring, once for each parity.
Channel::Turn Channel::getTurn(ImplicitLocOpBuilder &b, Value count) const {
  Value isOdd =
      arith::CmpIOp::create(b, CmpIPredicate::uge, count, getInt(b, stages));
  Value stage = arith::SelectOp::create(
      b, isOdd, arith::SubIOp::create(b, count, getInt(b, stages)), count);
  return {stage, arith::ExtUIOp::create(b, b.getI32Type(), isOdd)};
}

Channel::Turn Channel::takeTurn(ImplicitLocOpBuilder &b) const {
  Value count = memref::LoadOp::create(b, counter);
  Value next = arith::AddIOp::create(b, count, getInt(b, 1));
  Value wraps =
      arith::CmpIOp::create(b, CmpIPredicate::eq, next, getInt(b, 2 * stages));
  memref::StoreOp::create(
      b, arith::SelectOp::create(b, wraps, getInt(b, 0), next), counter);
  return getTurn(b, count);
}

static void waitForPhase(ImplicitLocOpBuilder &b, Value barrier, Value parity) {
  // How long one try may sleep. The op tries until the phase is complete.
  constexpr int64_t nanoseconds = 10'000'000;
  NVVM::MBarrierTryWaitParityOp::create(b, barrier, parity,
                                        getInt(b, nanoseconds));
}

void Channel::produce(ImplicitLocOpBuilder &b, const IRMapping &mapping) const {
  auto [stage, phase] = takeTurn(b);
  // The phase before a barrier's first counts as complete.
  waitForPhase(b, getBarrier(b, Empty, stage),
               arith::XOrIOp::create(b, phase, getInt(b, 1)));
  int64_t bytes = 0;
  for (Transfer transfer : transfers)
    bytes += getBufferBytes(transfer.staged.copy.getTarget());
  Value full = getBarrier(b, Full, stage);
  NVVM::MBarrierArriveExpectTxOp::create(
      b, Type(), full, getInt(b, bytes), NVVM::MemScopeKind::CTA,
      /*relaxed=*/false, /*predicate=*/Value());
  Value position = arith::IndexCastUIOp::create(b, b.getIndexType(), stage);
  for (auto [transfer, ring] : llvm::zip(transfers, rings)) {
    SmallVector<Value> starts = llvm::map_to_vector(
        CopyOp(transfer.staged.copy).getStarts(),
        [&](Value start) { return mapping.lookupOrDefault(start); });
    transfer.boxes.load(b, starts, ring.get(b, position), full);
  }
}

/// One lane of each warp tells every block that sends to this one.
void Channel::release(ImplicitLocOpBuilder &b, Value stage) const {
  auto arrive = [&](Value barrier) {
    NVVM::MBarrierArriveOp::create(b, Type(), barrier, /*count=*/Value(),
                                   NVVM::MemScopeKind::CTA);
  };
  Type inCluster = b.getType<LLVM::LLVMPointerType>(
      llvm::to_underlying(NVVM::NVVMMemorySpace::SharedCluster));
  NVVM::SyncWarpOp::create(b, getInt(b, -1));
  buildIf(b, NVVM::ElectSyncOp::create(b, b.getI1Type(), Value()), [&] {
    Value empty = getBarrier(b, Empty, stage);
    if (!isMulticast())
      return arrive(empty);
    for (int64_t block : llvm::seq(clusterSize))
      arrive(NVVM::MapaOp::create(b, inCluster, empty, getInt(b, block)));
  });
}

/// Each iteration of `loop`, which has `stage`, releases the stage of the one
/// before. The last is released after the loop.
void Channel::releaseLate(ForOp loop, Value stage) const {
  auto b =
      ImplicitLocOpBuilder::atBlockTerminator(loop.getLoc(), loop.getBody());
  auto releasePrevious = [&](Value next, Value iterations) {
    Value exists = arith::CmpIOp::create(b, CmpIPredicate::sgt, iterations,
                                         arith::ConstantIndexOp::create(b, 0));
    Value previous = arith::AddIOp::create(b, next, getInt(b, stages - 1));
    buildIf(b, exists, [&] { release(b, getTurn(b, previous).stage); });
  };
  releasePrevious(stage, loop.getInductionVar());
  b.setInsertionPointAfter(loop);
  releasePrevious(getTurn(b, memref::LoadOp::create(b, counter)).stage,
                  loop.getExtent());
}

void Channel::consume(RewriterBase &rewriter) const {
  // Of all readers, only `wgmma` is in the same proxy as the next copy.
  bool needsFence = llvm::any_of(transfers, [](Transfer transfer) {
    return !llvm::all_of(transfer.staged.copy.getTarget().getUsers(),
                         llvm::IsaPred<CopyOp, DotOp>);
  });
  ImplicitLocOpBuilder b(getLastCopy().getLoc(), firstReader);
  auto [stage, phase] = takeTurn(b);
  waitForPhase(b, getBarrier(b, Full, stage), phase);
  Value position = arith::IndexCastUIOp::create(b, b.getIndexType(), stage);
  for (auto [transfer, ring] : llvm::zip(transfers, rings))
    replaceCopy(rewriter, transfer.staged.copy, ring.get(b, position));
  if (lastReader->hasAttr(kOverlapsAttr))
    return releaseLate(cast<ForOp>(lastReader->getParentOp()), stage);
  b.setInsertionPointAfter(lastReader);
  if (needsFence)
    fenceAsyncProxy(b);
  release(b, stage);
}
