// Symmetric rank-2k update of the lower triangle.

void syr2k(const double A[restrict 800][700], const double B[restrict 800][700],
           double C[restrict 800][800]) {
  for (long i = 0; i < 800; i++) {
    for (long j = 0; j < i + 1; j++)
      C[i][j] *= 1.2;
    for (long k = 0; k < 700; k++)
      for (long j = 0; j < i + 1; j++)
        C[i][j] += A[j][k] * 1.5 * B[i][k] + B[j][k] * 1.5 * A[i][k];
  }
}
