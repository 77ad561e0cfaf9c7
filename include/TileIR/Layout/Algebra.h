//===- Algebra.h - Operations on layouts ------------------------*- C++ -*-===//
//
// Unless it is said to work on the iters as written, an operation takes the
// canonical form of its operands and gives a canonical result. A swizzle stays
// outside. Time depends on the number of iters alone, except where a comment
// says that elements are visited.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_LAYOUT_ALGEBRA_H
#define TILEIR_LAYOUT_ALGEBRA_H

#include "TileIR/Layout/Layout.h"

namespace mlir::tileir::layout {

//===----------------------------------------------------------------------===//
// Grouping and permuting, on the iters as written
//===----------------------------------------------------------------------===//

/// A layout in which dimension d owns the iters [seps[d], seps[d + 1]).
struct Grouped {
  Layout layout;
  Integers seps;
};

/// Splits iters so that each dimension owns a run of them.
llvm::Expected<Grouped> group(const Layout &layout, Shape shape);

/// Makes old iter `permutation[k]` the new iter k.
llvm::Expected<Layout> permuteIters(const Layout &layout,
                                    llvm::ArrayRef<int64_t> permutation);

/// Likewise for whole runs of iters.
llvm::Expected<Layout> permuteGroups(const Layout &layout,
                                     llvm::ArrayRef<int64_t> seps,
                                     llvm::ArrayRef<int64_t> permutation);

/// An element's digits over the grouped iters, or over the layout's own if it
/// does not group.
llvm::Expected<llvm::SmallVector<Expr>>
getDigits(const Layout &layout, llvm::ArrayRef<Expr> coordinates, Shape shape);

/// What one thread holds: the layout without its thread axes.
llvm::Expected<Layout> storage(const Layout &layout);

//===----------------------------------------------------------------------===//
// Tiling and direct sums
//===----------------------------------------------------------------------===//

/// Puts element (l0, r0, l1, r1, ...) at `left(l) + right(r)`.
llvm::Expected<Layout> directSum(const Layout &right, const Layout &left,
                                 Shape leftShape, Shape rightShape);

/// Arranges copies of `inner` as `outer` says: the direct sum, once `outer` is
/// scaled on each axis by the width of `inner` there.
llvm::Expected<Layout> tile(const Layout &inner, const Layout &outer,
                            Shape outerShape, Shape innerShape);

/// Repeats `layout`, row-major, until it has `toShape`.
llvm::Expected<Layout> tileTo(const Layout &layout, Shape toShape, Shape shape);

/// Given `tiled` and one operand of `tile`, the other one, if there is one.
MaybeLayout findOuter(const Layout &inner, const Layout &tiled,
                      Shape tiledShape, Shape innerShape,
                      Fusion fusion = Fusion::None);
MaybeLayout findInner(const Layout &outer, const Layout &tiled,
                      Shape tiledShape, Shape outerShape,
                      Fusion fusion = Fusion::None);

/// Likewise for `directSum`. `interleaved` is the shape (l0, r0, l1, r1, ...).
MaybeLayout findLeft(const Layout &right, const Layout &sum, Shape interleaved,
                     Shape rightShape);
MaybeLayout findRight(const Layout &left, const Layout &sum, Shape interleaved,
                      Shape leftShape);

//===----------------------------------------------------------------------===//
// Slicing and packing
//===----------------------------------------------------------------------===//

/// Half-open. The ends may depend on run-time values, but not their distance.
struct Interval {
  Expr begin;
  Expr end;
};

/// The layout of a box, if it has one. Its start goes into the offset, inside
/// any swizzle. The caller promises that a run-time box is inside the shape.
/// Visits the elements of a constant interval that crosses a carry unaligned.
MaybeLayout slice(const Layout &layout, Shape shape,
                  llvm::ArrayRef<Interval> box);

/// Makes each element `count` consecutive ones.
llvm::Expected<Layout> unpack(const Layout &layout, int64_t count);

/// Makes each `count` consecutive elements one.
llvm::Expected<Layout> pack(const Layout &layout, int64_t count);

//===----------------------------------------------------------------------===//
// Layouts as functions
//===----------------------------------------------------------------------===//

/// The map from places, row-major over `order`, to the index held there, if
/// `layout` fills its box and that map is a layout. Visits all places.
MaybeLayout inverse(const Layout &layout, llvm::ArrayRef<Axis> order = axes::m);

/// The map `i -> outer(inner(i))`, if it is a layout. Visits inner's elements.
MaybeLayout composition(const Layout &outer, const Layout &inner);

/// The layout C for which `layout(i) + C(j)` reaches each of [0, total) once.
MaybeLayout complement(const Layout &layout, int64_t total);

} // namespace mlir::tileir::layout

#endif // TILEIR_LAYOUT_ALGEBRA_H
