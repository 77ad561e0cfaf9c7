// Divides each row by its root mean square, and scales each column.
#include <math.h>

void rmsnorm(const float X[restrict 3000][1000], const float G[restrict 1000],
             float Y[restrict 3000][1000]) {
  float S[3000];
  for (long i = 0; i < 3000; i++) {
    S[i] = 0.0f;
    for (long j = 0; j < 1000; j++)
      S[i] += X[i][j] * X[i][j];
  }
  for (long i = 0; i < 3000; i++)
    for (long j = 0; j < 1000; j++)
      Y[i][j] = X[i][j] / sqrtf(S[i] / 1000.0f + 0.001f) * G[j];
}
