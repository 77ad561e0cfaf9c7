//===- Lockstep.h - Running iterations in step ------------------*- C++ -*-===//
//
// The body of a lockstep loop is written out for a list of instances: one for
// each iteration of the interleaved loops around an op. Inside a vector loop an
// instance stands for all lanes, and a value is a vector where they differ.
// Serial loops stay loops, shared by all instances.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_LIB_TRANSFORMS_EXPAND_LOCKSTEP_H
#define TILEIR_LIB_TRANSFORMS_EXPAND_LOCKSTEP_H

#include "TileIR/Analysis/Reduction.h"
#include "TileIR/Dialect/Tile/TileOps.h"

#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "llvm/ADT/SmallBitVector.h"

namespace mlir::tileir {

/// Whether a condition that is not a guard lies between `op` and `root`.
bool isUnderBranch(Operation *op, ForOp root);

/// Under which an op runs. A null part always holds.
struct Activity {
  Value scalar, mask;
  explicit operator bool() const { return scalar || mask; }
};

/// One copy of the code, and what the original values have become in it.
class Instance {
public:
  Instance(ImplicitLocOpBuilder &builder, ForOp root)
      : builder(&builder), root(root) {}

  void map(Value original, Value replacement) {
    values[original] = replacement;
  }
  /// Fixes the variable of an interleaved or unrolled loop.
  void setPosition(ForOp loop, int64_t position) {
    positions[loop.getInductionVar()] = position;
  }
  int64_t getPosition(ForOp loop) const {
    return positions.lookup(loop.getInductionVar());
  }
  void enterVectorLoop(ForOp loop);
  /// Restricts the instance to where an i1, or a vector of them, is true.
  void addCondition(Value condition) { conditions.push_back(condition); }

  /// Null outside vector loops.
  Value getLane() const { return lane; }
  int64_t getNumLanes() const { return numLanes; }
  VectorType getVectorType(Type elementType) const {
    return VectorType::get(numLanes, elementType);
  }
  unsigned getNumConditions() const { return conditions.size(); }

  /// Affine maps and sizes have no vector form. They are not copied where they
  /// stand, but built where they are used.
  static bool isDeferred(Value value);

  Value get(Value original) const;
  Value getVector(Value original) const { return broadcast(get(original)); }
  Value broadcast(Value value) const;

  /// In terms of new values, some of which may be vectors, and of the lane.
  IndexExpr translate(const IndexExpr &original) const;
  bool differsByLane(const IndexExpr &translated) const;
  /// How much `translated` grows from one lane to the next, if by a constant.
  std::optional<int64_t> getLaneStride(const IndexExpr &translated) const;
  /// The scalar that `translated` is in one lane.
  Value getInLane(const IndexExpr &translated, OpFoldResult position) const;
  /// Whether `translated` is 0 or more: an i1, or a vector of them.
  Value testNonNegative(const IndexExpr &translated) const;

  /// The conditions from number `first` on.
  Activity getActivity(unsigned first = 0) const;
  /// Whether each lane is active, and whether any is.
  Value getMask(Activity activity) const;
  Value getAny(Activity activity) const;

private:
  Value materialize(const IndexExpr &translated) const;
  Value getLaneMultiples(Type type, int64_t factor) const;

  ImplicitLocOpBuilder *builder;
  ForOp root;
  DenseMap<Value, Value> values;
  DenseMap<Value, int64_t> positions;
  SmallVector<Value> conditions;
  Value lane;
  int64_t numLanes = 1;
};

/// Writes out the allocations, loads and stores of a lockstep loop.
class LockstepMemory {
public:
  LockstepMemory(ImplicitLocOpBuilder &builder, ForOp root)
      : builder(builder), root(root) {}

  void allocate(Operation *allocation, Instance &instance);
  void load(memref::LoadOp load, Instance &instance);
  void store(memref::StoreOp store, Instance &instance);

  /// The extent to run the serial `loop` for: 0 if it would load from an empty
  /// buffer, which only idle instances can come to.
  Value skipIfEmpty(ForOp loop, Value extent, const Instance &instance);

  /// Call this at each end of a new region.
  void forgetLoads() { loaded.clear(); }

private:
  struct Address {
    Value memref;
    SmallVector<IndexExpr> subscripts;
    /// The first of the instance's conditions that an access has to obey. Those
    /// around a buffer of its own don't count: where they fail it is not used.
    unsigned firstCondition = 0;

    bool operator==(const Address &) const = default;
  };
  Address getAddress(Operation *access, const Instance &instance) const;
  SmallVector<Value> getIndices(const Address &address,
                                const Instance &instance,
                                OpFoldResult lane = {}) const;
  bool differsByLane(const Address &address, const Instance &instance) const;
  /// The address as one in a row, if lanes are `stride` elements apart there.
  std::optional<Address> getInRow(const Address &address,
                                  const Instance &instance,
                                  int64_t stride = 1) const;
  /// The dimensions in which `access` may be out of bounds where its guards
  /// fail. Nothing if it may not be tried there at all.
  std::optional<llvm::SmallBitVector>
  getUnsafeDimensions(Operation *access) const;
  bool isAlwaysInBounds(Operation *access) const;
  /// 0 or more if the unsafe dimensions of `load` have elements.
  IndexExpr getRoom(memref::LoadOp load) const;

  Value loadScalar(memref::LoadOp load, Address address,
                   const Instance &instance, Activity activity);
  Value loadVector(const Address &address, const Instance &instance,
                   Activity activity);
  Value loadStrided(const Address &address, const Instance &instance);
  bool loadTransposed(memref::LoadOp load, const Address &address,
                      const Instance &instance);
  void storeScalar(Value value, const Address &address,
                   const Instance &instance, Activity activity);
  void storeVector(memref::StoreOp store, const Address &address,
                   const Instance &instance, Activity activity);
  std::optional<Reduction> getLaneReduction(Operation *access,
                                            const Address &address,
                                            const Instance &instance) const;

  ImplicitLocOpBuilder &builder;
  ForOp root;
  /// For each buffer that an instance has to itself, `firstCondition`.
  DenseMap<Value, unsigned> privateBuffers;
  mutable DenseMap<Operation *, std::optional<llvm::SmallBitVector>> unsafe;
  /// The loads whose buffers are known to have elements.
  DenseSet<Operation *> nonEmpty;
  /// Instances share what they load alike, until a store may change it.
  SmallVector<std::pair<Address, Value>, 0> loaded;
  /// The old value of each reduction over lanes that is under way.
  DenseMap<std::pair<Operation *, const Instance *>, Value> totals;
};

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_EXPAND_LOCKSTEP_H
