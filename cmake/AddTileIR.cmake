# Functions that declare TileIR's libraries, tools and generated files.

add_custom_target(tileir-headers)
add_custom_target(tileir-docs)
if(PROJECT_IS_TOP_LEVEL)
  set_target_properties(tileir-docs PROPERTIES EXCLUDE_FROM_ALL OFF)
endif()

# Exports `target` with the component that the variable `tileir_component`
# names, and gives it the same name in the build tree.
function(tileir_export target)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "EXECUTABLE")
    add_executable(TileIR::${target} ALIAS ${target})
  else()
    add_library(TileIR::${target} ALIAS ${target})
  endif()
  if(TILEIR_INSTALL)
    install(TARGETS ${target} EXPORT TileIR${tileir_component}Targets
      LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
  endif()
endfunction()

# What any user of TileIR's C++ headers needs.
add_library(TileIRUpstream INTERFACE)
target_compile_features(TileIRUpstream INTERFACE cxx_std_20)
target_link_libraries(TileIRUpstream INTERFACE ${TILEIR_LLVM_SUPPORT})
target_include_directories(TileIRUpstream INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(TileIRUpstream SYSTEM INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include;${LLVM_INCLUDE_DIRS};${MLIR_INCLUDE_DIRS}>")
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(TileIRUpstream INTERFACE
    $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
endif()

if(TILEIR_BUILD_PASSES)
  # Holds the one precompiled header. Upstream's headers are most of what any
  # of our files costs to compile.
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
  add_library(TileIRPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
  target_link_libraries(TileIRPrecompiled PRIVATE TileIRUpstream)
  target_precompile_headers(TileIRPrecompiled PRIVATE
    ${PROJECT_SOURCE_DIR}/cmake/Precompiled.h)
endif()

# Gives `target` the generated headers and the precompiled one.
function(tileir_use_mlir target)
  add_dependencies(${target} tileir-headers)
  target_precompile_headers(${target} REUSE_FROM TileIRPrecompiled)
  target_link_libraries(${target} PUBLIC ${TILEIR_MLIR_DIALECTS} TileIRUpstream)
  # A precompiled header suits only code of its own kind, and CMake would
  # compile a program with -fPIE.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF
    DEFINE_SYMBOL "")
  target_compile_options(${target} PRIVATE -fPIC)
endfunction()

# tileir_add_library(<name> <folder> [NO_MLIR] [FILES <file>...]
#                    [EXCEPT <file>...] [LINK <library>...])
# A static library of the source files under `folder`: by default, of all.
function(tileir_add_library name folder)
  cmake_parse_arguments(ARG "NO_MLIR" "" "FILES;EXCEPT;LINK" ${ARGN})
  if(ARG_FILES)
    set(sources ${ARG_FILES})
  else()
    file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/${folder}
      CONFIGURE_DEPENDS ${folder}/*.cpp)
    list(REMOVE_ITEM sources ${ARG_EXCEPT})
  endif()
  list(TRANSFORM sources PREPEND ${folder}/)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARG_LINK} TileIRUpstream)
  if(NOT ARG_NO_MLIR)
    tileir_use_mlir(${name})
  endif()
  tileir_export(${name})
endfunction()

# tileir_add_tool(<name> [NO_MLIR] [LINK <library>...])
# A program of the source files in the folder `name`.
function(tileir_add_tool name)
  cmake_parse_arguments(ARG "NO_MLIR" "" "LINK" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PUBLIC ${ARG_LINK})
  if(NOT ARG_NO_MLIR)
    tileir_use_mlir(${name})
  endif()
  tileir_export(${name})
endfunction()

# tileir_tablegen(<source.td> <output> <mlir-tblgen flag>...)
# Generates `output` beside `source`, in the build tree. A Markdown output is a
# reference page instead, and goes to docs/ there.
function(tileir_tablegen source output)
  cmake_path(GET source PARENT_PATH folder)
  set(group tileir-headers)
  set(path ${CMAKE_CURRENT_BINARY_DIR}/${folder}/${output})
  if(output MATCHES "\\.md$")
    set(group tileir-docs)
    set(path ${PROJECT_BINARY_DIR}/docs/${output})
  endif()
  cmake_path(GET path PARENT_PATH directory)
  file(MAKE_DIRECTORY ${directory})
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  add_custom_command(OUTPUT ${path}
    COMMAND mlir-tblgen ${ARGN} ${CMAKE_CURRENT_SOURCE_DIR}/${source}
      -I${PROJECT_SOURCE_DIR}/include ${includes}
      --write-if-changed -o ${path} -d ${path}.d
    DEPENDS ${source}
    DEPFILE ${path}.d
    COMMENT "Generating ${output}")
  string(MAKE_C_IDENTIFIER "generate-${folder}-${output}" target)
  add_custom_target(${target} DEPENDS ${path})
  add_dependencies(${group} ${target})
endfunction()
