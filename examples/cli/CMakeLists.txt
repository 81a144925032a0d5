pkg_check_modules(ISAL IMPORTED_TARGET libisal)
find_package(Iconv)
find_path(CSV_INCLUDE_DIR csv.h)
find_library(CSV_LIBRARY csv)
if(NOT (ISAL_FOUND AND Iconv_FOUND AND CSV_INCLUDE_DIR AND CSV_LIBRARY))
  message(STATUS "libcsv, ISA-L or iconv was not found: the command is left out")
  return()
endif()

pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

# The readers stand alone, so that tests and fuzzers can link them.
file(GLOB reader_sources CONFIGURE_DEPENDS input/*.c system/*.c)
keep_sources_of_system(reader_sources ${SPECTRAL_SYSTEM})
add_library(spectral_input STATIC ${reader_sources})
target_include_directories(spectral_input PUBLIC . PRIVATE ${CSV_INCLUDE_DIR})
target_link_libraries(spectral_input PUBLIC spectral m ${CMAKE_DL_LIBS}
                      PRIVATE ${CSV_LIBRARY} PkgConfig::ISAL Iconv::Iconv
                              PkgConfig::UTF8PROC PkgConfig::XXHASH)
if(SPECTRAL_OPENMP)
  find_package(OpenMP COMPONENTS C)
  if(OpenMP_C_FOUND)
    target_link_libraries(spectral_input PUBLIC OpenMP::OpenMP_C)
  endif()
endif()

# All but main(), so that spectral-mpi can be made of the same parts.
file(GLOB part_sources CONFIGURE_DEPENDS frame/*.c report/*.c verbs/*.c)
add_library(spectral_command_parts STATIC ${part_sources})
target_link_libraries(spectral_command_parts PUBLIC spectral_input
                      PRIVATE PkgConfig::UTF8PROC)

add_executable(spectral_command main.c)
if(WIN32)
  enable_language(RC)
  target_sources(spectral_command PRIVATE system/windows.rc)
endif()
target_link_libraries(spectral_command PRIVATE spectral_command_parts)
file(RELATIVE_PATH library_from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(spectral_command PROPERTIES OUTPUT_NAME spectral
                      INSTALL_RPATH "${SPECTRAL_ORIGIN}/${library_from_command}")
if(SPECTRAL_INSTALL)
  install(TARGETS spectral_command COMPONENT tools)
endif()
include(manual.cmake)
