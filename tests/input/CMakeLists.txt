# check_NAME.c becomes the suite input_NAME, which links the command's readers.
add_library(input_support STATIC reading.c)
target_link_libraries(input_support PUBLIC test_support spectral_input)

file(GLOB suites RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS check_*.c)
foreach(source ${suites})
  string(REGEX REPLACE "check_(.*)\\.c" "input_\\1" name ${source})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE input_support PkgConfig::ZLIB)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
