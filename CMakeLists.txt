cmake_minimum_required(VERSION 3.21)
project(spectral VERSION 1.0.0 LANGUAGES C
        DESCRIPTION "Spectral clustering and eigenvalue-spectrum classifiers")

include(GNUInstallDirs)

option(SPECTRAL_STATIC "Also build libspectral.a" OFF)
option(SPECTRAL_OPENMP "Run parallel loops on OpenMP where it is found" ON)
option(SPECTRAL_STRICT "Treat warnings as errors" OFF)
option(SPECTRAL_EXAMPLES "Build the examples and the command" ${PROJECT_IS_TOP_LEVEL})
option(SPECTRAL_TESTS "Build the tests where cmocka is found" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
elseif(NOT CMAKE_BUILD_TYPE)
  # A host that names no build type still expects a fast library.
  add_compile_options(-O3)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2
                    -Wundef -Wvla -Wwrite-strings $<$<BOOL:${SPECTRAL_STRICT}>:-Werror>)

find_package(PkgConfig REQUIRED)
add_subdirectory(lib)
if(SPECTRAL_EXAMPLES)
  add_subdirectory(examples)
endif()
if(SPECTRAL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(lib/packages.cmake)
endif()
