//===- Tiles.h - What the tile ops share ------------------------*- C++ -*-===//

#ifndef TILEIR_DIALECT_TILE_TILES_H
#define TILEIR_DIALECT_TILE_TILES_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "mlir/IR/OpDefinition.h"

namespace mlir::OpTrait {
/// Marks the ops that work on whole tiles.
template <typename ConcreteType>
class WholeTile : public TraitBase<ConcreteType, WholeTile> {};
} // namespace mlir::OpTrait

namespace mlir::tileir {

inline bool isTileOp(Operation *op) {
  return op->hasTrait<OpTrait::WholeTile>();
}

/// Whether `root` is or holds a tile op.
bool holdsTileOps(Operation *root);

bool isTile(Value value);

/// The shape and the element type of a tile or of a memref.
ArrayRef<int64_t> getShapeOf(Value value);
Type getElementTypeOf(Value value);

/// The part of a memref that a `tile.load`, `store`, `atomic_add` or `copy`
/// touches.
struct Window {
  /// Nothing for any other op.
  static std::optional<Window> of(Operation *op);
  /// All of `buffer`, whose shape is static.
  static Window getWhole(ImplicitLocOpBuilder &builder, Value buffer);

  MemRefType getType() const { return cast<MemRefType>(memref.getType()); }

  Value memref;
  /// One for each dimension of the memref.
  SmallVector<Value> starts;
  /// One for each dimension of the tile; `ends` may be empty instead.
  SmallVector<int64_t> shape, along;
  SmallVector<Value> ends = {};
  Value mask = {};
};

/// Values that control flow hands on: each of `values` is one of `sources`.
struct Relay {
  SmallVector<OpOperand *, 2> sources;
  SmallVector<Value, 2> values;
};

/// The relays of the tiles among the results of `op`, which is a `tile.for`, an
/// `scf.for` or an `scf.if`. Empty for any other op.
SmallVector<Relay> getTileRelays(Operation *op);

/// Rounds an f32 to the nearest tf32, away from zero at a tie.
Value roundToTf32(ImplicitLocOpBuilder &builder, Value number);

/// Builds `sum + lhs * rhs` as `tile.dot` means it, for one element of each.
Value addProduct(ImplicitLocOpBuilder &builder, Value sum, Value lhs,
                 Value rhs);

} // namespace mlir::tileir

#endif // TILEIR_DIALECT_TILE_TILES_H
