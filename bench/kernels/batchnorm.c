// Batch normalisation with the statistics of the batch, in NCHW layout.
#include <math.h>

void batchnorm(const float X[restrict 16][64][56][56],
               const float G[restrict 64], const float B[restrict 64],
               float Y[restrict 16][64][56][56]) {
  float M[64];
  float V[64];
  for (long c = 0; c < 64; c++) {
    M[c] = 0.0f;
    V[c] = 0.0f;
  }
  for (long n = 0; n < 16; n++)
    for (long c = 0; c < 64; c++)
      for (long y = 0; y < 56; y++)
        for (long x = 0; x < 56; x++)
          M[c] += X[n][c][y][x];
  for (long c = 0; c < 64; c++)
    M[c] /= 50176.0f;
  for (long n = 0; n < 16; n++)
    for (long c = 0; c < 64; c++)
      for (long y = 0; y < 56; y++)
        for (long x = 0; x < 56; x++)
          V[c] += (X[n][c][y][x] - M[c]) * (X[n][c][y][x] - M[c]);
  for (long n = 0; n < 16; n++)
    for (long c = 0; c < 64; c++)
      for (long y = 0; y < 56; y++)
        for (long x = 0; x < 56; x++)
          Y[n][c][y][x] =
              (X[n][c][y][x] - M[c]) / sqrtf(V[c] / 50176.0f + 0.001f) * G[c] +
              B[c];
}
