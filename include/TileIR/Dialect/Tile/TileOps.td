//===- TileOps.td - Every op of the tile dialect -----------*- tablegen -*-===//

#ifndef TILEIR_DIALECT_TILE_TILEOPS_TD
#define TILEIR_DIALECT_TILE_TILEOPS_TD

include "TileIR/Dialect/Tile/FragAccessOps.td"
include "TileIR/Dialect/Tile/FragOps.td"
include "TileIR/Dialect/Tile/LaunchOps.td"
include "TileIR/Dialect/Tile/LoopOps.td"
include "TileIR/Dialect/Tile/SearchOps.td"
include "TileIR/Dialect/Tile/ViewOps.td"

#endif // TILEIR_DIALECT_TILE_TILEOPS_TD
