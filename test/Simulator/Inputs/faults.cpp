// Kernels that are right with option 0. Each other option plants one fault, and
// the comment beside it is the start of the report that faults.py expects.

#include "ptx.h"

#define FAULT (option == __LINE__)

/// Reverses each block's 64 numbers, and adds them all to `sum`.
KERNEL(reverse, const int *in, int *out, int *sum) {
  int t = thread(), i = 64 * block() + t, *buffer = (int *)shared;
  i += FAULT; // out of bounds: 4 bytes of global memory at offset 512 of
  const char *from = (const char *)(in + i);
  from += FAULT ? 2 : 0; // misaligned access: the global address is 2 past
  int slot = t + FAULT;  // out of bounds: 4 bytes at offset 256 of 256 bytes
  int value = *(const int *)from;
  if (!FAULT || t != 7) // uninitialised read of shared memory at offset 28
    buffer[slot] = value;
  if (FAULT && t >= 32) // divergence: some threads never reach this 'barrier
    return;
  if (FAULT && t == 3) // divergence: threads that must run 'barrier
    PTX("bar.sync 1");
  else
    syncBlock();
  value = buffer[63 - t];
  if (!FAULT) // race: .* shared memory
    syncBlock();
  buffer[t] = value;
  if (!FAULT) // (race|uninitialised).* shared memory
    syncWarp();
  value = buffer[t ^ 1];
  asm volatile("shfl.sync.bfly.b32 %0, %0, 1, 31, -1;" : "+r"(value));
  if (FAULT && t % 32 < 16) // a shuffle reads lane 16, which takes no part
    asm volatile("shfl.sync.bfly.b32 %0, %0, 16, 31, 0xffff;" : "+r"(value));
  out[FAULT ? t : 64 * block() + t] = value; // race: .* global memory
  if (FAULT && i == 0)                       // race: .* global memory
    *sum = 0;
  __atomic_fetch_add(sum, value, __ATOMIC_RELAXED);
  if (FAULT) // the kernel trapped
    __builtin_trap();
  if (FAULT) // undefined behaviour: an integer division by zero
    out[i] = 1000 / value;
  if (FAULT) // not modelled: the instruction 'nanosleep.u32'
    PTX("nanosleep.u32 1");
  if (FAULT) { // out of bounds: this goes outside a thread's own buffer
    volatile int own[4];
    own[t] = 0;
  }
}

/// Copies 256 numbers in two groups.
KERNEL(copy, const int *in, int *out) {
  int t = thread();
  for (int half = 0; half < 2; ++half) {
    int i = 128 * half + 4 * t;
    u32 target = address(shared) + 4 * i;
    target += FAULT ? 8 : 0; // misaligned access: the shared address is 8 past
    PTX("cp.async.ca.shared.global [%0], [%1], 16", "r"(target), "l"(in + i));
    if (!FAULT || half == 0) // missing wait: .* shared memory
      PTX("cp.async.commit_group");
  }
  if (!FAULT) // missing wait: .* shared memory
    PTX("cp.async.wait_group 1");
  if (!FAULT) // (race|missing wait|uninitialised).* shared memory
    syncWarp();
  for (int i = t; i < 128 + FAULT; i += 32) // missing wait: .* at offset 512
    out[i] = ((int *)shared)[i];
  PTX("cp.async.wait_group 0");
  syncWarp();
  for (int i = 128 + t; i < 256; i += 32)
    out[i] = ((int *)shared)[i];
}

constexpr int kSteps = 5, kBytesOfA = 64 * 128, kBytesOfB = 32 * 128,
              kStageBytes = kBytesOfA + kBytesOfB;

INLINE void produce(int option, u32 stages, u32 full, u32 empty,
                    const void *mapA, const void *mapB) {
  for (int step = 0; step < kSteps; ++step) {
    u32 stage = step % 2, a = stages + stage * kStageBytes, bytes = kStageBytes;
    if (!FAULT) // missing wait|too many arrivals
      wait(empty + 8 * stage, ~step >> 1 & 1);
    bytes += FAULT ? 16 : 0;            // deadlock: .*lacks 0 of 1 arrivals, and 16 bytes
    bytes -= FAULT ? kBytesOfB / 2 : 0; // missing wait
    expect(full + 8 * stage, bytes);
    int column = 64 * step;
    column += FAULT ? 4 : 0; // misaligned access: a box must start
    a += FAULT ? 64 : 0;     // misaligned access: the shared address is 64 past
    loadBox(a, mapA, 64 * block(), column, full + 8 * stage);
    multicastBox(a + kBytesOfA + block() * kBytesOfB / 2, mapB, 16 * block(),
                 column, full + 8 * stage,
                 FAULT ? 7 : 3); // the mask 0x7 does not suit a cluster of 2
  }
}

INLINE void consume(int option, u32 stages, u32 full, u32 empty, float *tile) {
  float d[16] = {};
  auto release = [&](int step) {
    if (thread() % 128 < 2)
      arriveIn(thread() % 128, empty + step % 2 * 8);
  };
#pragma nounroll
  for (int step = 0; step < kSteps; ++step) {
    u32 a = stages + step % 2 * kStageBytes;
    if (FAULT) // uninitialised read|missing wait
      tryWait(full + step % 2 * 8, step >> 1 & 1);
    else
      wait(full + step % 2 * 8,
           FAULT ? 0 : step >> 1 & 1); // missing wait|race|deadlock
    PIN("+f", d);
    if (!FAULT) // missing fence: no 'wgmma.fence'
      fenceProducts();
    for (int k = 0; k < 128; k += 32) {
      int swizzle = FAULT ? 64 : 128; // misaligned access: with a swizzle of 64
      u64 descA = describe(a + k, 16, 1024, swizzle),
          descB = describe(a + kBytesOfA + k, 16, 1024, 128);
      descA += FAULT ? 8 : 0; // misaligned access: with a swizzle of 128
      descA |= u64(FAULT) << 14;           // .* has bits set outside its fields
      descB += FAULT && thread() > 200 ? 2 : 0; // divergence: .* descriptor
      WGMMA("k16.f32.f16.f16", "%18, %17, p, 1, 1, 0, 0", "+f", d, true, descB,
            "l"(descA));
    }
    commitProducts();
    if (!FAULT) // missing wait: an asynchronous operation .* shared memory
      PTX("wgmma.wait_group.sync.aligned 1");
    if (step > 0 && !FAULT) // deadlock: .*lacks 2 of 2 arrivals
      release(step - 1);
  }
  if (!FAULT) // missing wait: this uses the accumulators
    waitForProducts();
  PIN("+f", d);
  release(kSteps - 1);
  storeProduct(tile, d);
}

/// C = A B' in a cluster of two blocks, which share B. In each, one warpgroup
/// fills two stages and the other multiplies.
KERNEL(pipeline, const u16 *, const u16 *, float *, const void *mapA,
       const void *mapB, const void *mapC) {
  u32 stages = address(shared), result = stages + 2 * kStageBytes,
      full = result + 8192, empty = full + 16;
  if (thread() == 0) {
    for (int stage = 0; stage < 2 - FAULT; ++stage) { // uninitialised mbarrier
      initialize(full + 8 * stage, 1);
      initialize(empty + 8 * stage, 2);
    }
    if (FAULT) // this mbarrier is initialised again
      initialize(full, 1);
    if (FAULT) // an mbarrier, which no 'mbarrier.inval' has ended
      shared[full - stages] = 0;
    if (!FAULT) // race: .* shared memory
      fenceBarriers();
  }
  if (FAULT) { // uninitialised mbarrier|race|missing barrier
    syncBlock();
  } else {
    PTX("barrier.cluster.arrive.relaxed.aligned");
    PTX("barrier.cluster.wait.aligned");
  }

  if (thread() < 128) {
    if (!FAULT) // deadlock: .*stopped at 'setmaxnreg.inc
      PTX("setmaxnreg.dec.sync.aligned.u32 40");
    if (thread() == 0)
      produce(option, stages, full, empty, mapA, mapB);
    syncWarp();
  } else if (thread() < 256) {
    PTX("setmaxnreg.inc.sync.aligned.u32 232");
    consume(option, stages, full, empty, (float *)(shared + 2 * kStageBytes));
    if (!FAULT) // missing fence: no 'fence.proxy.async'
      fenceProxy();
    if (!FAULT) // race|uninitialised read
      PTX("bar.sync 1, 128");
    if (thread() == 128) {
      storeBox(result, mapC, 64 * block(), 0);
      if (FAULT) // missing wait: an asynchronous operation .* shared memory
        shared[2 * kStageBytes] = 0;
      if (!FAULT) // missing wait: the thread exits while this is reading
        PTX("cp.async.bulk.wait_group.read 0");
    }
    syncWarp();
  }
  if (!FAULT) // missing barrier: .*exit
    syncCluster();
}

/// Warp 1 signals three times, and warp 0 waits for each signal.
KERNEL(signals, int *) {
  u32 signal = address(shared), answer = signal + 8;
  if (thread() == 0) {
    initialize(signal, 1);
    initialize(answer, 32);
  }
  syncBlock();
  for (int step = 0; step < 3; ++step) {
    if (thread() < 32) {
      wait(signal, step & 1);
      arrive(answer);
    } else if (thread() == 32) {
      arrive(signal);
      if (FAULT) // missing wait: nothing orders this after the end of phase 0
        continue;
      wait(answer, step & 1);
    } else if (thread() == 64 && step == 0 && FAULT) { // race: nothing keeps
      wait(signal, 1);
    }
  }
  syncBlock();
  if (thread() == 0) {
    PTX("mbarrier.inval.shared.b64 [%0]", "r"(signal));
    *shared = 0;
  }
}
