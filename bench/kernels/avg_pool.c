// 2x2 average pooling in NHWC layout.

void avg_pool(const float X[restrict 8][112][112][48],
              float Y[restrict 8][56][56][48]) {
  for (long n = 0; n < 8; n++)
    for (long y = 0; y < 56; y++)
      for (long x = 0; x < 56; x++)
        for (long c = 0; c < 48; c++) {
          Y[n][y][x][c] = 0.0f;
          for (long ky = 0; ky < 2; ky++)
            for (long kx = 0; kx < 2; kx++)
              Y[n][y][x][c] += X[n][2 * y + ky][2 * x + kx][c];
          Y[n][y][x][c] *= 0.25f;
        }
}
