// PTX for the test kernels.

using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long;

#define INLINE [[gnu::always_inline]] static inline
#define KERNEL(name, ...)                                                      \
  extern "C" void name(char *shared, int option, __VA_ARGS__)
#define PTX(text, ...) asm volatile(text ";" ::__VA_ARGS__ : "memory")

INLINE int thread() { return __nvvm_read_ptx_sreg_tid_x(); }
INLINE int block() { return __nvvm_read_ptx_sreg_ctaid_x(); }
INLINE u32 address(const void *shared) {
  return u64((const __attribute__((address_space(3))) void *)shared);
}

INLINE void syncBlock() { PTX("bar.sync 0"); }
INLINE void syncWarp() { PTX("bar.warp.sync -1"); }
INLINE void syncCluster() {
  PTX("barrier.cluster.arrive.aligned");
  PTX("barrier.cluster.wait.aligned");
}
INLINE void fenceProxy() { PTX("fence.proxy.async"); }
INLINE void fenceBarriers() { PTX("fence.mbarrier_init.release.cluster"); }

INLINE void initialize(u32 barrier, int count) {
  PTX("mbarrier.init.shared.b64 [%0], %1", "r"(barrier), "r"(count));
}
INLINE void arrive(u32 barrier) {
  PTX("mbarrier.arrive.shared.b64 _, [%0]", "r"(barrier));
}
INLINE void arriveIn(int rank, u32 barrier) {
  asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(barrier) : "r"(rank));
  PTX("mbarrier.arrive.shared::cluster.b64 _, [%0]", "r"(barrier));
}
INLINE void expect(u32 barrier, int bytes) {
  PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1", "r"(barrier),
      "r"(bytes));
}
INLINE bool tryWait(u32 barrier, int parity) {
  u32 isOver;
  asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], "
               "%2; selp.u32 %0, 1, 0, p; }"
               : "=r"(isOver)
               : "r"(barrier), "r"(parity)
               : "memory");
  return isOver;
}
INLINE void wait(u32 barrier, int parity) {
  while (!tryWait(barrier, parity)) {
  }
}

#define TMA_LOAD                                                               \
  "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
INLINE void loadBox(u32 target, const void *map, int row, int column,
                    u32 barrier) {
  PTX(TMA_LOAD " [%0], [%1, {%2, %3}], [%4]", "r"(target), "l"(map),
      "r"(column), "r"(row), "r"(barrier));
}
INLINE void multicastBox(u32 target, const void *map, int row, int column,
                         u32 barrier, u16 mask) {
  PTX(TMA_LOAD ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5",
      "r"(target), "l"(map), "r"(column), "r"(row), "r"(barrier), "h"(mask));
}
INLINE void storeBox(u32 source, const void *map, int row, int column) {
  PTX("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], "
      "[%3]",
      "l"(map), "r"(column), "r"(row), "r"(source));
  PTX("cp.async.bulk.commit_group");
}

INLINE u64 describe(u32 start, u64 leading, u64 stride, int swizzle) {
  u64 mode = swizzle == 128 ? 1 : swizzle == 64 ? 2 : swizzle == 32 ? 3 : 0;
  return (start & 0x3ffff) >> 4 | leading >> 4 << 16 | stride >> 4 << 32 |
         mode << 62;
}

#define EIGHT(constraint, d, i)                                                \
  constraint(d[i]), constraint(d[i + 1]), constraint(d[i + 2]),                \
      constraint(d[i + 3]), constraint(d[i + 4]), constraint(d[i + 5]),        \
      constraint(d[i + 6]), constraint(d[i + 7])
#define SIXTEEN(constraint, d) EIGHT(constraint, d, 0), EIGHT(constraint, d, 8)
#define PIN(constraint, d) asm volatile("" : SIXTEEN(constraint, d)::"memory")

// The shape is m64n32. %16 says whether to add, and %17 describes B.
#define WGMMA(form, operands, constraint, d, adds, b, ...)                     \
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %16, 0; "                       \
               "wgmma.mma_async.sync.aligned.m64n32" form                      \
               " {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, "     \
               "%13, %14, %15}, " operands "; }"                               \
               : SIXTEEN(constraint, d)                                        \
               : "r"(int(adds)), "l"(b), __VA_ARGS__                           \
               : "memory")
INLINE void fenceProducts() { PTX("wgmma.fence.sync.aligned"); }
INLINE void commitProducts() { PTX("wgmma.commit_group.sync.aligned"); }
INLINE void waitForProducts() { PTX("wgmma.wait_group.sync.aligned 0"); }

/// Stores a warpgroup's accumulators as 64 rows of 32.
template <typename T>
INLINE void storeProduct(T *c, const T (&d)[16]) {
  int t = thread() % 128;
  T *corner = c + (t / 32 * 16 + t % 32 / 4) * 32 + t % 4 * 2;
#pragma unroll
  for (int i = 0; i < 16; ++i)
    corner[i / 4 * 8 + (i & 2 ? 8 * 32 : 0) + i % 2] = d[i];
}
