//===- Exchange.cpp - CuTe's and Triton's layouts -------------------------===//

#include "TileIR/Layout/Exchange.h"

#include "Enumerate.h"
#include "Scanner.h"

using namespace mlir::tileir;
using namespace mlir::tileir::layout;

namespace {
/// One side of a CuTe layout: a nested tuple of integers.
struct Tuple {
  Integers leaves;
  /// The brackets, with a dot for each leaf.
  std::string profile;
  /// The number of leaves at the end of each top-level mode.
  Integers modeEnds;
};
} // namespace

static Expected<int64_t> readCuteInteger(Scanner &scanner) {
  scanner.accept("_");
  return scanner.readInteger();
}

static Error readTuple(Scanner &scanner, Tuple &tuple, bool isTop = true) {
  if (!scanner.accept("(")) {
    tuple.leaves.push_back(TILEIR_TRY(readCuteInteger(scanner)));
    tuple.profile += '.';
    return Error::success();
  }
  if (scanner.peek() == ')')
    return scanner.failHere("a tuple must not be empty");
  tuple.profile += '(';
  TILEIR_CHECK(scanner.readList(")", [&]() -> Error {
    TILEIR_CHECK(readTuple(scanner, tuple, /*isTop=*/false));
    if (isTop)
      tuple.modeEnds.push_back(tuple.leaves.size());
    return Error::success();
  }));
  tuple.profile += ')';
  return Error::success();
}

/// Reads `Sw<B,M,S> o offset o`, if it is there.
static Error readSwizzlePrefix(Scanner &scanner, Parts &parts) {
  if (!scanner.accept("Sw<") && !scanner.accept("S<"))
    return Error::success();
  Integers fields;
  for (StringRef after : {",", ",", ">"}) {
    fields.push_back(TILEIR_TRY(readCuteInteger(scanner)));
    TILEIR_CHECK(scanner.expect(after));
  }
  parts.swizzle = {fields[1], fields[0], int64_t(magnitude(fields[2])),
                   /*outer=*/fields[2] < 0};
  TILEIR_CHECK(scanner.expect("o"));
  parts.offset = Place(TILEIR_TRY(readCuteInteger(scanner)));
  return scanner.expect("o");
}

Expected<Layout> layout::fromCute(StringRef text, CuteIndexing indexing) {
  Scanner scanner(text);
  Parts parts;
  Tuple shape, strides;
  Error error = [&]() -> Error {
    TILEIR_CHECK(readSwizzlePrefix(scanner, parts));
    TILEIR_CHECK(readTuple(scanner, shape));
    TILEIR_CHECK(scanner.expect(":"));
    TILEIR_CHECK(readTuple(scanner, strides));
    return scanner.expectEnd();
  }();
  if (error)
    return fail("in the CuTe layout, {0}", toString(std::move(error)));
  if (shape.profile != strides.profile)
    return fail("the CuTe layout's shape and strides nest differently");

  for (auto [extent, stride] : llvm::zip(shape.leaves, strides.leaves))
    parts.shard.push_back({extent, stride});
  if (indexing == CuteIndexing::Flat)
    shape.modeEnds = {std::ssize(shape.leaves)};
  int64_t begin = 0;
  for (int64_t end : shape.modeEnds)
    std::reverse(parts.shard.begin() + std::exchange(begin, end),
                 parts.shard.begin() + end);
  return Layout::get(std::move(parts));
}

Expected<std::string> layout::toCute(const Layout &layout, Shape shape) {
  Layout canonical = TILEIR_TRY(canonicalWithShape(layout, shape));
  TILEIR_CHECK(requireConstant(canonical));
  if (!canonical.isPlain())
    return fail("a CuTe layout has only the axis m, and no replica");
  Runs runs = TILEIR_TRY(groupShard(canonical.getShard(), shape));

  std::string text;
  llvm::raw_string_ostream os(text);
  if (const std::optional<Swizzle> &swizzle = canonical.getSwizzle())
    os << llvm::formatv("Sw<{0},{1},{2}> o {3} o ", swizzle->bits,
                        swizzle->base,
                        swizzle->outer ? -swizzle->shift : swizzle->shift,
                        canonical.getOffset()[axes::m].getConstant());
  else if (!canonical.getOffset().isZero())
    return fail("a CuTe layout has an offset only under a swizzle");

  auto printSide = [&](auto getLeaf) {
    os << '(';
    auto printMode = [&](size_t dimension) {
      ArrayRef<Iter> run = runs[dimension];
      os << (run.size() > 1 ? "(" : "");
      llvm::interleave(llvm::map_range(llvm::reverse(run), getLeaf), os, ",");
      os << (run.size() > 1 ? ")" : "");
    };
    llvm::interleave(llvm::seq(shape.size()), os, printMode, ",");
    os << ')';
  };
  printSide([](const Iter &iter) { return iter.extent; });
  os << ':';
  printSide([](const Iter &iter) { return iter.extent > 1 ? iter.stride : 0; });
  return text;
}

Expected<std::optional<std::vector<LinearBases>>>
layout::toLinear(const Layout &layout, Shape shape) {
  Layout canonical = TILEIR_TRY(canonicalWithShape(layout, shape));
  if (!llvm::isPowerOf2_64(canonical.getSize()))
    return std::nullopt;
  SmallVector<Axis> order = getMovingAxes(canonical);
  std::optional<FilledBox> box = TILEIR_TRY(fillBox(canonical, order));
  if (!box || !llvm::isPowerOf2_64(box->holders.size()))
    return std::nullopt;

  // Sides are powers of two, so XOR acts alike on coordinates and on indices.
  const std::vector<int64_t> &holders = box->holders;
  for (size_t position = 0; position < holders.size(); ++position) {
    size_t lowestBit = position & -position;
    if (holders[position] !=
        (holders[lowestBit] ^ holders[position ^ lowestBit]))
      return std::nullopt;
  }

  std::vector<LinearBases> result;
  int64_t weight = holders.size();
  for (auto [axis, side] : llvm::zip(order, box->sides)) {
    weight /= side;
    result.push_back({axis});
    for (int64_t bit = 1; bit < side; bit *= 2) {
      Integers &basis = result.back().bases.emplace_back();
      for (const Expr &digit : delinearize(holders[bit * weight], shape))
        basis.push_back(digit.getConstant());
    }
  }
  return result;
}
