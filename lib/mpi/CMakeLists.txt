pkg_check_modules(SLEPC REQUIRED IMPORTED_TARGET slepc>=3.18 petsc>=3.18)

# The core's internal functions are hidden, so this library has its own copy of them. The copy's
# spectral_version() is made local: a call from here then asks the libspectral that is loaded.
add_custom_command(OUTPUT core.o DEPENDS ${objects} spectral COMMAND_EXPAND_LISTS VERBATIM
                   COMMAND ${CMAKE_LINKER} -r -o core.o ${objects}
                   COMMAND ${CMAKE_OBJCOPY} --localize-symbol=spectral_version core.o)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(spectral_mpi SHARED ${sources} ${CMAKE_CURRENT_BINARY_DIR}/core.o)
add_library(spectral::mpi ALIAS spectral_mpi)
target_link_libraries(spectral_mpi PUBLIC spectral MPI::MPI_C
                      PRIVATE spectral_internal PkgConfig::SLEPC)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/spectral-mpi.map)
# Notes point to this library's strings, so it is never unloaded.
target_link_options(spectral_mpi PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
set_target_properties(spectral_mpi PROPERTIES OUTPUT_NAME spectral-mpi VERSION ${PROJECT_VERSION}
                      SOVERSION 1 LINK_DEPENDS ${exports} INSTALL_RPATH $ORIGIN
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

if(SPECTRAL_INSTALL)
  configure_file(spectral-mpi.pc.in spectral-mpi.pc @ONLY)
  install(TARGETS spectral_mpi COMPONENT mpi)
  install(FILES ${PROJECT_SOURCE_DIR}/include/spectral/mpi.h
          DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/spectral COMPONENT mpi)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/spectral-mpi.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT mpi)
endif()
