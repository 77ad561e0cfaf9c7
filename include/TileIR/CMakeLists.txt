set(td Interfaces/IndexInterfaces.td)
tileir_tablegen(${td} IndexInterfaces.h.inc -gen-op-interface-decls)
tileir_tablegen(${td} IndexInterfaces.cpp.inc -gen-op-interface-defs)
tileir_tablegen(${td} interfaces.md -gen-op-interface-docs)

set(td Dialect/Layout/LayoutDialect.td)
tileir_tablegen(${td} LayoutDialect.h.inc -gen-dialect-decls -dialect=layout)
tileir_tablegen(${td} LayoutDialect.cpp.inc -gen-dialect-defs -dialect=layout)
tileir_tablegen(${td} LayoutAttrs.h.inc -gen-attrdef-decls)
tileir_tablegen(${td} LayoutAttrs.cpp.inc -gen-attrdef-defs)
tileir_tablegen(${td} LayoutOps.h.inc -gen-op-decls)
tileir_tablegen(${td} LayoutOps.cpp.inc -gen-op-defs)
tileir_tablegen(${td} layout-dialect.md -gen-dialect-doc -dialect=layout)

set(td Interfaces/ConditionalInterface.td)
tileir_tablegen(${td} ConditionalInterface.h.inc -gen-op-interface-decls)
tileir_tablegen(${td} ConditionalInterface.cpp.inc -gen-op-interface-defs)
tileir_tablegen(${td} conditional-interface.md -gen-op-interface-docs)

set(td Dialect/Tile/TileOps.td)
tileir_tablegen(${td} TileDialect.h.inc -gen-dialect-decls -dialect=tile)
tileir_tablegen(${td} TileDialect.cpp.inc -gen-dialect-defs -dialect=tile)
tileir_tablegen(${td} TileTypes.h.inc -gen-typedef-decls -typedefs-dialect=tile)
tileir_tablegen(${td} TileTypes.cpp.inc -gen-typedef-defs -typedefs-dialect=tile)
tileir_tablegen(${td} TileOps.h.inc -gen-op-decls)
tileir_tablegen(${td} TileOps.cpp.inc -gen-op-defs)
tileir_tablegen(${td} tile-dialect.md -gen-dialect-doc -dialect=tile)
set(td Dialect/Tile/TileEnums.td)
tileir_tablegen(${td} TileEnums.h.inc -gen-enum-decls)
tileir_tablegen(${td} TileEnums.cpp.inc -gen-enum-defs)

set(td Transforms/TransformOps.td)
tileir_tablegen(${td} TransformOps.h.inc -gen-op-decls)
tileir_tablegen(${td} TransformOps.cpp.inc -gen-op-defs)
tileir_tablegen(${td} transform-ops.md -gen-op-doc)

set(td Transforms/Passes.td)
tileir_tablegen(${td} Passes.h.inc -gen-pass-decls -name TileTransforms)
tileir_tablegen(${td} passes.md -gen-pass-doc)

set(td Conversion/Passes.td)
tileir_tablegen(${td} Passes.h.inc -gen-pass-decls -name TileConversion)
tileir_tablegen(${td} lowering-passes.md -gen-pass-doc)

install(DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}
  TYPE INCLUDE
  FILES_MATCHING PATTERN *.h PATTERN *.td PATTERN *.inc
  PATTERN CMakeFiles EXCLUDE)
