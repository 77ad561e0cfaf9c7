//===- Addressing.cpp - Where a window's elements lie ---------------------===//

#include "TileIR/Transforms/Addressing.h"

#include "TileIR/Analysis/Aliasing.h"
#include "TileIR/Analysis/Domain.h"
#include "TileIR/Layout/Algebra.h"
#include "TileIR/Transforms/Kernel.h"
#include "TileIR/Transforms/LoopUtils.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tileir;
using layout::MemoryAttr;

bool tileir::isWholeBytes(Type type) {
  return type.isIndex() ||
         (type.isIntOrFloat() && getElementBytes(type) <= 8 &&
          type.getIntOrFloatBitWidth() == 8 * getElementBytes(type));
}

Bits tileir::getBitsAlong(const Window &window, int64_t dimension) {
  const int64_t *found = llvm::find(window.along, dimension);
  if (found == window.along.end())
    return {};
  return getBitsOf(window.shape, found - window.along.begin());
}

int64_t tileir::getExtentAlong(const Window &window, int64_t dimension) {
  return int64_t(1) << getBitsAlong(window, dimension).size();
}

/// A number that `expr` is always a multiple of; 0 if it is 0.
static int64_t getKnownFactor(const IndexExpr &expr) {
  if (!hasModestNumbers(expr))
    return 1;
  int64_t factor = expr.getOffset();
  for (const IndexExpr::Term &term : expr.getTerms())
    factor = std::gcd(factor, term.coefficient);
  return std::abs(factor);
}

/// The digits of each dimension of a laid-out memref, lowest first.
static std::optional<SmallVector<layout::Iters>> getDigits(MemRefType type) {
  MemoryAttr attr = MemoryAttr::of(type);
  std::optional<layout::Grouped> grouped = llvm::expectedToOptional(
      layout::group(canonicalize(attr.getShapedLayout()), type.getShape()));
  if (!grouped || !attr.getOffset().isConstant() ||
      attr.getWordType(type.getElementType()) != type.getElementType())
    return std::nullopt;
  SmallVector<layout::Iters> digits;
  for (auto [first, end] :
       llvm::zip(grouped->seps, llvm::drop_begin(grouped->seps)))
    digits.emplace_back(
        llvm::reverse(grouped->layout.getShard().slice(first, end - first)));
  return digits;
}

std::optional<Steps> Steps::of(const Window &window) {
  MemRefType type = window.getType();
  if (!isWholeBytes(type.getElementType()))
    return std::nullopt;
  Steps steps = {SmallVector<int64_t>(countBits(window.shape)), std::nullopt,
                 getElementBytes(type.getElementType())};
  std::optional<SmallVector<layout::Iters>> digits;
  if (MemoryAttr attr = MemoryAttr::of(type)) {
    digits = getDigits(type);
    steps.swizzle = attr.getLayout().getSwizzle();
  } else if (type.isStrided()) {
    digits.emplace();
    for (int64_t stride : type.getStridesAndOffset().first)
      digits->push_back({{1, stride}});
  }
  if (!digits)
    return std::nullopt;

  for (auto [dimension, extent] : llvm::zip(window.along, window.shape)) {
    ArrayRef<layout::Iter> rest = (*digits)[dimension];
    // Otherwise a digit could carry in the middle of the window.
    if (rest.size() > 1 &&
        getKnownFactor(IndexExpr::of(window.starts[dimension])) % extent != 0)
      return std::nullopt;
    int64_t place = 1;
    for (int bit : getBitsAlong(window, dimension)) {
      if (rest.size() > 1 && place == rest.front().extent) {
        rest = rest.drop_front();
        place = 1;
      }
      if (rest.size() > 1 && rest.front().extent % (2 * place) != 0)
        return std::nullopt;
      int64_t &step = steps.ofBit[bit] = rest.front().stride;
      if (ShapedType::isStatic(step) && llvm::MulOverflow(step, place, step))
        return std::nullopt;
      place *= 2;
    }
  }
  return steps;
}

int64_t Steps::getOffset(int64_t index) const {
  int64_t offset = 0;
  for (auto [bit, step] : llvm::enumerate(ofBit))
    offset += (index >> bit & 1) * step;
  return offset;
}

Bits Steps::getContiguousBits() const {
  Bits bits;
  for (;;) {
    const int64_t *next = llvm::find(ofBit, int64_t(1) << bits.size());
    if (next == ofBit.end())
      return bits;
    bits.push_back(next - ofBit.begin());
  }
}

SmallVector<IndexExpr, 2> tileir::getReachedBounds(Operation *op,
                                                   const Window &window,
                                                   int64_t dimension) {
  SmallVector<IndexExpr, 2> bounds = {
      IndexExpr::sizeOf(window.memref, dimension)};
  for (auto [along, end] : llvm::zip(window.along, window.ends))
    if (along == dimension)
      bounds.push_back(IndexExpr::of(end));
  IndexExpr reach = IndexExpr::of(window.starts[dimension]) +
                    getExtentAlong(window, dimension);
  llvm::erase_if(bounds, [&](const IndexExpr &bound) {
    if (std::optional<int64_t> room = (bound - reach).getConstant())
      return *room >= 0;
    return getProverAt(op).provesAtMost(reach, bound);
  });
  return bounds;
}

/// Whether element 0 of `memref` is known to lie at a multiple of `bytes`.
static bool startsAligned(Value memref, int64_t bytes) {
  auto hasAlignedOffset = [&] {
    auto type = cast<MemRefType>(memref.getType());
    int64_t offset = MemoryAttr::of(type)
                         ? MemoryAttr::of(type).getOffset().getConstant()
                         : type.getStridesAndOffset().second;
    return ShapedType::isStatic(offset) &&
           offset * getElementBytes(type.getElementType()) % bytes == 0;
  };
  if (!hasAlignedOffset())
    return false;
  // These ops keep the pointer that the offset counts from.
  while (isa_and_nonnull<RestrictOp, memref::CastOp, memref::SubViewOp,
                         memref::ExpandShapeOp, memref::CollapseShapeOp>(
      memref.getDefiningOp()))
    memref = memref.getDefiningOp()->getOperand(0);
  // The promise is about element 0, and not about that pointer.
  if (auto promise = memref.getDefiningOp<memref::AssumeAlignmentOp>())
    return promise.getAlignment() % bytes == 0 && hasAlignedOffset();
  if (auto global = memref.getDefiningOp<memref::GetGlobalOp>())
    return SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(
               global, global.getNameAttr())
                   .getAlignment()
                   .value_or(1) %
               bytes ==
           0;
  return isa_and_nonnull<PlaceOp, memref::AllocOp>(memref.getDefiningOp()) ||
         (isAllocation(memref) && isShared(memref));
}

/// The assumptions under which groups of the index bits `bits`, which are
/// contiguous, are vectors. Nothing if none would do.
static std::optional<SmallVector<Assumption>>
getVectorConditions(Operation *op, const Window &window, const Steps &steps,
                    ArrayRef<int> bits) {
  MemRefType type = window.getType();
  int64_t length = int64_t(1) << bits.size();
  int64_t bytes = length * getElementBytes(type.getElementType());
  SmallVector<Assumption> needed;
  if (!startsAligned(window.memref, bytes)) {
    if (MemoryAttr attr = MemoryAttr::of(type);
        attr && !attr.getOffset().isMultipleOf(length))
      return std::nullopt;
    needed.push_back({Assumption::Address, bytes, window.memref});
  }

  std::optional<SmallVector<layout::Iters>> digits;
  if (MemoryAttr::of(type))
    digits = getDigits(type);
  // What the stride of a dense array is a multiple of, whatever its sizes.
  int64_t denseFactor = 1;
  for (int64_t dimension : llvm::reverse(llvm::seq(type.getRank()))) {
    // A vector lies within `part` subscripts here. All other steps are aligned.
    int64_t part = 1;
    for (auto [position, bit] :
         llvm::enumerate(getBitsAlong(window, dimension))) {
      if (llvm::is_contained(bits, bit))
        part = int64_t(2) << position;
      else if (ShapedType::isStatic(steps.ofBit[bit]) &&
               steps.ofBit[bit] % length != 0)
        return std::nullopt;
    }
    layout::Iters own =
        digits ? (*digits)[dimension]
               : layout::Iters{{type.getDimSize(dimension),
                                type.getStridesAndOffset().first[dimension]}};
    int64_t left = part;
    for (const layout::Iter &digit : own) {
      int64_t inside =
          &digit == &own.back() ? left : std::min(left, digit.extent);
      left /= inside;
      if (ShapedType::isStatic(digit.stride)) {
        if (inside != digit.extent && digit.stride * inside % length != 0)
          return std::nullopt;
      } else if (!type.getLayout().isIdentity() || denseFactor != length) {
        needed.push_back(
            {Assumption::Stride, length, window.memref, dimension});
      }
    }
    if (!type.isDynamicDim(dimension))
      denseFactor = std::gcd(denseFactor * type.getDimSize(dimension), length);
    if (part == 1)
      continue;
    if (getKnownFactor(IndexExpr::of(window.starts[dimension])) % part != 0)
      return std::nullopt;
    for (const IndexExpr &bound : getReachedBounds(op, window, dimension)) {
      if (getKnownFactor(bound) % part == 0)
        continue;
      if (bound.getConstant())
        return std::nullopt;
      needed.push_back({Assumption::Bound, part, window.memref, 0, bound});
    }
  }
  return needed;
}

bool tileir::isKnownToHost(Value memref, Operation *kernel) {
  return !isDefinedInside(memref, kernel) &&
         !getOrigin(memref).getDefiningOp<memref::GetGlobalOp>();
}

int64_t tileir::findVectorLength(Operation *op, const Window &window,
                                 Operation *kernel,
                                 SmallVectorImpl<Assumption> *assumptions) {
  std::optional<Steps> steps = Steps::of(window);
  if (!steps || window.mask)
    return 1;
  Bits bits = steps->getContiguousBits();
  int64_t limit = llvm::Log2_64(kMaxAccessBytes / steps->elementBytes);
  if (steps->swizzle && steps->swizzle->bits > 0)
    limit = std::min(limit, steps->swizzle->base);
  bits.truncate(std::min<size_t>(bits.size(), limit));

  auto isTestable = [&](const Assumption &assumption) {
    return assumptions && isKnownToHost(assumption.memref, kernel) &&
           !variesIn(assumption.bound, kernel);
  };
  for (; !bits.empty(); bits.pop_back()) {
    auto needed = getVectorConditions(op, window, *steps, bits);
    if (!needed || !llvm::all_of(*needed, isTestable))
      continue;
    if (assumptions)
      assumptions->append(*needed);
    break;
  }
  return int64_t(1) << bits.size();
}

int64_t tileir::getVectorLength(Operation *access) {
  if (auto known = access->getAttrOfType<IntegerAttr>(kVectorLengthAttr))
    return known.getInt();
  return findVectorLength(access, *Window::of(access));
}

int64_t tileir::getCopyLength(CopyOp copy) {
  ImplicitLocOpBuilder b(copy.getLoc(), copy);
  Window whole = Window::getWhole(b, copy.getTarget());
  std::optional<Steps> from = Steps::of(*Window::of(copy)),
                       to = Steps::of(whole);
  int64_t length =
      std::min(getVectorLength(copy), findVectorLength(copy, whole));
  if (!whole.starts.empty())
    whole.starts.front().getDefiningOp()->erase();
  if (!from || !to)
    return 0;
  Bits source = from->getContiguousBits(), target = to->getContiguousBits();
  int64_t common = llvm::mismatch(source, target).first - source.begin();
  return std::min(length, int64_t(1) << common);
}

Distribution tileir::getCoalesced(const Window &window, int64_t length,
                                  int64_t threads, ArrayRef<int> kept) {
  int numBits = countBits(window.shape);
  std::optional<Steps> steps = Steps::of(window);
  Bits contiguous = steps ? steps->getContiguousBits() : Bits();
  Bits order = contiguous;
  for (int64_t dimension : llvm::reverse(llvm::seq(window.getType().getRank())))
    for (int bit : getBitsAlong(window, dimension))
      if (!llvm::is_contained(order, bit))
        order.push_back(bit);
  llvm::erase_if(order, [&](int bit) { return llvm::is_contained(kept, bit); });

  // Vectors are no longer than leaves something for every thread.
  int64_t spare = int64_t(order.size()) - llvm::Log2_64(threads);
  order.erase(order.begin(),
              order.begin() +
                  std::clamp<int64_t>(spare, 0, llvm::Log2_64(length)));
  // Warps take whole rows first, so that each can reduce its own.
  for (int bit :
       numBits ? getBitsOf(window.shape, window.shape.size() - 1) : Bits())
    if (int *found = llvm::find(order, bit);
        found != order.end() && found - order.begin() >= kLaneBits)
      std::rotate(found, found + 1, order.end());
  return Distribution::deal(numBits, order, threads);
}
