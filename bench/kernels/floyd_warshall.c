// Shortest paths between all pairs. An edge is as long as the square of its
// entry in E, so that no cycle is negative.
#include <stdint.h>

static int32_t min(int32_t a, int32_t b) { return a < b ? a : b; }

void floyd_warshall(const int32_t E[restrict 500][500],
                    int32_t P[restrict 500][500]) {
  for (long i = 0; i < 500; i++)
    for (long j = 0; j < 500; j++)
      P[i][j] = E[i][j] * E[i][j];
  for (long k = 0; k < 500; k++)
    for (long i = 0; i < 500; i++)
      for (long j = 0; j < 500; j++)
        P[i][j] = min(P[i][j], P[i][k] + P[k][j]);
}
