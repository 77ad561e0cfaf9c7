//===- Cuda.h - The CUDA driver, loaded at run time -------------*- C++ -*-===//
//
// Declares the little that we use of `cuda.h`, so that building needs no CUDA.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_RUNTIME_CUDA_H
#define TILEIR_RUNTIME_CUDA_H

#include <cstddef>
#include <cstdint>
#include <dlfcn.h>

namespace mlir::tileir::cuda {

enum class Result : int {
  Success = 0,
  OutOfMemory = 2,
  NoBinaryForGpu = 209,
};

using Address = unsigned long long;
/// A context, module, function or stream.
using Handle = void *;

/// The stream handles up to this one belong to whichever context is current.
inline constexpr uintptr_t kLastDefaultStream = 2;
inline constexpr int kMultiprocessorCount = 16, kMaxDynamicSharedBytes = 8,
                     kClusterDimension = 4, kPromoteTo128Bytes = 2;

struct LaunchAttribute {
  int id;
  alignas(8) unsigned value[16];
};

struct LaunchConfig {
  unsigned grid[3], block[3], sharedBytes;
  Handle stream;
  LaunchAttribute *attributes;
  unsigned numAttributes;
};

// The name, what the library adds to it, and the parameters.
#define TILEIR_CUDA_FUNCTIONS(F)                                               \
  F(cuInit, "", unsigned)                                                      \
  F(cuGetErrorName, "", Result, const char **)                                 \
  F(cuDeviceGet, "", int *, int)                                               \
  F(cuDeviceGetAttribute, "", int *, int, int)                                 \
  F(cuDevicePrimaryCtxRetain, "", Handle *, int)                               \
  F(cuCtxGetCurrent, "", Handle *)                                             \
  F(cuCtxGetDevice, "", int *)                                                 \
  F(cuCtxGetId, "", Handle, unsigned long long *)                              \
  F(cuCtxPushCurrent, "_v2", Handle)                                           \
  F(cuCtxPopCurrent, "_v2", Handle *)                                          \
  F(cuStreamGetCtx, "", Handle, Handle *)                                      \
  F(cuStreamSynchronize, "", Handle)                                           \
  F(cuModuleLoadData, "", Handle *, const void *)                              \
  F(cuModuleGetFunction, "", Handle *, Handle, const char *)                   \
  F(cuFuncSetAttribute, "", Handle, int, int)                                  \
  F(cuLaunchKernelEx, "", const LaunchConfig *, Handle, void **, void **)      \
  F(cuMemAllocAsync, "", Address *, size_t, Handle)                            \
  F(cuMemFreeAsync, "", Address, Handle)                                       \
  F(cuMemcpyAsync, "", Address, Address, size_t, Handle)                       \
  F(cuTensorMapEncodeTiled, "", void *, int, uint32_t, void *,                 \
    const uint64_t *, const uint64_t *, const uint32_t *, const uint32_t *,    \
    int, int, int, int)

struct Driver {
  /// Loads and initialises the driver. Returns null, or why that failed.
  const char *load() {
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
      return "there is no NVIDIA driver (libcuda.so.1)";
#define TILEIR_LOAD(name, suffix, ...)                                         \
  name = reinterpret_cast<decltype(name)>(dlsym(library, #name suffix));       \
  if (!(name))                                                                 \
    return "the NVIDIA driver is older than CUDA 12.0: it lacks " #name;
    TILEIR_CUDA_FUNCTIONS(TILEIR_LOAD)
#undef TILEIR_LOAD
    return cuInit(0) == Result::Success ? nullptr
                                        : "the NVIDIA driver finds no GPU";
  }

  const char *getName(Result result) const {
    const char *name = nullptr;
    cuGetErrorName(result, &name);
    return name ? name : "an unknown error";
  }

  /// The context that the CUDA runtime would use in a thread that has none.
  Result retainDefaultContext(Handle *context) const {
    int device;
    Result result = cuDeviceGet(&device, 0);
    return result == Result::Success ? cuDevicePrimaryCtxRetain(context, device)
                                     : result;
  }

#define TILEIR_DECLARE(name, suffix, ...) Result (*name)(__VA_ARGS__);
  TILEIR_CUDA_FUNCTIONS(TILEIR_DECLARE)
#undef TILEIR_DECLARE
};

} // namespace mlir::tileir::cuda

#endif // TILEIR_RUNTIME_CUDA_H
