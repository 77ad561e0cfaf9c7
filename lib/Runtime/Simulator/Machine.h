//===- Machine.h - The state of a simulated GPU -----------------*- C++ -*-===//
//
// The clusters of a launch run one after another. Within one, each thread is a
// fiber that runs until it has to wait.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_LIB_RUNTIME_SIMULATOR_MACHINE_H
#define TILEIR_LIB_RUNTIME_SIMULATOR_MACHINE_H

#include "Clock.h"
#include "Memory.h"
#include "Profile.h"
#include "Program.h"

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <utility>

namespace mlir::tileir::simulator {

using runtime::Site;
using runtime::Status;
using Dim3 = std::array<uint32_t, 3>;

inline constexpr unsigned kWarpSize = 32, kWarpgroupSize = 128;

inline uint64_t getVolume(Dim3 size) {
  return uint64_t(size[0]) * size[1] * size[2];
}
/// The position of the `index`th of `size`, with x fastest.
Dim3 delinearize(uint64_t index, Dim3 size);

struct Block;
struct Cluster;

/// The asynchronous operations of one thread, in the groups that it commits.
template <typename Operation>
class Groups {
public:
  void add(const Operation &operation) {
    pending.emplace_back(committed, operation);
  }
  void commit() { ++committed; }

  /// Finishes the groups that are committed, but for the last `left`.
  template <typename Finish>
  void wait(uint64_t left, Finish finish) {
    auto next = pending.begin();
    for (; next != pending.end() && next->first + left < committed; ++next)
      finish(next->second);
    pending.erase(pending.begin(), next);
  }

  const Operation *getOldest() const {
    return pending.empty() ? nullptr : &pending.front().second;
  }

private:
  std::vector<std::pair<uint64_t, Operation>> pending;
  uint64_t committed = 0;
};

enum class Wait { None, Warp, Warpgroup, Barrier, MBarrier, Registers, Exited };

struct Thread {
  uint64_t get(unsigned operand) const {
    const Sum &sum = statement->operands[operand];
    return read(sum.base) + int32_t(read(sum.offset));
  }
  uint32_t get32(unsigned operand) const { return get(operand); }
  uint64_t read(const Operand &operand) const {
    if (operand.special)
      return operand.special(*this, operand.constant);
    return operand.slot == Operand::kNone ? operand.constant
                                          : slots[operand.slot];
  }
  void set(unsigned operand, uint64_t value);
  unsigned getNumOperands() const { return statement->operands.size(); }
  unsigned getLane() const { return index % kWarpSize; }

  /// Lane 0 of this thread's warp, or of its warpgroup. The others follow.
  Thread *getWarp() { return this - getLane(); }
  Thread *getWarpgroup() { return this - index % kWarpgroupSize; }
  Observer observe() const { return {known.get(), agent, fenced}; }

  Block *block;
  /// Its position in the cluster, and in the block.
  Agent agent;
  uint32_t index;

  /// Advances whenever the thread tells others what it has done.
  Time time = 1;
  /// Its last time before a `fence.proxy.async`.
  Time fenced = 0;
  SharedClock known;

  /// What it is doing.
  const Site *site = nullptr;
  const Statement *statement = nullptr;
  uint64_t *slots = nullptr;
  Wait wait = Wait::None;
  /// The lanes that it waits for, or the address of the mbarrier.
  uint32_t waitsFor = 0;
  /// Whether its last `try_wait` failed.
  bool hasTried = false;
  void *context = nullptr;
  char *stack = nullptr;

  Groups<RecordId> copies, bulkReads, bulkWrites;
  Groups<Time> products;
  Time lastProduct = 0, finishedProduct = 0, usedProduct = 0;
  bool hasProductFence = false;
  /// The agents of the mbarriers that it has initialised.
  std::vector<Agent> initialized;
  size_t numFencedInitializations = 0;
  /// How many times it has arrived at the cluster's barrier, and waited there.
  uint32_t clusterArrivals = 0, clusterWaits = 0;
  uint32_t registers = 0;
  /// For noticing a loop that waits for another thread.
  uint64_t lastAtomic = 0, repeatedAtomics = 0;
};

/// What several threads have done, as they meet.
class Release {
public:
  /// Adds all that happened before the present of `thread`.
  void add(const Thread &thread);
  /// Also starts the thread's next time, which is not released.
  void addAndTick(Thread &thread) {
    add(thread);
    ++thread.time;
  }
  SharedClock share() const { return std::make_shared<Clock>(clock); }

  Clock clock;

private:
  SharedClock lastJoined;
};

struct Barrier {
  uint32_t expected = 0, arrived = 0;
  Release release;
  std::vector<Thread *> waiting;
};

/// Its agent is at time 1 once initialised, and one later after each phase.
struct MBarrier {
  /// A thread's successful wait for the last phase.
  struct Observation {
    Thread *thread;
    const Site *site;
    Time time, nextProduct;
  };

  Agent agent;
  const Thread *initializer;
  size_t initialization;
  Time initializedAt;
  int64_t count, pending, transactions = 0, copies = 0;
  Time time = 1;
  Release release;
  SharedClock completed;
  ClockUpdate acquire;
  std::vector<Observation> observations;
  std::vector<Thread *> waiting;
};

struct Warp {
  uint32_t waiting = 0;
  /// The threads of the warpgroup that wait, if this is its first warp.
  uint32_t warpgroupWaiting = 0;
};

struct Block {
  Cluster *cluster;
  Dim3 id;
  uint32_t rank;
  std::span<Thread> threads;
  uint32_t running;
  std::vector<Warp> warps;

  std::vector<char> shared;
  std::vector<Cell> cells;
  std::array<Barrier, 16> barriers;
  /// By their offsets.
  std::map<uint32_t, MBarrier> mbarriers;
  uint32_t freeRegisters = 0;
  /// The accesses to its shared memory that must be over when it exits.
  std::vector<RecordId> visits;
  Release exits;
};

struct Cluster {
  /// After the threads' own agents come those of their fenced writes, and then
  /// those of the warpgroups' tensor cores.
  Agent getFenceAgent(Agent thread) const { return threads.size() + thread; }
  Agent getProductAgent(const Thread &thread) const {
    return 2 * threads.size() + thread.block->rank * getWarpgroupsPerBlock() +
           thread.index / kWarpgroupSize;
  }
  uint32_t getWarpgroupsPerBlock() const {
    return (blocks.front().threads.size() - 1) / kWarpgroupSize + 1;
  }

  Dim3 id;
  std::vector<Thread> threads;
  std::vector<Block> blocks;
  Agent nextAgent;

  std::deque<Thread *> runnable;
  /// Each runs only when no thread can.
  std::deque<std::function<void()>> completions;
  /// How often all threads have waited since an mbarrier last changed.
  unsigned stalls = 0;

  /// The cluster's own barrier, and how often it has opened.
  Barrier barrier;
  uint32_t openings = 0;
  SharedClock opened;
  ClockUpdate acquire, fence;
};

/// One call from C.
struct Machine {
  Machine();
  Machine(const Machine &) = delete;
  ~Machine();

  /// Runs `kernel` on the sizes below.
  Status run(size_t sharedBytes);

  Memory memory;
  std::unique_ptr<Profile> profile;
  /// By site. Empty until first needed.
  std::vector<Program> programs;
  std::vector<char *> stacks, freeStacks;
  /// Room for the operands of the largest product.
  std::vector<double> matrices = std::vector<double>(size_t(64 + 256) * 32);

  const runtime::SimulatedKernel *kernel = nullptr;
  void **parameters = nullptr;
  Dim3 gridSize, blockSize, clusterSize;
  Cluster *cluster = nullptr;
  Thread *current = nullptr;
  void *hostContext = nullptr;
  Status status = Status::Success;
};

/// The calling thread's.
Machine &getMachine();

//===----------------------------------------------------------------------===//
// Waiting
//===----------------------------------------------------------------------===//

/// Runs other threads until one calls `wake`.
void suspend(Thread &thread, Wait wait);
void wake(Thread &thread);
bool isOnStack(const Thread &thread, uint64_t address);

/// Waits for the lanes of `mask` to reach the same instruction. Returns true in
/// the last of them, which does the work of all: the others go on after it.
bool meetWarp(Thread &thread, uint32_t mask = UINT32_MAX);
bool meetWarpgroup(Thread &thread);

/// The lanes of `mask` that the warp of `thread` has.
uint32_t getExistingLanes(const Thread &thread, uint32_t mask);
/// Faults unless `operand` is the same in all of `threads`.
void requireUniform(std::span<const Thread> threads, unsigned operand,
                    const char *what);

/// Lets the cluster's barrier open without `thread`, which has exited.
void leaveClusterBarrier(Thread &thread);

/// The mbarrier at `place`, for an asynchronous copy that `thread` starts.
MBarrier &startTransaction(Thread &thread, Place place);
/// Counts `bytes` as copied, by the access `write`.
void completeTransaction(MBarrier &barrier, const Clock &issuer, RecordId write,
                         int64_t bytes);

//===----------------------------------------------------------------------===//
// Faults
//===----------------------------------------------------------------------===//

[[gnu::format(printf, 1, 2)]] std::string format(const char *pattern, ...);
std::string describe(Dim3 position);
/// As in "thread (1, 0, 0) of block (0, 0, 0)".
std::string describeThread(uint32_t index, Dim3 block);
std::string describe(const Thread &thread);
/// A line of a report, about another place.
std::string note(const Site *site, const std::string &text);

/// Reports a fault in what `thread` is doing, and ends the launch.
[[noreturn]] void fault(const Thread &thread, const std::string &message,
                        const std::string &notes = "",
                        Status status = Status::DriverError);
/// The same, for the thread that is running.
[[noreturn]] void fault(const std::string &message,
                        const std::string &notes = "");
[[noreturn]] void reportDeadlock(const Cluster &cluster);
/// Returns to the host, leaving all threads as they are.
[[noreturn]] void abandonLaunch(Status status);

} // namespace mlir::tileir::simulator

#endif // TILEIR_LIB_RUNTIME_SIMULATOR_MACHINE_H
