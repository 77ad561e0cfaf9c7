tileir_add_tool(tile-opt LINK TileIRCompiler)
tileir_add_tool(tile-compile LINK TileIRCompiler)
tileir_add_tool(tile-run LINK TileIRCompiler)
tileir_add_tool(tile-layout NO_MLIR LINK TileIRLayout)

add_library(TileIRPlugin MODULE plugin/Plugin.cpp)
tileir_use_mlir(TileIRPlugin)
set_target_properties(TileIRPlugin PROPERTIES PREFIX "")
target_link_libraries(TileIRPlugin PRIVATE TileIRCompiler)
# A missing symbol would otherwise show only when the plugin is loaded.
target_link_options(TileIRPlugin PRIVATE LINKER:-z,defs)
install(TARGETS TileIRPlugin LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
