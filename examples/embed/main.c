// Calls the functions of kernels.mlir:
//
//   tile-compile kernels.mlir -o libkernels.so
//   tile-compile kernels.mlir --emit=header -o kernels.h
//   cc main.c -L. -lkernels -Wl,-rpath,. && ./a.out

#include "kernels.h"

#include <stdio.h>

int main(void) {
  const float x[6] = {1, 2, 3, 4, 5, 6};
  float y[6] = {10, 10, 10, 20, 20, 20};
  float sums[2];

  // Each array is a pointer and its dynamic sizes; results come last.
  int status = tileir_axpy(0.5F, x, 6, y, 6);
  if (status == TILEIR_SUCCESS)
    status = tileir_row_sums(y, 2, sums, 2);
  if (status != TILEIR_SUCCESS) {
    fprintf(stderr, "a kernel failed with status %d\n", status);
    return 1;
  }
  printf("row sums: %g %g\n", sums[0], sums[1]);
  return 0;
}
