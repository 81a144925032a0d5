if(NOT TARGET spectral_command)
  return()
endif()

add_executable(cli_numbers numbers.c ${PROJECT_SOURCE_DIR}/examples/cli/frame/numbers.c)
target_link_libraries(cli_numbers PRIVATE test_support spectral_input)
set_target_properties(cli_numbers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_test(NAME cli_numbers COMMAND cli_numbers)

# test_NAME.sh becomes the suite cli_NAME. The scripts start the command themselves: natively, or
# under Wine through a script of its name.
set(command $<TARGET_FILE:spectral_command>)
if(WIN32 AND CMAKE_CROSSCOMPILING_EMULATOR)
  file(GENERATE OUTPUT spectral
       CONTENT "#!/bin/sh\nexec '${CMAKE_CROSSCOMPILING_EMULATOR}' '${command}' \"$@\"\n"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  set(command ${CMAKE_CURRENT_BINARY_DIR}/spectral)
elseif(CMAKE_CROSSCOMPILING)
  return()
endif()
file(GLOB scripts CONFIGURE_DEPENDS test_*.sh)
foreach(script ${scripts})
  string(REGEX REPLACE ".*/test_(.*)\\.sh" "cli_\\1" name ${script})
  add_test(NAME ${name}
           COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${command} ${script})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT SPECTRAL_SYSTEM=${SPECTRAL_SYSTEM})
endforeach()
