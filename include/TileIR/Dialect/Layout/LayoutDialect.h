//===- LayoutDialect.h - The layout dialect ---------------------*- C++ -*-===//

#ifndef TILEIR_DIALECT_LAYOUT_LAYOUTDIALECT_H
#define TILEIR_DIALECT_LAYOUT_LAYOUTDIALECT_H

#include "TileIR/Layout/Layout.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "TileIR/Dialect/Layout/LayoutDialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "TileIR/Dialect/Layout/LayoutAttrs.h.inc"

#define GET_OP_CLASSES
#include "TileIR/Dialect/Layout/LayoutOps.h.inc"

namespace mlir::tileir::layout {

/// The width of an integer or float type, if that is a power of two: such
/// elements can be packed into words, or made of several.
std::optional<int64_t> getPackableBits(Type type);

} // namespace mlir::tileir::layout

#endif // TILEIR_DIALECT_LAYOUT_LAYOUTDIALECT_H
