//===- Banks.cpp - Bank conflicts, and the swizzle with the fewest --------===//

#include "Enumerate.h"
#include "TileIR/Layout/Hardware.h"

using namespace mlir::tileir;
using namespace mlir::tileir::layout;

static constexpr int64_t kBanks = 32;
static constexpr int64_t kWordBits = 32;
static constexpr int64_t kLanes = 32;

/// The word in which the element at `address` starts.
static Wide getWord(int64_t address, int64_t elementBits) {
  return Wide(address) * elementBits >> llvm::Log2_64(kWordBits);
}

int64_t layout::getBank(int64_t address, int64_t elementBits) {
  return getWord(address, elementBits) & (kBanks - 1);
}

/// For each group of lanes that is served together, the address at which each
/// lane's vector starts.
using Phases = std::vector<std::vector<int64_t>>;

static Error checkAccess(const Layout &memory, const Access &access,
                         int64_t elementBits) {
  TILEIR_CHECK(requireEqualSizes(memory, access.registers));
  if (access.width < 1 || !llvm::isPowerOf2_64(access.width) ||
      access.width > kMaxVectorBits / elementBits)
    return fail("a vector must be a power of two of elements, up to {0} bits",
                kMaxVectorBits);
  for (Axis axis : canonicalize(access.registers).getAxes())
    if (axis.isMemory() && axis != axes::m)
      return fail("an access has threads and registers, but not the axis {0}",
                  axis.getName());
  return Error::success();
}

static Error checkMemory(const Layout &memory, int64_t elementBits) {
  if (!memory.isPlain())
    return fail("the layout of memory must have only m, and no replica");
  return checkElementBits(elementBits);
}

static Expected<Phases> getPhases(const Layout &memory, const Access &access,
                                  int64_t elementBits) {
  TILEIR_CHECK(checkAccess(memory, access, elementBits));
  Layout registers = TILEIR_TRY(moveThreadsTo(access.registers, axes::tx));
  SmallVector<Axis> order = registers.getAxes();
  llvm::erase_if(order,
                 [](Axis axis) { return axis == axes::tx || axis == axes::m; });
  order.append({axes::tx, axes::m});
  PlaceTable table =
      TILEIR_TRY(tabulate(registers, order, 0, registers.getSize()));
  Column addresses = TILEIR_TRY(Column::get(memory, axes::m));

  // Sort by the axes above the cta, then by phase, instruction, lane, register.
  int64_t width = access.width;
  int widthShift = llvm::Log2_64(width);
  int laneShift = llvm::Log2_64(
      std::min(kLanes, kBanks * kWordBits / (width * elementBits)));
  auto getOuter = [&](int64_t row) { return table[row].drop_back(2); };
  auto getKey = [&](int64_t row) {
    ArrayRef<int64_t> place = table[row].take_back(2);
    return std::array{place[0] >> laneShift, place[1] >> widthShift, place[0],
                      place[1]};
  };
  auto sharePrefix = [&](int64_t a, int64_t b, size_t length) {
    return getOuter(a) == getOuter(b) &&
           ArrayRef<int64_t>(getKey(a)).take_front(length) ==
               ArrayRef<int64_t>(getKey(b)).take_front(length);
  };
  std::vector<int64_t> rows(table.rows);
  std::iota(rows.begin(), rows.end(), 0);
  llvm::sort(rows, [&](int64_t a, int64_t b) {
    return getOuter(a) != getOuter(b) ? getOuter(a) < getOuter(b)
                                      : getKey(a) < getKey(b);
  });
  for (int64_t k = 1; k < table.rows; ++k)
    if (table[rows[k - 1]] == table[rows[k]])
      return fail("register {0} of a thread holds more than one element",
                  table[rows[k]].back());

  auto getAddress = [&](int64_t row) {
    return addresses.swizzled(addresses.getBase(row / table.copies));
  };
  Phases phases;
  for (int64_t k = 0; k < table.rows; k += width) {
    int64_t start = getAddress(rows[k]);
    for (int64_t lane = 0; lane < width; ++lane)
      if (start % width != 0 || k + lane >= table.rows ||
          !sharePrefix(rows[k], rows[k + lane], 3) ||
          getAddress(rows[k + lane]) != start + lane)
        return fail("the registers do not make vectors of {0} consecutive, "
                    "aligned addresses",
                    width);
    if (k == 0 || !sharePrefix(rows[k - 1], rows[k], 2))
      phases.emplace_back();
    phases.back().push_back(start);
  }
  return phases;
}

/// The passes of the worst phase, or at least `enough`. Vectors are aligned, so
/// those that collide do so in their first word.
static int64_t countPasses(const Phases &phases, int64_t elementBits,
                           Swizzle swizzle = {}, int64_t enough = INT64_MAX) {
  int64_t worst = 1;
  SmallVector<Wide, kLanes> words;
  for (const std::vector<int64_t> &starts : phases) {
    if (worst >= enough)
      break;
    words.clear();
    std::array<int64_t, kBanks> passes = {};
    for (int64_t start : starts) {
      Wide word = getWord(swizzle(start), elementBits);
      if (llvm::is_contained(words, word))
        continue;
      words.push_back(word);
      worst = std::max(worst, ++passes[word & (kBanks - 1)]);
    }
  }
  return worst;
}

Expected<int64_t> layout::bankConflicts(const Layout &memory,
                                        const Access &access,
                                        int64_t elementBits) {
  TILEIR_CHECK(checkMemory(memory, elementBits));
  return countPasses(TILEIR_TRY(getPhases(memory, access, elementBits)),
                     elementBits);
}

Expected<Layout> layout::bestSwizzle(const Layout &memory,
                                     ArrayRef<Access> accesses,
                                     int64_t elementBits) {
  TILEIR_CHECK(checkMemory(memory, elementBits));
  Layout unswizzled = memory.withoutSwizzle();
  int64_t space = TILEIR_TRY(span(unswizzled));

  // A swizzle that keeps vectors whole changes only where they start.
  std::vector<Phases> plans;
  int64_t leastBase = 0;
  for (const Access &access : accesses) {
    plans.push_back(TILEIR_TRY(getPhases(unswizzled, access, elementBits)));
    leastBase = std::max<int64_t>(leastBase, llvm::Log2_64(access.width));
  }

  Parts best = unswizzled.getParts();
  int64_t leastExcess = INT64_MAX;
  auto consider = [&](Swizzle swizzle) {
    int64_t excess = 0;
    for (const Phases &phases : plans)
      excess += countPasses(phases, elementBits, swizzle,
                            std::min(leastExcess - excess, kLanes) + 1) -
                1;
    if (excess < leastExcess) {
      leastExcess = excess;
      best.swizzle = swizzle;
    }
  };
  consider({});
  int64_t addressBits =
      space > 0 ? std::min(llvm::Log2_64_Ceil(space), 62u) : 0;
  for (int64_t bits = 1; bits <= 5; ++bits)
    for (int64_t base = leastBase; base + 2 * bits <= addressBits; ++base)
      for (int64_t shift = bits; base + bits + shift <= addressBits; ++shift)
        if (Swizzle swizzle = {base, bits, shift};
            space % swizzle.getBlockSize() == 0)
          consider(swizzle);
  return finish(std::move(best));
}
