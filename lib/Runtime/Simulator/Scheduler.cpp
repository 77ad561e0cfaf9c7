//===- Scheduler.cpp - Threads as fibers ----------------------------------===//

#include "Machine.h"

#include <bit>
#include <cstdio>
#include <sys/mman.h>

// Unlike `boost::context::fiber`, these let us drop a fiber without throwing an
// exception through generated code.
#include <boost/context/detail/fcontext.hpp>

using namespace mlir::tileir;
using namespace mlir::tileir::simulator;
namespace fiber = boost::context::detail;

constexpr size_t kStackBytes = 1 << 20, kGuardBytes = 64 << 10;
/// How often a `try_wait` may time out while nothing else happens.
constexpr unsigned kMaxStalls = 8;

Machine::Machine() : programs(runtime::tileirSimulatedCode.numSites) {}

Machine::~Machine() {
  for (char *stack : stacks)
    munmap(stack, kStackBytes);
}

static void switchContext(void *&from, void *to) {
  fiber::transfer_t previous =
      fiber::jump_fcontext(to, static_cast<void *>(&from));
  *static_cast<void **>(previous.data) = previous.fctx;
}

void simulator::abandonLaunch(Status status) {
  Machine &machine = getMachine();
  machine.status = status;
  void *abandoned;
  switchContext(abandoned, machine.hostContext);
  __builtin_unreachable();
}

static void wakePollers(Cluster &cluster) {
  for (Block &block : cluster.blocks)
    for (auto &[offset, barrier] : block.mbarriers)
      for (Thread *thread : std::exchange(barrier.waiting, {}))
        wake(*thread);
}

/// Null if all threads have exited.
static Thread *takeNext(Cluster &cluster) {
  while (cluster.runnable.empty()) {
    if (std::ranges::all_of(cluster.blocks,
                            [](Block &block) { return block.running == 0; }))
      return nullptr;
    if (!cluster.completions.empty()) {
      cluster.completions.front()();
      cluster.completions.pop_front();
    } else if (++cluster.stalls <= kMaxStalls) {
      wakePollers(cluster);
    } else {
      reportDeadlock(cluster);
    }
  }
  Thread *next = cluster.runnable.front();
  cluster.runnable.pop_front();
  return next;
}

static void checkExit(const Block &block, const Thread &last) {
  for (RecordId id : block.visits) {
    const Record &visit = getMachine().memory.getRecord(id);
    if (visit.time > block.exits.clock[visit.agent]) {
      Thread &visitor = block.cluster->threads[visit.thread];
      visitor.site = visit.site;
      fault(visitor,
            std::string(visit.isAsync ? "missing wait" : "missing barrier") +
                ": block " + describe(last.block->id) +
                " may exit while this is using its shared memory");
    }
  }
}

static void exitThread(Thread &thread) {
  Machine &machine = getMachine();
  if (const RecordId *read = thread.bulkReads.getOldest()) {
    thread.site = machine.memory.getRecord(*read).site;
    fault("missing wait: the thread exits while this is reading shared memory");
  }
  if (thread.products.getOldest())
    fault(
        "missing wait: after this, the thread exits with a 'wgmma' in flight");
  thread.wait = Wait::Exited;
  Block &block = *thread.block;
  if (machine.profile)
    machine.profile->exit(thread);
  block.exits.add(thread);
  leaveClusterBarrier(thread);
  if (--block.running == 0)
    checkExit(block, thread);
}

/// Runs one thread after another on one stack, until the next has its own.
static void runThreads(fiber::transfer_t previous) {
  *static_cast<void **>(previous.data) = previous.fctx;
  Machine &machine = getMachine();
  char *stack = machine.current->stack;
  do {
    machine.current->stack = stack;
    machine.kernel->run(machine.parameters);
    exitThread(*machine.current);
    machine.current = takeNext(*machine.cluster);
  } while (machine.current && !machine.current->stack);

  machine.freeStacks.push_back(stack);
  void *finished;
  switchContext(finished, machine.current ? machine.current->context
                                          : machine.hostContext);
}

static bool startFiber(Machine &machine, Thread &thread) {
  if (machine.freeStacks.empty()) {
    void *stack = mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (stack == MAP_FAILED) {
      std::fputs("error: the simulator has no memory for a thread\n", stderr);
      return false;
    }
    mprotect(stack, kGuardBytes, PROT_NONE);
    machine.stacks.push_back(static_cast<char *>(stack));
    machine.freeStacks.push_back(machine.stacks.back());
  }
  thread.stack = machine.freeStacks.back();
  machine.freeStacks.pop_back();
  // Staggered, or the tops of all stacks would compete for a few cache sets.
  size_t bytes = kStackBytes - thread.agent % 64 * 320;
  thread.context =
      fiber::make_fcontext(thread.stack + bytes, bytes, runThreads);
  return true;
}

bool simulator::isOnStack(const Thread &thread, uint64_t address) {
  return address - std::bit_cast<uint64_t>(thread.stack) < kStackBytes;
}

void simulator::suspend(Thread &thread, Wait wait) {
  Machine &machine = getMachine();
  thread.wait = wait;
  Thread &next = *takeNext(*machine.cluster);
  if (&next == &thread)
    return;
  if (!next.stack && !startFiber(machine, next))
    abandonLaunch(Status::FailedAllocation);
  machine.current = &next;
  switchContext(thread.context, next.context);
}

void simulator::wake(Thread &thread) {
  thread.wait = Wait::None;
  thread.block->cluster->runnable.push_back(&thread);
}

//===----------------------------------------------------------------------===//
// Instructions that threads run together
//===----------------------------------------------------------------------===//

uint32_t simulator::getExistingLanes(const Thread &thread, uint32_t mask) {
  size_t lanes = thread.block->threads.size() - thread.index + thread.getLane();
  return lanes >= kWarpSize ? mask : mask & ((1U << lanes) - 1);
}

[[noreturn]] static void reportDivergence(const Thread &thread,
                                          const Thread &other) {
  fault(thread,
        "divergence: threads that must run '" + thread.statement->opcode +
            "' together do not",
        note(other.site, describe(other) + " is here"));
}

bool simulator::meetWarp(Thread &thread, uint32_t mask) {
  mask = getExistingLanes(thread, mask);
  uint32_t own = 1U << thread.getLane();
  if (!(mask & own))
    fault(thread, "the thread is not in the mask of its own instruction");
  Warp &warp = thread.block->warps[thread.index / kWarpSize];
  Thread *lanes = thread.getWarp();
  thread.waitsFor = mask;
  bool isLast = ((warp.waiting | own) & mask) == mask;
  for (uint32_t rest = mask; isLast && rest; rest &= rest - 1)
    isLast = lanes[std::countr_zero(rest)].waitsFor == mask;
  if (!isLast) {
    warp.waiting |= own;
    suspend(thread, Wait::Warp);
    return false;
  }

  for (uint32_t rest = mask - own; rest; rest &= rest - 1) {
    Thread &other = lanes[std::countr_zero(rest)];
    if (other.statement != thread.statement &&
        (other.statement->opcode != thread.statement->opcode ||
         thread.statement->has("aligned")))
      reportDivergence(thread, other);
    wake(other);
  }
  warp.waiting &= ~mask;
  if (Profile *profile = getMachine().profile.get();
      profile && mask == getExistingLanes(thread, UINT32_MAX))
    profile->converge(thread);
  return true;
}

bool simulator::meetWarpgroup(Thread &thread) {
  Thread *group = thread.getWarpgroup();
  if (group->index + kWarpgroupSize > thread.block->threads.size())
    fault(thread, "'" + thread.statement->opcode +
                      "' needs a whole warpgroup of 128 threads");
  uint32_t &waiting =
      thread.block->warps[group->index / kWarpSize].warpgroupWaiting;
  if (++waiting < kWarpgroupSize) {
    suspend(thread, Wait::Warpgroup);
    return false;
  }
  waiting = 0;
  for (Thread &other : std::span(group, kWarpgroupSize)) {
    if (other.statement != thread.statement)
      reportDivergence(thread, other);
    if (&other != &thread)
      wake(other);
  }
  return true;
}

void simulator::requireUniform(std::span<const Thread> threads,
                               unsigned operand, const char *what) {
  for (const Thread &thread : threads)
    if (thread.get(operand) != threads.front().get(operand))
      fault(thread, format("divergence: threads disagree on the %s of '%s'",
                           what, thread.statement->opcode.c_str()));
}

//===----------------------------------------------------------------------===//
// Launches
//===----------------------------------------------------------------------===//

Dim3 simulator::delinearize(uint64_t index, Dim3 size) {
  return {uint32_t(index % size[0]), uint32_t(index / size[0] % size[1]),
          uint32_t(index / size[0] / size[1])};
}

static void setUp(Cluster &cluster, const Machine &machine,
                  size_t sharedBytes) {
  uint32_t threads = getVolume(machine.blockSize);
  cluster.blocks.resize(getVolume(machine.clusterSize));
  cluster.threads.resize(cluster.blocks.size() * threads);
  auto nothing = std::make_shared<const Clock>();
  for (uint32_t rank = 0; rank < cluster.blocks.size(); ++rank) {
    Block &block = cluster.blocks[rank];
    block.cluster = &cluster;
    block.id = delinearize(rank, machine.clusterSize);
    for (unsigned axis = 0; axis < 3; ++axis)
      block.id[axis] += cluster.id[axis] * machine.clusterSize[axis];
    block.rank = rank;
    block.threads =
        std::span(cluster.threads).subspan(size_t(rank) * threads, threads);
    block.running = threads;
    block.warps.resize((threads - 1) / kWarpSize + 1);
    block.shared.resize(sharedBytes);
    block.cells.resize(sharedBytes);
    for (uint32_t index = 0; index < threads; ++index) {
      Thread &thread = block.threads[index];
      thread.block = &block;
      thread.agent = rank * threads + index;
      thread.index = index;
      thread.known = nothing;
      cluster.runnable.push_back(&thread);
    }
  }
  cluster.barrier.expected = cluster.threads.size();
  cluster.nextAgent = cluster.getProductAgent(cluster.threads.back()) + 1;
}

Status Machine::run(size_t sharedBytes) {
  Dim3 clusters;
  for (unsigned axis = 0; axis < 3; ++axis)
    clusters[axis] = gridSize[axis] / clusterSize[axis];
  for (uint64_t index = 0; index < getVolume(clusters); ++index) {
    Cluster running = {.id = delinearize(index, clusters)};
    cluster = &running;
    setUp(running, *this, sharedBytes);
    current = takeNext(running);
    if (!startFiber(*this, *current))
      return Status::FailedAllocation;
    switchContext(hostContext, current->context);
    if (status != Status::Success)
      return status;
    memory.endCluster();
  }
  memory.endLaunch();
  return Status::Success;
}
