// A product of bytes, summed in 32 bits.
#include <stdint.h>

void matmul_i8(const int8_t A[restrict 768][1024],
               const int8_t B[restrict 1024][960],
               int32_t C[restrict 768][960]) {
  for (long i = 0; i < 768; i++)
    for (long k = 0; k < 1024; k++)
      for (long j = 0; j < 960; j++)
        C[i][j] += A[i][k] * B[k][j];
}
