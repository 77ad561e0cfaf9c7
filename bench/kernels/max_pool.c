// 3x3 maximum pooling with a stride of 2, in NCHW layout.
#include <math.h>

void max_pool(const float X[restrict 8][64][113][113],
              float Y[restrict 8][64][56][56]) {
  for (long n = 0; n < 8; n++)
    for (long c = 0; c < 64; c++)
      for (long y = 0; y < 56; y++)
        for (long x = 0; x < 56; x++) {
          Y[n][c][y][x] = X[n][c][y * 2][x * 2];
          for (long ky = 0; ky < 3; ky++)
            for (long kx = 0; kx < 3; kx++)
              Y[n][c][y][x] =
                  fmaxf(Y[n][c][y][x], X[n][c][y * 2 + ky][x * 2 + kx]);
        }
}
