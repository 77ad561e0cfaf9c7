// Steps through the threads of a launch, one at a time.

#include <stdint.h>
#include <stdlib.h>

// A test sets these: which end to start from, and a smaller grid to launch.
int is_reversed;
int64_t max_blocks = INT64_MAX;

// Threads along x, y and z, and then blocks.
static int64_t sizes[6], position[6], total, done;

void begin_launch(int64_t gx, int64_t gy, int64_t gz, int64_t bx, int64_t by,
                  int64_t bz) {
  const int64_t given[] = {bx, by, bz, gx, gy, gz};
  const int64_t limits[] = {1024, 1024, 64, INT32_MAX, 65535, 65535};
  total = 1;
  done = 0;
  for (int i = 0; i < 6; ++i) {
    if (given[i] < 1 || given[i] > limits[i] || bx * by * bz > 1024)
      abort();
    sizes[i] = i >= 3 && given[i] > max_blocks ? max_blocks : given[i];
    total *= sizes[i];
  }
}

_Bool next_thread(void) {
  int64_t number = is_reversed ? total - 1 - done : done;
  for (int i = 0; i < 6; ++i) {
    position[i] = number % sizes[i];
    number /= sizes[i];
  }
  return done++ < total;
}

#define REGISTER(name, first)                                                  \
  int32_t name##_x(void) { return (first)[0]; }                                \
  int32_t name##_y(void) { return (first)[1]; }                                \
  int32_t name##_z(void) { return (first)[2]; }
REGISTER(tid, position)
REGISTER(ctaid, position + 3)
REGISTER(nctaid, sizes + 3)
