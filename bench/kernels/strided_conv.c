// 3x3 convolution with a stride of 2, in NCHW layout.

void strided_conv(const float X[restrict 4][64][57][57],
                  const float W[restrict 128][64][3][3],
                  float Y[restrict 4][128][28][28]) {
  for (long n = 0; n < 4; n++)
    for (long f = 0; f < 128; f++)
      for (long y = 0; y < 28; y++)
        for (long x = 0; x < 28; x++) {
          Y[n][f][y][x] = 0.0f;
          for (long c = 0; c < 64; c++)
            for (long ky = 0; ky < 3; ky++)
              for (long kx = 0; kx < 3; kx++)
                Y[n][f][y][x] +=
                    X[n][c][2 * y + ky][2 * x + kx] * W[f][c][ky][kx];
        }
}
