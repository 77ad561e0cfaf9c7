//===- TensorCores.cpp - mma.sync and wgmma -------------------------------===//

#include "WindowAccess.h"

#include "TileIR/Transforms/LoopUtils.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::tileir;

/// The coordinates along `dimension` that a thread's registers add to those of
/// its number, in steps of at least `step`.
static SmallVector<int64_t> getRepeats(const Registers &tile,
                                       ArrayRef<int64_t> shape,
                                       int64_t dimension, int64_t step) {
  SmallVector<int64_t> repeats = {0};
  for (auto [position, bit] : llvm::enumerate(getBitsOf(shape, dimension)))
    if (int64_t(1) << position >= step && tile.distribution.isRegisterBit(bit))
      for (size_t earlier : llvm::seq(repeats.size()))
        repeats.push_back(repeats[earlier] + (int64_t(1) << position));
  return repeats;
}

/// The indices of the sums that one instruction gives a thread, in its order.
static SmallVector<int64_t> getSumIndices(int64_t row, int64_t column,
                                          int64_t width, int64_t numColumns) {
  SmallVector<int64_t> indices;
  for (int64_t block = column; block < column + width; block += 8)
    for (int64_t half : {0, 8})
      for (int64_t next : {0, 1})
        indices.push_back((row + half) * numColumns + block + next);
  return indices;
}

/// The word of `factor` that starts at index `first`, and steps along K by
/// `step`.
static Value getWord(ThreadBuilder &b, const Registers &factor, int64_t first,
                     int64_t step, Type word) {
  SmallVector<Value> elements;
  for (int64_t k :
       llvm::seq(kWordBytes / getElementBytes(factor.at(0).getType())))
    elements.push_back(factor.at(first + k * step));
  return b.pack(elements, word);
}

/// The four words of the first factor, for 16 rows from `row` and K from `k`
/// on.
static SmallVector<Value> getLeftWords(ThreadBuilder &b, const Registers &lhs,
                                       int64_t depth, int64_t row, int64_t k,
                                       Type word) {
  int64_t step = kDepthBytes / getElementBytes(lhs.at(0).getType());
  SmallVector<Value> words;
  for (int64_t column : {k, k + step / 2})
    for (int64_t half : {0, 8})
      words.push_back(getWord(b, lhs, (row + half) * depth + column, 1, word));
  return words;
}

static NVVM::MMATypes getPtxType(Type type) {
  return type.isF16()    ? NVVM::MMATypes::f16
         : type.isBF16() ? NVVM::MMATypes::bf16
         : type.isF32()  ? NVVM::MMATypes::tf32
                         : NVVM::MMATypes::s8;
}

//===----------------------------------------------------------------------===//
// mma.sync
//===----------------------------------------------------------------------===//

static void multiplyOnWarps(ThreadBuilder &b, DotOp op, const Registers &lhs,
                            const Registers &rhs, Registers &sums) {
  ArrayRef<int64_t> shape = op.getType().getShape();
  int64_t depth = op.getDepth();
  Type type = op.getFactorType(), word = b.getI32Type();
  if (type.isF16())
    word = b.getPackedType(type, 2);
  std::optional<NVVM::MMAIntOverflow> overflow;
  if (type.isInteger())
    overflow = NVVM::MMAIntOverflow::wrapped;

  SmallVector<int64_t> columns = getRepeats(sums, shape, 1, 8);
  SmallVector<std::array<Value, 2>> right;
  for (int64_t column : columns)
    right.push_back(
        {getWord(b, rhs, column, shape[1], word),
         getWord(b, rhs, depth / 2 * shape[1] + column, shape[1], word)});
  for (int64_t row : getRepeats(sums, shape, 0, 16)) {
    SmallVector<Value> left = getLeftWords(b, lhs, depth, row, 0, word);
    for (auto [column, words] : llvm::zip(columns, right)) {
      SmallVector<int64_t> indices = getSumIndices(row, column, 8, shape[1]);
      SmallVector<Value> before = sums.read(indices);
      Value after = NVVM::MmaOp::create(
          b, b.getAggregateType(before), left, words, before,
          ArrayRef<int64_t>{16, 8, depth}, /*b1Op=*/std::nullopt, overflow,
          std::array{getPtxType(type), getPtxType(type)},
          std::array{NVVM::MMALayout::row, NVVM::MMALayout::col});
      sums.write(indices, b.getMembers(after));
    }
  }
}

//===----------------------------------------------------------------------===//
// wgmma
//===----------------------------------------------------------------------===//

namespace {
/// Builds the descriptors of the parts of a factor in shared memory.
class SharedFactor {
public:
  /// Warpgroups take the parts that `sums` gives them along its `dimension`.
  SharedFactor(ThreadBuilder &b, Value buffer, bool isDepthMajor,
               const Registers &sums, ArrayRef<int64_t> shape,
               int64_t dimension);

  /// For the rows or columns from `first` on, and K from `k` on.
  Value getDescriptor(int64_t first, int64_t k) const;

  bool isDepthMajor;

private:
  int64_t getBytesTo(int64_t position, int64_t k) const;

  ThreadBuilder &b;
  ArrayRef<int64_t> extents;
  Steps steps;
  /// The two words of the descriptor of the start.
  Value low, high;
};
} // namespace

/// A descriptor counts in these.
static constexpr int64_t kUnitBytes = 16;

/// The hardware applies the swizzle, so this leaves it out.
int64_t SharedFactor::getBytesTo(int64_t position, int64_t k) const {
  return steps.elementBytes * steps.getOffset(isDepthMajor
                                                  ? position * extents[1] + k
                                                  : k * extents[1] + position);
}

SharedFactor::SharedFactor(ThreadBuilder &b, Value buffer, bool isDepthMajor,
                           const Registers &sums, ArrayRef<int64_t> shape,
                           int64_t dimension)
    : isDepthMajor(isDepthMajor), b(b), extents(getShapeOf(buffer)),
      steps(*Steps::of(Window::getWhole(b, buffer))) {
  SmallVector<int64_t> ofBit(sums.distribution.numBits);
  for (auto [position, bit] : llvm::enumerate(getBitsOf(shape, dimension)))
    ofBit[bit] = getBytesTo(int64_t(1) << position, 0);
  Bits warpgroups = sums.distribution.threadBits;
  std::fill_n(warpgroups.begin(), kWarpgroupBits, kNoBit);
  Value address = b.createOrFold<arith::AddIOp>(
      LLVM::PtrToIntOp::create(b, b.getI32Type(), getPoolPointer(b, buffer)),
      b.weigh(warpgroups, ofBit, b.getI32Type()));
  address = arith::ShRUIOp::create(
      b, arith::AndIOp::create(b, address, b.getInt(0x3FFFF)),
      b.getInt(llvm::Log2_64(kUnitBytes)));

  // The buffer is strips as wide as the swizzle. The leading offset steps from
  // one to the next along M or N, and the stride offset over eight rows.
  int64_t rowBytes = *getSwizzleBytes(buffer);
  uint64_t leading = isDepthMajor ? 1 : extents[0] * rowBytes / kUnitBytes;
  uint64_t stride = 8 * rowBytes / kUnitBytes;
  uint64_t mode = rowBytes == 128 ? 1 : rowBytes == 64 ? 2 : 3;
  low = arith::OrIOp::create(b, address, b.getInt(leading << 16));
  high = b.getInt(int32_t(mode << 30 | stride));
}

Value SharedFactor::getDescriptor(int64_t first, int64_t k) const {
  Value moved = b.createOrFold<arith::AddIOp>(
      low, b.getInt(getBytesTo(first, k) / kUnitBytes));
  return b.pack({moved, high}, b.getI64Type());
}

/// `{$first, ...}`, for `count` operands.
static std::string listOperands(size_t first, size_t count) {
  return "{" +
         llvm::join(
             llvm::map_range(llvm::seq(first, first + count),
                             [](size_t n) { return "$" + llvm::utostr(n); }),
             ", ") +
         "}";
}

/// Adds the product of one step along K to `sums`, or with `overwrites` puts it
/// there. `left` is a descriptor or four words.
static SmallVector<Value> buildWgmma(ThreadBuilder &b, Type type,
                                     ValueRange sums, ValueRange left,
                                     Value right, bool overwrites,
                                     StringRef transposes) {
  StringRef name = isa<Float8E4M3FNType>(type) ? "e4m3"
                   : isa<Float8E5M2Type>(type)
                       ? "e5m2"
                       : stringifyMMATypes(getPtxType(type));
  size_t first = 2 * sums.size(), next = first + left.size();
  std::string text = llvm::formatv(
      "{{ .reg .pred p; setp.ne.b32 p, ${0}, 0; "
      "wgmma.mma_async.sync.aligned.m64n{1}k{2}.{3}.{4}.{4} {5}, {6}, ${7}, "
      "p{8}{9}; }",
      next + 1, 2 * sums.size(), kDepthBytes / getElementBytes(type),
      type.isInteger() ? "s32" : "f32", name, listOperands(0, sums.size()),
      left.size() == 1 ? "$" + llvm::utostr(first) : listOperands(first, 4),
      next, type.isInteger() ? "" : ", 1, 1", transposes);
  SmallVector<Value> inputs = left;
  inputs.append({right, b.getInt(!overwrites)});
  return b.buildAssembly(text, sums, inputs);
}

/// Adds the product of K from `firstK` to `endK` to `sums`, and waits for it
/// unless it overlaps.
static void multiplyOnWarpgroups(ThreadBuilder &b, DotOp op, RegisterFile get,
                                 int64_t firstK, int64_t endK,
                                 Registers &sums) {
  // The sums of one instruction take at most half of a thread's registers.
  int64_t maxWidth = std::min<int64_t>(256, (1 << 16) / b.getNumThreads());
  ArrayRef<int64_t> shape = op.getType().getShape();
  Type type = op.getFactorType();
  int64_t step = kDepthBytes / getElementBytes(type);
  SmallVector<int64_t> rows = getRepeats(sums, shape, 0, 64);
  int64_t width =
      std::min<int64_t>(8 * getRepeats(sums, shape, 1, 8).size(), maxWidth);

  SharedFactor right(b, op.getRhs(), op.getRhsTransposed(), sums, shape, 1);
  std::optional<SharedFactor> left;
  if (!isTile(op.getLhs()))
    left.emplace(b, op.getLhs(), !op.getLhsTransposed(), sums, shape, 0);
  std::string transposes;
  if (getElementBytes(type) == 2)
    transposes = (left ? (left->isDepthMajor ? ", 0" : ", 1") : "") +
                 std::string(right.isDepthMajor ? ", 0" : ", 1");

  // LLVM does not know that `wgmma` goes on after its instruction. So its
  // registers are pinned before the fence, and again after the wait.
  std::map<std::pair<int64_t, int64_t>, SmallVector<Value>> leftOperands;
  for (int64_t row : rows)
    for (int64_t k = firstK; k < endK; k += step)
      leftOperands[{row, k}] =
          left ? SmallVector<Value>{left->getDescriptor(row, k)}
               : b.pin(getLeftWords(b, get(op.getLhs()), op.getDepth(), row, k,
                                    b.getI32Type()));
  bool isFresh = llvm::all_of(sums.values, [](Value sum) {
    return matchPattern(sum, m_PosZeroFloat()) || matchPattern(sum, m_Zero());
  });
  if (isFresh)
    llvm::fill(sums.values,
               LLVM::UndefOp::create(b, sums.values[0].getType()).getResult());
  else if (!op->hasAttr(kOverlapsAttr))
    sums.values = b.pin(sums.values);

  NVVM::WgmmaFenceAlignedOp::create(b);
  for (int64_t k = firstK; k < endK; k += step) {
    for (int64_t row : rows) {
      for (int64_t column : getRepeats(sums, shape, 1, width)) {
        SmallVector<int64_t> indices =
            getSumIndices(row, column, width, shape[1]);
        sums.write(indices, buildWgmma(b, type, sums.read(indices),
                                       leftOperands[{row, k}],
                                       right.getDescriptor(column, k),
                                       isFresh && k == firstK, transposes));
      }
    }
  }
  NVVM::WgmmaGroupSyncAlignedOp::create(b);
  if (op->hasAttr(kOverlapsAttr))
    return;
  NVVM::WgmmaWaitGroupSyncOp::create(b, 0);
  sums.values = b.pin(sums.values);
}

void tileir::lowerDot(ThreadBuilder &b, DotOp op, RegisterFile get,
                      Registers &result) {
  result = get(op.getSum());
  if (isTile(op.getRhs()))
    return multiplyOnWarps(b, op, get(op.getLhs()), get(op.getRhs()), result);
  Type type = op.getFactorType();
  if (type.isInteger() || getElementBytes(type) > 1)
    return multiplyOnWarpgroups(b, op, get, 0, op.getDepth(), result);

  // Tensor cores keep only some 14 bits of a sum of fp8 products, so they get
  // short ones, which are then added in f32.
  constexpr int64_t period = 128;
  for (int64_t k = 0; k < op.getDepth(); k += period) {
    Registers part(result.distribution);
    llvm::fill(part.values,
               arith::ConstantOp::create(b, b.getF32FloatAttr(0)).getResult());
    multiplyOnWarpgroups(b, op, get, k, std::min(k + period, op.getDepth()),
                         part);
    for (auto [sum, term] : llvm::zip(result.values, part.values))
      sum = arith::AddFOp::create(b, sum, term);
  }
}
