# In layers: a library uses only those above it.

set(tileir_component Layout)
tileir_export(TileIRUpstream)
tileir_add_library(TileIRLayout Layout NO_MLIR)

if(NOT TILEIR_BUILD_PASSES)
  return()
endif()
set(tileir_component Passes)

tileir_add_library(TileIRIndex Index)
tileir_add_library(TileIRInterfaces Interfaces LINK TileIRIndex)
tileir_add_library(TileIRAnalysis Analysis LINK TileIRInterfaces)

tileir_add_library(TileIRTarget Target NO_MLIR)
if(NOT LLVM_LINK_LLVM_DYLIB)
  target_link_libraries(TileIRTarget PUBLIC LLVMTargetParser)
endif()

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

set(pass_files Pipelines.cpp Registration.cpp)
tileir_add_library(TileIRPasses Compiler FILES ${pass_files}
  LINK TileIRConversion)

if(NOT TILEIR_BUILD_COMPILER)
  return()
endif()
set(tileir_component Compiler)

tileir_add_library(TileIRCompiler Compiler EXCEPT ${pass_files}
  LINK TileIRPasses ${TILEIR_MLIR_REST} ${TILEIR_LLVM_BACK_ENDS} ${CMAKE_DL_LIBS})

tileir_add_library(TileIRCAPI CAPI LINK TileIRCompiler ${TILEIR_MLIR_CAPI})
# The same and MLIR's own C API in one library, for programs with no C++.
add_library(TileIR-C SHARED ${PROJECT_BINARY_DIR}/Precompiled.cpp)
target_link_libraries(TileIR-C PRIVATE TileIRCAPI)
target_link_options(TileIR-C PRIVATE LINKER:-z,defs LINKER:--whole-archive
  $<TARGET_FILE:TileIRCAPI> $<TARGET_FILE:MLIRCAPIIR> LINKER:--no-whole-archive)
target_include_directories(TileIR-C INTERFACE
  $<TARGET_PROPERTY:TileIRUpstream,INTERFACE_INCLUDE_DIRECTORIES>)
set_target_properties(TileIR-C PROPERTIES
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
tileir_export(TileIR-C)

add_subdirectory(Runtime)
add_dependencies(TileIRCompiler TileIRLauncher TileIRSimulator)
set_source_files_properties(Compiler/GpuLibrary.cpp PROPERTIES OBJECT_DEPENDS
  "${TILEIR_LAUNCHER_ARCHIVE};${TILEIR_SIMULATOR_ARCHIVE}")

# Constants of their own, since a definition would spoil the precompiled header.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/include/TileIR/Compiler/Config.h
  CONTENT [[
#define TILEIR_OPENMP_DIR "${LLVM_LIBRARY_DIR}"
#define TILEIR_LAUNCHER_ARCHIVE "${TILEIR_LAUNCHER_ARCHIVE}"
#define TILEIR_SIMULATOR_ARCHIVE "${TILEIR_SIMULATOR_ARCHIVE}"
#define TILEIR_FIBER_ARCHIVE "${TILEIR_FIBER_ARCHIVE}"
]])
