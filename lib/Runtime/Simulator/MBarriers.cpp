//===- MBarriers.cpp - Barriers in shared memory --------------------------===//

#include "Machine.h"

#include <cinttypes>
#include <utility>

using namespace mlir::tileir;
using namespace mlir::tileir::simulator;

constexpr uint64_t kBarrierBytes = 8;
constexpr int64_t kMaxCount = (1 << 20) - 1;

static void access(Thread &thread, Place place, Record record) {
  Memory &memory = getMachine().memory;
  memory.access(thread, thread.observe(), memory.add(record), place,
                kBarrierBytes);
}

static Place getPlace(Thread &thread, unsigned operand, bool mayBeRemote) {
  Place place = resolveShared(thread, operand);
  requireAligned(thread, place, kBarrierBytes);
  if (place.block != thread.block && !mayBeRemote)
    fault("'" + thread.statement->opcode +
          "' cannot use the mbarrier of another block");
  return place;
}

static MBarrier &use(Thread &thread, Place place) {
  auto found = place.block->mbarriers.find(place.offset);
  if (found == place.block->mbarriers.end())
    fault(format("uninitialised mbarrier at offset %" PRId64 " of block %s",
                 int64_t(place.offset), describe(place.block->id).c_str()));
  access(thread, place,
         {thread.site, thread.agent, thread.time, thread.agent, Site::Atomic,
          /*isAsync=*/false, /*isMBarrier=*/true});
  return found->second;
}

/// An arrival or a copy that could come a phase early would count in that one.
static void requireInPhase(const Thread &thread, const MBarrier &barrier) {
  if ((*thread.known)[barrier.agent] < barrier.time)
    fault(format("missing wait: nothing orders this after the end of phase %u "
                 "of its mbarrier, so it may count in that phase",
                 barrier.time - 2));
}

static void initialize(Thread &thread) {
  Place place = getPlace(thread, 0, /*mayBeRemote=*/false);
  int64_t count = thread.get32(1);
  if (count < 1 || count > kMaxCount)
    fault(format("an mbarrier cannot count %" PRId64 " arrivals", count));
  if (place.block->mbarriers.contains(place.offset))
    fault("this mbarrier is initialised again with no 'mbarrier.inval'");
  Agent agent = thread.block->cluster->nextAgent++;
  access(thread, place,
         {thread.site, agent, 1, thread.agent, Site::Write, /*isAsync=*/false,
          /*isMBarrier=*/true});
  MBarrier &barrier = place.block->mbarriers[place.offset] = {
      .agent = agent,
      .initializer = &thread,
      .initialization = thread.initialized.size(),
      .initializedAt = thread.time,
      .count = count,
      .pending = count};
  barrier.completed = barrier.release.share();
  thread.initialized.push_back(agent);
  ClockUpdate().apply(thread.known,
                      [&](Clock &clock) { clock.raise(agent, 1); });
}

static void invalidate(Thread &thread) {
  Place place = getPlace(thread, 0, /*mayBeRemote=*/false);
  MBarrier &barrier = use(thread, place);
  if (!barrier.waiting.empty() || barrier.copies > 0)
    fault("race: this mbarrier is invalidated while it is in use");
  Record record = {thread.site,        thread.agent, thread.time,
                   thread.agent,       Site::Write,  /*isAsync=*/false,
                   /*isMBarrier=*/true};
  access(thread, place, record);
  record.isMBarrier = false;
  std::fill_n(&place.block->cells[place.offset], kBarrierBytes,
              Cell{getMachine().memory.add(record)});
  place.block->mbarriers.erase(place.offset);
}

/// A wait names only the parity of its phase, so it must be over before the
/// next phase ends. Lanes of a warp, and warps that share a `wgmma`, are taken
/// to keep up with each other.
static void checkObservers(const MBarrier &barrier) {
  const Clock &known = barrier.release.clock;
  std::map<const Thread *, const MBarrier::Observation *> late;
  for (const MBarrier::Observation &seen : barrier.observations) {
    const Thread &thread = *seen.thread;
    auto &inWarp =
        late.try_emplace(&thread - thread.getLane(), &seen).first->second;
    if (known[thread.agent] >= seen.time ||
        known[thread.block->cluster->getProductAgent(thread)] >=
            seen.nextProduct)
      inWarp = nullptr;
  }
  for (auto [warp, seen] : late) {
    if (!seen)
      continue;
    seen->thread->site = seen->site;
    fault(*seen->thread,
          format("race: nothing keeps phase %u of this mbarrier from ending "
                 "before this wait has seen the phase before it",
                 barrier.time - 1));
  }
}

static void advance(MBarrier &barrier) {
  getMachine().cluster->stalls = 0;
  if (barrier.pending > 0 || barrier.transactions != 0)
    return;
  checkObservers(barrier);
  barrier.observations.clear();
  barrier.pending = barrier.count;
  barrier.release.clock.raise(barrier.agent, ++barrier.time);
  barrier.completed = barrier.release.share();
  barrier.acquire = {};
  for (Thread *waiter : std::exchange(barrier.waiting, {}))
    wake(*waiter);
}

static void expect(MBarrier &barrier, int64_t bytes) {
  barrier.transactions += bytes;
  if (bytes > kMaxCount || barrier.transactions > kMaxCount)
    fault("an mbarrier cannot expect so many bytes");
}

static void expectTransactions(Thread &thread) {
  MBarrier &barrier = use(thread, getPlace(thread, 0, /*mayBeRemote=*/true));
  requireInPhase(thread, barrier);
  expect(barrier, thread.get32(1));
  advance(barrier);
}

static void arrive(Thread &thread) {
  MBarrier &barrier = use(thread, getPlace(thread, 1, /*mayBeRemote=*/true));
  requireInPhase(thread, barrier);
  int64_t count = thread.getNumOperands() > 2 ? thread.get32(2) : 1;
  if (thread.statement->has("expect_tx"))
    expect(barrier, std::exchange(count, 1));
  if (count < 1 || count > barrier.pending)
    fault(format("too many arrivals: the mbarrier counts %" PRId64
                 " in a phase, and this is %" PRId64 " more than are left",
                 barrier.count, count - barrier.pending));
  thread.set(0, barrier.time - 1);
  barrier.pending -= count;
  barrier.release.addAndTick(thread);
  advance(barrier);
}

static void tryWait(Thread &thread) {
  Place place = getPlace(thread, 1, /*mayBeRemote=*/false);
  MBarrier &barrier = use(thread, place);
  uint32_t parity = thread.get32(2);
  if (parity > 1)
    fault(format("the parity of a phase is 0 or 1, not %u", parity));
  // The first try fails at once, as it may on the chip.
  if (barrier.time % 2 != parity && std::exchange(thread.hasTried, true)) {
    thread.waitsFor = place.offset;
    barrier.waiting.push_back(&thread);
    suspend(thread, Wait::MBarrier);
  }
  bool isOver = barrier.time % 2 == parity;
  thread.set(0, isOver);
  if (!isOver)
    return;
  thread.hasTried = false;
  barrier.acquire.apply(thread.known,
                        [&](Clock &clock) { clock.join(*barrier.completed); });
  barrier.observations.push_back(
      {&thread, thread.site, thread.time, thread.lastProduct + 1});
}

static void mapAddress(Thread &thread) {
  Place place = resolveShared(thread, 1);
  std::vector<Block> &blocks = thread.block->cluster->blocks;
  if (thread.get32(2) >= blocks.size())
    fault(format("the cluster has no block of rank %u", thread.get32(2)));
  thread.set(0, getSharedBase(blocks[thread.get32(2)]) + place.offset +
                    (thread.statement->isShared ? 0 : runtime::kSharedWindow));
}

MBarrier &simulator::startTransaction(Thread &thread, Place place) {
  requireAligned(thread, place, kBarrierBytes);
  MBarrier &barrier = use(thread, place);
  requireInPhase(thread, barrier);
  const Thread &initializer = *barrier.initializer;
  if (barrier.initialization >= initializer.numFencedInitializations &&
      barrier.initializedAt > initializer.fenced)
    fault("missing fence: no 'fence.mbarrier_init' or 'fence.proxy.async' "
          "follows the initialisation of this copy's mbarrier");
  ++barrier.copies;
  return barrier;
}

void simulator::completeTransaction(MBarrier &barrier, const Clock &issuer,
                                    RecordId write, int64_t bytes) {
  getMachine().memory.finish(write, barrier.agent, barrier.time + 1);
  barrier.release.clock.join(issuer);
  barrier.transactions -= bytes;
  --barrier.copies;
  advance(barrier);
}

std::span<const Instruction> simulator::getMBarrierInstructions() {
  static constexpr Instruction table[] = {
      {"mbarrier.init.shared|shared::cta?.b64", 2, 2, initialize},
      {"mbarrier.inval.shared|shared::cta?.b64", 1, 1, invalidate},
      {"mbarrier.arrive.release?.cta?.shared|shared::cta?.b64", 2, 3, arrive},
      {"mbarrier.arrive.release?.cta|cluster?.shared*?.b64", 2, 3, arrive, 90},
      {"mbarrier.arrive.expect_tx.release?.cta|cluster?.shared*?.b64", 3, 3,
       arrive, 90},
      {"mbarrier.expect_tx.relaxed?.cta|cluster?.shared*?.b64", 2, 2,
       expectTransactions, 90},
      {"mbarrier.try_wait.parity.acquire?.cta|cluster?.shared|shared::cta?.b64",
       3, 4, tryWait, 90},
      {"mapa.shared::cluster?.u32|u64", 3, 3, mapAddress, 90},
  };
  return table;
}
