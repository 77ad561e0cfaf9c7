//===- Barriers.cpp - Barriers and fences ---------------------------------===//

#include "Machine.h"

#include <bit>
#include <utility>

using namespace mlir::tileir;
using namespace mlir::tileir::simulator;

void Release::add(const Thread &thread) {
  if (thread.known != lastJoined) {
    clock.join(*thread.known);
    lastJoined = thread.known;
  }
  clock.raise(thread.agent, thread.time);
  if (thread.fenced)
    clock.raise(thread.block->cluster->getFenceAgent(thread.agent),
                thread.fenced);
}

static void syncWarp(Thread &thread) {
  if (!meetWarp(thread, thread.get32(0)))
    return;
  Thread *lanes = thread.getWarp();
  Release release;
  for (uint32_t rest = thread.waitsFor; rest; rest &= rest - 1)
    release.addAndTick(lanes[std::countr_zero(rest)]);
  SharedClock all = release.share();
  for (uint32_t rest = thread.waitsFor; rest; rest &= rest - 1)
    lanes[std::countr_zero(rest)].known = all;
}

static void arriveInBlock(Thread &thread) {
  const Statement &statement = *thread.statement;
  Block &block = *thread.block;
  uint32_t id = thread.get32(0), whole = block.warps.size() * kWarpSize;
  uint32_t expected = thread.getNumOperands() > 1 ? thread.get32(1) : whole;
  if (id >= block.barriers.size() || expected % kWarpSize || expected == 0 ||
      expected > whole)
    fault(format("there is no barrier %u for %u threads", id, expected));

  // A warp arrives as one, and counts as 32 threads.
  unsigned numLanes = std::popcount(getExistingLanes(thread, UINT32_MAX));
  std::span lanes(thread.getWarp(), numLanes);
  if (!meetWarp(thread))
    return;
  requireUniform(lanes, 0, "barrier");
  Barrier &barrier = block.barriers[id];
  if (barrier.arrived > 0 && barrier.expected != expected)
    fault(format("barrier %u is for %u threads here, and %u elsewhere", id,
                 expected, barrier.expected));
  barrier.expected = expected;
  barrier.arrived += kWarpSize;
  bool waits = !statement.has("arrive");
  for (Thread &lane : lanes) {
    barrier.release.addAndTick(lane);
    if (waits)
      barrier.waiting.push_back(&lane);
  }
  bool opens = barrier.arrived == expected;
  if (waits) {
    // `meetWarp` has just woken the others.
    std::deque<Thread *> &runnable = block.cluster->runnable;
    runnable.resize(runnable.size() - (numLanes - 1));
    for (Thread &lane : lanes)
      lane.wait = Wait::Barrier;
  }
  if (opens) {
    SharedClock all = barrier.release.share();
    for (Thread *waiter : std::exchange(barrier, {}).waiting) {
      waiter->known = all;
      wake(*waiter);
    }
  }
  if (waits)
    suspend(thread, opens ? Wait::None : Wait::Barrier);
}

static void openIfComplete(Cluster &cluster) {
  Barrier &barrier = cluster.barrier;
  if (barrier.arrived < barrier.expected || barrier.arrived == 0)
    return;
  ++cluster.openings;
  cluster.opened = barrier.release.share();
  cluster.acquire = {};
  barrier.arrived = 0;
  for (Thread *waiter : std::exchange(barrier.waiting, {}))
    wake(*waiter);
}

void simulator::leaveClusterBarrier(Thread &thread) {
  Cluster &cluster = *thread.block->cluster;
  --cluster.barrier.expected;
  cluster.barrier.arrived -= thread.clusterArrivals > cluster.openings;
  openIfComplete(cluster);
}

static void arriveInCluster(Thread &thread) {
  if (thread.statement->has("aligned"))
    meetWarp(thread);
  if (thread.clusterArrivals++ != thread.clusterWaits)
    fault("the thread arrives at the cluster's barrier twice with no wait");
  Cluster &cluster = *thread.block->cluster;
  Release &release = cluster.barrier.release;
  if (!thread.statement->has("relaxed"))
    release.addAndTick(thread);
  for (size_t i = 0; i < thread.numFencedInitializations; ++i)
    release.clock.raise(thread.initialized[i], 1);
  ++cluster.barrier.arrived;
  openIfComplete(cluster);
}

static void waitInCluster(Thread &thread) {
  if (thread.statement->has("aligned"))
    meetWarp(thread);
  if (thread.clusterArrivals == thread.clusterWaits)
    fault("the thread waits at the cluster's barrier before it has arrived");
  Cluster &cluster = *thread.block->cluster;
  if (cluster.openings < thread.clusterArrivals) {
    cluster.barrier.waiting.push_back(&thread);
    suspend(thread, Wait::Barrier);
  }
  ++thread.clusterWaits;
  cluster.acquire.apply(thread.known,
                        [&](Clock &clock) { clock.join(*cluster.opened); });
}

/// Covers every write that happened before, whichever thread made it.
static void fenceAsyncProxy(Thread &thread) {
  Cluster &cluster = *thread.block->cluster;
  thread.fenced = thread.time++;
  cluster.fence.apply(thread.known, [&](Clock &clock) {
    for (Agent agent = cluster.threads.size(); agent-- > 0;)
      clock.raise(cluster.getFenceAgent(agent), clock[agent]);
  });
}

/// What ptxas gives each thread at the start.
static uint32_t getInitialRegisters(const Thread &thread) {
  constexpr int64_t perMultiprocessor = 64 << 10;
  const runtime::SimulatedKernel &kernel = *getMachine().kernel;
  if (kernel.maxRegisters)
    return kernel.maxRegisters;
  if (!kernel.block[0] || !kernel.minBlocksPerMultiprocessor)
    fault("'setmaxnreg' needs a kernel with 'nvvm.maxnreg', or with a block "
          "size and 'nvvm.minctasm'");
  int64_t threads =
      thread.block->threads.size() * kernel.minBlocksPerMultiprocessor;
  return std::min<int64_t>(perMultiprocessor / threads / 8 * 8, 256);
}

static void setRegisters(Thread &thread) {
  uint32_t wanted = thread.get32(0);
  if (!thread.registers)
    thread.registers = getInitialRegisters(thread);
  bool grows = thread.statement->has("inc");
  if (wanted % 8 || wanted < 24 || wanted > 256 ||
      (grows ? wanted < thread.registers : wanted > thread.registers))
    fault(format("'%s' cannot go from %u registers to %u",
                 thread.statement->opcode.c_str(), thread.registers, wanted));
  meetWarpgroup(thread);
  Block &block = *thread.block;
  while (block.freeRegisters + thread.registers < wanted)
    suspend(thread, Wait::Registers);
  block.freeRegisters += std::exchange(thread.registers, wanted) - wanted;
  for (Thread &other : block.threads)
    if (!grows && other.wait == Wait::Registers)
      wake(other);
}

std::span<const Instruction> simulator::getBarrierInstructions() {
  static constexpr Instruction table[] = {
      {"bar.warp.sync", 1, 1, syncWarp},
      {"barrier.cta?.sync.aligned?", 1, 2, arriveInBlock},
      {"barrier.cta?.arrive.aligned?", 2, 2, arriveInBlock},
      {"barrier.cluster.arrive.release|relaxed?.aligned?", 0, 0,
       arriveInCluster, 90},
      {"barrier.cluster.wait.acquire?.aligned?", 0, 0, waitInCluster, 90},
      {"fence.proxy.async.shared::cta|shared::cluster?", 0, 0, fenceAsyncProxy,
       90},
      {"fence.mbarrier_init.release.cluster", 0, 0,
       [](Thread &t) { t.numFencedInitializations = t.initialized.size(); },
       90},
      {"setmaxnreg.inc|dec.sync.aligned.u32", 1, 1, setRegisters, 90},
  };
  return table;
}
