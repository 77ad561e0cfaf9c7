//===- Copies.cpp - Asynchronous copies -----------------------------------===//
//
// The bytes move when a copy starts, but both of its ends count as in use until
// it has been waited for. Whatever could see the difference is a fault.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "TensorMap.h"

#include <bit>
#include <cinttypes>
#include <cstring>

using namespace mlir::tileir;
using namespace mlir::tileir::simulator;

static void copy(Thread &thread) {
  Machine &machine = getMachine();
  uint32_t bytes = thread.get32(2);
  uint32_t given = thread.getNumOperands() > 3 ? thread.get32(3) : bytes;
  if ((bytes != 16 &&
       (thread.statement->has("cg") || (bytes != 4 && bytes != 8))) ||
      given > bytes)
    fault(format("'%s' cannot copy %u bytes of %u",
                 thread.statement->opcode.c_str(), given, bytes));
  Place target = resolveShared(thread, 0), source = {nullptr, thread.get(1)};
  requireAligned(thread, target, bytes);
  auto start = [&](Place place, Site::Kind kind, uint32_t size) {
    RecordId id = machine.memory.addInFlight(thread, kind, /*isAsync=*/false);
    thread.copies.add(id);
    return machine.memory.access(thread, thread.observe(), id, place, size);
  };
  char *to = start(target, Site::Write, bytes);
  std::memset(to, 0, bytes);
  if (given > 0) {
    requireAligned(thread, source, bytes);
    std::memcpy(to, start(source, Site::Read, given), given);
  }
  if (machine.profile) {
    machine.profile->add(thread, "cp.async", target, bytes);
    machine.profile->add(thread, "cp.async", source, bytes, given > 0);
  }
}

/// From here on, it is as if the thread had made the accesses itself.
static void finish(Thread &thread, Groups<RecordId> &groups, uint64_t left) {
  groups.wait(left, [&](RecordId id) {
    getMachine().memory.finish(id, thread.agent, thread.time);
  });
}

static const TensorMap &getTensorMap(const Thread &thread, unsigned operand) {
  const runtime::SimulatedKernel &kernel = *getMachine().kernel;
  for (void *parameter :
       std::span(getMachine().parameters, kernel.numParameters)) {
    auto *map = static_cast<const TensorMap *>(parameter);
    if (std::bit_cast<uint64_t>(map) == thread.get(operand) &&
        map->magic == TensorMap::kMagic)
      return *map;
  }
  fault("this needs the address of a tensor map among the kernel's parameters");
}

namespace {
/// The part of an array that one tensor copy moves.
class Box {
public:
  /// The map is the operand `first`, and the coordinates follow.
  Box(const Thread &thread, unsigned first, unsigned otherOperands)
      : map(getTensorMap(thread, first)),
        rowBytes(map.box[0] * map.elementBytes) {
    if (!thread.statement->has(format("%ud", map.rank)) ||
        thread.getNumOperands() != 1 + map.rank + otherOperands +
                                       thread.statement->has("L2::cache_hint"))
      fault(format("'%s' and its operands do not suit a tensor map of rank %u",
                   thread.statement->opcode.c_str(), map.rank));
    for (unsigned i = 0; i < map.rank; ++i) {
      start[i] = int32_t(thread.get32(first + 1 + i));
      rows *= i > 0 ? map.box[i] : 1;
    }
    if (start[0] * map.elementBytes % 16)
      fault(format("misaligned access: a box must start at a multiple of 16 "
                   "bytes in its row, not at element %" PRId64,
                   start[0]));
    if (map.swizzleBytes && rowBytes != map.swizzleBytes)
      fault("not modelled: a box whose rows are shorter than its swizzle");
  }

  /// Calls `move(shared, global, bytes)` for each 16 bytes of the box at
  /// `place`. Only `bytes` of them are inside the array.
  template <typename Move>
  void forEachChunk(Place place, Move move) const {
    int64_t rowEnd = map.sizes[0] * map.elementBytes;
    for (uint32_t row = 0; row < rows; ++row) {
      uint64_t address = map.address;
      bool isInside = true;
      for (uint32_t i = 1, rest = row; i < map.rank; rest /= map.box[i++]) {
        int64_t index = start[i] + rest % map.box[i];
        isInside &= uint64_t(index) < map.sizes[i];
        address += index * map.byteStrides[i];
      }
      for (uint32_t column = 0; column < rowBytes; column += 16) {
        int64_t at = start[0] * map.elementBytes + column;
        uint64_t offset = place.offset + row * rowBytes + column;
        move(Place{place.block, swizzle(offset, map.swizzleBytes)},
             Place{nullptr, address + at},
             isInside && at >= 0 ? std::clamp<int64_t>(rowEnd - at, 0, 16) : 0);
      }
    }
  }

  const TensorMap &map;
  uint32_t rowBytes, rows = 1;
  std::array<int64_t, 5> start = {};
};
} // namespace

constexpr uint64_t kBoxAlignment = 128;

static void loadBox(Thread &thread, const Box &box, Place target,
                    Place barrierPlace) {
  Memory &memory = getMachine().memory;
  MBarrier &barrier = startTransaction(thread, barrierPlace);
  RecordId write = memory.addInFlight(thread, Site::Write, /*isAsync=*/true),
           read = memory.addInFlight(thread, Site::Read, /*isAsync=*/true);
  Observer observer = thread.observe();
  box.forEachChunk(target, [&](Place shared, Place global, size_t bytes) {
    char *to = memory.access(thread, observer, write, shared, 16);
    std::memset(to, 0, 16);
    if (bytes > 0)
      std::memcpy(to, memory.access(thread, observer, read, global, bytes),
                  bytes);
  });

  Release issuer;
  issuer.addAndTick(thread);
  thread.block->cluster->completions.emplace_back(
      [&memory, &barrier, write, read, clock = std::move(issuer.clock),
       bytes = box.rows * box.rowBytes] {
        memory.finish(read, barrier.agent, barrier.time + 1);
        completeTransaction(barrier, clock, write, bytes);
      });
}

static void loadTensor(Thread &thread) {
  bool isMulticast = thread.statement->has("multicast::cluster");
  Box box(thread, 1, 2 + isMulticast);
  Place target = resolveShared(thread, 0),
        barrier = resolveShared(thread, 2 + box.map.rank);
  requireAligned(thread, target, kBoxAlignment);
  if (target.block != barrier.block)
    fault("a copy's mbarrier must be in the block that it copies to");
  if (!isMulticast)
    return loadBox(thread, box, target, barrier);

  std::vector<Block> &blocks = thread.block->cluster->blocks;
  uint16_t mask = thread.get(3 + box.map.rank);
  if (mask == 0 || mask >> blocks.size())
    fault(format("the mask 0x%x does not suit a cluster of %zu blocks", mask,
                 blocks.size()));
  for (Block &block : blocks)
    if (mask >> block.rank & 1)
      loadBox(thread, box, {&block, target.offset}, {&block, barrier.offset});
}

static void storeTensor(Thread &thread) {
  Memory &memory = getMachine().memory;
  Box box(thread, 0, 1);
  Place source = resolveShared(thread, 1 + box.map.rank);
  requireAligned(thread, source, kBoxAlignment);
  if (std::ranges::min(box.start) < 0)
    fault("out of bounds: a box that is stored cannot start before its array");
  RecordId read = memory.addInFlight(thread, Site::Read, /*isAsync=*/true),
           write = memory.addInFlight(thread, Site::Write, /*isAsync=*/true);
  thread.bulkReads.add(read);
  thread.bulkWrites.add(write);
  Observer observer = thread.observe();
  box.forEachChunk(source, [&](Place shared, Place global, size_t bytes) {
    if (bytes == 0)
      return;
    if (bytes < 16)
      fault("not modelled: storing a box across the end of a row that is not a "
            "multiple of 16 bytes");
    const char *from = memory.access(thread, observer, read, shared, bytes);
    std::memcpy(memory.access(thread, observer, write, global, bytes), from,
                bytes);
  });
}

std::span<const Instruction> simulator::getCopyInstructions() {
  static constexpr Instruction table[] = {
      {"cp.async.ca|cg.shared|shared::cta.global.L2::64B|L2::128B|L2::256B?", 3,
       4, copy},
      {"cp.async.commit_group", 0, 0, [](Thread &t) { t.copies.commit(); }},
      {"cp.async.wait_group", 1, 1,
       [](Thread &t) { finish(t, t.copies, t.get32(0)); }},
      {"cp.async.wait_all", 0, 0,
       [](Thread &t) {
         t.copies.commit();
         finish(t, t.copies, 0);
       }},
      {"cp.async.bulk.tensor.1d|2d|3d|4d|5d.shared::cta|shared::cluster.global."
       "tile?.mbarrier::complete_tx::bytes.multicast::cluster?.L2::cache_hint?",
       4, 10, loadTensor, 90},
      {"cp.async.bulk.tensor.1d|2d|3d|4d|5d.global.shared::cta.tile?."
       "bulk_group.L2::cache_hint?",
       3, 8, storeTensor, 90},
      {"cp.async.bulk.commit_group", 0, 0,
       [](Thread &t) {
         t.bulkReads.commit();
         t.bulkWrites.commit();
       },
       90},
      {"cp.async.bulk.wait_group.read?", 1, 1,
       [](Thread &t) {
         finish(t, t.bulkReads, t.get32(0));
         if (!t.statement->has("read"))
           finish(t, t.bulkWrites, t.get32(0));
       },
       90},
      {"prefetch.tensormap", 1, 1, [](Thread &t) { getTensorMap(t, 0); }, 90},
  };
  return table;
}
