//===- Recognize.cpp - Finding the missing operand of a tiling ------------===//
//
// A candidate is read off the whole layout, and is the answer only if it
// rebuilds that layout.
//
//===----------------------------------------------------------------------===//

#include "Internal.h"
#include "TileIR/Layout/Algebra.h"

using namespace mlir::tileir;
using namespace mlir::tileir::layout;

namespace {
/// The operand that is given. Inner is a direct sum's right, outer its left.
enum class Side { Inner, Outer };

struct Question {
  Side side;
  bool scaled;
  Fusion fusion;
  Shape knownShape;
  Integers otherShape;
};
} // namespace

/// Nothing, where an operand that does not suit makes an operation fail.
static std::optional<Layout> orNone(Expected<Layout> layout) {
  return llvm::expectedToOptional(std::move(layout));
}

/// What is left of a canonical replica when as many copies as `known` has on
/// each axis are taken from the low strides, or from the high ones.
static std::optional<SmallVector<Iter, 2>>
removeCopies(ArrayRef<Iter> whole, ArrayRef<Iter> known, bool fromLow) {
  SmallVector<Iter, 2> rest(whole);
  if (!fromLow)
    std::reverse(rest.begin(), rest.end());
  while (!known.empty()) {
    Axis axis = known.front().axis;
    int64_t copies = 1;
    for (; !known.empty() && known.front().axis == axis; known.consume_front())
      if (llvm::MulOverflow(copies, known.front().extent, copies))
        return std::nullopt;
    for (Iter &iter : rest) {
      if (iter.axis != axis)
        continue;
      int64_t taken = std::min(copies, iter.extent);
      if (std::max(copies, iter.extent) % taken != 0)
        return std::nullopt;
      copies /= taken;
      iter.extent /= taken;
      if (fromLow && iter.extent > 1 &&
          llvm::MulOverflow(iter.stride, taken, iter.stride))
        return std::nullopt;
    }
    if (copies != 1)
      return std::nullopt;
  }
  return rest;
}

/// Divides `outer`, on each axis, by the width of `inner`, if that is exact.
static bool unscale(Parts &outer, const Parts &inner) {
  for (Iter &iter : allIters(outer)) {
    if (iter.extent == 1)
      continue;
    Wide width = getWidth(inner, iter.axis);
    if (iter.stride % width != 0)
      return false;
    iter.stride /= width;
  }
  for (const auto &[axis, value] : std::exchange(outer.offset, {})) {
    Wide width = getWidth(inner, axis);
    if (!fits(width) || !value.isMultipleOf(width))
      return false;
    outer.offset.add(axis, value.floorDiv(width));
  }
  return true;
}

static std::optional<Layout> readCandidate(const Question &question,
                                           const Layout &known,
                                           const Layout &whole,
                                           const Runs &runs, bool knownIsLow) {
  bool findsInner = question.side == Side::Outer;
  auto replica =
      removeCopies(whole.getReplica(), known.getReplica(), knownIsLow);
  if (!replica)
    return std::nullopt;
  Parts other = {.replica = std::move(*replica), .offset = whole.getOffset()};
  for (size_t dimension = 0; dimension < question.otherShape.size();
       ++dimension)
    llvm::append_range(other.shard, runs[2 * dimension + findsInner]);

  for (const auto &[axis, value] : known.getOffset()) {
    Wide scale = question.scaled && findsInner ? getWidth(other, axis) : 1;
    if (!fits(scale))
      return std::nullopt;
    other.offset.add(axis, value, -scale);
  }
  if (findsInner)
    other.swizzle = whole.getSwizzle();
  else if (question.scaled && !unscale(other, known.getParts()))
    return std::nullopt;

  std::optional<Layout> candidate = orNone(finish(std::move(other)));
  if (!candidate || question.fusion == Fusion::None)
    return candidate;
  return orNone(canonicalize(*candidate, question.fusion));
}

static Expected<bool> rebuilds(const Question &question, const Layout &known,
                               const Layout &other, const Layout &whole) {
  auto *build = question.scaled ? layout::tile : directSum;
  Expected<Layout> rebuilt =
      question.side == Side::Inner
          ? build(known, other, question.otherShape, question.knownShape)
          : build(other, known, question.knownShape, question.otherShape);
  if (!rebuilt) {
    llvm::consumeError(rebuilt.takeError());
    return false;
  }
  return equivalent(*rebuilt, whole, question.fusion);
}

/// Fuses both layouts, then cuts `whole` where the threads of `known` end.
static bool alignThreads(Side side, std::optional<Layout> &known,
                         std::optional<Layout> &whole) {
  known = orNone(canonicalize(*known, Fusion::Cuda));
  whole = orNone(canonicalize(*whole, Fusion::Cuda));
  if (!known || !whole)
    return false;
  if (std::optional<ScopeRange> ends = getFusedScopes(*known))
    whole = orNone(
        cutAtScope(*whole, side == Side::Inner ? ends->higher : ends->lower));
  return whole.has_value();
}

static MaybeLayout recognize(const Question &question, const Layout &given,
                             const Layout &combined) {
  Integers interleaved;
  for (auto [known, other] :
       llvm::zip(question.knownShape, question.otherShape))
    interleaved.append({question.side == Side::Inner ? other : known,
                        question.side == Side::Inner ? known : other});

  auto known = orNone(canonicalWithShape(given, question.knownShape));
  auto whole = orNone(canonicalWithShape(combined, interleaved));
  if (!known || !whole ||
      (question.fusion == Fusion::Cuda &&
       !alignThreads(question.side, known, whole)))
    return std::nullopt;
  std::optional<Runs> runs = tryGroup(whole->getShard(), interleaved);
  if (!runs)
    return std::nullopt;

  for (bool knownIsLow : {true, false}) {
    if (question.scaled && knownIsLow != (question.side == Side::Inner))
      continue;
    std::optional<Layout> other =
        readCandidate(question, *known, *whole, *runs, knownIsLow);
    if (other && TILEIR_TRY(rebuilds(question, *known, *other, *whole)))
      return other;
  }
  return std::nullopt;
}

static Error checkRanks(Shape whole, Shape known, size_t ratio) {
  if (known.empty() || whole.size() != ratio * known.size())
    return fail("shapes of rank {0} and {1} do not match", whole.size(),
                known.size());
  return Error::success();
}

static MaybeLayout recognizeTile(Side side, const Layout &known,
                                 const Layout &tiled, Shape tiledShape,
                                 Shape knownShape, Fusion fusion) {
  TILEIR_CHECK(checkRanks(tiledShape, knownShape, 1));
  Question question = {side, /*scaled=*/true, fusion, knownShape};
  for (auto [whole, part] : llvm::zip(tiledShape, knownShape)) {
    if (part < 1 || whole % part != 0)
      return std::nullopt;
    question.otherShape.push_back(whole / part);
  }
  return recognize(question, known, tiled);
}

static MaybeLayout recognizeSum(Side side, const Layout &known,
                                const Layout &sum, Shape interleaved,
                                Shape knownShape) {
  TILEIR_CHECK(checkRanks(interleaved, knownShape, 2));
  Question question = {side, /*scaled=*/false, Fusion::None, knownShape};
  bool isRight = side == Side::Inner;
  for (auto [dimension, size] : llvm::enumerate(knownShape)) {
    if (interleaved[2 * dimension + isRight] != size)
      return std::nullopt;
    question.otherShape.push_back(interleaved[2 * dimension + !isRight]);
  }
  return recognize(question, known, sum);
}

MaybeLayout layout::findOuter(const Layout &inner, const Layout &tiled,
                              Shape tiledShape, Shape innerShape,
                              Fusion fusion) {
  return recognizeTile(Side::Inner, inner, tiled, tiledShape, innerShape,
                       fusion);
}

MaybeLayout layout::findInner(const Layout &outer, const Layout &tiled,
                              Shape tiledShape, Shape outerShape,
                              Fusion fusion) {
  return recognizeTile(Side::Outer, outer, tiled, tiledShape, outerShape,
                       fusion);
}

MaybeLayout layout::findLeft(const Layout &right, const Layout &sum,
                             Shape interleaved, Shape rightShape) {
  return recognizeSum(Side::Inner, right, sum, interleaved, rightShape);
}

MaybeLayout layout::findRight(const Layout &left, const Layout &sum,
                              Shape interleaved, Shape leftShape) {
  return recognizeSum(Side::Outer, left, sum, interleaved, leftShape);
}
