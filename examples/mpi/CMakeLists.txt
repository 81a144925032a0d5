add_executable(example_rings rings.c)
target_link_libraries(example_rings PRIVATE spectral_mpi m)
set_target_properties(example_rings PROPERTIES OUTPUT_NAME rings
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

if(TARGET spectral_command)
  pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
  add_executable(spectral_mpi_command main.c names.c ranks.c share.c)
  target_link_libraries(spectral_mpi_command PRIVATE spectral_command_parts spectral_mpi
                                                     PkgConfig::XXHASH)
  get_target_property(library_path spectral_command INSTALL_RPATH)
  set_target_properties(spectral_mpi_command PROPERTIES OUTPUT_NAME spectral-mpi
                        INSTALL_RPATH ${library_path})
  if(SPECTRAL_INSTALL)
    install(TARGETS spectral_mpi_command COMPONENT mpi)
  endif()
endif()
