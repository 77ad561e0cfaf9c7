//===- Gpu.cpp - Device memory for arguments ------------------------------===//

#include "Gpu.h"

#include "llvm/ADT/bit.h"

using namespace llvm;
using namespace mlir::tileir;

Error Gpu::check(cuda::Result result) const {
  if (result == cuda::Result::Success)
    return Error::success();
  return createStringError(Twine("the NVIDIA driver failed with ") +
                           driver.getName(result));
}

Expected<Gpu> Gpu::open() {
  Gpu gpu;
  if (const char *problem = gpu.driver.load())
    return createStringError(Twine(problem) +
                             "; --simulate runs the kernels on this CPU");
  cuda::Handle context;
  if (Error error = gpu.check(gpu.driver.retainDefaultContext(&context)))
    return error;
  if (Error error = gpu.check(gpu.driver.cuCtxPushCurrent(context)))
    return error;
  return gpu;
}

Expected<char *> Gpu::allocate(size_t bytes) const {
  cuda::Address address;
  if (Error error = check(driver.cuMemAllocAsync(&address, bytes, nullptr)))
    return error;
  return bit_cast<char *>(address);
}

void Gpu::free(void *buffer) const {
  driver.cuMemFreeAsync(bit_cast<cuda::Address>(buffer), nullptr);
}

Error Gpu::copy(char *target, const char *source, size_t bytes) const {
  if (Error error = check(driver.cuMemcpyAsync(bit_cast<cuda::Address>(target),
                                               bit_cast<cuda::Address>(source),
                                               bytes, nullptr)))
    return error;
  return check(driver.cuStreamSynchronize(nullptr));
}
