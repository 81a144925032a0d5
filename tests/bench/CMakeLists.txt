# Built on request: `cmake --build build --target bench_NAME`.
find_package(LAPACK REQUIRED)
foreach(name cancellation dense kernels loop prediction ratings table)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${name}.c)
  set_target_properties(bench_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
target_link_libraries(bench_loop PRIVATE spectral)
target_link_libraries(bench_prediction PRIVATE spectral)
target_link_libraries(bench_ratings PRIVATE spectral LAPACK::LAPACK m)
target_link_libraries(bench_table PRIVATE spectral m)

target_sources(bench_dense PRIVATE ${SPECTRAL_OBJECTS})
target_link_libraries(bench_dense PRIVATE spectral_internal)
add_dependencies(bench_dense spectral)

# The peak that the kernels are measured against needs this machine's widest vectors.
target_sources(bench_kernels PRIVATE ${SPECTRAL_OBJECTS})
target_link_libraries(bench_kernels PRIVATE spectral_internal)
target_compile_options(bench_kernels PRIVATE -march=native -ffp-contract=fast)
add_dependencies(bench_kernels spectral)
