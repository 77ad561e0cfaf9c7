//===- IndexMap.cpp - One-to-one maps of subscripts -----------------------===//

#include "TileIR/Transforms/IndexMap.h"

#include "TileIR/Index/Invert.h"
#include "TileIR/Layout/Algebra.h"
#include "TileIR/Layout/Try.h"
#include "TileIR/Transforms/LoopUtils.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <map>

using namespace mlir;
using namespace mlir::tileir;
using layout::fail;
using Answer = LinearSystem::Answer;

/// What the prover leaves open is settled by visiting this many elements.
static constexpr int64_t kMaxVisited = 1 << 20;
/// Keeps sums of addresses and sizes in bytes clear of overflow.
static constexpr int64_t kMaxElements = int64_t(1) << 47;

ScratchSymbols::ScratchSymbols(MLIRContext *context, size_t count) {
  for (size_t i = 0; i < count; ++i)
    symbols.push_back(IndexExpr::symbol(
        owner.addArgument(IndexType::get(context), UnknownLoc::get(context))));
}

IndexExpr ScratchSymbols::bind(const IndexExpr &expr, ValueRange values) const {
  return expr.substitute([&](Value value) -> std::optional<IndexExpr> {
    auto argument = dyn_cast<BlockArgument>(value);
    if (!argument || argument.getOwner() != &owner)
      return std::nullopt;
    return IndexExpr::symbol(values[argument.getArgNumber()]);
  });
}

/// The product of the static sizes, which stops rising past the limit.
static int64_t countStatic(ArrayRef<int64_t> shape) {
  uint64_t count = 1;
  for (int64_t size : shape)
    if (ShapedType::isStatic(size))
      count = llvm::SaturatingMultiply<uint64_t>(count, size);
  return std::min<uint64_t>(count, kMaxElements + 1);
}

static Prover getProverInside(ArrayRef<IndexExpr> indices,
                              ArrayRef<int64_t> shape) {
  Prover prover;
  for (auto [index, size] : llvm::zip_equal(indices, shape)) {
    prover.assumeAtMost(0, index);
    if (size > 0)
      prover.assumeAtMost(index, size - 1);
  }
  return prover;
}

static SmallVector<IndexExpr> evaluate(AffineMap map,
                                       ArrayRef<IndexExpr> indices) {
  ScratchSymbols dims(map.getContext(), map.getNumDims());
  SmallVector<Value> values =
      llvm::map_to_vector(dims.get(), std::mem_fn(&IndexExpr::getSymbol));
  return llvm::map_to_vector<2>(
      IndexExpr::of(map, values), [&](const IndexExpr &result) {
        return result.substitute([&](Value dim) {
          return std::optional(
              indices[cast<BlockArgument>(dim).getArgNumber()]);
        });
      });
}

static std::string format(ArrayRef<int64_t> index) {
  return llvm::formatv("[{0}]", llvm::iterator_range(index));
}

namespace {
/// Answers questions about a map on a static shape that has elements.
class Checker {
public:
  Checker(AffineMap map, ArrayRef<int64_t> shape)
      : map(map), shape(shape), indices(map.getContext(), shape.size()),
        prover(getProverInside(indices.get(), shape)) {}

  /// The greatest value of `expr`.
  llvm::Expected<int64_t> maximize(AffineExpr expr) const;
  /// Fails, with an example, if two indices have one image.
  llvm::Error checkInjective() const;

private:
  llvm::Error describeCollision(ArrayRef<int64_t> first,
                                ArrayRef<int64_t> second) const {
    return fail("the map is not injective: {0} and {1} both go to {2}",
                format(first), format(second), format(map.compose(first)));
  }

  AffineMap map;
  SmallVector<int64_t> shape;
  ScratchSymbols indices;
  Prover prover;
};
} // namespace

llvm::Expected<int64_t> Checker::maximize(AffineExpr expr) const {
  AffineMap alone = AffineMap::get(shape.size(), 0, expr);
  IndexExpr value = evaluate(alone, indices.get()).front();
  SmallVector<IndexExpr> last = llvm::map_to_vector<2>(
      shape, [](int64_t size) { return IndexExpr(size - 1); });
  std::optional<int64_t> atLast = evaluate(alone, last).front().getConstant();
  if (!hasModestNumbers(value) || !atLast || std::abs(*atLast) > kMaxElements)
    return fail("the map's numbers are too large");

  // The last index mostly gives the greatest value, so steps start small.
  int64_t reached = *atLast;
  Answer::Kind kind = Answer::Solved;
  for (int64_t step = 1; step > 0 && reached <= kMaxElements;) {
    Prover question = prover;
    question.assumeAtMost(reached + step, value);
    if ((kind = question.solve().kind) == Answer::Unknown)
      break;
    reached += kind == Answer::Solved ? step : 0;
    step = kind == Answer::Solved ? 2 * step : step / 2;
  }
  if (kind != Answer::Unknown)
    return reached;

  SmallVector<int64_t> used = shape;
  for (auto [dimension, size] : llvm::enumerate(used))
    size = expr.isFunctionOfDim(dimension) ? size : 1;
  if (countStatic(used) > kMaxVisited)
    return fail("cannot find the range of a result of the map");
  SmallVector<int64_t> strides = computeStrides(used);
  for (int64_t i = 0; i < countStatic(used); ++i)
    reached = std::max(reached, alone.compose(delinearize(i, strides))[0]);
  return reached;
}

llvm::Error Checker::checkInjective() const {
  ScratchSymbols others(map.getContext(), shape.size());
  Prover meet = prover;
  for (auto [other, size] : llvm::zip(others.get(), shape)) {
    meet.assumeAtMost(0, other);
    meet.assumeAtMost(other, size - 1);
  }
  for (auto [lhs, rhs] :
       llvm::zip(evaluate(map, indices.get()), evaluate(map, others.get())))
    meet.assumeEqual(lhs, rhs);

  bool isOpen = false;
  for (auto [index, other] : llvm::zip(indices.get(), others.get())) {
    Prover question = meet;
    question.assumeAtMost(index + 1, other);
    Answer answer = question.solve();
    isOpen |= answer.kind == Answer::Unknown;
    auto read = [&](const ScratchSymbols &symbols) {
      return llvm::map_to_vector(symbols.get(), [&](const IndexExpr &symbol) {
        return question.evaluate(symbol.getSymbol(), false, answer).value_or(0);
      });
    };
    if (answer.kind == Answer::Solved)
      return describeCollision(read(indices), read(others));
  }
  if (!isOpen)
    return llvm::Error::success();

  std::map<SmallVector<int64_t, 4>, int64_t> seen;
  SmallVector<int64_t> strides = computeStrides(shape);
  for (int64_t i = 0; i < std::min(countStatic(shape), kMaxVisited); ++i)
    if (auto [entry, isNew] =
            seen.try_emplace(map.compose(delinearize(i, strides)), i);
        !isNew)
      return describeCollision(delinearize(entry->second, strides),
                               delinearize(i, strides));
  if (countStatic(shape) > kMaxVisited)
    return fail("cannot tell whether the map is injective");
  return llvm::Error::success();
}

static llvm::Error checkForm(AffineMap map, ArrayRef<int64_t> shape) {
  if (map.getNumSymbols() > 0 || map.getNumDims() != shape.size())
    return fail("the map must have {0} dimensions and no symbols",
                shape.size());
  ScratchSymbols indices(map.getContext(), shape.size());
  if (!llvm::all_of(evaluate(map, indices.get()), hasModestNumbers))
    return fail("the map must multiply only by modest constants, and divide "
                "only by positive ones");
  if (countStatic(shape) > kMaxElements)
    return fail("the buffer is too large");
  for (auto [dimension, size] : llvm::enumerate(shape)) {
    auto users = llvm::filter_to_vector(
        map.getResults(), [dimension = dimension](AffineExpr result) {
          return result.isFunctionOfDim(dimension);
        });
    if (ShapedType::isDynamic(size) &&
        (users.size() != 1 || !isa<AffineDimExpr>(users.front())))
      return fail("dimension {0} is dynamic, so the map must pass it through "
                  "unchanged, as one result",
                  dimension);
  }
  return llvm::Error::success();
}

llvm::Expected<IndexMap> IndexMap::get(AffineMap map, ArrayRef<int64_t> shape) {
  TILEIR_CHECK(checkForm(map, shape));
  Checker checker(map, llvm::map_to_vector(shape, [](int64_t size) {
                    return std::max<int64_t>(size, 1);
                  }));
  IndexMap checked(map, shape, {});
  for (auto [position, result] : llvm::enumerate(map.getResults())) {
    int64_t &extent = checked.target.emplace_back();
    if (auto dim = dyn_cast<AffineDimExpr>(result)) {
      extent = shape[dim.getPosition()];
    } else if (result.getKind() == AffineExprKind::Mod) {
      AffineExpr divisor = cast<AffineBinaryOpExpr>(result).getRHS();
      extent = TILEIR_TRY(checker.maximize(divisor));
    } else if (int64_t below = TILEIR_TRY(checker.maximize(-result));
               below > 0) {
      return fail("result {0} of the map goes negative, to {1}", position,
                  -below);
    } else {
      extent = TILEIR_TRY(checker.maximize(result)) + 1;
      for (auto [dimension, size] : llvm::enumerate(shape))
        if (size == 0 && result.isFunctionOfDim(dimension))
          extent = 0;
    }
  }
  if (countStatic(checked.target) > kMaxElements)
    return fail("the transformed buffer is too large");
  ScratchSymbols place(map.getContext(), map.getNumResults());
  if (countStatic(shape) > 0 && !checked.invert(place.get()))
    TILEIR_CHECK(checker.checkInjective());
  return checked;
}

IndexMap IndexMap::getAddresses(layout::MemoryAttr layout) {
  layout::Layout shaped = layout.getShapedLayout();
  auto plain = layout::MemoryAttr::get(layout.getContext(), layout.getShape(),
                                       shaped.withoutSwizzle(), Type());
  return IndexMap(plain.getAffineMap(), layout.getShape(),
                  llvm::cantFail(span(shaped)));
}

IndexMap IndexMap::getDigits(layout::MemoryAttr layout) {
  ArrayRef<int64_t> shape = layout.getShape();
  layout::Layout digits =
      canonicalize(layout.getShapedLayout().withoutSwizzle());
  if (auto grouped = llvm::expectedToOptional(group(digits, shape)))
    digits = grouped->layout;

  MLIRContext *context = layout.getContext();
  AffineExpr rest = getAffineConstantExpr(0, context);
  for (auto [dimension, size] : llvm::enumerate(shape))
    rest = rest * size + getAffineDimExpr(dimension, context);
  SmallVector<std::pair<layout::Iter, AffineExpr>> sorted;
  int64_t unit = countStatic(shape);
  for (const layout::Iter &digit : digits.getShard()) {
    unit /= digit.extent;
    sorted.emplace_back(digit, rest.floorDiv(unit) % digit.extent);
  }
  llvm::sort(sorted, [](const auto &lhs, const auto &rhs) {
    return std::abs(lhs.first.stride) > std::abs(rhs.first.stride);
  });
  SmallVector<AffineExpr> results(llvm::make_second_range(sorted));
  return IndexMap(AffineMap::get(shape.size(), 0, results, context), shape,
                  llvm::map_to_vector(sorted, [](const auto &entry) {
                    return entry.first.extent;
                  }));
}

bool IndexMap::hasHoles() const {
  return countStatic(target) > countStatic(source);
}

SmallVector<IndexExpr> IndexMap::apply(ArrayRef<IndexExpr> indices) const {
  // What the shape makes needless goes first, as `indices` may not show that.
  ScratchSymbols dims(map.getContext(), source.size());
  Prover inside = getProverInside(dims.get(), source);
  return llvm::map_to_vector<2>(
      evaluate(map, dims.get()), [&](const IndexExpr &result) {
        return simplifyDivisions(result, inside).substitute([&](Value dim) {
          return std::optional(
              indices[cast<BlockArgument>(dim).getArgNumber()]);
        });
      });
}

SmallVector<IndexExpr>
IndexMap::getTargetSizes(ArrayRef<IndexExpr> sizes) const {
  SmallVector<IndexExpr> extents;
  for (auto [result, extent] : llvm::enumerate(target))
    extents.push_back(ShapedType::isDynamic(extent) ? sizes[getSourceOf(result)]
                                                    : extent);
  return extents;
}

std::optional<IndexMap::Preimage>
IndexMap::invert(ArrayRef<IndexExpr> place) const {
  SmallVector<IndexExpr> counters, equations;
  SmallVector<std::optional<int64_t>> sizes;
  for (int64_t size : source) {
    counters.push_back(IndexExpr::counter(counters.size()));
    sizes.push_back(ShapedType::isDynamic(size) ? std::nullopt
                                                : std::optional(size));
  }
  for (auto [result, entry] : llvm::zip_equal(apply(counters), place))
    equations.push_back(result - entry);
  std::optional<SmallVector<IndexExpr>> solution =
      solveForCounters(equations, sizes);
  if (!solution)
    return std::nullopt;

  Prover inside = getProverInside(place, target);
  Preimage preimage;
  for (const IndexExpr &index : *solution)
    preimage.indices.push_back(simplifyDivisions(index, inside));
  if (!hasHoles())
    return preimage;
  auto require = [&](const IndexExpr &slack) {
    IndexExpr simple = simplifyDivisions(slack, inside);
    if (!simple.isValid() || !inside.provesAtMost(0, simple))
      preimage.conditions.push_back(simple);
  };
  for (auto [index, size] : llvm::zip(preimage.indices, sizes)) {
    require(index);
    if (size)
      require(IndexExpr(*size - 1) - index);
  }
  for (auto [image, entry] : llvm::zip(apply(preimage.indices), place)) {
    require(image - entry);
    require(entry - image);
  }
  if (!llvm::all_of(preimage.conditions, hasModestNumbers))
    return std::nullopt;
  return preimage;
}
