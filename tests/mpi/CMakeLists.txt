pkg_check_modules(SLEPC REQUIRED IMPORTED_TARGET slepc petsc)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(mpi_suite ${sources})
target_link_libraries(mpi_suite PRIVATE test_support spectral_mpi PkgConfig::SLEPC)
set_target_properties(mpi_suite PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
foreach(ranks 1 2 3 4)
  add_test(NAME mpi_ranks_${ranks}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/launch ${ranks} $<TARGET_FILE:mpi_suite>)
endforeach()
add_test(NAME mpi_stranded
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/launch 2 $<TARGET_FILE:mpi_suite> stranded)
set_tests_properties(mpi_stranded PROPERTIES PASS_REGULAR_EXPRESSION "the handler was told of memory")
list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE mpi_headers)
foreach(standard c11 c++11)
  string(REPLACE 11 "" language ${standard})
  add_test(NAME mpi_header_${standard}
           COMMAND ${CMAKE_C_COMPILER} -x ${language} -std=${standard} -fsyntax-only -Wall -Wextra
                   -Wpedantic -Werror -I${PROJECT_SOURCE_DIR}/include ${mpi_headers}
                   ${PROJECT_SOURCE_DIR}/include/spectral/mpi.h)
endforeach()
if(TARGET spectral_mpi_command)
  add_test(NAME mpi_command
           COMMAND bash ${PROJECT_SOURCE_DIR}/tests/cli/run.sh $<TARGET_FILE:spectral_mpi_command>
                   ${CMAKE_CURRENT_SOURCE_DIR}/command.sh)
endif()
