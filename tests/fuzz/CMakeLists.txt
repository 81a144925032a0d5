# fuzz_NAME.c becomes the libFuzzer target fuzz_NAME. The script `run` sets this up.
option(SPECTRAL_FUZZ "Build the libFuzzer targets (clang only)" OFF)
if(NOT SPECTRAL_FUZZ)
  return()
endif()
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

add_library(fuzz_harness STATIC harness.c forgery.c)
target_link_libraries(fuzz_harness PUBLIC spectral_input PkgConfig::XXHASH)

file(GLOB fuzzers RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${fuzzers})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE fuzz_harness)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
