//===- Launcher.cpp - Running kernels on a GPU ----------------------------===//
//
// This goes into every library for a GPU, which may need only the C library: so
// it has no containers, no exceptions and no static constructors.
//
//===----------------------------------------------------------------------===//

#include "TileIR/Runtime/Cuda.h"
#include "TileIR/Runtime/Interface.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <pthread.h>

using namespace mlir::tileir;
using cuda::Handle;
using cuda::Result;
using runtime::Array;
using runtime::Status;
using runtime::tileirDeviceCode;

/// More must be asked for.
constexpr int64_t kDefaultSharedBytes = 48 << 10;

namespace {
struct Kernel {
  Handle function;
  int64_t allowedSharedBytes;
};

/// The kernels in one context, which unloads them when it is destroyed.
struct Module {
  Module *next;
  /// Unlike its handle, never that of a later context.
  unsigned long long contextId;
  Handle handle;
  Kernel *kernels;
};

struct Buffer {
  Buffer *next;
  cuda::Address address;
};

struct Call {
  Handle stream, context;
  bool waits, hasPushedContext;
  Buffer *buffers;
};

/// Guards `modules` and what is in them, and `defaultContext`.
class Lock {
public:
  Lock() { pthread_mutex_lock(&mutex); }
  Lock(const Lock &) = delete;
  ~Lock() { pthread_mutex_unlock(&mutex); }

private:
  static inline pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
};
} // namespace

static cuda::Driver driver;
static Module *modules;
static Handle defaultContext;
static thread_local Call call;

static Status check(Result result, const char *what) {
  if (result == Result::Success)
    return Status::Success;
  std::fprintf(stderr, "error: %s failed with %s\n", what,
               driver.getName(result));
  if (result == Result::OutOfMemory)
    return Status::FailedAllocation;
  return result == Result::NoBinaryForGpu ? Status::UnsupportedProcessor
                                          : Status::DriverError;
}

#define TRY(expression)                                                        \
  if (Status failure = (expression); failure != Status::Success)               \
  return failure
#define CUDA(function, ...) check(driver.function(__VA_ARGS__), #function)

static Status loadDriver() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static const char *problem;
  pthread_once(&once, [] { problem = driver.load(); });
  if (!problem)
    return Status::Success;
  std::fprintf(stderr, "error: %s\n", problem);
  return Status::UnsupportedProcessor;
}

Status runtime::tileirGpuBegin(void *stream, int64_t waits) {
  call = {.stream = stream};
  TRY(loadDriver());
  Handle current;
  TRY(CUDA(cuCtxGetCurrent, &current));
  call.context = current;
  if (std::bit_cast<uintptr_t>(stream) > cuda::kLastDefaultStream) {
    TRY(CUDA(cuStreamGetCtx, stream, &call.context));
  } else if (!current) {
    Lock lock;
    if (!defaultContext)
      TRY(CUDA(retainDefaultContext, &defaultContext));
    call.context = defaultContext;
  }
  if (call.context != current) {
    TRY(CUDA(cuCtxPushCurrent, call.context));
    call.hasPushedContext = true;
  }
  call.waits = waits;
  return Status::Success;
}

Status runtime::tileirGpuEnd(Status status) {
  if (status == Status::Success && call.waits)
    status = CUDA(cuStreamSynchronize, call.stream);
  while (Buffer *buffer = call.buffers) {
    if (status != Status::Success)
      driver.cuMemFreeAsync(buffer->address, call.stream);
    call.buffers = buffer->next;
    std::free(buffer);
  }
  if (call.hasPushedContext)
    driver.cuCtxPopCurrent(&call.context);
  return status;
}

Status runtime::tileirGpuAllocate(int64_t count, int64_t elementBytes,
                                  void **result) {
  auto *buffer = static_cast<Buffer *>(std::malloc(sizeof(Buffer)));
  if (!buffer)
    return Status::FailedAllocation;
  Status status = CUDA(cuMemAllocAsync, &buffer->address,
                       std::max<int64_t>(count * elementBytes, 1), call.stream);
  if (status != Status::Success) {
    std::free(buffer);
    return status;
  }
  buffer->next = call.buffers;
  call.buffers = buffer;
  *result = std::bit_cast<void *>(buffer->address);
  return Status::Success;
}

Status runtime::tileirGpuFree(void *pointer, int64_t onlyIfOwn) {
  auto address = std::bit_cast<cuda::Address>(pointer);
  Buffer **link = &call.buffers;
  while (*link && (*link)->address != address)
    link = &(*link)->next;
  if (Buffer *own = *link) {
    *link = own->next;
    std::free(own);
  } else if (onlyIfOwn || !pointer) {
    return Status::Success;
  }
  return CUDA(cuMemFreeAsync, address, call.stream);
}

Status runtime::tileirGpuCopy(const Array *target, const Array *source) {
  return forEachRun(*target, *source, [](char *to, char *from, int64_t bytes) {
    return CUDA(cuMemcpyAsync, std::bit_cast<cuda::Address>(to),
                std::bit_cast<cuda::Address>(from), bytes, call.stream);
  });
}

Status runtime::tileirGpuRead(const Array *target, const Array *source) {
  TRY(tileirGpuCopy(target, source));
  return CUDA(cuStreamSynchronize, call.stream);
}

Status runtime::tileirGpuEncodeTensorMap(void *map, const Array *source,
                                         const int64_t *box,
                                         int64_t swizzleBytes) {
  // The driver lists dimensions innermost first, and no stride for that one.
  uint64_t sizes[5], byteStrides[5];
  uint32_t extents[5], steps[5] = {1, 1, 1, 1, 1};
  for (int64_t i = 0, outer = source->rank - 1; outer >= 0; ++i, --outer) {
    sizes[i] = source->dimensions[outer].size;
    byteStrides[i] = source->dimensions[outer].stride * source->elementBytes;
    extents[i] = box[outer];
  }
  // Its numbers for unsigned integers of 1, 2, 4 and 8 bytes, and for swizzles.
  int type = source->elementBytes / 2;
  int swizzle = std::bit_width(uint64_t(swizzleBytes) / 32);
  return CUDA(cuTensorMapEncodeTiled, map, type, source->rank, source->first,
              sizes, byteStrides + 1, extents, steps, /*interleave=*/0, swizzle,
              cuda::kPromoteTo128Bytes, /*oobFill=*/0);
}

Status runtime::tileirGpuCountMultiprocessors(int64_t *result) {
  int device, count;
  TRY(CUDA(cuCtxGetDevice, &device));
  TRY(CUDA(cuDeviceGetAttribute, &count, cuda::kMultiprocessorCount, device));
  *result = count;
  return Status::Success;
}

static Status findModule(Module *&module) {
  unsigned long long id;
  TRY(CUDA(cuCtxGetId, call.context, &id));
  for (module = modules; module; module = module->next)
    if (module->contextId == id)
      return Status::Success;

  // A later chip or an older driver can't take the cubin, but may take the PTX.
  Handle handle;
  if (!tileirDeviceCode.cubin ||
      driver.cuModuleLoadData(&handle, tileirDeviceCode.cubin) !=
          Result::Success)
    TRY(CUDA(cuModuleLoadData, &handle, tileirDeviceCode.ptx));
  module = static_cast<Module *>(std::calloc(
      1, sizeof(Module) + tileirDeviceCode.numKernels * sizeof(Kernel)));
  if (!module)
    return Status::FailedAllocation;
  *module = {modules, id, handle, reinterpret_cast<Kernel *>(module + 1)};
  modules = module;
  return Status::Success;
}

static Status prepare(const runtime::Launch &launch, Handle &function) {
  Lock lock;
  Module *module;
  TRY(findModule(module));
  Kernel &kernel = module->kernels[launch.kernel];
  if (!kernel.function)
    TRY(CUDA(cuModuleGetFunction, &kernel.function, module->handle,
             tileirDeviceCode.names[launch.kernel]));
  if (launch.sharedBytes >
      std::max(kernel.allowedSharedBytes, kDefaultSharedBytes)) {
    TRY(CUDA(cuFuncSetAttribute, kernel.function, cuda::kMaxDynamicSharedBytes,
             launch.sharedBytes));
    kernel.allowedSharedBytes = launch.sharedBytes;
  }
  function = kernel.function;
  return Status::Success;
}

Status runtime::tileirGpuLaunch(const Launch *launch) {
  Handle function;
  TRY(prepare(*launch, function));
  // The driver refuses what is saturated, but might take what is truncated.
  auto narrow = [](int64_t size) -> unsigned {
    return std::min<uint64_t>(size, UINT32_MAX);
  };
  cuda::LaunchAttribute cluster = {cuda::kClusterDimension};
  cuda::LaunchConfig config = {.sharedBytes = narrow(launch->sharedBytes),
                               .stream = call.stream,
                               .attributes = &cluster};
  for (unsigned axis = 0; axis < 3; ++axis) {
    config.grid[axis] = narrow(launch->grid[axis]);
    config.block[axis] = narrow(launch->block[axis]);
    cluster.value[axis] = narrow(launch->cluster[axis]);
    config.numAttributes |= launch->cluster[axis] != 1;
  }
  return CUDA(cuLaunchKernelEx, &config, function, launch->parameters, nullptr);
}
