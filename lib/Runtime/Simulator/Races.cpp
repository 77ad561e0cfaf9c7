//===- Races.cpp - Checking accesses against each other -------------------===//

#include "Machine.h"

#include <bit>
#include <cinttypes>

using namespace mlir::tileir;
using namespace mlir::tileir::simulator;

/// In any field of a cell, makes the rest a position in `retired`.
constexpr uint32_t kRetired = 1U << 31;
/// Keeps the lists of one cluster within 4 GiB.
constexpr size_t kMaxLinks = 1U << 29;

Memory::Memory()
    : records(1), links(1), lastRecords(runtime::tileirSimulatedCode.numSites) {
}

RecordId Memory::add(const Record &record) {
  records.push_back(record);
  return records.size() - 1;
}

RecordId Memory::addOrdinary(const Thread &thread, Site::Kind kind) {
  Record record = {thread.site, thread.agent, thread.time, thread.agent,
                   uint8_t(kind)};
  RecordId &last = lastRecords[thread.site->index];
  if (last >= records.size() || records[last] != record)
    last = add(record);
  return last;
}

RecordId Memory::addInFlight(const Thread &thread, Site::Kind kind,
                             bool isAsync) {
  return add({thread.site, thread.agent, Record::kInFlight, thread.agent,
              uint8_t(kind), isAsync});
}

void Memory::finish(RecordId id, Agent agent, Time time) {
  records[id].agent = agent;
  records[id].time = time;
}

/// One access, as it meets the cells of its bytes.
class Memory::Visit {
public:
  Visit(Memory &memory, const Thread &thread, const Observer &observer,
        RecordId id, Place place)
      : memory(memory), thread(thread), observer(observer), id(id),
        record(memory.records[id]), place(place) {}

  void update(Cell &cell) {
    checkWrite(cell.write);
    if (record.kind != Site::Read)
      checkList(cell.reads);
    if (record.kind != Site::Atomic)
      checkList(cell.atomics);
    if (record.kind == Site::Write)
      cell = {.write = id, .isTouched = cell.isTouched};
    else
      push(record.kind == Site::Read ? cell.reads : cell.atomics);
  }

private:
  bool happenedBefore(const Record &other) const {
    return other.agent == observer.self
               ? other.time != Record::kInFlight
               : other.time <= (*observer.known)[other.agent];
  }

  bool isFenced(const Record &access) const {
    Agent fence = thread.block->cluster->getFenceAgent(access.agent);
    return access.time <= (*observer.known)[fence] ||
           (access.agent == observer.self && access.time <= observer.fenced);
  }

  void check(RecordId earlier) {
    if (earlier & kRetired)
      reportRace(earlier);
    const Record &other = memory.records[earlier];
    if (!happenedBefore(other))
      reportRace(earlier);
    // A load from shared memory may still be under way at a later arrival.
    if (record.isAsync && !other.isAsync &&
        (place.block ? !isFenced(other) : other.kind != Site::Read))
      report(place.block ? "missing fence: no 'fence.proxy.async' lies between "
                           "an ordinary access and this asynchronous one to "
                         : "not modelled: in one kernel, an ordinary write and "
                           "then this asynchronous access to ",
             earlier);
  }

  void checkWrite(RecordId write) {
    if (!write) {
      if (place.block && record.kind != Site::Write)
        fault(thread, "uninitialised read of " + describePlace());
      return;
    }
    if (place.block && memory.records[write].isMBarrier && !record.isMBarrier)
      report("an mbarrier, which no 'mbarrier.inval' has ended, lies in ",
             write);
    check(write);
  }

  void checkList(uint32_t link) {
    if (link & kRetired)
      reportRace(link);
    for (; link; link = memory.links[link].next)
      check(memory.links[link].record);
  }

  /// What happened before this access need not stay on the list: whatever
  /// races with it races with this one too.
  void push(uint32_t &head) {
    if (head & kRetired)
      return;
    uint32_t next = head;
    for (; next; next = memory.links[next].next) {
      RecordId other = memory.links[next].record;
      if (other == id) {
        head = next;
        return;
      }
      if (!happenedBefore(memory.records[other]))
        break;
    }
    if (memory.links.size() >= kMaxLinks)
      fault(thread, "this kernel makes too many accesses for the simulator");
    head = memory.links.size();
    memory.links.push_back({id, next});
  }

  std::string describePlace() const {
    if (place.block)
      return format("shared memory at offset %" PRIu64, place.offset);
    Region &region = *memory.findRegion(place.offset);
    return format("global memory at offset %" PRIu64 " of an array of %" PRIu64
                  " bytes",
                  place.offset - region.begin, region.end - region.begin);
  }

  [[noreturn]] void report(const char *problem, RecordId earlier) const {
    Retired other;
    if (earlier & kRetired) {
      other = memory.retired[earlier - kRetired];
    } else {
      const Record &live = memory.records[earlier];
      const Thread &owner = thread.block->cluster->threads[live.thread];
      other = {live, owner.index, owner.block->id};
    }
    static constexpr const char *verbs[] = {"read", "written", "updated"};
    fault(thread, problem + describePlace(),
          note(other.record.site,
               std::string("it was ") + verbs[other.record.kind] +
                   " here, by " + describeThread(other.index, other.block)));
  }

  [[noreturn]] void reportRace(RecordId earlier) const {
    if (!(earlier & kRetired)) {
      const Record &other = memory.records[earlier];
      const Cluster &cluster = *thread.block->cluster;
      if (other.time == Record::kInFlight ||
          (other.agent >= cluster.threads.size() && !other.isMBarrier))
        report("missing wait: an asynchronous operation may still be using ",
               earlier);
    }
    report(record.kind == Site::Read
               ? "race: nothing orders this read after another access to "
               : "race: nothing orders this write after another access to ",
           earlier);
  }

  Memory &memory;
  const Thread &thread;
  const Observer &observer;
  RecordId id;
  const Record &record;
  Place place;
};

static void checkSharedAccess(const Thread &thread, Place place,
                              uint64_t bytes) {
  uint64_t size = place.block->shared.size();
  if (place.offset > size || bytes > size - place.offset)
    fault(thread, format("out of bounds: %" PRIu64 " bytes at offset %" PRId64
                         " of %" PRIu64 " bytes of shared memory",
                         bytes, int64_t(place.offset), size));
  if (place.block == thread.block)
    return;
  if (thread.clusterWaits == 0)
    fault(thread, "missing barrier: block " + describe(place.block->id) +
                      " may not have started before a 'barrier.cluster'");
  if (place.block->running == 0)
    fault(thread, "missing barrier: this uses the shared memory of block " +
                      describe(place.block->id) + ", which has exited");
}

char *Memory::access(const Thread &thread, const Observer &observer,
                     RecordId id, Place place, uint64_t bytes) {
  if (bytes == 0)
    return nullptr;
  Block *block = place.block;
  if (block) {
    checkSharedAccess(thread, place, bytes);
    if ((block != thread.block ||
         (records[id].isAsync && records[id].kind == Site::Write)) &&
        (block->visits.empty() || block->visits.back() != id))
      block->visits.push_back(id);
  }
  auto [cells, count] = block ? std::pair(&block->cells[place.offset], bytes)
                              : getGlobalCells(thread, place.offset, bytes);

  // Neighbours mostly have one history.
  Visit visit(*this, thread, observer, id, place);
  Cell before, after;
  for (Cell *cell = cells; cell != cells + count; ++cell) {
    if (!block && !cell->isTouched) {
      cell->isTouched = true;
      touched.push_back(cell);
    }
    if (cell == cells || *cell != before) {
      before = after = *cell;
      visit.update(after);
    }
    *cell = after;
  }
  return block ? &block->shared[place.offset]
               : std::bit_cast<char *>(place.offset);
}

void Memory::endCluster() {
  const Cluster &cluster = *getMachine().cluster;
  std::vector<uint32_t> positions(records.size());
  auto retire = [&](RecordId id) {
    if (!positions[id]) {
      const Thread &owner = cluster.threads[records[id].thread];
      positions[id] = kRetired + retired.size();
      retired.push_back({records[id], owner.index, owner.block->id});
    }
    return positions[id];
  };
  for (Cell *cell : touched) {
    if (cell->write && !(cell->write & kRetired))
      cell->write = retire(cell->write);
    for (uint32_t *list : {&cell->reads, &cell->atomics})
      if (*list && !(*list & kRetired))
        *list = retire(links[*list].record);
    cell->isTouched = false;
  }
  touched.clear();
  records.resize(1);
  links.resize(1);
}

void Memory::endLaunch() {
  for (Region &region : regions)
    region.cells.reset();
  retired.clear();
}
