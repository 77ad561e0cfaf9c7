# Installs the headers and what find_package(TileIR) reads, and sets up CPack.

set(components Layout)
set(headers include/TileIR)
if(TILEIR_BUILD_PASSES)
  list(APPEND components Passes)
  list(APPEND headers ${PROJECT_BINARY_DIR}/include/TileIR)
endif()
if(TILEIR_BUILD_COMPILER)
  list(APPEND components Compiler)
  list(APPEND headers include/tileir-c)
endif()
install(DIRECTORY ${headers} TYPE INCLUDE
  FILES_MATCHING PATTERN *.h PATTERN *.td PATTERN *.inc
  PATTERN CMakeFiles EXCLUDE PATTERN Config.h EXCLUDE)
install(DIRECTORY docs/ TYPE DOC)
if(PROJECT_IS_TOP_LEVEL AND TILEIR_BUILD_PASSES)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/docs/
    DESTINATION ${CMAKE_INSTALL_DOCDIR}/reference FILES_MATCHING PATTERN *.md)
endif()

include(CMakePackageConfigHelpers)
set(destination ${CMAKE_INSTALL_LIBDIR}/cmake/TileIR)
configure_package_config_file(cmake/TileIRConfig.cmake.in TileIRConfig.cmake
  INSTALL_DESTINATION ${destination} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(TileIRConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/TileIRConfig.cmake
  ${PROJECT_BINARY_DIR}/TileIRConfigVersion.cmake DESTINATION ${destination})
foreach(component IN LISTS components)
  install(EXPORT TileIR${component}Targets NAMESPACE TileIR::
    DESTINATION ${destination})
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The TileIR project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  if(TILEIR_BUILD_COMPILER)
    # The compiler runs cc, to link what it makes against OpenMP.
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc | c-compiler, libc6-dev, libomp-22-dev")
  endif()
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libmlir-22-dev, llvm-22-dev, mlir-22-tools")
  include(CPack)
endif()
