//===- Reductions.cpp - Reductions over tiles -----------------------------===//

#include "Reductions.h"

using namespace mlir;
using namespace mlir::tileir;
using namespace mlir::tileir::lifting;
using Term = Reduction::Term;

static Value negate(ImplicitLocOpBuilder &b, Value number) {
  if (isa<FloatType>(number.getType()))
    return arith::NegFOp::create(b, number);
  Value zero = arith::ConstantOp::create(b, b.getZeroAttr(number.getType()));
  return arith::SubIOp::create(b, zero, number);
}

static Tile buildFactor(TileBuilder &tiles, Value factor, bool isNegated,
                        const Conditions &mask) {
  Tile loaded = tiles.known.values.lookup(factor);
  if (loaded.value && !isNegated && implies(loaded.cuts, mask))
    return tiles.convert(loaded, factor.getType());
  return tiles.build(std::nullopt, [&](Element &e) {
    Value element = isNegated ? negate(e, e.get(factor)) : e.get(factor);
    return e.select(mask, element, [&] {
      return arith::ConstantOp::create(e, e.getZeroAttr(factor.getType()));
    });
  });
}

static Tile buildDot(ImplicitLocOpBuilder &b, TileBuilder &tiles,
                     const Tile &total, const Term &term,
                     const Conditions &mask, bool tf32) {
  auto [first, second] = term.getNarrowFactors();
  Tile sum = tiles.convert(total, getSumType(term.value.getType()));
  Tile lhs = buildFactor(tiles, first, term.isNegated, mask);
  Tile rhs = buildFactor(tiles, second, /*isNegated=*/false, mask);
  Value row = sum.dims[0], column = sum.dims[1];
  if (!lhs.dims.contains(row))
    std::swap(lhs, rhs);
  bool isRounded =
      tf32 && first.getType().isF32() && getElementTypeOf(sum.value).isF32();
  return {DotOp::create(b, lhs.value, rhs.value, sum.value, lhs.dims[0] != row,
                        rhs.dims[1] != column, isRounded),
          sum.dims};
}

/// The combination of `term` over the reduced dimensions.
static Tile buildReduce(ImplicitLocOpBuilder &b, TileBuilder &tiles,
                        const LiftPlan &plan, const Update &update,
                        const Term &term, const Conditions &mask) {
  Tile all = tiles.build(std::nullopt, [&](Element &e) {
    Value element = e.get(term.value);
    if (term.factor)
      element = vector::makeArithReduction(
          e, e.getLoc(), vector::CombiningKind::MUL, element,
          e.get(term.factor), update.reduction.getFlags());
    return e.select(mask, term.isNegated ? negate(e, element) : element, [&] {
      return arith::ConstantOp::create(e, update.reduction.getIdentity());
    });
  });
  // A term counts once for each iteration, even if it is the same in all.
  Dims dims = all.dims;
  dims.insert_range(update.reduced);
  if (dims != all.dims)
    all = tiles.build(dims, [&](Element &e) { return e.get(all); });

  Dims kept = llvm::set_difference(dims, update.reduced);
  SmallVector<int64_t> shape = llvm::map_to_vector(dims, [&](Value dimension) {
    return kept.contains(dimension) ? plan.getSize(dimension) : 1;
  });
  Value part = ReduceOp::create(b, FragType::get(shape, term.value.getType()),
                                update.reduction.kind, all.value);
  return {b.createOrFold<ShapeCastOp>(part, plan.getShape(kept)), kept};
}

Tile lifting::buildUpdate(ImplicitLocOpBuilder &b, TileBuilder &tiles,
                          const LiftPlan &plan, const Update &update,
                          const Conditions &mask, bool tf32) {
  const Reduction &reduction = update.reduction;
  Value old = reduction.load->getResult(0);
  Tile total = plan.varies(old) ? tiles.known.values.at(old)
                                : tiles.get(old, update.kept);
  for (const Term &term : reduction.getTerms()) {
    if (plan.isDot(update, term)) {
      total = buildDot(b, tiles, total, term, mask, tf32);
      continue;
    }
    Tile part = buildReduce(b, tiles, plan, update, term, mask);
    total = tiles.build(update.kept, [&](Element &e) {
      Value sofar = e.convert(e.get(total), old.getType());
      return vector::makeArithReduction(e, e.getLoc(), reduction.kind, sofar,
                                        e.get(part), reduction.getFlags());
    });
  }
  return total;
}
