set(tileir_component Layout)
tileir_add_tool(tile-layout NO_MLIR LINK TileIRLayout)

if(NOT TILEIR_BUILD_COMPILER)
  return()
endif()
set(tileir_component Compiler)

tileir_add_tool(tile-opt LINK TileIRCompiler)
tileir_add_tool(tile-compile LINK TileIRCompiler)
tileir_add_tool(tile-run LINK TileIRCompiler)
tileir_add_tool(tile-lsp-server LINK TileIRCompiler)

# A plugin and its host must share one copy of MLIR.
if(TILEIR_LINK_MLIR_DYLIB)
  add_library(TileIRPlugin MODULE plugin/Plugin.cpp)
  tileir_use_mlir(TileIRPlugin)
  set_target_properties(TileIRPlugin PROPERTIES PREFIX "")
  target_link_libraries(TileIRPlugin PRIVATE TileIRPasses)
  # A missing symbol would otherwise show only when the plugin is loaded.
  target_link_options(TileIRPlugin PRIVATE LINKER:-z,defs)
  tileir_export(TileIRPlugin)
endif()
