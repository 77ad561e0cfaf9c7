//===- VectorWidth.cpp - How many elements a copy moves at once -----------===//

#include "Enumerate.h"
#include "TileIR/Layout/Hardware.h"

using namespace mlir::tileir;
using namespace mlir::tileir::layout;

namespace {
/// A row for each element: its addresses in both layouts, then its base
/// coordinates on their other axes.
struct Elements {
  int64_t count;
  size_t addresses = 0;
  std::vector<int64_t> rows;

  bool divideIntoRuns(int64_t width) const;
};
} // namespace

bool Elements::divideIntoRuns(int64_t width) const {
  // An element's lane is the remainder that all its addresses must share.
  size_t length = rows.size() / count;
  std::vector<int64_t> starts = rows;
  std::vector<std::vector<ArrayRef<int64_t>>> lanes(width);
  for (int64_t index = 0; index < count; ++index) {
    llvm::MutableArrayRef row(&starts[index * length], length);
    int64_t lane = row.front() & (width - 1);
    for (int64_t &address : row.take_front(addresses)) {
      if ((address & (width - 1)) != lane)
        return false;
      address -= lane;
    }
    lanes[lane].push_back(row);
  }
  for (std::vector<ArrayRef<int64_t>> &lane : lanes)
    llvm::sort(lane);
  return llvm::all_equal(lanes);
}

Expected<int64_t> layout::vectorWidth(const Layout &lhs, const Layout &rhs,
                                      int64_t elementBits) {
  TILEIR_CHECK(checkElementBits(elementBits));
  TILEIR_CHECK(requireEqualSizes(lhs, rhs));
  Elements elements = {lhs.getSize()};
  std::vector<Column> addresses, others;
  for (const Layout *layout : {&lhs, &rhs}) {
    addresses.push_back(TILEIR_TRY(Column::get(*layout, axes::m)));
    size_t copies = addresses.back().getSteps().size();
    TILEIR_CHECK(requireVisitable(Wide(elements.count) * copies));
    elements.addresses += copies;
    for (Axis axis : getMovingAxes(*layout))
      if (axis != axes::m)
        others.push_back(TILEIR_TRY(Column::get(*layout, axis)));
  }
  for (int64_t index = 0; index < elements.count; ++index) {
    for (const Column &column : addresses)
      column.append(index, elements.rows);
    for (const Column &column : others)
      elements.rows.push_back(column.getBase(index));
  }

  int64_t width = kMaxVectorBits / elementBits;
  while (width > 1 && !elements.divideIntoRuns(width))
    width /= 2;
  return width;
}

//===----------------------------------------------------------------------===//
// The same from strides
//===----------------------------------------------------------------------===//

namespace {
/// A digit of the index that is separate in both layouts.
struct SharedDigit {
  int64_t extent;
  int64_t weight;
  /// If the digit is irregular, divisors of its distances instead.
  int64_t sourceStride;
  int64_t targetStride;
  bool isRegular = true;
};

/// Takes digits off the fast end of a canonical shard.
struct DigitReader {
  Iters iters;

  int64_t getExtent() const { return iters.back().extent; }
  int64_t take(int64_t extent) {
    int64_t stride = iters.back().stride;
    iters.back().extent /= extent;
    if (iters.back().extent == 1)
      iters.pop_back();
    else
      iters.back().stride = uint64_t(stride) * extent;
    return stride;
  }
};
} // namespace

static SmallVector<SharedDigit> getSharedDigits(const Layout &source,
                                                const Layout &target) {
  DigitReader from = {Iters(source.getShard())};
  DigitReader to = {Iters(target.getShard())};
  SmallVector<SharedDigit> digits;
  for (int64_t weight = 1; weight < source.getSize();
       weight *= digits.back().extent) {
    int64_t extent = std::gcd(from.getExtent(), to.getExtent());
    if (extent > 1) {
      digits.push_back({extent, weight, from.take(extent), to.take(extent)});
      continue;
    }
    // The radices disagree up to the next boundary that they share.
    int64_t fromExtent = 1, toExtent = 1;
    uint64_t divisor = 0;
    do {
      DigitReader &reader = fromExtent <= toExtent ? from : to;
      (&reader == &from ? fromExtent : toExtent) *= reader.getExtent();
      divisor = std::gcd(divisor, magnitude(reader.take(reader.getExtent())));
    } while (fromExtent != toExtent);
    digits.push_back({toExtent, weight, int64_t(divisor), int64_t(divisor),
                      /*isRegular=*/false});
  }
  return digits;
}

/// Whether the offset and the swizzle keep aligned runs of `width` whole.
static bool keepsRuns(const Layout &layout, int64_t width) {
  const Expr &offset = layout.getOffset()[axes::m];
  const std::optional<Swizzle> &swizzle = layout.getSwizzle();
  if (!offset.isMultipleOf(width))
    return false;
  if (!swizzle || width <= int64_t(1) << swizzle->base)
    return true;
  if (!offset.isConstant())
    return false;
  // The addresses may stop short of the bits that the swizzle reads.
  auto [min, max] = llvm::cantFail(getBounds(layout));
  int64_t mask = swizzle->getSourceMask();
  return min >= 0 && max < (mask & -mask);
}

/// Removes the digits that together walk consecutive addresses in both layouts,
/// and returns how many.
static int64_t takeBlock(SmallVector<SharedDigit> &digits) {
  for (int64_t length = 1;;) {
    auto *next = llvm::find_if(digits, [&](const SharedDigit &digit) {
      return digit.isRegular && digit.sourceStride == length &&
             digit.targetStride == length;
    });
    if (next == digits.end())
      return length;
    length *= next->extent;
    digits.erase(next);
  }
}

Expected<CopyPlan> layout::planCopy(const Layout &source, const Layout &target,
                                    int64_t elementBits) {
  TILEIR_CHECK(checkElementBits(elementBits));
  TILEIR_CHECK(requireEqualSizes(source, target));
  if (!source.isPlain() || !target.isPlain())
    return fail("a copy's layouts must have only m, and no replica");
  Layout from = canonicalize(source), to = canonicalize(target);
  SmallVector<SharedDigit> digits = getSharedDigits(from, to);

  CopyPlan plan = {.blockLength = takeBlock(digits),
                   .width = kMaxVectorBits / elementBits};
  auto isAligned = [&](const SharedDigit &digit) {
    return digit.sourceStride % plan.width == 0 &&
           digit.targetStride % plan.width == 0;
  };
  while (plan.blockLength % plan.width != 0 || !keepsRuns(from, plan.width) ||
         !keepsRuns(to, plan.width) || !llvm::all_of(digits, isAligned))
    plan.width /= 2;

  llvm::sort(digits, [](const SharedDigit &a, const SharedDigit &b) {
    return std::pair(magnitude(a.targetStride), a.weight) >
           std::pair(magnitude(b.targetStride), b.weight);
  });
  for (const SharedDigit &digit : digits)
    plan.loops.push_back({digit.extent, digit.weight});
  return plan;
}
