# In layers: a library uses only those above it.

tileir_add_library(TileIRLayout Layout NO_MLIR)

tileir_add_library(TileIRIndex Index)
tileir_add_library(TileIRInterfaces Interfaces LINK TileIRIndex)
tileir_add_library(TileIRAnalysis Analysis LINK TileIRInterfaces)

tileir_add_library(TileIRTarget Target NO_MLIR)

tileir_add_library(TileIRLayoutDialect Dialect/Layout LINK TileIRLayout)
tileir_add_library(TileIRTileDialect Dialect/Tile
  LINK TileIRInterfaces TileIRLayoutDialect)

tileir_add_library(TileIRTransforms Transforms
  LINK TileIRAnalysis TileIRTarget TileIRTileDialect)
if(NOT LLVM_ENABLE_ASSERTIONS)
  # The file says why.
  set_source_files_properties(Transforms/Schedule/TransformExtension.cpp
    PROPERTIES COMPILE_OPTIONS -DNDEBUG SKIP_PRECOMPILE_HEADERS ON)
endif()

tileir_add_library(TileIRConversion Conversion LINK TileIRTransforms)

tileir_add_library(TileIRCompiler Compiler
  LINK TileIRConversion ${CMAKE_DL_LIBS})
# A constant of its own, since a definition would spoil the precompiled header.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/include/TileIR/Compiler/Config.h
  CONTENT "#define TILEIR_OPENMP_DIR \"${LLVM_LIBRARY_DIR}\"\n")
