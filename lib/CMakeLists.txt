# In layers: a library uses only those above it.

tileir_add_library(TileIRTarget Target NO_MLIR)

tileir_add_library(TileIRTileDialect Dialect/Tile)

tileir_add_library(TileIRTransforms Transforms LINK TileIRTarget TileIRTileDialect)

tileir_add_library(TileIRCompiler Compiler LINK TileIRTransforms)
