// The two products of a BiCG step, S = A^T R and Q = A P.

void bicg(const double A[restrict 2100][1900], const double P[restrict 1900],
          const double R[restrict 2100], double S[restrict 1900],
          double Q[restrict 2100]) {
  for (long j = 0; j < 1900; j++)
    S[j] = 0.0;
  for (long i = 0; i < 2100; i++) {
    Q[i] = 0.0;
    for (long j = 0; j < 1900; j++) {
      S[j] += R[i] * A[i][j];
      Q[i] += A[i][j] * P[j];
    }
  }
}
