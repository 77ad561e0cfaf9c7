// Triangular product in place, B = 1.5 A^T B, with A unit lower triangular.

void trmm(const double A[restrict 800][800], double B[restrict 800][900]) {
  for (long i = 0; i < 800; i++)
    for (long j = 0; j < 900; j++) {
      for (long k = i + 1; k < 800; k++)
        B[i][j] += A[k][i] * B[k][j];
      B[i][j] *= 1.5;
    }
}
