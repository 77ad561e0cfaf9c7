// Checks matmul.mlir, compiled by TileIR, against the same loops in C, and
// times both.

#include "matmul.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { N = 1000 };

static float a[N * N], b[N * N], expected[N * N], actual[N * N];

static void withClang(float *restrict c) {
  for (int i = 0; i < N; ++i)
    for (int j = 0; j < N; ++j)
      for (int k = 0; k < N; ++k)
        c[i * N + j] += a[i * N + k] * b[k * N + j];
}

static void withTileIR(float *c) {
  int status = tileir_matmul(a, b, c);
  if (status != 0) {
    fprintf(stderr, "error: the kernel returned status %d\n", status);
    exit(1);
  }
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

// The seconds that the fastest call takes, of as many as start in one second.
static double race(const char *name, void (*multiply)(float *), float *c) {
  double best = INFINITY;
  for (double end = now() + 1; now() < end;) {
    memset(c, 0, N * N * sizeof *c);
    double start = now();
    multiply(c);
    double seconds = now() - start;
    best = seconds < best ? seconds : best;
  }
  printf("%-10s %8.1f ms %8.1f GFLOP/s\n", name, 1e3 * best,
         2e-9 * N * N * N / best);
  return best;
}

int main(void) {
  for (int i = 0; i < N * N; ++i) {
    a[i] = (float)drand48();
    b[i] = (float)drand48();
  }
  double clangSeconds = race("clang -O3", withClang, expected);
  double tileirSeconds = race("TileIR", withTileIR, actual);

  // Fast math reorders the sums, so the last bits may differ.
  for (int i = 0; i < N * N; ++i) {
    if (!(fabsf(actual[i] - expected[i]) <= 1e-4f * expected[i])) {
      fprintf(stderr, "error: element %d is %g, not %g\n", i, actual[i],
              expected[i]);
      return 1;
    }
  }
  printf("The results agree, and TileIR is %.1f times as fast.\n",
         clangSeconds / tileirSeconds);
  return 0;
}
