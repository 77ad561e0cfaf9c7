//===- Clock.h - Vector clocks ----------------------------------*- C++ -*-===//
//
// An agent is whatever acts in an order of its own: a thread, the tensor cores
// of a warpgroup, an mbarrier. A clock holds, for each agent, the last of its
// times that happened before the clock's owner.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_LIB_RUNTIME_SIMULATOR_CLOCK_H
#define TILEIR_LIB_RUNTIME_SIMULATOR_CLOCK_H

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

namespace mlir::tileir::simulator {

using Agent = uint32_t;
using Time = uint32_t;

class Clock {
public:
  Time operator[](Agent agent) const {
    return agent < times.size() ? times[agent] : 0;
  }

  void raise(Agent agent, Time time) {
    if (agent >= times.size())
      times.resize(agent + 1);
    times[agent] = std::max(times[agent], time);
  }

  /// Learns all that `other` knows.
  void join(const Clock &other) {
    times.resize(std::max(times.size(), other.times.size()));
    for (size_t i = 0; i < other.times.size(); ++i)
      times[i] = std::max(times[i], other.times[i]);
  }

  /// Keeps only what `other` knows too.
  void meet(const Clock &other) {
    times.resize(std::min(times.size(), other.times.size()));
    for (size_t i = 0; i < times.size(); ++i)
      times[i] = std::min(times[i], other.times[i]);
  }

private:
  std::vector<Time> times;
};

/// Threads that have synchronised alike share one clock.
using SharedClock = std::shared_ptr<const Clock>;

/// Makes one change to many threads' clocks, and keeps equal ones shared.
class ClockUpdate {
public:
  template <typename Change>
  void apply(SharedClock &clock, Change change) {
    if (clock != before) {
      auto changed = std::make_shared<Clock>(*clock);
      change(*changed);
      before = clock;
      after = std::move(changed);
    }
    clock = after;
  }

private:
  SharedClock before, after;
};

} // namespace mlir::tileir::simulator

#endif // TILEIR_LIB_RUNTIME_SIMULATOR_CLOCK_H
