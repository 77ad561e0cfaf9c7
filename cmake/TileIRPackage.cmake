# Installs what find_package(TileIR) reads.

include(CMakePackageConfigHelpers)
set(destination ${CMAKE_INSTALL_LIBDIR}/cmake/TileIR)
configure_package_config_file(cmake/TileIRConfig.cmake.in TileIRConfig.cmake
  INSTALL_DESTINATION ${destination})
write_basic_package_version_file(TileIRConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/TileIRConfig.cmake
  ${PROJECT_BINARY_DIR}/TileIRConfigVersion.cmake DESTINATION ${destination})
install(EXPORT TileIRTargets NAMESPACE TileIR:: DESTINATION ${destination})
