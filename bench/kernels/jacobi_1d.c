// Forty sweeps of a three-point stencil.

void jacobi_1d(double A[restrict 400000], double B[restrict 400000]) {
  for (long t = 0; t < 20; t++) {
    for (long i = 1; i < 399999; i++)
      B[i] = 0.33333 * (A[i - 1] + A[i] + A[i + 1]);
    for (long i = 1; i < 399999; i++)
      A[i] = 0.33333 * (B[i - 1] + B[i] + B[i + 1]);
  }
}
