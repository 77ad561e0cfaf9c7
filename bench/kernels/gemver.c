// A rank-2 update, then products with the matrix and with its transpose.

void gemver(double A[restrict 2000][2000], const double U[restrict 2][2000],
            const double V[restrict 2][2000], const double Y[restrict 2000],
            const double Z[restrict 2000], double X[restrict 2000],
            double W[restrict 2000]) {
  for (long i = 0; i < 2000; i++)
    for (long j = 0; j < 2000; j++)
      A[i][j] += U[0][i] * V[0][j] + U[1][i] * V[1][j];
  for (long i = 0; i < 2000; i++)
    for (long j = 0; j < 2000; j++)
      X[i] += 1.2 * A[j][i] * Y[j];
  for (long i = 0; i < 2000; i++)
    X[i] += Z[i];
  for (long i = 0; i < 2000; i++)
    for (long j = 0; j < 2000; j++)
      W[i] += 1.5 * A[i][j] * X[j];
}
