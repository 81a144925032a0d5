if(SPECTRAL_OPENMP)
  find_package(OpenMP COMPONENTS C)
  if(OpenMP_C_FOUND)
    target_link_libraries(safety_host PRIVATE OpenMP::OpenMP_C)
  endif()
endif()

# This host does not link the library: it loads it, and lets go of it again.
add_executable(safety_unloading unloading.c)
target_include_directories(safety_unloading PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(safety_unloading PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(safety_unloading spectral)
add_test(NAME safety_unloading COMMAND safety_unloading $<TARGET_FILE:spectral>)
