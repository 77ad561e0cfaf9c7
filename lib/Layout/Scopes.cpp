//===- Scopes.cpp - Chains of thread axes, fusing and cutting -------------===//

#include "Internal.h"

using namespace mlir::tileir;
using namespace mlir::tileir::layout;

/// The distinct scopes of the thread axes, lowest first.
static SmallVector<ScopeRange> getLinks(const Layout &layout) {
  SmallVector<ScopeRange> links;
  auto note = [&](Axis axis) {
    if (axis.isThread() && !llvm::is_contained(links, *axis.getScopes()))
      links.push_back(*axis.getScopes());
  };
  for (ArrayRef<Iter> iters : {layout.getShard(), layout.getReplica()})
    for (const Iter &iter : iters)
      note(iter.axis);
  for (const Place::Coordinate &coordinate : layout.getOffset())
    note(coordinate.axis);
  std::sort(links.begin(), links.end());
  return links;
}

static bool isChain(ArrayRef<ScopeRange> links) {
  for (size_t k = 1; k < links.size(); ++k)
    if (links[k - 1].higher != links[k].lower)
      return false;
  return true;
}

bool layout::isWellFormed(const Layout &layout) {
  return isChain(getLinks(layout));
}

Expected<std::optional<ScopeRange>> layout::getScopes(const Layout &layout) {
  SmallVector<ScopeRange> links = getLinks(layout);
  if (!isChain(links))
    return fail("the thread axes leave a gap between scopes, or overlap");
  if (links.empty())
    return std::nullopt;
  return ScopeRange{links.front().lower, links.back().higher};
}

//===----------------------------------------------------------------------===//
// Fusion
//===----------------------------------------------------------------------===//

static std::array<Axis, 6> getAxesInCta() {
  return {axes::tx,      axes::warpid,  axes::wgid,
          axes::tidInWg, axes::widInWg, axes::laneid};
}

static bool isInCta(Axis axis) {
  return llvm::is_contained(getAxesInCta(), axis);
}

/// Any two scopes up to a cta have an axis between them.
static Axis getAxisBetween(ScopeRange scopes) {
  std::array<Axis, 6> all = getAxesInCta();
  return *llvm::find_if(all,
                        [&](Axis axis) { return axis.getScopes() == scopes; });
}

static int64_t countThreads(Scope scope) {
  return scope == Scope::Thread ? 1 : scope == Scope::Warp ? 32 : 128;
}

std::optional<ScopeRange> layout::getFusedScopes(const Layout &layout) {
  std::optional<ScopeRange> ends;
  for (Axis axis : layout.getAxes()) {
    if (!isInCta(axis))
      continue;
    ScopeRange scopes = *axis.getScopes();
    ScopeRange before = ends.value_or(scopes);
    ends = {std::min(before.lower, scopes.lower),
            std::max(before.higher, scopes.higher)};
  }
  return ends;
}

Expected<Layout> layout::moveThreadsTo(const Layout &layout, Axis target) {
  auto getScale = [&](Axis axis) {
    return countThreads(axis.getScopes()->lower) /
           countThreads(target.getScopes()->lower);
  };
  Parts parts = canonicalize(layout).getParts();
  for (Iter &iter : allIters(parts))
    if (isInCta(iter.axis))
      iter = {iter.extent,
              TILEIR_TRY(multiply(iter.stride, getScale(iter.axis))), target};
  parts.offset = {};
  for (const auto &[axis, value] : layout.getOffset()) {
    if (isInCta(axis))
      parts.offset.add(target, value, getScale(axis));
    else
      parts.offset.add(axis, value);
  }
  return finish(std::move(parts));
}

Expected<Layout> layout::canonicalize(const Layout &layout, Fusion fusion) {
  Layout canonical = canonicalize(layout);
  if (fusion == Fusion::Cuda)
    if (std::optional<ScopeRange> ends = getFusedScopes(canonical))
      return moveThreadsTo(canonical, getAxisBetween(*ends));
  return canonical;
}

//===----------------------------------------------------------------------===//
// Cutting
//===----------------------------------------------------------------------===//

Expected<Layout> layout::cut(const Layout &layout, Axis axis, int64_t radix,
                             Axis high, Axis low) {
  TILEIR_CHECK(requireConstant(layout));
  if (radix < 1)
    return fail("a radix must be positive");
  Layout canonical = canonicalize(layout);
  if (canonical.getSwizzle() && llvm::is_contained({axis, high, low}, axes::m))
    return fail("a swizzled axis cannot be cut");

  int64_t start = layout.getOffset()[axis].getConstant();
  Wide min = llvm::mod(start, radix), max = min;
  auto cutIters = [&](ArrayRef<Iter> iters,
                      llvm::SmallVectorImpl<Iter> &result) -> Error {
    for (Iter iter : iters) {
      auto [extent, stride, _] = iter;
      if (iter.axis != axis || extent == 1) {
        result.push_back(iter);
        continue;
      }
      if (stride % radix == 0) {
        result.push_back({extent, stride / radix, high});
        continue;
      }
      if (Wide(extent - 1) * stride >= radix) {
        if (radix % stride != 0 || extent % (radix / stride) != 0)
          return fail("the iter {0}:{1}@{2} does not divide at {3}", extent,
                      stride, axis.getName(), radix);
        result.push_back({extent / (radix / stride), 1, high});
        extent = radix / stride;
      }
      result.push_back({extent, stride, low});
      (stride < 0 ? min : max) += Wide(extent - 1) * stride;
    }
    return Error::success();
  };

  Parts parts = {.offset = layout.getOffset(), .swizzle = layout.getSwizzle()};
  TILEIR_CHECK(cutIters(canonical.getShard(), parts.shard));
  TILEIR_CHECK(cutIters(canonical.getReplica(), parts.replica));
  if (min < 0 || max >= radix)
    return fail("the coordinate on {0} would carry across a multiple of {1}",
                axis.getName(), radix);
  parts.offset.set(axis, 0);
  parts.offset.add(high, llvm::divideFloorSigned(start, radix));
  parts.offset.add(low, llvm::mod(start, radix));
  return finish(std::move(parts));
}

Expected<Layout> layout::cutAtScope(const Layout &fused, Scope boundary) {
  std::optional<ScopeRange> ends = getFusedScopes(fused);
  if (!ends || boundary <= ends->lower || boundary >= ends->higher)
    return fused;
  return cut(fused, getAxisBetween(*ends),
             countThreads(boundary) / countThreads(ends->lower),
             getAxisBetween({boundary, ends->higher}),
             getAxisBetween({ends->lower, boundary}));
}
