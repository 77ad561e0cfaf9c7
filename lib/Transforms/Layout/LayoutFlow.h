//===- LayoutFlow.h - Where transformed buffers go --------------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_LAYOUT_LAYOUTFLOW_H
#define TILEIR_LIB_TRANSFORMS_LAYOUT_LAYOUTFLOW_H

#include "TileIR/Transforms/LayoutTransform.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::tileir {

/// Whether `op` gives its operands back, with the same subscripts.
bool keepsSubscripts(Operation *op);

/// Follows each buffer with a recorded transform forwards, through casts,
/// loops, branches, calls and returns. What a caller passes decides the layout,
/// so no call needs a copy of the data.
class LayoutFlow {
public:
  LayoutFlow(RewriterBase &rewriter, ModuleOp module)
      : rewriter(rewriter), module(module), symbols(module) {}

  /// Takes the requests off the module, and points each call at a version of
  /// its callee for the layouts that it passes.
  LogicalResult settle();

  /// Null for an ordinary buffer, and for a view.
  const LayoutTransform *lookup(Value memref) const {
    return transforms.lookup(memref);
  }
  const LayoutTransform *lookupResult(func::FuncOp function,
                                      unsigned position) const;
  /// Whether `memref` had a request of its own.
  bool isRoot(Value memref) const { return roots.contains(memref); }
  /// Whether some physical type still has a layout, which packs its elements.
  bool packsElements() const {
    return llvm::any_of(known, [](const auto &entry) {
      return layout::MemoryAttr::of(entry.second->getPhysicalType({}));
    });
  }
  /// To be called before `memref` is erased.
  void forget(Value memref) {
    transforms.erase(memref);
    roots.erase(memref);
  }

private:
  using Layouts = SmallVector<const LayoutTransform *>;

  void passRequestsBack();
  LogicalResult readRequests(func::FuncOp function);
  Layouts lookupAll(ValueRange values) const;
  /// The transforms of what `value` may come from.
  Layouts getSources(Value value);
  func::FuncOp getVersion(func::FuncOp callee, const Layouts &layouts);
  bool propagate(func::FuncOp function);
  void eraseUnusedVersions();
  LogicalResult check(func::FuncOp function);

  RewriterBase &rewriter;
  ModuleOp module;
  SymbolTable symbols;
  DenseMap<std::pair<Type, Attribute>, std::unique_ptr<LayoutTransform>> known;
  DenseMap<Value, const LayoutTransform *> transforms;
  DenseSet<Value> roots;
  /// Each function and its copies, the original first.
  SmallVector<SmallVector<func::FuncOp>> families;
  DenseMap<Operation *, size_t> familyOf;
};

/// Builds loops that store the pad value in each hole of `array`, and returns
/// the outermost ones.
SmallVector<Operation *> fillHoles(OpBuilder &builder, Location loc,
                                   const LayoutTransform &transform,
                                   Value array);

/// Builds `scf.for` loops from 0 to `sizes` around `body`, and returns the
/// outermost, or null if there is none.
Operation *buildLoops(OpBuilder &builder, Location loc,
                      ArrayRef<IndexExpr> sizes,
                      function_ref<void(ValueRange)> body);

/// Builds the subscripts in `array` of the place `place`, with `build`.
SmallVector<Value>
buildPhysicalSubscripts(OpBuilder &builder, const LayoutTransform &transform,
                        Value array, ArrayRef<IndexExpr> place,
                        function_ref<Value(const IndexExpr &)> build);

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_LAYOUT_LAYOUTFLOW_H
