// Product with a symmetric matrix of which the lower triangle is stored.

void symm(const double A[restrict 500][500], const double B[restrict 500][600],
          double C[restrict 500][600]) {
  double T[1];
  for (long i = 0; i < 500; i++)
    for (long j = 0; j < 600; j++) {
      T[0] = 0.0;
      for (long k = 0; k < i; k++) {
        C[k][j] += 1.5 * B[i][j] * A[i][k];
        T[0] += B[k][j] * A[i][k];
      }
      C[i][j] = 1.2 * C[i][j] + 1.5 * B[i][j] * A[i][i] + 1.5 * T[0];
    }
}
