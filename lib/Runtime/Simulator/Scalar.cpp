//===- Scalar.cpp - Registers, conversions and shuffles -------------------===//

#include "Machine.h"
#include "Numbers.h"

using namespace mlir::tileir;
using namespace mlir::tileir::simulator;
using std::bit_cast;

Operand simulator::getSpecialRegister(std::string_view name) {
  using T = const Thread &;
  using Read = uint32_t (*)(T, unsigned);
  static constexpr std::pair<std::string_view, Read> registers[] = {
      {"tid",
       [](T t, unsigned a) {
         return delinearize(t.index, getMachine().blockSize)[a];
       }},
      {"ntid", [](T, unsigned a) { return getMachine().blockSize[a]; }},
      {"ctaid", [](T t, unsigned a) { return t.block->id[a]; }},
      {"nctaid", [](T, unsigned a) { return getMachine().gridSize[a]; }},
      {"laneid", [](T t, unsigned) { return t.getLane(); }},
      {"warpsize", [](T, unsigned) { return kWarpSize; }},
      {"cluster_ctarank", [](T t, unsigned) { return t.block->rank; }},
      {"cluster_nctarank",
       [](T t, unsigned) { return uint32_t(t.block->cluster->blocks.size()); }},
      {"cluster_ctaid",
       [](T t, unsigned a) {
         return t.block->id[a] % getMachine().clusterSize[a];
       }},
      {"cluster_nctaid",
       [](T, unsigned a) { return getMachine().clusterSize[a]; }},
      {"clusterid", [](T t, unsigned a) { return t.block->cluster->id[a]; }},
      {"nclusterid", [](T, unsigned a) {
         return getMachine().gridSize[a] / getMachine().clusterSize[a];
       }}};
  for (auto [base, read] : registers)
    for (unsigned axis = 0; axis < 3; ++axis)
      if (name == base || name == std::string(base) + '.' + "xyz"[axis])
        return {.constant = axis, .special = read};
  fault("not modelled: the register %" + std::string(name));
}

static float getFloat(const Thread &thread, unsigned operand) {
  return bit_cast<float>(thread.get32(operand));
}

/// Loses the last `Bits` of the result, as the chip's error may.
template <double (*Function)(double), unsigned Bits>
static void approximate(Thread &thread) {
  auto flush = [flushes = thread.statement->has("ftz")](float x) {
    return flushes && std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(0.F, x)
                                                         : x;
  };
  float result = flush(Function(flush(getFloat(thread, 1))));
  thread.set(0, bit_cast<uint32_t>(result) &
                    (std::isnormal(result) ? UINT32_MAX << Bits : UINT32_MAX));
}

static double reciprocal(double x) { return 1 / x; }
static double reciprocalRoot(double x) { return 1 / std::sqrt(x); }

static void convertToTf32(Thread &thread) {
  uint32_t bits = thread.get32(1);
  thread.set(0, std::isnan(getFloat(thread, 1)) ? 0x7fffe000
                                                : (bits + 0x1000) & ~0x1fffU);
}

/// The first of two operands goes to the upper half.
static void convertPair(Thread &thread) {
  Type to = thread.statement->types[0], from = thread.statement->types[1];
  bool isPacked = thread.getNumOperands() == 2;
  auto convert = [&](uint32_t bits) {
    return encodeNarrow(to, decodeNumber(from, bits),
                        thread.statement->has("satfinite"));
  };
  thread.set(0, convert(thread.get32(1) >> (isPacked ? getBits(from) : 0))
                        << getBits(to) |
                    convert(thread.get32(isPacked ? 1 : 2)));
}

static void permute(Thread &thread) {
  uint64_t bytes = uint64_t(thread.get32(2)) << 32 | thread.get32(1);
  uint32_t result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    unsigned selector = thread.get32(3) >> 4 * i;
    uint32_t byte = uint8_t(bytes >> 8 * (selector & 7));
    result |= (selector & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
  }
  thread.set(0, result);
}

static void lookUpBits(Thread &thread) {
  uint32_t result = 0;
  for (unsigned row = 0; row < 8; ++row) {
    uint32_t term = -(thread.get32(4) >> row & 1);
    for (unsigned i = 0; i < 3; ++i)
      term &= row & 4 >> i ? thread.get32(1 + i) : ~thread.get32(1 + i);
    result |= term;
  }
  thread.set(0, result);
}

static void shuffle(Thread &thread) {
  const Statement &statement = *thread.statement;
  unsigned a = thread.getNumOperands() - 4;
  if (!meetWarp(thread, thread.get32(a + 3)))
    return;
  Thread *lanes = thread.getWarp();
  bool isUp = statement.has("up"), isDown = statement.has("down"),
       isButterfly = statement.has("bfly");
  std::array<uint32_t, kWarpSize> values;
  uint32_t mask = thread.waitsFor;
  for (uint32_t rest = mask; rest; rest &= rest - 1)
    values[std::countr_zero(rest)] = lanes[std::countr_zero(rest)].get32(a);
  for (uint32_t rest = mask; rest; rest &= rest - 1) {
    int lane = std::countr_zero(rest);
    Thread &own = lanes[lane];
    int b = own.get(a + 1) & 31, clamp = own.get(a + 2) & 31,
        segment = own.get(a + 2) >> 8 & 31;
    int bound = (lane & segment) | (clamp & ~segment);
    int source = isUp          ? lane - b
                 : isDown      ? lane + b
                 : isButterfly ? lane ^ b
                               : (lane & segment) | (b & ~segment);
    bool isInRange = isUp ? source >= bound : source <= bound;
    source = isInRange ? source : lane;
    if (!(mask >> source & 1))
      fault(own,
            format("a shuffle reads lane %d, which takes no part", source));
    own.set(0, values[source]);
    if (a == 2)
      own.set(1, isInRange);
  }
}

static void elect(Thread &thread) {
  if (!meetWarp(thread, thread.get32(2)))
    return;
  // Any lane may be chosen, so nothing should count on the first.
  unsigned leader = std::bit_width(thread.waitsFor) - 1;
  for (uint32_t rest = thread.waitsFor; rest; rest &= rest - 1) {
    Thread &lane = thread.getWarp()[std::countr_zero(rest)];
    lane.set(0, leader);
    lane.set(1, lane.getLane() == leader);
  }
}

std::span<const Instruction> simulator::getScalarInstructions() {
  static constexpr Instruction table[] = {
      {"mov.b32|u32|s32|f32|b64|u64", 2, 2,
       [](Thread &t) { t.set(0, t.get(1)); }},
      {"setp.ne.b32|u32|s32", 3, 3,
       [](Thread &t) { t.set(0, t.get32(1) != t.get32(2)); }},
      {"setp.eq.b32|u32|s32", 3, 3,
       [](Thread &t) { t.set(0, t.get32(1) == t.get32(2)); }},
      {"selp.b32|u32|s32", 4, 4,
       [](Thread &t) { t.set(0, t.get32(t.get(3) ? 1 : 2)); }},
      {"prmt.b32", 4, 4, permute},
      {"lop3.b32", 5, 5, lookUpBits},
      {"ex2.approx.ftz?.f32", 2, 2, approximate<std::exp2, 1>},
      {"lg2.approx.ftz?.f32", 2, 2, approximate<std::log2, 1>},
      {"rcp.approx.ftz?.f32", 2, 2, approximate<reciprocal, 0>},
      {"sqrt.approx.ftz?.f32", 2, 2, approximate<std::sqrt, 0>},
      {"rsqrt.approx.ftz?.f32", 2, 2, approximate<reciprocalRoot, 0>},
      {"tanh.approx.f32", 2, 2, approximate<std::tanh, 12>},
      {"cvt.rna.tf32.f32", 2, 2, convertToTf32},
      {"cvt.rn.satfinite?.f16x2|bf16x2.f32", 3, 3, convertPair},
      {"cvt.rn.satfinite.e4m3x2|e5m2x2.f32", 3, 3, convertPair, 90},
      {"cvt.rn.satfinite.e4m3x2|e5m2x2.f16x2", 2, 2, convertPair, 90},
      {"cvt.rn.f16x2.e4m3x2|e5m2x2", 2, 2, convertPair, 90},
      {"shfl.sync.up|down|bfly|idx.b32", 5, 6, shuffle},
      {"elect.sync", 3, 3, elect, 90},
      {"trap", 0, 0,
       [](Thread &t) {
         fault(t, "the kernel trapped", "", Status::FailedAssertion);
       }},
  };
  return table;
}
