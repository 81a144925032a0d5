include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/spectral)
install(TARGETS spectral EXPORT spectral
        LIBRARY COMPONENT runtime NAMELINK_COMPONENT development)
if(SPECTRAL_STATIC)
  install(TARGETS spectral_static ARCHIVE COMPONENT development)
endif()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/spectral TYPE INCLUDE COMPONENT development
        PATTERN mpi.h EXCLUDE)
install(EXPORT spectral NAMESPACE spectral:: FILE spectral-config.cmake
        DESTINATION ${package_dir} COMPONENT development)
write_basic_package_version_file(spectral-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/spectral-config-version.cmake
        DESTINATION ${package_dir} COMPONENT development)

# The .pc file finds everything from its own place, so an installed tree can be moved.
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
string(JOIN " " pc_private_libs ${LAPACK_LIBRARIES} ${OpenMP_C_LIBRARIES} ${CMAKE_THREAD_LIBS_INIT}
       ${UTF8PROC_LDFLAGS} ${XXHASH_LDFLAGS} -lm)
configure_file(spectral.pc.in spectral.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/spectral.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)
