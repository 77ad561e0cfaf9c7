// Calls the functions of kernels.mlir. launcher.test has the expected output.

#include "kernels.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

void mockReset(void);
int cuCtxPushCurrent_v2(void *);

#define STREAM(number) ((void *)number)
#define CALL(title, call) (puts("== " title), printf("status %d\n", call))

// The mock's device addresses.
static float *onDevice(float *host) {
  return (float *)((uintptr_t)host | 1ULL << 55);
}

static _Alignas(16) float in[4] = {1, 2, 3}, out[4];

static int twice(int shift, void *stream) {
  return tileir_twice(2, onDevice(in), 3, onDevice(out + shift), 3, stream);
}

static int hopper(int64_t stride, void *stream) {
  return tileir_hopper((uint16_t *)0x1000, 100, 70, stride, -5, stream);
}

static void *callOften(void *stream) {
  for (int i = 0; i < 100; ++i)
    if (hopper(72, stream))
      abort();
  return NULL;
}

int main(int argc, char **argv) {
  if (argc > 1) {
    pthread_t threads[4];
    for (intptr_t i = 0; i < 4; ++i)
      pthread_create(&threads[i], NULL, callOften, STREAM(11 + 10 * (i % 2)));
    for (int i = 0; i < 4; ++i)
      pthread_join(threads[i], NULL);
    return 0;
  }

  CALL("no context", twice(0, NULL));
  printf("%g %g %g\n", out[0], out[1], out[2]);
  cuCtxPushCurrent_v2((void *)1);
  CALL("stream", twice(0, STREAM(11)));
  CALL("misaligned result", twice(1, STREAM(11)));
  printf("%g %g %g\n", out[1], out[2], out[3]);
  CALL("hopper", hopper(72, STREAM(11)));
  CALL("again", hopper(72, STREAM(12)));
  CALL("other context", hopper(72, STREAM(21)));
  mockReset();
  CALL("new context", hopper(72, STREAM(11)));
  float number = 0;
  CALL("number", tileir_read(onDevice(in + 2), &number, STREAM(11)));
  printf("%g\n", number);

  puts("== mlir");
  TileIRMemRef1D_float given = {NULL, onDevice(in), 0, {3}, {1}}, result;
  _mlir_ciface_twice(&result, 3, &given);

  CALL("bad size", tileir_twice(2, in, 3, out, 4, STREAM(11)));
  CALL("bad stride", hopper(70, STREAM(21)));
  setenv("MOCK_FAIL", "cuLaunchKernelEx:701", 1);
  CALL("failed launch", twice(1, STREAM(21)));
  setenv("MOCK_FAIL", "cuMemAllocAsync:2", 1);
  CALL("no memory", twice(0, STREAM(11)));
  setenv("MOCK_FAIL", "cuModuleLoadData:209", 1);
  CALL("wrong chip", hopper(72, STREAM(31)));
  return 0;
}
