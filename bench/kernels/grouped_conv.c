// 3x3 convolution in 16 groups of 8 channels, in NCHW layout.

void grouped_conv(const float X[restrict 8][128][30][30],
                  const float W[restrict 128][8][3][3],
                  float Y[restrict 8][128][28][28]) {
  for (long n = 0; n < 8; n++)
    for (long g = 0; g < 16; g++)
      for (long f = 0; f < 8; f++)
        for (long c = 0; c < 8; c++)
          for (long ky = 0; ky < 3; ky++)
            for (long kx = 0; kx < 3; kx++)
              for (long y = 0; y < 28; y++)
                for (long x = 0; x < 28; x++)
                  Y[n][g * 8 + f][y][x] +=
                      X[n][g * 8 + c][y + ky][x + kx] * W[g * 8 + f][c][ky][kx];
}
