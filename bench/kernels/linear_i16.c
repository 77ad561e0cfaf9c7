// A product of 16-bit integers with a transposed operand, summed in 32 bits.
#include <stdint.h>

void linear_i16(const int16_t X[restrict 500][1200],
                const int16_t W[restrict 700][1200],
                const int32_t B[restrict 700], int32_t Y[restrict 500][700]) {
  for (long i = 0; i < 500; i++)
    for (long j = 0; j < 700; j++) {
      Y[i][j] = B[j];
      for (long k = 0; k < 1200; k++)
        Y[i][j] += X[i][k] * W[j][k];
    }
}
