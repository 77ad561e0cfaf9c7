# The package is laid out in python/ of the build tree, for PYTHONPATH.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_directory OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind REQUIRED CONFIG HINTS ${nanobind_directory})

nanobind_add_module(tileir-python NOMINSIZE NB_SUPPRESS_WARNINGS
  Compiler.cpp Layouts.cpp Module.cpp)
target_link_libraries(tileir-python PRIVATE TileIRCompiler)
if(NOT LLVM_ENABLE_RTTI)
  # nanobind needs it, and a file's own options come last.
  set_source_files_properties(Compiler.cpp Layouts.cpp Module.cpp
    PROPERTIES COMPILE_OPTIONS -frtti)
endif()
set(package ${CMAKE_CURRENT_BINARY_DIR}/tileir)
set_target_properties(tileir-python PROPERTIES OUTPUT_NAME _core
  LIBRARY_OUTPUT_DIRECTORY ${package} CXX_VISIBILITY_PRESET default)

file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS tileir/*.py tileir/*.pyi tileir/py.typed)
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

install(TARGETS tileir-python LIBRARY DESTINATION tileir
  COMPONENT python EXCLUDE_FROM_ALL)
