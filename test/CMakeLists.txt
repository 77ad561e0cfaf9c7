find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(GTest REQUIRED)

# One GoogleTest program for each folder of unit/, run by lit with the rest.
function(tileir_add_unit_test folder)
  file(GLOB sources CONFIGURE_DEPENDS unit/${folder}/*.cpp)
  add_executable(${folder}Tests ${sources})
  target_link_libraries(${folder}Tests PUBLIC ${ARGN} GTest::gtest_main)
  tileir_use_mlir(${folder}Tests)
  set_target_properties(${folder}Tests PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/unit)
endfunction()

tileir_add_unit_test(Analysis TileIRAnalysis)
tileir_add_unit_test(Dialect TileIRTileDialect)
tileir_add_unit_test(Promotion TileIRTransforms)
tileir_add_unit_test(Simplify TileIRTransforms)
tileir_add_unit_test(Target TileIRTarget)
tileir_add_unit_test(Layout TileIRLayout)

add_executable(random-schedule fuzz/RandomLayout.cpp fuzz/RandomSchedule.cpp)
target_link_libraries(random-schedule PUBLIC TileIRCompiler)
tileir_use_mlir(random-schedule)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(unit/lit.site.cfg.py.in unit/lit.site.cfg.py @ONLY)
