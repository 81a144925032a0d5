add_executable(sqlite_host host.c)
target_link_libraries(sqlite_host PRIVATE test_support PkgConfig::SQLITE)
target_compile_definitions(sqlite_host PRIVATE EXTENSION="$<TARGET_FILE:spectral_sqlite>")
set_target_properties(sqlite_host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(sqlite_host spectral_sqlite)
add_test(NAME sqlite_host COMMAND sqlite_host)

find_program(SQLITE_SHELL sqlite3)
if(SQLITE_SHELL AND TARGET spectral_command)
  add_test(NAME sqlite_answers
           COMMAND bash ${PROJECT_SOURCE_DIR}/tests/cli/run.sh $<TARGET_FILE:spectral_command>
                   ${CMAKE_CURRENT_SOURCE_DIR}/answers.sh)
  set_tests_properties(sqlite_answers PROPERTIES
                       ENVIRONMENT EXTENSION=$<TARGET_FILE:spectral_sqlite>)
endif()
