// Moves the channels of a batch of images last.

void nchw_to_nhwc(const float X[restrict 16][96][55][55],
                  float Y[restrict 16][55][55][96]) {
  for (long n = 0; n < 16; n++)
    for (long y = 0; y < 55; y++)
      for (long x = 0; x < 55; x++)
        for (long c = 0; c < 96; c++)
          Y[n][y][x][c] = X[n][c][y][x];
}
