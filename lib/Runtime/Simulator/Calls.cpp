//===- Calls.cpp - What generated code calls ------------------------------===//

#include "Machine.h"
#include "Numbers.h"
#include "TensorMap.h"

#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <set>

using namespace mlir::tileir;
using namespace mlir::tileir::simulator;
using runtime::Array;
using runtime::tileirSimulatedCode;

/// Few, so that the blocks of a small persistent grid take several turns.
constexpr int64_t kMultiprocessors = 4;
/// As the driver's.
constexpr int64_t kAllocationAlignment = 256;
constexpr uint64_t kMaxRepeatedAtomics = 1 << 24;

namespace {
struct Call {
  Machine machine;
  std::set<void *> buffers;
};
} // namespace

static thread_local Call *call;

Machine &simulator::getMachine() { return call->machine; }

static Status refuse(const std::string &message) {
  std::fprintf(stderr, "error: %s\n", message.c_str());
  return Status::DriverError;
}

//===----------------------------------------------------------------------===//
// The host
//===----------------------------------------------------------------------===//

static void declareDense(void *first, int64_t count, int64_t elementBytes) {
  runtime::Dimension all = {count, 1};
  getMachine().memory.declare(
      {static_cast<char *>(first), elementBytes, 1, &all});
}

Status runtime::tileirGpuBegin(void *, int64_t) {
  call = new Call;
  if (std::getenv("TILEIR_SIMULATOR_PROFILE"))
    call->machine.profile = std::make_unique<Profile>();
  for (const SimulatedGlobal &global :
       std::span(tileirSimulatedCode.globals, tileirSimulatedCode.numGlobals))
    declareDense(global.first, global.bytes, 1);
  return Status::Success;
}

Status runtime::tileirGpuEnd(Status status) {
  if (status != Status::Success)
    std::ranges::for_each(call->buffers, std::free);
  else if (call->machine.profile)
    call->machine.profile->print();
  delete call;
  return status;
}

Status runtime::tileirGpuDeclare(const Array *array) {
  getMachine().memory.declare(*array);
  return Status::Success;
}

Status runtime::tileirGpuAllocate(int64_t count, int64_t elementBytes,
                                  void **buffer) {
  int64_t bytes = count * elementBytes;
  // The excess keeps an overrun out of the next buffer.
  if (posix_memalign(buffer, kAllocationAlignment,
                     uint64_t(bytes) + kAllocationAlignment) != 0)
    return Status::FailedAllocation;
  std::memset(*buffer, 0xff, bytes);
  call->buffers.insert(*buffer);
  declareDense(*buffer, count, elementBytes);
  return Status::Success;
}

Status runtime::tileirGpuFree(void *buffer, int64_t onlyIfOwn) {
  if (call->buffers.erase(buffer) || !onlyIfOwn) {
    getMachine().memory.forget(static_cast<char *>(buffer));
    std::free(buffer);
  }
  return Status::Success;
}

static Status copy(const Array &target, const Array &source, bool toHost) {
  Memory &memory = getMachine().memory;
  return forEachRun(target, source, [&](char *to, char *from, int64_t bytes) {
    if (!memory.contains(from, bytes) ||
        !(toHost || memory.contains(to, bytes)))
      return refuse("out of bounds: a copy goes outside global memory");
    std::memmove(to, from, bytes);
    return Status::Success;
  });
}

Status runtime::tileirGpuCopy(const Array *target, const Array *source) {
  return copy(*target, *source, /*toHost=*/false);
}

Status runtime::tileirGpuRead(const Array *target, const Array *source) {
  return copy(*target, *source, /*toHost=*/true);
}

/// The op's verifier has checked the box and the swizzle.
Status runtime::tileirGpuEncodeTensorMap(void *result, const Array *source,
                                         const int64_t *box,
                                         int64_t swizzleBytes) {
  TensorMap map = {.magic = TensorMap::kMagic,
                   .address = std::bit_cast<uint64_t>(source->first),
                   .rank = uint8_t(source->rank),
                   .elementBytes = uint8_t(source->elementBytes),
                   .swizzleBytes = uint8_t(swizzleBytes)};
  if (tileirSimulatedCode.architecture < 90)
    return refuse("a tensor map needs sm_90a");
  if (map.address % 16)
    return refuse("the array of a tensor map must be aligned to 16 bytes");
  for (unsigned i = 0; i < map.rank; ++i) {
    auto [size, stride] = source->dimensions[map.rank - 1 - i];
    map.sizes[i] = size;
    map.byteStrides[i] = stride * source->elementBytes;
    map.box[i] = box[map.rank - 1 - i];
    if (size < 1 || size > int64_t(1) << 32)
      return refuse(
          format("a tensor map cannot have a size of %" PRId64, size));
    if (i > 0 && (map.byteStrides[i] % 16 || map.byteStrides[i] >> 40))
      return refuse(format("the strides of a tensor map must be multiples of "
                           "16 bytes, from 0 to 2^40, not %" PRId64,
                           stride * source->elementBytes));
  }
  std::memcpy(result, &map, sizeof(map));
  return Status::Success;
}

Status runtime::tileirGpuCountMultiprocessors(int64_t *count) {
  *count = kMultiprocessors;
  return Status::Success;
}

/// What the driver would object to, if anything.
static const char *findObjection(const runtime::Launch &launch,
                                 const runtime::SimulatedKernel &kernel) {
  constexpr int64_t maxGrid[] = {INT32_MAX, 65535, 65535},
                    maxBlock[] = {1024, 1024, 64};
  bool isHopper = tileirSimulatedCode.architecture >= 90;
  int64_t threads = 1, blocks = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    int64_t grid = launch.grid[axis], block = launch.block[axis],
            cluster = launch.cluster[axis];
    if (grid < 1 || grid > maxGrid[axis])
      return "its grid is empty or too large";
    if (block < 1 || block > maxBlock[axis] || (threads *= block) > 1024)
      return "its blocks are empty or too large";
    if (kernel.block[axis] && block != kernel.block[axis])
      return "it requires blocks of another size";
    if (cluster < 1 || cluster > 8 || (blocks *= cluster) > (isHopper ? 8 : 1))
      return "the chip has no clusters of that size";
    if (kernel.cluster[axis] && cluster != kernel.cluster[axis])
      return "it requires clusters of another size";
    if (grid % cluster)
      return "its grid is not made of whole clusters";
  }
  if (uint64_t(launch.sharedBytes) > (isHopper ? 227U : 163U) << 10)
    return "a block cannot have so much shared memory";
  return nullptr;
}

Status runtime::tileirGpuLaunch(const Launch *launch) {
  Machine &machine = getMachine();
  machine.kernel = &tileirSimulatedCode.kernels[launch->kernel];
  if (const char *objection = findObjection(*launch, *machine.kernel)) {
    std::fprintf(stderr, "%s: error: cannot launch %s: %s\n",
                 machine.kernel->location, machine.kernel->name, objection);
    return Status::DriverError;
  }
  const char *limit = std::getenv("TILEIR_SIMULATOR_MAX_CLUSTERS");
  int64_t maxClusters =
      limit ? std::clamp(std::strtol(limit, nullptr, 10), 1L, 1L << 31)
            : INT32_MAX;
  for (unsigned axis = 0; axis < 3; ++axis) {
    machine.clusterSize[axis] = launch->cluster[axis];
    machine.blockSize[axis] = launch->block[axis];
    machine.gridSize[axis] =
        std::min(launch->grid[axis], maxClusters * launch->cluster[axis]);
  }
  machine.parameters = launch->parameters;
  if (machine.profile)
    machine.profile->beginLaunch(machine.kernel->name);
  return machine.run(launch->sharedBytes);
}

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

static Space getSpace(int64_t addressSpace) {
  switch (addressSpace) {
  case 0:
    return Space::Generic;
  case 3:
    return Space::Shared;
  case 7:
    return Space::SharedCluster;
  default:
    return Space::Global;
  }
}

char *runtime::tileirSimAccess(const Site *site, uint64_t address,
                               uint64_t bytes) {
  Machine &machine = getMachine();
  Thread &thread = *machine.current;
  if (bytes == 0 || isOnStack(thread, address))
    return std::bit_cast<char *>(address);
  thread.site = site;
  Place place = resolve(thread, address, getSpace(site->addressSpace));
  requireAligned(thread, place, site->alignment);
  if (site->kind == Site::Atomic) {
    bool repeats = std::exchange(thread.lastAtomic, address) == address;
    thread.repeatedAtomics = repeats ? thread.repeatedAtomics + 1 : 0;
    if (thread.repeatedAtomics > kMaxRepeatedAtomics)
      fault("not modelled: waiting for another thread in a loop of atomics");
  }
  char *host = machine.memory.access(
      thread, thread.observe(), machine.memory.addOrdinary(thread, site->kind),
      place, bytes);
  if (machine.profile) {
    // As the back end divides a vector.
    uint64_t piece =
        std::min<uint64_t>({16, uint64_t(site->alignment), bytes & -bytes});
    for (uint64_t done = 0; done < bytes; done += piece)
      machine.profile->add(thread, site->text, place + done, piece);
  }
  return host;
}

void runtime::tileirSimExecute(const Site *site, uint64_t *slots) {
  Machine &machine = getMachine();
  Thread &thread = *machine.current;
  thread.site = site;
  thread.slots = slots;
  Program &program = machine.programs[site->index];
  if (program.empty())
    program =
        decode(site->text, site->numSlots, tileirSimulatedCode.architecture);
  for (size_t next = 0; next < program.size();) {
    const Statement &statement = program[next++];
    if ((thread.read(statement.guard) != 0) == statement.isNegated)
      continue;
    thread.statement = &statement;
    if (statement.instruction)
      statement.instruction->run(thread);
    else
      next = statement.branchTarget;
  }
}

void runtime::tileirSimRequire(const Site *site, uint64_t holds) {
  if (holds)
    return;
  getMachine().current->site = site;
  fault(site->text);
}

uint64_t runtime::tileirSimGetSharedBase() {
  return getSharedBase(*getMachine().current->block);
}

/// LLVM calls this to round to bf16, and libgcc 12 lacks it. The result is in
/// the low half of a float's register.
extern "C" float roundToBF16(float value) asm("__truncsfbf2");
float roundToBF16(float value) {
  return std::bit_cast<float>(encodeNarrow(Type::BF16, value, false));
}
