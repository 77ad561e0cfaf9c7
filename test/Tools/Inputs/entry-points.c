// Calls the functions of entry-points.mlir, counting and failing allocations.

#include "entries.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static atomic_int live, untilFailure = -1;

void *__real_malloc(size_t bytes);
void __real_free(void *pointer);

void *__wrap_malloc(size_t bytes) {
  void *pointer = untilFailure-- == 0 ? NULL : __real_malloc(bytes);
  live += pointer != NULL;
  return pointer;
}

void __wrap_free(void *pointer) {
  live -= pointer != NULL;
  __real_free(pointer);
}

static void testScalars(void) {
  const uint16_t halfOneAndAHalf = 0x3e00, brainTwo = 0x4000;
  __int128 wide = (__int128)1 << 40, square;
  int32_t pair[2] = {3, 4}, swapped[2];
  double sum;
  assert(tileir_scalars(true, 0xd, halfOneAndAHalf, brainTwo, &wide, pair, &sum,
                        &square, swapped) == TILEIR_SUCCESS);
  assert(sum == (1 - 3) * 3.5 && square == wide * wide && swapped[0] == 4);

  int32_t same;
  assert(tileir_odd___error_name_(7, &same) == TILEIR_SUCCESS && same == 7);
  assert(_mlir_ciface_odd___error_name_(8) == 8);
  assert(_mlir_ciface_rank(&(TileIRUnrankedMemRef){3, NULL}) == 3);
}

static void testStrides(void) {
  int32_t from[6] = {1, 2, 3, 4, 5, 6}, to[6];
  assert(tileir_compact(from + 2, 3, -1, 3, to, 3) == TILEIR_SUCCESS);
  assert(memcmp(to, (int32_t[]){3, 6, 2, 5, 1, 4}, sizeof(to)) == 0);
  assert(tileir_compact(NULL, 0, 2, 1, NULL, 0) == TILEIR_SUCCESS);
  assert(tileir_compact(from, 3, 2, 1, to, 2) == TILEIR_BAD_SIZE);
  assert(tileir_compact(from, -1, 2, 1, to, -1) == TILEIR_BAD_SIZE);
  const int64_t huge = INT64_C(1) << 61;
  assert(tileir_compact(from, huge, 2, 1, to, huge) == TILEIR_BAD_SIZE);

  TileIRMemRef2D_int32 view = {from, from, 1, {2, 2}, {3, 1}}, fresh;
  _mlir_ciface_compact(&fresh, &view);
  assert(fresh.sizes[0] == 2 && fresh.aligned[3] == 6 && live == 1);
  free(fresh.allocated);
}

static void testMatchingSizes(void) {
  const int32_t a[6] = {1, 2, 3, 4, 5, 6}, x[3] = {1, 0, -2}, y[2] = {10, 20};
  int32_t result[2];
  assert(tileir_product(a, 2, 3, x, 3, y, 2, result, 2) == TILEIR_SUCCESS);
  assert(result[0] == 5 && result[1] == 12);
  assert(tileir_product(a, 2, 3, x, 2, y, 2, result, 2) == TILEIR_BAD_SIZE);
  assert(tileir_product(a, 2, 3, x, 3, y, 1, result, 1) == TILEIR_BAD_SIZE);
}

static void testCopiedResults(void) {
  int32_t count = 3, result[3], copy;
  assert(tileir_repeat(&count, result, 3, &copy) == TILEIR_SUCCESS);
  assert(result[2] == 3 && copy == 3 && live == 0);
  assert(tileir_repeat(&count, result, 2, &copy) == TILEIR_BAD_SIZE);
  count = -1;
  assert(tileir_repeat(&count, result, 3, &copy) == TILEIR_BAD_SIZE);

  TileIRResults_repeat both;
  count = 2;
  _mlir_ciface_repeat(&both, &(TileIRMemRef0D_int32){&count, &count, 0});
  assert(both.result0.sizes[0] == 2 && *both.result1.aligned == 2);
  free(both.result0.allocated);
}

static void testFailures(void) {
  int64_t out[8];
  assert(tileir_iota(out, 5) == TILEIR_FAILED_ASSERTION && live == 0);
  assert(tileir_iota(out, INT64_C(1) << 55) == TILEIR_FAILED_ALLOCATION);

  // Fail each allocation in turn, until there are no more.
  int failing = 0;
  for (;; ++failing) {
    untilFailure = failing;
    int status = tileir_iota(out, 8);
    assert(live == 0);
    if (untilFailure >= 0) {
      assert(status == TILEIR_SUCCESS && out[7] == 7);
      break;
    }
    assert(status == TILEIR_FAILED_ALLOCATION);
  }
  assert(failing > 8);
}

int main(void) {
  testScalars();
  testStrides();
  testMatchingSizes();
  testCopiedResults();
  testFailures();
  return 0;
}
