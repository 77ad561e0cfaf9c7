//===- Gpu.cpp - Device memory for calls ----------------------------------===//

#include "TileIR/Compiler/Gpu.h"

#include "llvm/ADT/bit.h"

#include <map>
#include <mutex>

using namespace llvm;
using namespace mlir::tileir;

/// Loaded before there is any `Gpu`.
static cuda::Driver driver;

static Error check(cuda::Result result) {
  if (result == cuda::Result::Success)
    return Error::success();
  return createStringError(Twine("the NVIDIA driver failed with ") +
                           driver.getName(result));
}

Expected<Gpu> Gpu::open(int ordinal) {
  static const char *problem = driver.load();
  if (problem)
    return createStringError(Twine(problem) +
                             "; --simulate runs the kernels on this CPU");
  static std::mutex mutex;
  static std::map<int, cuda::Handle> contexts;
  std::scoped_lock lock(mutex);
  cuda::Handle &context = contexts[ordinal];
  if (context)
    return Gpu(context);
  int device;
  if (Error error = check(driver.cuDeviceGet(&device, ordinal)))
    return error;
  if (Error error = check(driver.cuDevicePrimaryCtxRetain(&context, device)))
    return error;
  return Gpu(context);
}

Error Gpu::enter(function_ref<cuda::Result()> work) const {
  if (Error error = check(driver.cuCtxPushCurrent(context)))
    return error;
  cuda::Result result = work();
  cuda::Handle popped;
  driver.cuCtxPopCurrent(&popped);
  return check(result);
}

Expected<char *> Gpu::allocate(size_t bytes) const {
  cuda::Address address = 0;
  if (Error error = enter(
          [&] { return driver.cuMemAllocAsync(&address, bytes, nullptr); }))
    return error;
  return bit_cast<char *>(address);
}

void Gpu::free(void *buffer, cuda::Handle stream) const {
  consumeError(enter([&] {
    return driver.cuMemFreeAsync(bit_cast<cuda::Address>(buffer), stream);
  }));
}

Error Gpu::copy(char *target, const char *source, size_t bytes) const {
  return enter([&] {
    cuda::Result result =
        driver.cuMemcpyAsync(bit_cast<cuda::Address>(target),
                             bit_cast<cuda::Address>(source), bytes, nullptr);
    return result == cuda::Result::Success ? driver.cuStreamSynchronize(nullptr)
                                           : result;
  });
}
