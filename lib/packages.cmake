# `cpack` in the build folder makes a tarball, and Debian packages of a shared build.
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_NAME libspectral)
set(CPACK_PACKAGE_CONTACT "The libspectral authors <maintainers@libspectral.example>"
    CACHE STRING "The maintainer that packages name")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)

function(add_debian_package component name section description)
  string(TOUPPER ${component} key)
  set(CPACK_COMPONENTS_ALL ${CPACK_COMPONENTS_ALL} ${component} PARENT_SCOPE)
  set(CPACK_DEBIAN_${key}_PACKAGE_NAME ${name} PARENT_SCOPE)
  set(CPACK_DEBIAN_${key}_PACKAGE_SECTION ${section} PARENT_SCOPE)
  set(CPACK_DEBIAN_${key}_DESCRIPTION
      "libspectral clusters points, texts and graphs, and labels new data.\n${description}"
      PARENT_SCOPE)
endfunction()

if(SPECTRAL_SHARED AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  list(APPEND CPACK_GENERATOR DEB)
  set(CPACK_DEB_COMPONENT_INSTALL ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/lib)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian.cmake)
  set(same_library "libspectral1 (= ${PROJECT_VERSION})")

  add_debian_package(debian_runtime libspectral1 libs "This package has the shared library.")
  file(WRITE ${PROJECT_BINARY_DIR}/debian/triggers "activate-noawait ldconfig\n")
  set(CPACK_DEBIAN_DEBIAN_RUNTIME_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/debian/triggers)

  add_debian_package(debian_development libspectral-dev libdevel
                     "This package has the headers, and the files for pkg-config and CMake.")
  set(CPACK_DEBIAN_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS ${same_library})
  set(CPACK_DEBIAN_DEBIAN_DEVELOPMENT_PACKAGE_SUGGESTS libspectral-doc)
  if(SPECTRAL_STATIC)
    set(lapack liblapack-dev)
    if(LAPACK_LIBRARIES MATCHES "libopenblas")
      set(lapack libopenblas-dev)
    endif()
    set(CPACK_DEBIAN_DEBIAN_DEVELOPMENT_PACKAGE_RECOMMENDS
        "${lapack}, gfortran, libutf8proc-dev, libxxhash-dev")
  endif()

  if(TARGET spectral_command)
    add_debian_package(tools libspectral-tools science "This package has the spectral command.")
    set(CPACK_DEBIAN_TOOLS_PACKAGE_DEPENDS ${same_library})
    set(CPACK_DEBIAN_TOOLS_PACKAGE_SUGGESTS libspectral-doc)
  endif()

  add_debian_package(manual libspectral-doc doc "This package has the manual and the examples.")
  set(CPACK_DEBIAN_MANUAL_PACKAGE_ARCHITECTURE all)
  set(manual ${CMAKE_INSTALL_DATADIR}/doc/libspectral-doc)
  file(GLOB programs CONFIGURE_DEPENDS examples/*.c)
  install(FILES README.md CHANGELOG.md DESTINATION ${manual} COMPONENT manual EXCLUDE_FROM_ALL)
  install(DIRECTORY docs DESTINATION ${manual} COMPONENT manual EXCLUDE_FROM_ALL
          PATTERN Doxyfile EXCLUDE)
  install(FILES ${programs} DESTINATION ${manual}/examples COMPONENT manual EXCLUDE_FROM_ALL)
endif()

install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/libspectral COMPONENT licence)
include(CPack)
