// Twenty steps of a finite-difference time-domain solver, driven along one
// edge.

void fdtd_2d(const double F[restrict 20], double EX[restrict 600][800],
             double EY[restrict 600][800], double HZ[restrict 600][800]) {
  for (long t = 0; t < 20; t++) {
    for (long j = 0; j < 800; j++)
      EY[0][j] = F[t];
    for (long i = 1; i < 600; i++)
      for (long j = 0; j < 800; j++)
        EY[i][j] -= 0.5 * (HZ[i][j] - HZ[i - 1][j]);
    for (long i = 0; i < 600; i++)
      for (long j = 1; j < 800; j++)
        EX[i][j] -= 0.5 * (HZ[i][j] - HZ[i][j - 1]);
    for (long i = 0; i < 599; i++)
      for (long j = 0; j < 799; j++)
        HZ[i][j] -= 0.7 * (EX[i][j + 1] - EX[i][j] + EY[i + 1][j] - EY[i][j]);
  }
}
