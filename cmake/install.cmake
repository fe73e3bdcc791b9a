include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/pitchkit")
configure_package_config_file(cmake/pitchkit-config.cmake.in pitchkit-config.cmake
                              INSTALL_DESTINATION "${package_dir}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(pitchkit-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/pitchkit TYPE INCLUDE)
install(FILES "${PROJECT_BINARY_DIR}/pitchkit-config.cmake" "${PROJECT_BINARY_DIR}/pitchkit-config-version.cmake"
              cmake/usage.cmake
        DESTINATION "${package_dir}")
install(FILES LICENSE TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME "pitchkit-${PROJECT_VERSION}")
  include(CPack)
endif()
