//===- FlatBuffer.h - The array behind a laid-out memref --------*- C++ -*-===//

#ifndef TILEIR_LIB_TRANSFORMS_LAYOUT_FLATBUFFER_H
#define TILEIR_LIB_TRANSFORMS_LAYOUT_FLATBUFFER_H

#include "TileIR/Dialect/Layout/ExprBuilder.h"
#include "TileIR/Dialect/Layout/LayoutDialect.h"
#include "TileIR/Transforms/LowerLayouts.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::tileir {

inline bool isLaidOut(Value value) {
  return layout::MemoryAttr::of(value.getType()) != nullptr;
}

/// The type in which a laid-out memref is passed around: the array of words
/// from address 0 on. If the layout has an `?offset`, that rides in the offset
/// field of the descriptor, so one value still becomes one value.
FailureOr<MemRefType> getFlatType(MemRefType type, Location loc);

/// A laid-out memref, taken apart. A view shares its source's `words`.
struct FlatBuffer {
  /// Takes apart `value`, which has the flat type of `type`.
  static FlatBuffer unpack(OpBuilder &builder, MemRefType type, Value value);
  Value pack(OpBuilder &builder, Location loc, MemRefType flatType) const;

  /// The same elements under a builtin strided layout; null if there is none.
  Value getStridedView(OpBuilder &builder, Location loc) const;

  layout::MemoryAttr getAttr() const { return layout::MemoryAttr::of(type); }
  Type getWordType() const {
    return getAttr().getWordType(type.getElementType());
  }
  /// Whether each word is one element.
  bool isDirect() const { return getWordType() == type.getElementType(); }

  /// The address, counted in elements, of the element at `coordinates`, or of
  /// the one that lies `further` on before the swizzle.
  layout::Expr getAddress(layout::ExprBuilder &exprs,
                          ArrayRef<layout::Expr> coordinates,
                          const layout::Expr &further = 0) const;

  Value load(OpBuilder &builder, Location loc, layout::ExprBuilder &exprs,
             const layout::Expr &address) const;

  /// If other threads may be writing the rest of a word, pass `isShared`.
  LogicalResult store(OpBuilder &builder, Location loc,
                      layout::ExprBuilder &exprs, const layout::Expr &address,
                      Value value, bool isShared) const;

  MemRefType type;
  Value words;
  /// The layout's `?offset`, if it has one.
  Value offset;
};

/// One side of a copy: a laid-out memref, or else an ordinary one.
struct CopyOperand {
  std::optional<FlatBuffer> buffer;
  Value ordinary;
};

/// Builds the loops of a copy, at the widest vector that the layouts allow.
LogicalResult buildCopy(OpBuilder &builder, Location loc, CopyOperand source,
                        CopyOperand target, CopyLoops loops, bool isShared);

/// Zeroes a fresh buffer if any of its bits belong to no element.
void clearHoles(OpBuilder &builder, Location loc, const FlatBuffer &buffer,
                CopyLoops loops);

/// Puts the initial value of a laid-out global into physical order.
LogicalResult flattenInitialValue(RewriterBase &rewriter,
                                  memref::GlobalOp global);

} // namespace mlir::tileir

#endif // TILEIR_LIB_TRANSFORMS_LAYOUT_FLATBUFFER_H
