//===- Functions.cpp - Inverse, composition and complement ----------------===//

#include "Enumerate.h"
#include "TileIR/Layout/Algebra.h"

using namespace mlir::tileir;
using namespace mlir::tileir::layout;

MaybeLayout layout::inverse(const Layout &layout, ArrayRef<Axis> order) {
  for (Axis axis : order)
    if (llvm::count(order, axis) > 1)
      return fail("the axis {0} is listed twice", axis.getName());
  for (Axis axis : getMovingAxes(layout))
    if (!llvm::is_contained(order, axis))
      return fail("the layout moves on {0}, which is not among the axes",
                  axis.getName());
  std::optional<FilledBox> box = TILEIR_TRY(fillBox(layout, order));
  if (!box)
    return std::nullopt;
  std::optional<Parts> parts = TILEIR_TRY(fit(axes::m, box->holders));
  if (!parts)
    return std::nullopt;
  return finish(std::move(*parts));
}

/// The canonical form of a layout that is just a list of numbers.
static Expected<Layout> asIndices(const Layout &layout) {
  Layout canonical = canonicalize(layout);
  if (!canonical.isPlain() || canonical.getSwizzle())
    return fail("expected a layout on m alone, with no replica or swizzle");
  return canonical;
}

MaybeLayout layout::composition(const Layout &outer, const Layout &inner) {
  TILEIR_CHECK(requireConstant(outer));
  Layout indices = TILEIR_TRY(asIndices(inner));
  auto [min, max] = TILEIR_TRY(getBounds(indices));
  TILEIR_CHECK(requireInRange(min, outer.getSize()));
  TILEIR_CHECK(requireInRange(max, outer.getSize()));

  Layout canonical = canonicalize(outer);
  Column column = TILEIR_TRY(Column::get(indices, axes::m));
  std::optional<Parts> parts = TILEIR_TRY(
      fitSamples(canonical.getShard(), canonical.getOffset(), indices.getSize(),
                 [&](int64_t index) { return column.getBase(index); }));
  if (!parts)
    return std::nullopt;
  parts->replica = canonical.getParts().replica;
  parts->swizzle = canonical.getSwizzle();
  return finish(std::move(*parts));
}

MaybeLayout layout::complement(const Layout &layout, int64_t total) {
  Iters iters(TILEIR_TRY(asIndices(layout)).getShard());
  if (!layout.getOffset().isZero())
    return fail("a layout with an offset has no complement");
  if (total < 1)
    return fail("the total must be positive, and {0} is not", total);
  llvm::erase_if(iters, [](const Iter &iter) {
    return iter.stride == 0 || iter.extent == 1;
  });
  llvm::sort(iters,
             [](const Iter &a, const Iter &b) { return a.stride < b.stride; });
  iters.push_back({1, total});

  Parts gaps;
  Wide covered = 1;
  for (const Iter &iter : iters) {
    if (iter.stride < 0 || iter.stride % covered != 0)
      return std::nullopt;
    gaps.shard.insert(gaps.shard.begin(),
                      {int64_t(iter.stride / covered), int64_t(covered)});
    covered = Wide(iter.extent) * iter.stride;
  }
  return finish(std::move(gaps));
}
