cmake_minimum_required(VERSION 3.25)
project(Dsp LANGUAGES C CXX)

find_package(TileIR 0.1 REQUIRED CONFIG COMPONENTS Compiler)

list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)
set(LLVM_TARGET_DEFINITIONS Dsp.td)
set(includes EXTRA_INCLUDES ${TILEIR_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
mlir_tablegen(DspDialect.h.inc -gen-dialect-decls -dialect=dsp ${includes})
mlir_tablegen(DspDialect.cpp.inc -gen-dialect-defs -dialect=dsp ${includes})
mlir_tablegen(DspOps.h.inc -gen-op-decls -op-include-regex=^dsp ${includes})
mlir_tablegen(DspOps.cpp.inc -gen-op-defs -op-include-regex=^dsp ${includes})

add_executable(dspc dspc.cpp Dsp.cpp Lower.cpp ${TABLEGEN_OUTPUT})
target_include_directories(dspc SYSTEM PRIVATE ${PROJECT_BINARY_DIR})
target_link_libraries(dspc PRIVATE TileIR::TileIRCompiler)

enable_testing()
add_test(NAME filter COMMAND sh -c [[ "$0" "$1" | "$2" "$1" ]]
  $<TARGET_FILE:dspc> ${PROJECT_SOURCE_DIR}/filter.mlir
  ${LLVM_TOOLS_BINARY_DIR}/FileCheck)
