//===- Named.cpp - Layouts that hardware prescribes -----------------------===//

#include "Internal.h"
#include "TileIR/Layout/Hardware.h"

#include "llvm/ADT/StringSwitch.h"
using namespace mlir::tileir;
using namespace mlir::tileir::layout;

Expected<int64_t> layout::getElementBits(StringRef type) {
  int64_t bits = llvm::StringSwitch<int64_t>(type)
                     .Cases({"i4", "f4E2M1FN"}, 4)
                     .Cases({"i8", "ui8", "f8E4M3FN", "f8E5M2"}, 8)
                     .Cases({"i16", "f16", "bf16"}, 16)
                     .Cases({"i32", "f32", "tf32"}, 32)
                     .Cases({"i64", "f64"}, 64)
                     .Default(0);
  if (bits == 0)
    return fail("unknown element type '{0}'", type);
  return bits;
}

Error layout::checkElementBits(int64_t bits) {
  if (bits < 1 || bits > kMaxVectorBits || !llvm::isPowerOf2_64(bits))
    return fail("an element's width must be a power of two up to {0} bits",
                kMaxVectorBits);
  return Error::success();
}

Expected<Layout> layout::mmaSharedLayout(int64_t elementBits, SwizzleMode mode,
                                         Shape shape) {
  TILEIR_CHECK(checkElementBits(elementBits));
  int64_t count = TILEIR_TRY(countElements(shape));
  int64_t columns = shape.back();
  int64_t rows = shape.size() > 1 ? shape[shape.size() - 2] : 1;
  // A swizzle permutes units of 16 bytes, in groups of eight rows.
  int64_t unit = 128 / elementBits;
  auto suits = [&](int64_t bits) {
    return rows % 8 == 0 && columns % (unit << bits) == 0;
  };

  int64_t bits = static_cast<int64_t>(mode);
  if (mode == SwizzleMode::Auto)
    for (bits = 3; bits > 0 && !suits(bits);)
      --bits;
  int64_t width = unit << bits;
  if (bits > 0 && !suits(bits))
    return fail("this swizzle needs a multiple of 8 rows and of {0} columns",
                width);
  if (columns % width != 0)
    return finish({{{count, 1}}});
  return finish({.shard = {{count / (rows * columns), rows * columns},
                           {rows, width},
                           {columns / width, rows * width},
                           {width, 1}},
                 .swizzle = Swizzle{llvm::Log2_64(unit), bits, 3}});
}

Expected<Integers> layout::poolOffsets(ArrayRef<PoolBuffer> buffers) {
  // The hardware swizzles absolute addresses, with at most this period.
  constexpr int64_t alignment = 1024;
  Integers offsets;
  int64_t end = 0;
  for (const PoolBuffer &buffer : buffers) {
    TILEIR_CHECK(checkElementBits(buffer.elementBits));
    Wide bits =
        Wide(TILEIR_TRY(countElements(buffer.shape))) * buffer.elementBits;
    Wide start = roundUp(end, alignment);
    end = TILEIR_TRY(narrow(start + roundUp(bits, 8) / 8));
    offsets.push_back(start);
  }
  offsets.push_back(end);
  return offsets;
}

Expected<Layout> layout::warpgroupLocalLayout(int64_t columns, int64_t rows) {
  if (rows > 128)
    return fail("a warpgroup has 128 threads, too few for {0} rows", rows);
  return Layout::get({{{rows, 1, axes::tidInWg}, {columns, 1}}});
}

Expected<Layout> layout::trainiumLayout(StringRef letters, Shape shape) {
  constexpr int64_t partitions = 128;
  TILEIR_CHECK(countElements(shape).takeError());
  if (letters.size() != shape.size() || !letters.ltrim("PF").empty())
    return fail("expected a letter, P or F, for each of {0} dimensions",
                shape.size());

  Parts parts;
  int64_t onPartitions = 1, onFree = 1;
  for (auto [letter, size] : llvm::reverse(llvm::zip(letters, shape))) {
    int64_t &stride = letter == 'P' ? onPartitions : onFree;
    parts.shard.insert(
        parts.shard.begin(),
        {size, stride, letter == 'P' ? axes::partition : axes::freeOffset});
    stride *= size;
  }
  if (onPartitions > partitions) {
    if (letters.count('P') != 1 || onPartitions % partitions != 0)
      return fail("the P sizes must multiply to at most {0}, or be a lone "
                  "multiple of it",
                  partitions);
    Iter *folded = parts.shard.begin() + letters.find('P');
    folded->extent = partitions;
    parts.shard.insert(folded,
                       {onPartitions / partitions, onFree, axes::freeOffset});
  }
  return Layout::get(std::move(parts));
}

Expected<Layout> layout::toPsum(const Layout &layout) {
  return cut(layout, axes::freeOffset, 512, axes::bank, axes::freeOffset);
}

Expected<Layout> layout::fragment(StringRef name,
                                  std::optional<int64_t> count) {
  // A warp is eight groups of four lanes, and a register holds two elements.
  const Iter group = {8, 4, axes::laneid};
  const Iter lane = {4, 1, axes::laneid};
  const Iter pair = {2, 1};
  int64_t n = count.value_or(0);

  auto mma = [&](Iters shard) -> Expected<Layout> {
    if (count)
      return fail("{0} takes no count", name);
    return finish({std::move(shard)});
  };
  auto ldmatrix = [&](Iters shard) -> Expected<Layout> {
    if (n != 1 && n != 2 && n != 4)
      return fail("{0} needs a count of 1, 2 or 4", name);
    return finish({std::move(shard)});
  };

  if (name == "mma_m16n8k16_a")
    return mma({{2, 2}, group, {2, 4}, lane, pair});
  if (name == "mma_m16n8k16_b")
    return mma({{2, 2}, lane, pair, group});
  if (name == "mma_m16n8k16_c")
    return mma({{2, 2}, group, lane, pair});
  if (name == "ldmatrix")
    return ldmatrix({{n, 2}, group, lane, pair});
  if (name == "ldmatrix_trans")
    return ldmatrix({{n, 2}, lane, pair, group});
  if (name == "ldmatrix_rows")
    return ldmatrix({{n, 8, axes::laneid}, {8, 1, axes::laneid}, {8, 1}});
  if (name != "wgmma_acc")
    return fail("unknown fragment '{0}'", name);
  if (n < 8 || n > 256 || n % 8 != 0)
    return fail("wgmma_acc needs a multiple of 8 up to 256");
  return finish(
      {{{4, 1, axes::widInWg}, {2, 2}, group, {n / 8, 4}, lane, pair}});
}
