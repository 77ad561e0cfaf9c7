// One kernel for each family of instructions. instructions.py checks them.

#include "ptx.h"

#define UNARY(text, from, to)                                                  \
  asm(text " %0, %1;" : "=" to(result) : from(in[i]));                         \
  *next++ = __builtin_bit_cast(u32, result)
#define PAIR(text, ...)                                                        \
  asm(text : "=h"(pair) : __VA_ARGS__);                                        \
  *next++ = pair

/// Writes a row of results for each input.
KERNEL(scalars, const float *in, u32 *out) {
  int i = block() * 32 + thread();
  u32 *next = out + 16 * i, word;
  float result, other = in[i ^ 1];
  UNARY("ex2.approx.ftz.f32", "f", "f");
  UNARY("lg2.approx.f32", "f", "f");
  UNARY("rcp.approx.f32", "f", "f");
  UNARY("rsqrt.approx.f32", "f", "f");
  UNARY("sqrt.approx.f32", "f", "f");
  UNARY("tanh.approx.f32", "f", "f");
  UNARY("cvt.rna.tf32.f32", "f", "r");
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(other), "f"(in[i]));
  *next++ = word;
  u16 pair;
  PAIR("cvt.rn.satfinite.e4m3x2.f16x2 %0, %1;", "r"(word));
  PAIR("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;", "f"(other), "f"(in[i]));
  PAIR("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;", "f"(other), "f"(in[i]));
  asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(*next++) : "h"(u16(i * 257)));
  asm("cvt.rn.f16x2.e5m2x2 %0, %1;" : "=r"(*next++) : "h"(u16(i * 257)));
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(*next++) : "f"(other), "f"(in[i]));
  asm("prmt.b32 %0, %1, %2, 0xb740;" : "=r"(*next++) : "f"(in[i]), "f"(other));
  asm("lop3.b32 %0, %1, %2, %3, 0xea;"
      : "=r"(*next++)
      : "f"(in[i]), "f"(other), "r"(i));
}

#define SHUFFLE(mode, b, c)                                                    \
  asm volatile("shfl.sync." mode ".b32 %0, %1, %2, " c ", -1;"                 \
               : "=r"(*next++)                                                 \
               : "r"(thread()), "r"(b))

KERNEL(shuffles, int *out) {
  int *next = out + 6 * thread();
  SHUFFLE("bfly", 5, "31");
  SHUFFLE("idx", 31 - thread(), "31");
  SHUFFLE("idx", 3, "0x181f");
  SHUFFLE("up", 2, "0");
  SHUFFLE("down", 3, "0x101f");
  asm volatile("{ .reg .pred p; elect.sync _|p, -1; selp.u32 %0, 1, 0, p; }"
               : "=r"(*next));
}

/// Copies 32 rows of 16 bytes, of which the last `option` are cut short. Loads
/// them as four matrices, plainly and transposed, and stores the latter.
KERNEL(matrices, const u32 *in, u32 *out) {
  int t = thread();
  u32 row = address(shared) + 16 * t, *r = out + 12 * t;
  PTX("cp.async.cg.shared.global [%0], [%1], 16, %2", "r"(row), "l"(in + 4 * t),
      "r"(t < 32 - option ? 16 : 6));
  PTX("cp.async.commit_group");
  PTX("cp.async.wait_group 0");
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
               : "r"(row));
  asm volatile(
      "ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
      : "=r"(r[4]), "=r"(r[5]), "=r"(r[6]), "=r"(r[7])
      : "r"(row));
  PTX("stmatrix.sync.aligned.m8n8.x2.shared.b16 [%0+512], {%1, %2}", "r"(row),
      "r"(r[4]), "r"(r[5]));
  PTX("stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%0+768], {%1, %2}",
      "r"(row), "r"(r[6]), "r"(r[7]));
  syncWarp();
  for (int i = 0; i < 4; ++i)
    r[8 + i] = ((u32 *)shared)[128 + 4 * t + i];
}

#define MMA(form)                                                              \
  asm volatile("mma.sync.aligned." form " {%0,%1,%2,%3}, {%4,%5,%6,%7}, "      \
               "{%8,%9}, {%0,%1,%2,%3};"                                       \
               : "+r"(c[0]), "+r"(c[1]), "+r"(c[64]), "+r"(c[65])              \
               : "r"(a[0]), "r"(a[64]), "r"(a[4]), "r"(a[68]), "r"(b[0]),      \
                 "r"(b[4]))

/// C += A B', for rows of 32 bytes in A and B.
KERNEL(mma, const u32 *a, const u32 *b, u32 *c) {
  int group = thread() / 4, member = thread() % 4;
  a += 8 * group + member, b += 8 * group + member, c += 8 * group + 2 * member;
  if (option == 0)
    MMA("m16n8k16.row.col.f32.f16.f16.f32");
  if (option == 1)
    MMA("m16n8k16.row.col.f32.bf16.bf16.f32");
  if (option == 2)
    MMA("m16n8k8.row.col.f32.tf32.tf32.f32");
  if (option == 3)
    MMA("m16n8k32.row.col.s32.s8.s8.s32");
}

/// Loads a box at (row, column), copies out the bytes of shared memory, and
/// stores the box again.
KERNEL(boxes, const u16 *, u16 *, const int *at, u32 *image, const void *from,
       const void *to) {
  u32 box = address(shared) + 1024, barrier = address(shared);
  if (thread() == 0) {
    PTX("prefetch.tensormap [%0]", "l"(from));
    initialize(barrier, 1);
    fenceBarriers();
    expect(barrier, option);
    loadBox(box, from, at[0], at[1], barrier);
  }
  syncBlock();
  wait(barrier, 0);
  for (int i = thread(); i < option / 4; i += 32)
    image[i] = ((u32 *)shared)[256 + i];
  if (thread() == 0) {
    storeBox(box, to, at[2], at[3]);
    PTX("cp.async.bulk.wait_group.read 0");
  }
}

/// One wgmma on an image of shared memory. `fields` has the offset, leading
/// and stride bytes and the swizzle of A, and then of B.
KERNEL(wgmma, const u32 *image, const int *fields, const u32 *a, u32 *c) {
  for (int i = thread(); i < 4096; i += 128)
    ((u32 *)shared)[i] = image[i];
  fenceProxy();
  syncBlock();
  const int *f = fields;
  u64 descA = describe(address(shared) + f[0], f[1], f[2], f[3]),
      descB = describe(address(shared) + f[4], f[5], f[6], f[7]);
  a += (thread() / 32 * 16 + thread() % 32 / 4) * 8 + thread() % 4;
  u32 r[4] = {a[0], a[64], a[4], a[68]}, d[16] = {};
  asm volatile("" : "+r"(r[0]), "+r"(r[1]), "+r"(r[2]), "+r"(r[3]));
  PIN("+r", d);
  fenceProducts();
#define SHARED(n, form, tail)                                                  \
  if (option == n)                                                             \
  WGMMA(form, "%18, %17, p" tail, "+r", d, false, descB, "l"(descA))
#define REGISTERS(n, form, tail)                                               \
  if (option == n)                                                             \
  WGMMA(form, "{%18, %19, %20, %21}, %17, p" tail, "+r", d, false, descB,      \
        "r"(r[0]), "r"(r[1]), "r"(r[2]), "r"(r[3]))
  SHARED(0, "k16.f32.f16.f16", ", 1, 1, 0, 0");
  SHARED(1, "k16.f32.bf16.bf16", ", 1, 1, 1, 0");
  SHARED(2, "k16.f32.f16.f16", ", -1, 1, 0, 1");
  SHARED(3, "k8.f32.tf32.tf32", ", 1, 1");
  SHARED(4, "k32.f32.e4m3.e5m2", ", 1, 1");
  SHARED(5, "k32.s32.s8.s8", "");
  REGISTERS(6, "k16.f32.bf16.bf16", ", 1, 1, 1");
  REGISTERS(7, "k32.f32.e5m2.e4m3", ", 1, 1");
  REGISTERS(8, "k32.s32.s8.s8", "");
  commitProducts();
  waitForProducts();
  PIN("+r", d);
  storeProduct(c, d);
}
