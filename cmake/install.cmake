# `cmake --install`, `find_package(gpuimg)` and `cpack`.
include(CMakePackageConfigHelpers)
set(package_folder "${CMAKE_INSTALL_DATADIR}/cmake/gpuimg")

install(TARGETS gpuimg EXPORT gpuimg)
if(TARGET gpuimg_c)
  install(TARGETS gpuimg_c EXPORT gpuimg)
endif()
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT gpuimg NAMESPACE gpuimg:: FILE gpuimg-targets.cmake DESTINATION "${package_folder}")

# A later release keeps every program working, so any will do.
write_basic_package_version_file(gpuimg-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES cmake/gpuimg-config.cmake cmake/gpuimg-standard.cmake "${PROJECT_BINARY_DIR}/gpuimg-config-version.cmake"
        DESTINATION "${package_folder}")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME "gpuimg-${PROJECT_VERSION}")
  include(CPack)
endif()
