//===- LiftPlan.h - What lifting makes of a nest ----------------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_SCHEDULE_LIFT_LIFTPLAN_H
#define TILEIR_LIB_TRANSFORMS_SCHEDULE_LIFT_LIFTPLAN_H

#include "TileIR/Analysis/Reduction.h"
#include "TileIR/Dialect/Tile/TileOps.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/Support/Error.h"

namespace mlir::tileir::lifting {

/// Dimensions of tiles, in order. Each is named by the variable of the first
/// loop that becomes it.
using Dims = llvm::SmallSetVector<Value, 4>;

/// Expressions that are 0 or more where an op runs.
using Conditions = SmallVector<IndexExpr, 2>;

bool implies(const Conditions &all, const Conditions &some);

/// The elements that a load or a store touches in all lifted iterations.
struct Place {
  bool operator==(const Place &other) const {
    return memref == other.memref && subscripts == other.subscripts;
  }

  Value memref;
  SmallVector<IndexExpr> subscripts;
  /// Whether each of `dims` steps by 1 through dimension `along` of the memref,
  /// and nothing else varies.
  bool isWindow = true;
  Dims dims = {};
  SmallVector<int64_t> along = {};
};

/// Memory that is held in a tile while the nest runs.
struct Variable {
  Place place;
  Dims dims;
  /// If the nest itself allocates the memory; then it is never touched.
  Operation *allocation = nullptr;
  SmallVector<Operation *> accesses = {};
  /// What holds at every access. Elements outside it may hold anything.
  Conditions domain = {};
  /// The element type between iterations of serial loops.
  Type carriedType = {};
};

/// A reduction over lifted loops.
struct Update {
  Reduction reduction;
  Dims kept, reduced;
};

/// The type in which a `tile.dot` accumulates for a sum of `type`.
Type getSumType(Type type);

/// Decides all that can be refused, without changing the code.
class LiftPlan {
public:
  static llvm::Expected<LiftPlan> get(ArrayRef<ForOp> loops);

  /// The dimension that `value` runs along, if it is a lifted loop's variable.
  Value getDimension(Value value) const { return dimensions.lookup(value); }
  /// A loop of one iteration is lifted, but becomes no dimension.
  bool isLifted(ForOp loop) const {
    return dimensions.contains(loop.getInductionVar());
  }
  /// Padded to a power of two.
  int64_t getSize(Value dimension) const;
  SmallVector<int64_t> getShape(const Dims &dims) const;
  /// Whether elements that guards turn down must be kept out of loads.
  bool isCutInLoads(Value dimension) const;
  /// `dims` in the order in which their loops are listed.
  Dims sort(const Dims &dims) const;

  /// Whether `value` becomes a tile, and not a scalar.
  bool varies(Value value) const { return varying.contains(value); }
  bool varies(const IndexExpr &expr) const;
  Dims getDims(Value value) const { return varying.lookup(value); }
  Dims getDims(const IndexExpr &expr) const;

  /// `expr`, with dimensions in place of the variables of lifted loops.
  IndexExpr inDimensions(const IndexExpr &expr) const;
  Place getPlace(Operation *access) const;
  /// The conditions around `op` that hold for only some elements.
  Conditions getMask(Operation *op) const;
  /// Those of `conditions` that use any of `dims`, and the others.
  std::pair<Conditions, Conditions> partition(const Conditions &conditions,
                                              const Dims &dims) const;
  /// Whether nothing in the nest may write to `memref`.
  bool isConstant(Value memref) const;

  ArrayRef<Variable> getVariables() const { return variables; }
  const Variable *getVariable(Operation *access) const;
  const Update *getUpdate(Operation *store) const;
  /// Whether `term` is a matrix product.
  bool isDot(const Update &update, const Reduction::Term &term) const;

private:
  explicit LiftPlan(ForOp root) : root(root) {}
  llvm::Error addLoops(ArrayRef<ForOp> loops);
  llvm::Error findVariables();
  bool isSteady(const IndexExpr &expr, const Dims &dims) const;
  /// The lifted loops around `op`.
  Dims getActive(Operation *op) const;
  /// Those of guards and of padding, whether they vary or not.
  Conditions getConditions(Operation *op) const;
  llvm::Error visit(Operation *op);
  llvm::Error visitStore(memref::StoreOp store);
  llvm::Error checkSize(Operation *op, const Dims &dims) const;

  ForOp root;
  DenseMap<Value, Value> dimensions;
  llvm::MapVector<Value, int64_t> extents;
  DenseSet<Value> reducing;
  DenseMap<Value, Dims> varying;
  SmallVector<Value> written;
  std::vector<Variable> variables;
  DenseMap<Operation *, size_t> variableOf;
  llvm::MapVector<Operation *, Update, DenseMap<Operation *, unsigned>,
                  std::vector<std::pair<Operation *, Update>>>
      updates;
};

} // namespace mlir::tileir::lifting

#endif // TILEIR_LIB_TRANSFORMS_SCHEDULE_LIFT_LIFTPLAN_H
