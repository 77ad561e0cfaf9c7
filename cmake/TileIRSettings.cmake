# Compiler and linker settings shared by every target.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# Symbols keep their default visibility: under -fvisibility=hidden, code from
# g++ silently disagrees with libMLIR about which traits an op has.
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

add_compile_options(-Wall -Wextra -Wno-unused-parameter
  -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # g++ 12 raises these falsely in LLVM's containers.
  add_compile_options(-Wno-maybe-uninitialized -Wno-stringop-overread
    -Wno-array-bounds -Wno-restrict)
endif()

string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
if(TILEIR_ASSERTIONS)
  add_compile_options(-UNDEBUG)
endif()

# Each program is linked by LLVM's own lld where the installation has one.
find_program(TILEIR_LLD ld.lld HINTS ${LLVM_TOOLS_BINARY_DIR})
if(TILEIR_LLD)
  cmake_path(GET TILEIR_LLD PARENT_PATH lld_directory)
  add_link_options(-B${lld_directory} -fuse-ld=lld)
endif()

find_program(TILEIR_CCACHE ccache)
if(TILEIR_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Without the sloppiness, ccache misses on every precompiled header's user.
  set(CMAKE_CXX_COMPILER_LAUNCHER env
    CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
    ${TILEIR_CCACHE})
  add_compile_options(
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()

include_directories(${PROJECT_SOURCE_DIR}/include)
# Generated code is no more ours to warn about than MLIR's headers are.
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/include
  ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
