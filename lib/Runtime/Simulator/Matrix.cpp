//===- Matrix.cpp - Tensor cores and their loads --------------------------===//
//
// In all fragments, lane `4 * g + t` holds pieces of the rows `g` and `g + 8`.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"
#include "Numbers.h"
#include "TensorMap.h"

#include <cinttypes>
#include <cstring>

using namespace mlir::tileir;
using namespace mlir::tileir::simulator;

static bool meetWholeWarp(Thread &thread) {
  if (getExistingLanes(thread, UINT32_MAX) != UINT32_MAX)
    fault("'" + thread.statement->opcode + "' needs a whole warp");
  return meetWarp(thread);
}

[[noreturn]] static void refuseOperands(const Thread &thread) {
  fault(format("not modelled: '%s' with %u operands",
               thread.statement->opcode.c_str(), thread.getNumOperands()));
}

/// Lane `8 * i + r` has the address of row `r` of matrix `i`.
template <Site::Kind Kind>
static void moveMatrices(Thread &thread) {
  if (!meetWholeWarp(thread))
    return;
  constexpr bool isLoad = Kind == Site::Read;
  Machine &machine = getMachine();
  unsigned count = thread.getNumOperands() - 1;
  if (!thread.statement->has(std::string{'x', char('0' + count)}))
    refuseOperands(thread);
  bool transposes = thread.statement->has("trans");
  Thread *lanes = thread.getWarp();
  std::array<char *, kWarpSize> rows;
  for (unsigned row = 0; row < 8 * count; ++row) {
    Thread &lane = lanes[row];
    Place place = resolveShared(lane, isLoad ? count : 0);
    requireAligned(lane, place, 16);
    rows[row] = machine.memory.access(lane, lane.observe(),
                                      machine.memory.addOrdinary(lane, Kind),
                                      place, 16);
    if (machine.profile)
      machine.profile->add(lane, isLoad ? "ldmatrix" : "stmatrix", place, 16);
  }
  for (unsigned matrix = 0; matrix < count; ++matrix) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      std::array<uint16_t, 2> halves = {};
      if (!isLoad)
        halves = std::bit_cast<decltype(halves)>(lanes[lane].get32(1 + matrix));
      for (unsigned i = 0; i < 2; ++i) {
        size_t row = lane / 4, column = lane % 4 * 2 + i;
        if (transposes)
          std::swap(row, column);
        char *element = rows[8 * matrix + row] + 2 * column;
        if (isLoad)
          std::memcpy(&halves[i], element, 2);
        else
          std::memcpy(element, &halves[i], 2);
      }
      if (isLoad)
        lanes[lane].set(matrix, std::bit_cast<uint32_t>(halves));
    }
  }
}

namespace {
/// The operands of a product, each with `k` innermost.
struct Product {
  explicit Product(const Statement &statement)
      : statement(statement), sumType(statement.types[0]),
        perRegister(32 / getBits(statement.types[1])), k(statement.k) {}

  /// Takes 16 rows of A from the registers of a warp, from the operand `first`.
  void readA(const Thread *lanes, unsigned first, unsigned firstRow) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      for (unsigned r = 0; r < k / perRegister / 2; ++r)
        unpack(lanes[lane].get32(first + r), statement.types[1],
               &a[(firstRow + lane / 4 + r % 2 * 8) * k +
                  (lane % 4 + r / 2 * 4) * perRegister]);
  }

  void readB(const Thread *lanes, unsigned first) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      for (unsigned r = 0; r < k / perRegister / 4; ++r)
        unpack(lanes[lane].get32(first + r), statement.types[2],
               &b[lane / 4 * k + (lane % 4 + r * 4) * perRegister]);
  }

  void unpack(uint32_t bits, Type type, double *numbers) const {
    for (unsigned i = 0; i < perRegister; ++i)
      numbers[i] = decodeNumber(type, bits >> i * 32 / perRegister);
  }

  /// The sum of the products for accumulator `r` of the thread `index`.
  double multiply(unsigned index, unsigned r) const {
    unsigned lane = index % kWarpSize;
    size_t row = index / kWarpSize * 16 + lane / 4 + r / 2 % 2 * 8,
           column = r / 4 * 8 + lane % 4 * 2 + r % 2;
    std::array<double, 4> sums = {};
    for (unsigned i = 0; i < k; i += 4)
      for (unsigned j = 0; j < 4; ++j)
        sums[j] += a[row * k + i + j] * b[column * k + i + j];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  uint32_t accumulate(double product, uint32_t accumulator) const {
    double sum = product + decodeNumber(sumType, accumulator);
    if (sumType == Type::F32)
      return std::bit_cast<uint32_t>(float(sum));
    return int64_t(saturates ? std::clamp<double>(sum, INT32_MIN, INT32_MAX)
                             : sum);
  }

  const Statement &statement;
  Type sumType;
  unsigned perRegister, k;
  bool saturates = statement.has("satfinite");
  double *a = getMachine().matrices.data(), *b = a + 64 * 32;
};
} // namespace

static void multiplyInWarp(Thread &thread) {
  if (!meetWholeWarp(thread))
    return;
  Product product(*thread.statement);
  unsigned numB = product.k / product.perRegister / 4, firstC = 4 + 3 * numB;
  if (thread.getNumOperands() != firstC + 4)
    refuseOperands(thread);
  Thread *lanes = thread.getWarp();
  product.readA(lanes, 4, 0);
  product.readB(lanes, 4 + 2 * numB);
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    for (unsigned r = 0; r < 4; ++r)
      lanes[lane].set(r, product.accumulate(product.multiply(lane, r),
                                            lanes[lane].get32(firstC + r)));
}

//===----------------------------------------------------------------------===//
// wgmma
//===----------------------------------------------------------------------===//

namespace {
/// Where an operand lies in shared memory.
struct Descriptor {
  explicit Descriptor(uint64_t bits)
      : start((bits & 0x3fff) << 4), leading((bits >> 16 & 0x3fff) << 4),
        stride((bits >> 32 & 0x3fff) << 4),
        span(bits >> 62 ? 256 >> (bits >> 62) : 0) {
    if (bits & ~0xc00e'3fff'3fff'3fff)
      fault(format("the matrix descriptor 0x%016" PRIx64
                   " has bits set outside its fields",
                   bits));
    if (bits >> 49 & 7)
      fault("not modelled: a matrix descriptor with a base offset");
  }

  /// The address of 16 bytes. They are the `chunk`th of a `line`, which is a
  /// row or column of the operand, whichever is contiguous.
  uint64_t locate(bool isKMajor, unsigned line, unsigned chunk) const {
    if (!span) {
      unsigned alongK = isKMajor ? chunk : line / 8,
               across = isKMajor ? line / 8 : chunk;
      return start + line % 8 * 16 + alongK * leading + across * stride;
    }
    uint64_t byte = 16 * chunk;
    uint64_t pattern = start + line / 8 * stride + byte / span * leading;
    if (pattern % (8 * span) + byte % span >= span)
      fault(format("misaligned access: with a swizzle of %u bytes and no base "
                   "offset, each 8 rows of a matrix must lie in one aligned "
                   "pattern of %u bytes",
                   span, 8 * span));
    return swizzle(pattern + line % 8 * span + byte % span, span);
  }

  uint64_t start, leading, stride;
  unsigned span;
};

/// Reads the operands of one `wgmma.mma_async` from shared memory.
class OperandReader {
public:
  /// Any warp may be the first to read, so only what all of them know counts.
  explicit OperandReader(Thread &thread) : thread(thread) {
    for (unsigned first = 0; first < kWarpgroupSize; first += kWarpSize) {
      Release warp;
      for (Thread &lane : std::span(thread.getWarpgroup() + first, kWarpSize))
        warp.add(lane);
      if (first == 0)
        known = warp.clock;
      known.meet(warp.clock);
    }
    id =
        memory.add({thread.site, thread.block->cluster->getProductAgent(thread),
                    thread.lastProduct, thread.getWarpgroup()->agent,
                    Site::Read, /*isAsync=*/true});
  }

  void read(unsigned operand, bool isKMajor, unsigned extent, Type type,
            double *numbers) {
    requireUniform({thread.getWarpgroup(), kWarpgroupSize}, operand,
                   "descriptor");
    Descriptor descriptor(thread.get(operand));
    unsigned k = thread.statement->k, bytes = getBits(type) / 8,
             perChunk = 16 / bytes;
    for (unsigned line = 0; line < (isKMajor ? extent : k); ++line) {
      for (unsigned at = 0; at < (isKMajor ? k : extent); at += perChunk) {
        uint64_t address = descriptor.locate(isKMajor, line, at / perChunk) +
                           (thread.block->rank << kRankShift);
        const char *chunk = memory.access(
            thread, {&known}, id, resolve(thread, address, Space::Shared), 16);
        for (unsigned i = 0; i < perChunk; ++i) {
          uint32_t bits = 0;
          for (unsigned byte = 0; byte < bytes; ++byte)
            bits |= uint32_t(uint8_t(chunk[i * bytes + byte])) << 8 * byte;
          numbers[isKMajor ? line * k + at + i : (at + i) * k + line] =
              decodeNumber(type, bits);
        }
      }
    }
  }

private:
  Thread &thread;
  Memory &memory = getMachine().memory;
  Clock known;
  RecordId id;
};
} // namespace

static void checkShape(const Statement &statement) {
  Type a = statement.types[1], b = statement.types[2];
  unsigned n = statement.n;
  bool isInteger = statement.types[0] == Type::S32;
  if (statement.m != 64 || statement.k * getBits(a) != 256 ||
      getBits(a) != getBits(b) || (getBits(a) > 8 && a != b) || n == 0 ||
      n > 256 || n % (isInteger && n > 32 ? 16 : 8))
    fault("there is no instruction '" + statement.opcode + "'");
}

static int getScale(const Thread &thread, unsigned operand) {
  auto scale = int32_t(thread.get32(operand));
  if (scale != 1 && scale != -1)
    fault(format("an operand of 'wgmma' cannot be scaled by %d", scale));
  return scale;
}

/// The operands are D, then A in registers or by its descriptor, the descriptor
/// of B, and whether to add. Floats go on with two scales, and those of 16 bits
/// with whether each operand in shared memory is transposed.
static void multiplyInWarpgroup(Thread &thread) {
  const Statement &statement = *thread.statement;
  checkShape(statement);
  Product product(statement);
  bool isFloat = product.sumType == Type::F32,
       mayTranspose = product.perRegister == 2;
  unsigned numD = statement.n / 2, fixed = numD + 2 + 2 * isFloat;
  bool hasRegisters = thread.getNumOperands() == fixed + 4 + mayTranspose;
  if (!hasRegisters && thread.getNumOperands() != fixed + 1 + 2 * mayTranspose)
    refuseOperands(thread);
  if (hasRegisters && !thread.hasProductFence)
    fault("missing fence: 'wgmma.fence' must precede a 'wgmma' that takes A "
          "from registers");
  thread.products.add(thread.lastProduct);
  if (!meetWarpgroup(thread))
    return;

  std::span group(thread.getWarpgroup(), kWarpgroupSize);
  unsigned b = numD + (hasRegisters ? 4 : 1),
           last = thread.getNumOperands() - 1;
  OperandReader reader(thread);
  for (unsigned first = 0; hasRegisters && first < kWarpgroupSize;
       first += kWarpSize)
    product.readA(&group[first], numD, first / 2);
  if (!hasRegisters)
    reader.read(numD, !mayTranspose || !thread.get32(last - 1), 64,
                statement.types[1], product.a);
  reader.read(b, !mayTranspose || !thread.get32(last), statement.n,
              statement.types[2], product.b);

  requireUniform(group, b + 1, "predicate");
  bool adds = thread.get32(b + 1);
  int scale = isFloat ? getScale(thread, b + 2) * getScale(thread, b + 3) : 1;
  // The ISA promises less than single precision for sums of 8-bit floats.
  uint32_t kept = isFloat && product.perRegister == 4 ? ~0x3ffU : ~0U;
  for (unsigned index = 0; index < kWarpgroupSize; ++index)
    for (unsigned r = 0; r < numD; ++r)
      group[index].set(
          r, kept & product.accumulate(scale * product.multiply(index, r),
                                       adds ? group[index].get32(r) : 0));
}

static void fenceProducts(Thread &thread) {
  meetWholeWarp(thread);
  thread.hasProductFence = true;
  thread.usedProduct = 0;
}

static void commitProducts(Thread &thread) {
  meetWholeWarp(thread);
  thread.products.commit();
}

static void waitForProducts(Thread &thread) {
  thread.products.wait(thread.get32(0),
                       [&](Time product) { thread.finishedProduct = product; });
  thread.hasProductFence = false;
  if (!meetWholeWarp(thread))
    return;
  Agent agent = thread.block->cluster->getProductAgent(thread);
  ClockUpdate update;
  for (Thread &lane : std::span(thread.getWarp(), kWarpSize))
    update.apply(lane.known, [&](Clock &clock) {
      clock.raise(agent, thread.finishedProduct);
    });
}

uint64_t runtime::tileirSimAccumulate(const Site *site, uint64_t token) {
  Thread &thread = *getMachine().current;
  thread.site = site;
  if (!thread.hasProductFence && (token == 0 || token == thread.usedProduct))
    fault("missing fence: no 'wgmma.fence' lies between this and another "
          "access to its accumulators");
  return ++thread.lastProduct;
}

void runtime::tileirSimUse(const Site *site, uint64_t token) {
  Thread &thread = *getMachine().current;
  if (token > thread.finishedProduct) {
    thread.site = site;
    fault("missing wait: this uses the accumulators of a 'wgmma' that may "
          "still be running");
  }
  thread.usedProduct = token;
}

std::span<const Instruction> simulator::getMatrixInstructions() {
  static constexpr Instruction table[] = {
      {"ldmatrix.sync.aligned.m8n8.x1|x2|x4.trans?.shared|shared::cta?.b16", 2,
       5, moveMatrices<Site::Read>},
      {"stmatrix.sync.aligned.m8n8.x1|x2|x4.trans?.shared|shared::cta?.b16", 2,
       5, moveMatrices<Site::Write>, 90},
      {"mma.sync.aligned.m16n8k8|m16n8k16.row.col.f32.f16.f16.f32", 11, 14,
       multiplyInWarp},
      {"mma.sync.aligned.m16n8k8|m16n8k16.row.col.f32.bf16.bf16.f32", 11, 14,
       multiplyInWarp},
      {"mma.sync.aligned.m16n8k4|m16n8k8.row.col.f32.tf32.tf32.f32", 11, 14,
       multiplyInWarp},
      {"mma.sync.aligned.m16n8k16|m16n8k32.row.col.satfinite?.s32.s8|u8.s8|u8."
       "s32",
       11, 14, multiplyInWarp},
      {"wgmma.mma_async.sync.aligned.m64n*.f32.f16|bf16|tf32|e4m3|e5m2.f16|"
       "bf16|tf32|e4m3|e5m2",
       9, 137, multiplyInWarpgroup, 90},
      {"wgmma.mma_async.sync.aligned.m64n*.satfinite?.s32.s8|u8.s8|u8", 7, 134,
       multiplyInWarpgroup, 90},
      {"wgmma.fence.sync.aligned", 0, 0, fenceProducts, 90},
      {"wgmma.commit_group.sync.aligned", 0, 0, commitProducts, 90},
      {"wgmma.wait_group.sync.aligned", 1, 1, waitForProducts, 90},
  };
  return table;
}
