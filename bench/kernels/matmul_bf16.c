// A product of bf16 matrices, summed in f32.
#include <stdint.h>
#include <string.h>

static float widen(uint16_t half) {
  uint32_t bits = (uint32_t)half << 16;
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

void matmul_bf16(const uint16_t A[restrict 640][1024],
                 const uint16_t B[restrict 1024][768],
                 float C[restrict 640][768]) {
  for (long i = 0; i < 640; i++) {
    for (long j = 0; j < 768; j++)
      C[i][j] = 0.0f;
    for (long k = 0; k < 1024; k++)
      for (long j = 0; j < 768; j++)
        C[i][j] += widen(A[i][k]) * widen(B[k][j]);
  }
}
