//===- Profile.cpp - Bank conflicts and sectors ---------------------------===//

#include "Machine.h"

#include <bit>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <set>

using namespace mlir::tileir;
using namespace mlir::tileir::simulator;

constexpr unsigned kBanks = 32, kBankBytes = 4, kSectorBytes = 32;

void Profile::beginLaunch(const char *name) {
  kernel = name;
  costs[kernel];
}

void Profile::add(const Thread &thread, const char *name, Place place,
                  unsigned bytes, bool active) {
  unsigned lane = thread.getLane();
  Requests &site = open[thread.agent - lane]
                       [{thread.site, name, place.block != nullptr, bytes}];
  if (site.counts[lane] == site.requests.size())
    site.requests.emplace_back();
  Request &request = site.requests[site.counts[lane]++];
  request.lanes |= uint32_t(active) << lane;
  request.addresses[lane] = place.offset;
}

/// The banks serve as many lanes in one pass as take 128 bytes. The pass is
/// repeated for each further word that those lanes need from one bank.
Profile::Cost Profile::measure(const Access &access, const Request &request) {
  unsigned unit = access.isShared ? kBankBytes : kSectorBytes;
  unsigned together = access.isShared && access.bytes > kBankBytes
                          ? kBanks * kBankBytes / access.bytes
                          : kWarpSize;
  Cost cost = {.requests = request.lanes != 0};
  for (unsigned first = 0; first < kWarpSize; first += together) {
    std::set<uint64_t> addresses, units;
    for (unsigned lane = first; lane < first + together; ++lane)
      if (request.lanes >> lane & 1)
        addresses.insert(request.addresses[lane]);
    for (uint64_t address : addresses)
      for (unsigned byte = 0; byte < access.bytes; byte += unit)
        units.insert((address + byte) / unit);
    if (!access.isShared) {
      cost.units = units.size();
      cost.leastUnits = (addresses.size() * access.bytes + unit - 1) / unit;
      continue;
    }
    std::array<unsigned, kBanks> words = {};
    for (uint64_t word : units)
      ++words[word % kBanks];
    cost.units += std::ranges::max(words);
    cost.leastUnits += !units.empty();
  }
  return cost;
}

void Profile::converge(const Thread &thread) {
  auto warp = open.extract(thread.agent - thread.getLane());
  if (!warp)
    return;
  for (const auto &[access, site] : warp.mapped()) {
    Cost &total = costs[kernel][access];
    for (const Request &request : site.requests)
      total += measure(access, request);
  }
}

void Profile::exit(const Thread &thread) {
  const Thread *lanes = &thread - thread.getLane();
  uint32_t existing = getExistingLanes(thread, UINT32_MAX);
  if (std::all_of(lanes, lanes + std::popcount(existing),
                  [](const Thread &lane) { return lane.wait == Wait::Exited; }))
    converge(thread);
}

static std::string describeConflicts(uint64_t count) {
  return count ? format("%" PRIu64 " bank conflicts", count) : "no conflicts";
}

void Profile::print() const {
  auto inSourceOrder = [](const std::string &a, const std::string &b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  };
  for (const auto &[name, accesses] : costs) {
    // An unrolled loop has many sites for one line.
    std::map<std::string, std::pair<bool, Cost>, decltype(inSourceOrder)> lines;
    for (const auto &[access, cost] : accesses) {
      auto &line = lines[format("%s: %s %s of %u bytes", access.site->location,
                                access.isShared ? "shared" : "global",
                                access.name, access.bytes)];
      line.first = access.isShared;
      line.second += cost;
    }
    auto describeSectors = [](const Cost &cost) {
      return format("%" PRIu64 " sectors (%" PRIu64 " at best)", cost.units,
                    cost.leastUnits);
    };
    Cost shared, global;
    for (const auto &[text, line] : lines) {
      const auto &[isShared, cost] = line;
      (isShared ? shared : global) += cost;
      std::printf("%s: %" PRIu64 " requests, %s\n", text.c_str(), cost.requests,
                  (isShared ? describeConflicts(cost.units - cost.leastUnits)
                            : describeSectors(cost))
                      .c_str());
    }
    std::printf("kernel %s: %s, %s\n", std::string(name).c_str(),
                describeConflicts(shared.units - shared.leastUnits).c_str(),
                describeSectors(global).c_str());
  }
  std::fflush(stdout);
}
