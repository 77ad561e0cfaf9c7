//===- Profile.h - Bank conflicts and sectors -------------------*- C++ -*-===//
//
// Threads run one at a time, so a warp's request is pieced together: it is each
// lane's n-th access at a site since the warp last ran an instruction as one.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_LIB_RUNTIME_SIMULATOR_PROFILE_H
#define TILEIR_LIB_RUNTIME_SIMULATOR_PROFILE_H

#include "Memory.h"

#include <map>
#include <string>
#include <string_view>

namespace mlir::tileir::simulator {

class Profile {
public:
  void beginLaunch(const char *name);
  /// Counts `bytes`, at most 16, at `place`. A lane that is not `active` has
  /// reached the instruction, but takes no part.
  void add(const Thread &thread, const char *name, Place place, unsigned bytes,
           bool active = true);
  void converge(const Thread &thread);
  void exit(const Thread &thread);
  void print() const;

private:
  struct Access {
    auto operator<=>(const Access &) const = default;

    const runtime::Site *site;
    const char *name;
    bool isShared;
    unsigned bytes;
  };
  struct Request {
    uint32_t lanes = 0;
    std::array<uint64_t, 32> addresses;
  };
  struct Requests {
    std::array<uint32_t, 32> counts = {};
    std::vector<Request> requests;
  };
  /// A unit is a pass through the banks of shared memory, or a sector.
  struct Cost {
    void operator+=(const Cost &other) {
      requests += other.requests;
      units += other.units;
      leastUnits += other.leastUnits;
    }

    uint64_t requests = 0, units = 0, leastUnits = 0;
  };

  static Cost measure(const Access &access, const Request &request);

  /// By the agent of each warp's first lane.
  std::map<Agent, std::map<Access, Requests>> open;
  /// By kernel.
  std::map<std::string_view, std::map<Access, Cost>> costs;
  std::string_view kernel;
};

} // namespace mlir::tileir::simulator

#endif // TILEIR_LIB_RUNTIME_SIMULATOR_PROFILE_H
