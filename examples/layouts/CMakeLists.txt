cmake_minimum_required(VERSION 3.25)
project(Layouts LANGUAGES C CXX)

find_package(TileIR 0.1 REQUIRED CONFIG COMPONENTS Layout)
add_executable(tiles tiles.cpp)
target_link_libraries(tiles PRIVATE TileIR::TileIRLayout)

enable_testing()
add_test(NAME tiles COMMAND tiles)
set_tests_properties(tiles PROPERTIES PASS_REGULAR_EXPRESSION "^2@core \\+ 11\n$")
