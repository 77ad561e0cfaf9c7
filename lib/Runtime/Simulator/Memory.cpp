//===- Memory.cpp - Addresses and bounds ----------------------------------===//

#include "Machine.h"

#include <bit>
#include <cinttypes>

using namespace mlir::tileir;
using namespace mlir::tileir::simulator;

/// Not zero, so that an offset is never mistaken for an address.
constexpr uint32_t kFirstSharedAddress = 1024;

uint32_t simulator::getSharedBase(const Block &block) {
  return (block.rank << kRankShift) + kFirstSharedAddress;
}

Place simulator::resolve(const Thread &thread, uint64_t address, Space space) {
  if (space == Space::Generic && address - runtime::kSharedWindow <= UINT32_MAX)
    return resolve(thread, address - runtime::kSharedWindow,
                   Space::SharedCluster);
  if (space == Space::Generic || space == Space::Global)
    return {nullptr, address};

  auto shared = static_cast<uint32_t>(address);
  uint32_t rank = shared >> kRankShift;
  Cluster &cluster = *thread.block->cluster;
  if (rank == thread.block->rank)
    return {thread.block, uint64_t(shared) - getSharedBase(*thread.block)};
  if (space == Space::Shared || rank >= cluster.blocks.size())
    fault(thread, format("out of bounds: 0x%x is no address in the shared "
                         "memory of this %s",
                         shared, space == Space::Shared ? "block" : "cluster"));
  Block &other = cluster.blocks[rank];
  return {&other, uint64_t(shared) - getSharedBase(other)};
}

Place simulator::resolveShared(const Thread &thread, unsigned operand) {
  const Statement &statement = *thread.statement;
  Space space = statement.isSharedCluster ? Space::SharedCluster
                : statement.isShared      ? Space::Shared
                                          : Space::Generic;
  Place place = resolve(thread, thread.get(operand), space);
  if (!place.block)
    fault(thread,
          format("out of bounds: '%s' needs a generic address of shared "
                 "memory, not 0x%" PRIx64,
                 statement.opcode.c_str(), place.offset));
  return place;
}

void simulator::requireAligned(const Thread &thread, Place place,
                               uint64_t alignment) {
  if (uint64_t excess = place.offset & (alignment - 1))
    fault(thread, format("misaligned access: the %s address is %" PRIu64
                         " past a multiple of %" PRIu64,
                         place.block ? "shared" : "global", excess, alignment));
}

void Memory::declare(const runtime::Array &array) {
  std::span dimensions(array.dimensions, array.rank);
  int64_t low = 0, high = 1;
  for (auto [size, stride] : dimensions) {
    if (size <= 0)
      return;
    (stride < 0 ? low : high) += (size - 1) * stride;
  }
  auto first = std::bit_cast<uint64_t>(array.first);
  declarations.push_back({array.first,
                          array.elementBytes,
                          {dimensions.begin(), dimensions.end()},
                          first + low * array.elementBytes,
                          first + high * array.elementBytes});
  regions.clear();
}

void Memory::forget(const char *first) {
  std::erase_if(declarations, [&](const Declaration &declaration) {
    return declaration.first == first;
  });
  regions.clear();
}

/// Whether the elements leave no gap, in whatever order they lie.
static bool isGapless(std::vector<runtime::Dimension> dimensions) {
  std::ranges::sort(dimensions, {},
                    [](runtime::Dimension d) { return std::abs(d.stride); });
  int64_t span = 1;
  for (auto [size, stride] : dimensions) {
    if (size > 1 && std::abs(stride) > span)
      return false;
    span += (size - 1) * std::abs(stride);
  }
  return true;
}

void Memory::buildRegions() {
  std::ranges::sort(declarations, {}, &Declaration::begin);
  for (auto first = declarations.begin(); first != declarations.end();) {
    uint64_t end = first->end, units = 0;
    bool hasGaps = false;
    auto last = first;
    for (; last != declarations.end() && last->begin < end; ++last) {
      end = std::max(end, last->end);
      units |= last->elementBytes | (last->begin - first->begin);
      hasGaps |= !isGapless(last->dimensions);
    }
    Region &region = regions.emplace_back(
        Region{first->begin, end, unsigned(std::countr_zero(units))});
    if (hasGaps)
      region.isElement.resize((end - region.begin) >> region.shift);
    for (; hasGaps && first != last; ++first) {
      runtime::Array array = {first->first, first->elementBytes,
                              std::ssize(first->dimensions),
                              first->dimensions.data()};
      runtime::forEachRun(array, array, [&](char *run, char *, int64_t bytes) {
        uint64_t offset = std::bit_cast<uint64_t>(run) - region.begin;
        std::fill_n(region.isElement.begin() + (offset >> region.shift),
                    bytes >> region.shift, true);
        return Status::Success;
      });
    }
    first = last;
  }
}

/// The last region that begins at or before `address`.
Region *Memory::findRegion(uint64_t address) {
  if (regions.empty())
    buildRegions();
  auto next = std::ranges::upper_bound(regions, address, {}, &Region::begin);
  return next == regions.begin() ? nullptr : &next[-1];
}

bool Memory::contains(const char *first, uint64_t bytes) {
  auto address = std::bit_cast<uint64_t>(first);
  Region *region = findRegion(address);
  return region && address < region->end && bytes <= region->end - address;
}

[[noreturn]] static void reportOutOfBounds(const Thread &thread,
                                           std::span<const Region> regions,
                                           uint64_t address, uint64_t bytes) {
  std::string message =
      format("out of bounds: %" PRIu64 " bytes of global memory at ", bytes);
  if (regions.empty())
    fault(thread, message + format("0x%" PRIx64 ", and no array", address));
  const Region &nearest =
      *std::ranges::min_element(regions, {}, [&](const Region &region) {
        return address < region.begin ? region.begin - address
                                      : address - std::min(address, region.end);
      });
  fault(thread,
        message + format("offset %" PRId64 " of an array of %" PRIu64 " bytes",
                         int64_t(address - nearest.begin),
                         nearest.end - nearest.begin));
}

std::pair<Cell *, size_t>
Memory::getGlobalCells(const Thread &thread, uint64_t address, uint64_t bytes) {
  Region *region = findRegion(address);
  if (!region || address >= region->end || bytes > region->end - address)
    reportOutOfBounds(thread, regions, address, bytes);
  uint64_t offset = address - region->begin;
  size_t first = offset >> region->shift,
         last = (offset + bytes - 1) >> region->shift;
  for (size_t i = first; !region->isElement.empty() && i <= last; ++i)
    if (!region->isElement[i])
      fault(thread, format("out of bounds: offset %zu of a strided array lies "
                           "between its elements",
                           i << region->shift));
  if (!region->cells) {
    size_t count = (region->end - region->begin) >> region->shift;
    region->cells.reset(static_cast<Cell *>(std::calloc(count, sizeof(Cell))));
    if (!region->cells)
      fault(thread, "the simulator has no memory to watch this array");
  }
  return {&region->cells[first], last - first + 1};
}
