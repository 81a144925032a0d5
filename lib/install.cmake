include(CMakePackageConfigHelpers)
write_basic_package_version_file(spectral-config-version.cmake COMPATIBILITY SameMajorVersion)

list(TRANSFORM static_folders PREPEND -L OUTPUT_VARIABLE folder_flags)
string(JOIN " " dependency_flags ${folder_flags} ${static_libraries})
# Without a shared library, every link is static.
if(SPECTRAL_SHARED)
  set(pc_private_libs " ${dependency_flags}")
else()
  set(pc_libs " ${dependency_flags}")
endif()

# Installs under `libdir`, as the components PREFIXruntime and PREFIXdevelopment. Further arguments
# go to each rule.
function(install_library libdir prefix)
  set(development COMPONENT ${prefix}development ${ARGN})
  install(TARGETS ${libraries} EXPORT ${prefix}spectral
          RUNTIME COMPONENT ${prefix}runtime ${ARGN}
          LIBRARY DESTINATION ${libdir} COMPONENT ${prefix}runtime
                  NAMELINK_COMPONENT ${prefix}development ${ARGN}
          ARCHIVE DESTINATION ${libdir} ${development}
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/spectral TYPE INCLUDE ${development}
          PATTERN mpi.h EXCLUDE)
  install(EXPORT ${prefix}spectral NAMESPACE spectral:: FILE spectral-config.cmake
          DESTINATION ${libdir}/cmake/spectral ${development})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/spectral-config-version.cmake
          DESTINATION ${libdir}/cmake/spectral ${development})

  # The .pc file finds everything from its own place, so an installed tree can be moved.
  cmake_path(ABSOLUTE_PATH libdir BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE full_libdir)
  file(RELATIVE_PATH pc_includedir ${full_libdir}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(spectral.pc.in ${prefix}spectral.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${prefix}spectral.pc RENAME spectral.pc
          DESTINATION ${libdir}/pkgconfig ${development})
endfunction()

install_library(${CMAKE_INSTALL_LIBDIR} "")
if(PROJECT_IS_TOP_LEVEL)
  # For packages.cmake. Debian's packages use the multiarch folder, whatever the build's prefix.
  install_library(lib/${CMAKE_LIBRARY_ARCHITECTURE} debian_ EXCLUDE_FROM_ALL)
endif()
