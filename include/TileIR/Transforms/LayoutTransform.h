//===- LayoutTransform.h - Storing a buffer otherwise -----------*- C++ -*-===//
//
// A transform is recorded on an argument or an allocation, which keeps its
// logical shape until `applyLayoutTransforms` gives it the physical one.
//
//===----------------------------------------------------------------------===//

#ifndef TILEIR_TRANSFORMS_LAYOUTTRANSFORM_H
#define TILEIR_TRANSFORMS_LAYOUTTRANSFORM_H

#include "TileIR/Transforms/IndexMap.h"
#include "TileIR/Transforms/LowerLayouts.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::tileir {

/// A transform as it is written, not yet checked.
struct LayoutRequest {
  static constexpr StringLiteral kMapAttr = "tile.layout_transform";
  static constexpr StringLiteral kPadAttr = "tile.pad_value";
  static constexpr StringLiteral kSeparatorsAttr = "tile.axis_separators";
  /// What `pack` gave, on a public function's transformed arguments and
  /// results.
  static constexpr StringLiteral kAppliedAttr = "tile.applied_layout";

  /// An affine map or a `#layout.memory`.
  Attribute map = {};
  Attribute padValue = {}, separators = {};

  /// The one among `attributes`, which may be null.
  static LayoutRequest of(DictionaryAttr attributes);
  /// The one on an allocation or on a function's argument.
  static LayoutRequest of(Value buffer);
  /// Replaces what is recorded there. An empty request removes it.
  void recordOn(Value buffer) const;
  void recordOnResult(FunctionOpInterface function, unsigned position) const;

  ArrayAttr pack(MLIRContext *context) const;
  static LayoutRequest unpack(ArrayAttr packed);

  explicit operator bool() const { return map || padValue || separators; }
  bool operator==(const LayoutRequest &) const = default;
};

/// Whether `buffer` is an allocation or the argument of a function.
bool canRecordLayout(Value buffer);

/// Whether any transform is recorded inside `root`.
bool hasLayoutRequests(Operation *root);

/// A checked transform of buffers of one type.
class LayoutTransform {
public:
  static llvm::Expected<LayoutTransform> get(Type logical,
                                             LayoutRequest request);

  const LayoutRequest &getRequest() const { return request; }
  MemRefType getLogicalType() const { return logical; }
  MemRefType getPhysicalType(Attribute memorySpace) const;
  /// To the places of the array, before separators flatten or a swizzle moves
  /// them.
  const IndexMap &getPlaces() const { return places; }
  /// To the variables of loops that run through the array in order.
  IndexMap getOrder() const;
  /// Null unless a `#layout.memory` has one.
  std::optional<layout::Swizzle> getSwizzle() const;

  SmallVector<IndexExpr> getPhysicalSizes(ArrayRef<IndexExpr> sizes) const;
  SmallVector<IndexExpr> getLogicalSizes(ArrayRef<IndexExpr> physical) const;
  SmallVector<IndexExpr> getLogicalSizes(Value array) const;
  /// The subscripts of a place in `array`, before any swizzle.
  SmallVector<IndexExpr> flatten(ArrayRef<IndexExpr> place, Value array) const;

  /// How callers are to arrange the array, in words.
  std::string describe() const;

private:
  LayoutTransform(MemRefType logical, LayoutRequest request, IndexMap places)
      : logical(logical), request(request), places(std::move(places)) {}
  llvm::Error findGroups();
  /// The product of the static extents in a physical dimension.
  int64_t getStaticSize(size_t group) const;

  MemRefType logical;
  LayoutRequest request;
  IndexMap places;
  /// The results of the map that each physical dimension flattens.
  SmallVector<llvm::iota_range<size_t>, 0> groups;
};

/// Gives each buffer with a recorded transform its physical type, as well as
/// all that it is handed to, and rewrites their accesses. A function that is
/// called with other layouts than its own gets a copy for those. Fails, with an
/// error, at a bad transform or at an op that cannot work on the array.
LogicalResult applyLayoutTransforms(RewriterBase &rewriter, ModuleOp module,
                                    CopyLoops loops = CopyLoops::Scf);

} // namespace mlir::tileir

#endif // TILEIR_TRANSFORMS_LAYOUTTRANSFORM_H
