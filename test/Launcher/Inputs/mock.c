// Stands in for libcuda.so.1, and prints each call that does something. With
// HAS_CUDA_H, the compiler checks it against NVIDIA's own declarations.
//
//   MOCK_FAIL=NAME:CODE  makes the function NAME return CODE.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef HAS_CUDA_H
#include <cuda.h>
#else
typedef int CUresult, CUdevice, CUdevice_attribute, CUfunction_attribute,
    CUtensorMapDataType, CUtensorMapInterleave, CUtensorMapSwizzle,
    CUtensorMapL2promotion, CUtensorMapFloatOOBfill;
typedef void *CUcontext, *CUstream, *CUmodule, *CUfunction, CUtensorMap;
typedef unsigned long long CUdeviceptr;
typedef uint32_t cuuint32_t;
typedef uint64_t cuuint64_t;
typedef struct {
  int id;
  union {
    uint64_t words[8];
    struct {
      unsigned x, y, z;
    } clusterDim;
  } value;
} CUlaunchAttribute;
typedef struct {
  unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ,
      sharedMemBytes;
  CUstream hStream;
  CUlaunchAttribute *attrs;
  unsigned numAttrs;
} CUlaunchConfig;
enum {
  CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
  CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
  CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION = 4,
  CU_TENSOR_MAP_DATA_TYPE_UINT16 = 1,
  CU_TENSOR_MAP_SWIZZLE_128B = 3,
};
#endif

// Device addresses have this bit set, so that the host cannot use them.
static const uint64_t kDevice = 1ULL << 55;
static void *onHost(uint64_t address) { return (void *)(address & ~kDevice); }

// Contexts are numbered from 1, and stream 10 C + N belongs to context C.
static _Thread_local intptr_t contexts[8], depth;
static int generation;

#define ENTER                                                                  \
  const char *failure = getenv("MOCK_FAIL");                                   \
  if (failure && !strncmp(failure, __func__, strlen(__func__)))                \
  return atoi(strchr(failure, ':') + 1)
#define ENTER_IN_CONTEXT(stream)                                               \
  if (depth == 0 || (stream && (intptr_t)stream / 10 != contexts[depth]))      \
    abort();                                                                   \
  ENTER
#define LOG(...) return printf(__VA_ARGS__), fflush(stdout), 0

// As if every context were destroyed, and its handle used again.
void mockReset(void) { ++generation; }

CUresult cuInit(unsigned flags) {
  ENTER;
  LOG("init\n");
}
CUresult cuGetErrorName(CUresult error, const char **name) {
  *name = error == 2 ? "CUDA_ERROR_OUT_OF_MEMORY" : "CUDA_ERROR_MOCK";
  return 0;
}
CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  return *device = ordinal, 0;
}
CUresult cuCtxGetDevice(CUdevice *device) {
  return *device = contexts[depth] - 1, 0;
}
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute,
                              CUdevice device) {
  *value = 100 + 2 * device;
  return attribute != CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
}
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  *context = (CUcontext)(intptr_t)(device + 1);
  LOG("retain device %d\n", device);
}
CUresult cuCtxGetCurrent(CUcontext *context) {
  return *context = (CUcontext)contexts[depth], 0;
}
CUresult cuCtxGetId(CUcontext context, unsigned long long *id) {
  return *id = (intptr_t)context + 10 * generation, 0;
}
CUresult cuCtxPushCurrent_v2(CUcontext context) {
  contexts[++depth] = (intptr_t)context;
  LOG("push context %ld\n", contexts[depth]);
}
CUresult cuCtxPopCurrent_v2(CUcontext *context) {
  *context = (CUcontext)contexts[depth--];
  LOG("pop\n");
}
CUresult cuStreamGetCtx(CUstream stream, CUcontext *context) {
  return *context = (CUcontext)((intptr_t)stream / 10), 0;
}
CUresult cuStreamSynchronize(CUstream stream) {
  ENTER_IN_CONTEXT(stream);
  LOG("synchronize %ld\n", (intptr_t)stream);
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  ENTER_IN_CONTEXT(NULL);
  // The chip is too new for a cubin.
  if (!memcmp(image, "\177ELF", 4))
    return fputs("refused a cubin\n", stderr), 209;
  *module = (CUmodule)image;
  LOG("load in context %ld\n", contexts[depth]);
}
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module,
                             const char *name) {
  *function = (CUfunction)name;
  return strstr((const char *)module, name) ? 0 : 500;
}
CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute,
                            int value) {
  if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
    abort();
  LOG("allow %s %d bytes\n", (char *)function, value);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *c, CUfunction function,
                          void **parameters, void **extra) {
  ENTER_IN_CONTEXT(c->hStream);
  const char *name = (const char *)function;
  printf("launch %s on %ld: grid %u %u %u, block %u %u %u, %u bytes", name,
         (intptr_t)c->hStream, c->gridDimX, c->gridDimY, c->gridDimZ,
         c->blockDimX, c->blockDimY, c->blockDimZ, c->sharedMemBytes);
  for (CUlaunchAttribute *a = c->attrs; a < c->attrs + c->numAttrs; ++a)
    if (a->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
      printf(", cluster %u %u %u", a->value.clusterDim.x, a->value.clusterDim.y,
             a->value.clusterDim.z);
#define PARAMETER(type, position) (*(type *)parameters[position])
  if (!strcmp(name, "scale")) {
    float *in = onHost(PARAMETER(uint64_t, 1)),
          *out = onHost(PARAMETER(uint64_t, 3));
    for (int64_t i = 0; i < PARAMETER(int64_t, 2); ++i)
      out[i] = PARAMETER(float, 0) * in[i];
  } else if (!strcmp(name, "tiles")) {
    printf(", %s, %d", (char *)parameters[0], PARAMETER(int8_t, 1));
  }
  LOG("\n");
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t bytes, CUstream stream) {
  ENTER_IN_CONTEXT(stream);
  *address = (uint64_t)aligned_alloc(256, (bytes + 255) & -256) | kDevice;
  LOG("allocate %zu on %ld\n", bytes, (intptr_t)stream);
}
CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  ENTER_IN_CONTEXT(stream);
  free(onHost(address));
  LOG("free on %ld\n", (intptr_t)stream);
}
CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes,
                       CUstream stream) {
  ENTER_IN_CONTEXT(stream);
  memcpy(onHost(to), onHost(from), bytes);
  LOG("copy %zu from %s to %s on %ld\n", bytes,
      from & kDevice ? "device" : "host", to & kDevice ? "device" : "host",
      (intptr_t)stream);
}

CUresult cuTensorMapEncodeTiled(
    CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank, void *address,
    const cuuint64_t *sizes, const cuuint64_t *strides, const cuuint32_t *box,
    const cuuint32_t *steps, CUtensorMapInterleave interleave,
    CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
    CUtensorMapFloatOOBfill fill) {
  if ((uintptr_t)map % 64 || type != CU_TENSOR_MAP_DATA_TYPE_UINT16 ||
      rank != 2 || steps[0] != 1 || steps[1] != 1 || interleave || fill ||
      swizzle != CU_TENSOR_MAP_SWIZZLE_128B || strides[0] % 16)
    return 1;
  sprintf((char *)map, "map at %p of %lu by %lu, stride %lu, box %u by %u",
          address, sizes[0], sizes[1], strides[0], box[0], box[1]);
  return 0;
}
