//===- Distribution.cpp - A tile's layout, bit by bit ---------------------===//

#include "TileIR/Transforms/Distribution.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::tileir;
namespace axes = layout::axes;

int tileir::countBits(ArrayRef<int64_t> shape) {
  return llvm::Log2_64(ShapedType::getNumElements(shape));
}

Bits tileir::getBitsOf(ArrayRef<int64_t> shape, int64_t dimension) {
  return llvm::to_vector_of<int, 16>(
      llvm::seq(countBits(shape.drop_front(dimension + 1)),
                countBits(shape.drop_front(dimension))));
}

Bits tileir::matchBits(ArrayRef<int64_t> from, ArrayRef<int64_t> to) {
  Bits positions(countBits(from), kNoBit);
  for (int64_t dimension : llvm::seq<int64_t>(from.size()))
    for (auto [bit, position] :
         llvm::zip(getBitsOf(from, dimension), getBitsOf(to, dimension)))
      positions[bit] = position;
  return positions;
}

Bits tileir::permuteBits(ArrayRef<int64_t> shape, ArrayRef<int64_t> order) {
  SmallVector<int64_t> permuted = applyPermutation(shape, order);
  Bits positions(countBits(shape));
  for (auto [dimension, source] : llvm::enumerate(order))
    for (auto [bit, position] :
         llvm::zip(getBitsOf(shape, source), getBitsOf(permuted, dimension)))
      positions[bit] = position;
  return positions;
}

int64_t tileir::depositBits(int64_t number, ArrayRef<int> positions) {
  int64_t result = 0;
  for (auto [bit, position] : llvm::enumerate(positions))
    if (position != kNoBit)
      result |= (number >> bit & 1) << position;
  return result;
}

int64_t tileir::extractBits(int64_t number, ArrayRef<int> positions) {
  int64_t result = 0;
  for (auto [bit, position] : llvm::enumerate(positions))
    if (position != kNoBit)
      result |= (number >> position & 1) << bit;
  return result;
}

/// The threads in one step along `axis`; 0 unless that lies within a block.
static int64_t getThreadsPerStep(layout::Axis axis) {
  std::optional<layout::ScopeRange> scopes = axis.getScopes();
  if (!scopes || scopes->higher > layout::Scope::Cta)
    return 0;
  return scopes->lower == layout::Scope::Warpgroup ? 1 << kWarpgroupBits
         : scopes->lower == layout::Scope::Warp    ? 1 << kLaneBits
                                                   : 1;
}

std::optional<Distribution> Distribution::read(const layout::Layout &given) {
  constexpr int maxThreadBits = 10;
  layout::Layout canonical = layout::canonicalize(given);
  if (!canonical.getOffset().isZero() || canonical.getSwizzle())
    return std::nullopt;
  Distribution result = {0, Bits(kLaneBits, kNoBit)};
  for (const layout::Iter &iter : llvm::reverse(canonical.getShard())) {
    int first = std::exchange(result.numBits,
                              result.numBits + llvm::Log2_64(iter.extent));
    if (iter.axis == axes::m && iter.stride != 0)
      continue;
    if (iter.stride > 1 << maxThreadBits)
      return std::nullopt;
    int64_t step = iter.stride * getThreadsPerStep(iter.axis);
    if (step < 1 || !llvm::isPowerOf2_64(step))
      return std::nullopt;
    for (int bit : llvm::seq(first, result.numBits)) {
      size_t position = llvm::Log2_64(step) + bit - first;
      if (position >= result.threadBits.size())
        result.threadBits.resize(position + 1, kNoBit);
      if (position >= maxThreadBits ||
          std::exchange(result.threadBits[position], bit) != kNoBit)
        return std::nullopt;
    }
  }
  return result;
}

Distribution Distribution::of(Value tile, int64_t threads) {
  Distribution result =
      *read(cast<FragType>(tile.getType()).getLayout().getLayout());
  result.threadBits.resize(llvm::Log2_64(threads), kNoBit);
  return result;
}

Distribution Distribution::deal(int numBits, ArrayRef<int> order,
                                int64_t threads) {
  Distribution result = {numBits, Bits(order)};
  result.threadBits.resize(llvm::Log2_64(threads), kNoBit);
  return result;
}

layout::Layout Distribution::toLayout() const {
  layout::Parts parts;
  parts.shard.assign(numBits, {2, 0});
  auto getIter = [&](int bit) -> layout::Iter & {
    return parts.shard[numBits - 1 - bit];
  };
  for (auto [position, bit] : llvm::enumerate(getRegisterBits()))
    getIter(bit).stride = 1 << position;
  for (auto [position, bit] : llvm::enumerate(threadBits)) {
    layout::Iter iter = {2, 1 << position, axes::laneid};
    if (position >= kLaneBits)
      iter = {2, 1 << (position - kLaneBits), axes::warpid};
    (bit == kNoBit ? parts.replica.emplace_back(iter) : getIter(bit)) = iter;
  }
  return layout::canonicalize(llvm::cantFail(layout::Layout::get(parts)));
}

FragType Distribution::toType(ArrayRef<int64_t> shape, Type elementType) const {
  return FragType::get(
      shape, elementType,
      layout::MapAttr::get(elementType.getContext(), toLayout()));
}

Bits Distribution::getRegisterBits() const {
  Bits bits;
  for (int bit : llvm::seq(numBits))
    if (isRegisterBit(bit))
      bits.push_back(bit);
  return bits;
}

Distribution Distribution::move(ArrayRef<int> positions, int newNumBits) const {
  Distribution result = {newNumBits, threadBits};
  for (int &bit : result.threadBits)
    if (bit != kNoBit)
      bit = positions[bit];
  return result;
}

bool tileir::convertsInWarps(const Distribution &from, const Distribution &to) {
  // Each lane bit that gives way costs a round of shuffles.
  constexpr int maxRounds = 2;
  int rounds = 0;
  for (auto [position, had, wanted] :
       llvm::enumerate(from.threadBits, to.threadBits)) {
    if (had == wanted || had == kNoBit)
      continue;
    if (position >= kLaneBits)
      return false;
    ++rounds;
  }
  return rounds <= maxRounds;
}
