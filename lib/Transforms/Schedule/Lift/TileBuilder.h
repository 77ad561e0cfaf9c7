//===- TileBuilder.h - Tiles from scalar code -------------------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_SCHEDULE_LIFT_TILEBUILDER_H
#define TILEIR_LIB_TRANSFORMS_SCHEDULE_LIFT_TILEBUILDER_H

#include "LiftPlan.h"

#include "mlir/IR/IRMapping.h"

namespace mlir::tileir::lifting {

/// What a scalar is in all iterations of the loops that become `dims`.
struct Tile {
  Value value;
  Dims dims;
  /// Elements are 0 where one of these fails.
  Conditions cuts = {};
};

class TileBuilder;

/// Builds the body of a `tile.map`, which gains operands as they are needed.
class Element : public ImplicitLocOpBuilder {
public:
  /// For a value of the nest, with the ops that compute it from known tiles.
  Value get(Value value);
  Value get(const IndexExpr &expr);
  Value get(const Tile &tile);
  Value test(const Conditions &conditions);
  /// `value` where all `conditions` hold.
  Value select(const Conditions &conditions, Value value,
               function_ref<Value()> otherwise);
  /// Extends or truncates a float.
  Value convert(Value number, Type type);

private:
  friend class TileBuilder;
  explicit Element(TileBuilder &tiles);
  /// Null unless `value` takes no arithmetic.
  Value lookUp(Value value);

  TileBuilder &tiles;
  Block body;
  SmallVector<Tile, 2> inputs;
  IRMapping known;
};

/// Arithmetic becomes a map only when a tile is needed, so a map holds all the
/// ops back to loads.
class TileBuilder {
public:
  TileBuilder(ImplicitLocOpBuilder &b, const LiftPlan &plan)
      : b(b), plan(plan) {}

  /// A tile of what `compute` gives: with `dims`, or else with those that it
  /// needs, in an order that suits its operands.
  Tile build(const std::optional<Dims> &dims,
             function_ref<Value(Element &)> compute);
  /// `value`, which later maps then take as an operand.
  Tile get(Value value, const Dims &dims);
  Tile convert(const Tile &tile, Type type);
  /// `tile` in the rank and order of `dims`, of extent 1 along those it lacks.
  Value arrange(const Tile &tile, const Dims &dims);
  /// For an expression that does not vary.
  Value getScalar(const IndexExpr &expr);

  /// Elements outside `mask` may be anything.
  Tile load(const Place &place, const Conditions &mask);
  /// For a place that does not vary, and is in bounds unless `isMasked`.
  Value loadScalar(const Place &place, bool isMasked);
  /// `tile` has the dimensions of `place`.
  void store(const Tile &tile, const Place &place, const Conditions &mask);

  /// What the values of the nest have become.
  IRMapping scalars;
  struct Known {
    DenseMap<Value, Tile> values;
    std::vector<std::pair<Place, Tile>> loads;
  } known;

private:
  friend class Element;
  FragType getType(const Dims &dims, Type element) const {
    return FragType::get(plan.getShape(dims), element);
  }
  /// The dimension that `condition` does nothing but end, or null.
  Value getEndedDimension(const IndexExpr &condition) const;
  Window getWindow(const Place &place, const Conditions &ends);
  Value buildMask(const Dims &dims, const Conditions &conditions);
  Tile gather(const Place &place, const Conditions &mask);

  ImplicitLocOpBuilder &b;
  const LiftPlan &plan;
};

} // namespace mlir::tileir::lifting

#endif // TILEIR_LIB_TRANSFORMS_SCHEDULE_LIFT_TILEBUILDER_H
