# What generated GPU code links. The compiler library embeds these archives, so
# they are neither installed nor built the way that the rest is.

find_path(TILEIR_BOOST_INCLUDE_DIR boost/context/detail/fcontext.hpp)
find_library(TILEIR_FIBER_ARCHIVE libboost_context.a)
if(NOT TILEIR_BOOST_INCLUDE_DIR OR NOT TILEIR_FIBER_ARCHIVE)
  message(FATAL_ERROR "The simulator needs Boost.Context as a static library "
    "(libboost-context-dev). TILEIR_BUILD_COMPILER=OFF does without it.")
endif()

foreach(name Launcher Simulator)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(TileIR${name} STATIC ${sources})
  target_include_directories(TileIR${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_compile_features(TileIR${name} PRIVATE cxx_std_20)
  target_compile_options(TileIR${name} PRIVATE -O2 -g0 -fno-exceptions -fno-lto
    -fno-sanitize=all -U_GLIBCXX_ASSERTIONS
    $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
  set_target_properties(TileIR${name} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
    ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}$<0:>)
  string(TOUPPER ${name} upper)
  set(TILEIR_${upper}_ARCHIVE ${CMAKE_CURRENT_BINARY_DIR}/libTileIR${name}.a
    PARENT_SCOPE)
endforeach()
target_include_directories(TileIRSimulator SYSTEM PRIVATE
  ${TILEIR_BOOST_INCLUDE_DIR})
