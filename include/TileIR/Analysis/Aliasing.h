//===- Aliasing.h - Which memrefs may overlap -------------------*- C++ -*-===//

#ifndef TILEIR_ANALYSIS_ALIASING_H
#define TILEIR_ANALYSIS_ALIASING_H

#include "mlir/IR/Value.h"

namespace mlir::tileir {

/// What `memref` is a view or cast of: an argument, a global, an allocation, or
/// a value whose origin is not known.
Value getBuffer(Value memref);

/// The memref that `view` is directly a view or cast of, or null.
Value getViewSource(Value view);

/// The memref that `value` stands for with a promise of separateness, or null.
Value getPromisedSource(Value value);

/// Like `getBuffer`, but also looks through promises of separateness.
Value getOrigin(Value memref);

/// Whether `origin` is an argument, a global or an allocation.
bool isIdentified(Value origin);

/// Whether `origin` is an allocation or a noalias argument.
bool isSeparate(Value origin);

/// What a select, a branch or a loop may pass on as `value`. Empty for any
/// other value.
SmallVector<Value> getControlFlowSources(Value value);

/// Every origin that `memref` may have, looking through selects, branches and
/// loops as well.
SmallVector<Value> getPossibleOrigins(Value memref);

/// Whether `buffer` is fresh memory from the op that defines it.
bool isAllocation(Value buffer);

/// Whether `buffer` is an allocation that is only subscripted, measured and
/// freed, so that its users are all the accesses that it has.
bool isPlainTemporary(Value buffer);

/// Whether two memrefs may share an element. A null one stands for all that an
/// op with unknown effects can reach.
bool mayOverlap(Value lhs, Value rhs);

/// Whether different subscripts of `memref` are always different elements.
bool hasDistinctElements(Value memref);

/// Whether its function, or one that this calls, may write or free `buffer`.
/// A user that passes `letsOthersWrite` counts too.
bool mayBeWritten(Value buffer,
                  function_ref<bool(Operation *)> letsOthersWrite = nullptr);

/// Whether one of them plainly has an op that frees `buffer`.
bool reachesDealloc(Value buffer);

/// When code that does not name a buffer can reach it all the same.
class Exposure {
public:
  /// Visits each use of the origin of `memref`.
  explicit Exposure(Value memref);

  /// Whether only accesses through views of the buffer ever touch it.
  bool isPrivate() const { return isSeparate(origin) && !firstEscape; }

  /// Whether `op`, which synchronises or has unknown effects, may touch it.
  bool isReachableBy(Operation *op) const;

private:
  void noteEscape(Operation *op);
  bool isSharedAt(Operation *op) const;

  Value origin;
  /// From the start of this op on, the buffer may be known elsewhere.
  Operation *firstEscape = nullptr;
};

} // namespace mlir::tileir

#endif // TILEIR_ANALYSIS_ALIASING_H
