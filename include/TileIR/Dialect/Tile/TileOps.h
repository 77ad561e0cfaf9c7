//===- TileOps.h - The tile dialect and its ops -----------------*- C++ -*-===//

#ifndef TILEIR_DIALECT_TILE_TILEOPS_H
#define TILEIR_DIALECT_TILE_TILEOPS_H

#include "TileIR/Dialect/Layout/LayoutDialect.h"
#include "TileIR/Dialect/Tile/Tiles.h"
#include "TileIR/Interfaces/ConditionalInterface.h"
#include "TileIR/Interfaces/IndexInterfaces.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

#include "TileIR/Dialect/Tile/TileDialect.h.inc"
#include "TileIR/Dialect/Tile/TileEnums.h.inc"

#define GET_TYPEDEF_CLASSES
#include "TileIR/Dialect/Tile/TileTypes.h.inc"

#define GET_OP_CLASSES
#include "TileIR/Dialect/Tile/TileOps.h.inc"

#endif // TILEIR_DIALECT_TILE_TILEOPS_H
