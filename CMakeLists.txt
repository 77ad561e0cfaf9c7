cmake_minimum_required(VERSION 3.25)
project(TileIR VERSION 0.1.0 LANGUAGES C CXX)

option(TILEIR_ASSERTIONS "Keep assertions, in every build type" OFF)
option(TILEIR_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

find_package(MLIR 22.1 REQUIRED CONFIG)
list(APPEND CMAKE_MODULE_PATH
  ${PROJECT_SOURCE_DIR}/cmake ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(GNUInstallDirs)
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include(TileIRSettings)
include(AddTileIR)

add_subdirectory(include/TileIR)
add_subdirectory(lib)
add_subdirectory(tools)
include(TileIRPackage)
if(TILEIR_BUILD_TESTS)
  add_subdirectory(test)
endif()
