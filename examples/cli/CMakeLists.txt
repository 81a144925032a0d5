find_package(ZLIB)
find_package(Iconv)
find_path(CSV_INCLUDE_DIR csv.h)
find_library(CSV_LIBRARY csv)
if(NOT (ZLIB_FOUND AND Iconv_FOUND AND CSV_INCLUDE_DIR AND CSV_LIBRARY))
  message(STATUS "libcsv, zlib or iconv was not found: the command is left out")
  return()
endif()

pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

# The readers stand alone, so that tests and fuzzers can link them.
file(GLOB reader_sources CONFIGURE_DEPENDS input/*.c)
add_library(spectral_input STATIC ${reader_sources})
target_include_directories(spectral_input PUBLIC . PRIVATE ${CSV_INCLUDE_DIR})
target_link_libraries(spectral_input PUBLIC spectral m
                      PRIVATE ${CSV_LIBRARY} ZLIB::ZLIB Iconv::Iconv
                              PkgConfig::UTF8PROC PkgConfig::XXHASH)
if(SPECTRAL_OPENMP)
  find_package(OpenMP COMPONENTS C)
  if(OpenMP_C_FOUND)
    target_link_libraries(spectral_input PUBLIC OpenMP::OpenMP_C)
  endif()
endif()

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
  file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS *.c)
  list(REMOVE_ITEM command_sources ${reader_sources})
  add_executable(spectral_command ${command_sources})
  target_link_libraries(spectral_command PRIVATE spectral_input ${CMAKE_DL_LIBS})
  file(RELATIVE_PATH library_from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(spectral_command PROPERTIES OUTPUT_NAME spectral
                        INSTALL_RPATH "$ORIGIN/${library_from_command}")
  install(TARGETS spectral_command COMPONENT tools)
  include(manual.cmake OPTIONAL)
endif()
# Makes the build configure itself again when main.c appears.
file(GLOB command_entry CONFIGURE_DEPENDS main.c)
