//===- Memory.h - Addresses, bounds and races -------------------*- C++ -*-===//
//
// Beside each piece of memory is a cell: its last write, and the reads and the
// atomics since. An access races with those that its thread's clock does not
// know of, whichever order the threads happened to run in.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_LIB_RUNTIME_SIMULATOR_MEMORY_H
#define TILEIR_LIB_RUNTIME_SIMULATOR_MEMORY_H

#include "Clock.h"
#include "TileIR/Runtime/Interface.h"

#include <array>
#include <cstdlib>

namespace mlir::tileir::simulator {

struct Block;
struct Statement;
struct Thread;

/// 0 is none.
using RecordId = uint32_t;

/// Who made an access, and when.
struct Record {
  /// The time of an asynchronous access that nobody has waited for.
  static constexpr Time kInFlight = UINT32_MAX;

  bool operator==(const Record &) const = default;

  const runtime::Site *site;
  Agent agent;
  Time time;
  /// The thread that made or started it.
  Agent thread;
  uint8_t kind;
  /// Whether it is in the async proxy.
  bool isAsync = false;
  /// Whether it is the initialisation of an mbarrier, or an operation on one.
  bool isMBarrier = false;
};

struct Cell {
  bool operator==(const Cell &) const = default;

  RecordId write = 0;
  /// The heads of two lists.
  uint32_t reads = 0, atomics = 0;
  /// Of global memory: whether the running cluster has been here.
  uint32_t isTouched = 0;
};

/// What has happened before an access.
struct Observer {
  static constexpr Agent kNobody = UINT32_MAX;

  const Clock *known;
  /// The thread that makes it, which knows all of its own past.
  Agent self = kNobody;
  Time fenced = 0;
};

/// An argument, an allocation or a global; or several that overlap.
struct Region {
  struct Free {
    void operator()(Cell *cells) const { std::free(cells); }
  };

  uint64_t begin, end;
  /// A cell stands for `1 << shift` bytes.
  unsigned shift;
  /// By cell, if there are gaps between the elements.
  std::vector<bool> isElement;
  std::unique_ptr<Cell[], Free> cells;
};

/// An address, in shared memory if there is a block, or else global memory.
struct Place {
  Place operator+(uint64_t bytes) const { return {block, offset + bytes}; }

  Block *block;
  uint64_t offset;
};

enum class Space { Generic, Global, Shared, SharedCluster };

/// The shared address of the dynamic memory of a block. As on the chip, the
/// block's rank in its cluster is above the offset.
uint32_t getSharedBase(const Block &block);
inline constexpr unsigned kRankShift = 24;

Place resolve(const Thread &thread, uint64_t address, Space space);
/// In the space that the thread's instruction names.
Place resolveShared(const Thread &thread, unsigned operand);
void requireAligned(const Thread &thread, Place place, uint64_t alignment);

class Memory {
public:
  Memory();

  /// Makes `array` part of global memory, or takes it out again.
  void declare(const runtime::Array &array);
  void forget(const char *first);
  bool contains(const char *first, uint64_t bytes);

  RecordId add(const Record &record);
  /// The record of an ordinary access that `thread` makes now.
  RecordId addOrdinary(const Thread &thread, runtime::Site::Kind kind);
  /// The record of one that stays in flight until `finish`.
  RecordId addInFlight(const Thread &thread, runtime::Site::Kind kind,
                       bool isAsync);
  void finish(RecordId id, Agent agent, Time time);
  const Record &getRecord(RecordId id) const { return records[id]; }

  /// Checks an access that `thread` makes or starts, and returns its bytes.
  char *access(const Thread &thread, const Observer &observer, RecordId id,
               Place place, uint64_t bytes);

  /// Nothing orders a cluster's accesses before those of the next.
  void endCluster();
  void endLaunch();

private:
  struct Link {
    RecordId record;
    uint32_t next;
  };
  /// An access by an earlier cluster.
  struct Retired {
    Record record;
    uint32_t index;
    std::array<uint32_t, 3> block;
  };
  struct Declaration {
    char *first;
    int64_t elementBytes;
    std::vector<runtime::Dimension> dimensions;
    uint64_t begin, end;
  };
  class Visit;

  void buildRegions();
  Region *findRegion(uint64_t address);
  std::pair<Cell *, size_t> getGlobalCells(const Thread &thread,
                                           uint64_t address, uint64_t bytes);

  std::vector<Declaration> declarations;
  /// Sorted. Empty if the declarations have changed.
  std::vector<Region> regions;

  std::vector<Record> records;
  std::vector<Link> links;
  std::vector<Retired> retired;
  std::vector<Cell *> touched;
  /// By site.
  std::vector<RecordId> lastRecords;
};

} // namespace mlir::tileir::simulator

#endif // TILEIR_LIB_RUNTIME_SIMULATOR_MEMORY_H
