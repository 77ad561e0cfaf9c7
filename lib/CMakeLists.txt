# In layers: a library uses only those above it.

tileir_add_library(TileIRIndex Index)
tileir_add_library(TileIRInterfaces Interfaces LINK TileIRIndex)
tileir_add_library(TileIRAnalysis Analysis LINK TileIRInterfaces)

tileir_add_library(TileIRTarget Target NO_MLIR)

tileir_add_library(TileIRTileDialect Dialect/Tile LINK TileIRInterfaces)

tileir_add_library(TileIRTransforms Transforms
  LINK TileIRAnalysis TileIRTarget TileIRTileDialect)

tileir_add_library(TileIRCompiler Compiler LINK TileIRTransforms)
