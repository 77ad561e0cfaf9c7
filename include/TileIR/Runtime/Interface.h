//===- Interface.h - What generated GPU code calls --------------*- C++ -*-===//
//
// The launcher and the simulator each define the host functions, and a library
// holds one of them. The compiler writes the structures as rows of 64-bit
// words.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_RUNTIME_INTERFACE_H
#define TILEIR_RUNTIME_INTERFACE_H

#include <cstdint>

namespace mlir::tileir::runtime {

/// As `tileir::Status`.
enum class Status : int32_t {
  Success = 0,
  FailedAllocation = 2,
  UnsupportedProcessor = 3,
  DriverError = 4,
  FailedAssertion = 5,
};

struct Dimension {
  /// In elements.
  int64_t size, stride;
};

struct Array {
  char *first;
  int64_t elementBytes, rank;
  /// Outermost first.
  const Dimension *dimensions;
};

struct Launch {
  /// The kernel's position in its module.
  int64_t kernel;
  int64_t grid[3], block[3], cluster[3], sharedBytes;
  /// The address of each.
  void **parameters;
};

inline constexpr int64_t kTensorMapBytes = 128, kTensorMapAlignment = 64;

/// Calls `copy(target, source, bytes)` for each contiguous run of two arrays of
/// one shape, until it fails.
template <typename Copy>
Status forEachRun(const Array &target, const Array &source, Copy copy) {
  int64_t run = 1, rank = source.rank, runs = 1;
  for (; rank > 0; run *= source.dimensions[--rank].size) {
    Dimension from = source.dimensions[rank - 1];
    if (from.size > 1 &&
        (from.stride != run || target.dimensions[rank - 1].stride != run))
      break;
  }
  for (int64_t i = 0; i < rank; ++i)
    runs *= source.dimensions[i].size;
  Status status = Status::Success;
  for (int64_t n = 0; n < runs && run > 0 && status == Status::Success; ++n) {
    int64_t to = 0, from = 0;
    for (int64_t i = rank - 1, rest = n; i >= 0; --i) {
      int64_t index = rest % source.dimensions[i].size;
      rest /= source.dimensions[i].size;
      to += index * target.dimensions[i].stride;
      from += index * source.dimensions[i].stride;
    }
    int64_t unit = source.elementBytes;
    status =
        copy(target.first + to * unit, source.first + from * unit, run * unit);
  }
  return status;
}

/// The kernels, for the launcher.
struct DeviceCode {
  /// May be null.
  const void *cubin;
  const char *ptx;
  int64_t numKernels;
  const char *const *names;
};

/// A place where a simulated kernel calls the simulator.
struct Site {
  enum Kind : int64_t { Read, Write, Atomic };

  /// Sites are numbered from 0.
  int64_t index;
  /// As in "file:line:column".
  const char *location;
  /// PTX, in which `$N` is a slot. For a memory access, what to call it.
  const char *text;
  /// Of a memory access. The space is LLVM's number for it.
  Kind kind;
  int64_t alignment, addressSpace;
  /// Of an instruction: one for each result, and then each operand.
  int64_t numSlots;
};

/// An instruction has this many further slots, for registers that it declares.
inline constexpr int64_t kScratchSlots = 8;

/// A generic address of shared memory is the shared one plus this.
inline constexpr uint64_t kSharedWindow = 0x0000'F000'8000'0000;

struct SimulatedKernel {
  const char *name, *location;
  void (*run)(void **parameters);
  int64_t numParameters;
  /// What the kernel requires, or zeros.
  int64_t block[3], cluster[3];
  int64_t maxRegisters, minBlocksPerMultiprocessor;
};

struct SimulatedGlobal {
  char *first;
  int64_t bytes;
};

/// The kernels, for the simulator.
struct SimulatedCode {
  /// 80 or 90.
  int64_t architecture;
  const SimulatedKernel *kernels;
  int64_t numSites, numGlobals;
  const SimulatedGlobal *globals;
};

#pragma GCC visibility push(hidden)
extern "C" {

/// The compiler defines one of these.
extern const DeviceCode tileirDeviceCode;
extern const SimulatedCode tileirSimulatedCode;

// For host code. Each thread has one call from C at a time, which `Begin` and
// `End` enclose.

/// With `waits`, the call ends only when the stream has done its work.
Status tileirGpuBegin(void *stream, int64_t waits);
/// After a failure, frees what the call allocated.
Status tileirGpuEnd(Status status);
Status tileirGpuAllocate(int64_t count, int64_t elementBytes, void **buffer);
/// With `onlyIfOwn`, does nothing unless this call allocated the buffer.
Status tileirGpuFree(void *buffer, int64_t onlyIfOwn);
Status tileirGpuCopy(const Array *target, const Array *source);
/// Copies to the host, and waits.
Status tileirGpuRead(const Array *target, const Array *source);
Status tileirGpuEncodeTensorMap(void *map, const Array *source,
                                const int64_t *box, int64_t swizzleBytes);
Status tileirGpuCountMultiprocessors(int64_t *count);
Status tileirGpuLaunch(const Launch *launch);
/// Only for the simulator: makes an argument part of global memory.
Status tileirGpuDeclare(const Array *array);

// For simulated kernels. None returns after a fault.

/// Checks an access, and returns where the host keeps its bytes.
char *tileirSimAccess(const Site *site, uint64_t address, uint64_t bytes);
void tileirSimExecute(const Site *site, uint64_t *slots);
/// Faults, with the site's text as the message, unless `holds`.
void tileirSimRequire(const Site *site, uint64_t holds);
/// The address of dynamic shared memory.
uint64_t tileirSimGetSharedBase();

// A thread's `wgmma.mma_async` are numbered from 1. Each register has a token:
// the number of the one that it comes from, or 0.

/// Precedes a `wgmma.mma_async`, and returns its number. `token` is the least
/// of its accumulators' tokens.
uint64_t tileirSimAccumulate(const Site *site, uint64_t token);
/// Precedes any other use of a register.
void tileirSimUse(const Site *site, uint64_t token);
}
#pragma GCC visibility pop

} // namespace mlir::tileir::runtime

#endif // TILEIR_RUNTIME_INTERFACE_H
