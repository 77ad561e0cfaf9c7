cmake_minimum_required(VERSION 3.25)
project(TileIR VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "MLIR dialects and a compiler for loop nests and layouts")

include(CMakeDependentOption)
option(TILEIR_BUILD_PASSES "Build the dialects and passes, which need MLIR" ON)
cmake_dependent_option(TILEIR_BUILD_COMPILER
  "Build the compiler, its C API and its tools" ON TILEIR_BUILD_PASSES OFF)
cmake_dependent_option(TILEIR_BUILD_PYTHON "Build the Python package"
  OFF TILEIR_BUILD_COMPILER OFF)
cmake_dependent_option(TILEIR_BUILD_TESTS "Build the tests"
  ${PROJECT_IS_TOP_LEVEL} TILEIR_BUILD_COMPILER OFF)
option(TILEIR_INSTALL "Add TileIR's files to the install target"
  ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(TileIRUpstream)
include(TileIRSettings)
include(AddTileIR)

if(TILEIR_BUILD_PASSES)
  add_subdirectory(include/TileIR)
endif()
add_subdirectory(lib)
add_subdirectory(tools)
if(TILEIR_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(TILEIR_INSTALL)
  include(TileIRPackage)
endif()
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(bench/layouts)
endif()
if(TILEIR_BUILD_TESTS)
  add_subdirectory(test)
endif()
