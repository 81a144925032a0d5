find_package(LAPACK REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

# What every object of the library is compiled and linked with.
add_library(spectral_internal INTERFACE)
target_include_directories(spectral_internal INTERFACE . ${PROJECT_SOURCE_DIR}/include)
target_compile_options(spectral_internal INTERFACE -fPIC -fvisibility=hidden -fno-math-errno)
target_link_libraries(spectral_internal INTERFACE
                      LAPACK::LAPACK PkgConfig::UTF8PROC PkgConfig::XXHASH Threads::Threads m)
if(SPECTRAL_OPENMP)
  find_package(OpenMP COMPONENTS C)
  if(OpenMP_C_FOUND)
    target_link_libraries(spectral_internal INTERFACE OpenMP::OpenMP_C)
  endif()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/lib/mpi/[^/]*$")
set(kernel_sources ${sources})
list(FILTER kernel_sources INCLUDE REGEX "\\.simd\\.c$")
list(FILTER sources EXCLUDE REGEX "\\.simd\\.c$")

add_library(spectral_objects OBJECT ${sources})
target_link_libraries(spectral_objects PRIVATE spectral_internal)
set(objects $<TARGET_OBJECTS:spectral_objects>)

# Each *.simd.c file is compiled once a vector path; kernels/dispatch.h chooses at run time.
macro(add_vector_path path)
  add_library(spectral_${path} OBJECT ${kernel_sources})
  target_link_libraries(spectral_${path} PRIVATE spectral_internal)
  target_compile_definitions(spectral_${path} PRIVATE KERNEL_PATH=${path})
  target_compile_options(spectral_${path} PRIVATE -ffp-contract=fast -fno-trapping-math ${ARGN})
  if(CMAKE_C_FLAGS MATCHES "sanitize=[a-z,-]*address")
    # Watching the scopes of a kernel's vectors would force them out of registers.
    target_compile_options(spectral_${path} PRIVATE -fno-sanitize-address-use-after-scope)
  endif()
  list(APPEND objects $<TARGET_OBJECTS:spectral_${path}>)
endmacro()
add_vector_path(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_vector_path(avx2 -march=x86-64-v3)
  add_vector_path(avx512 -march=x86-64-v4 -mprefer-vector-width=512)
endif()

set(SPECTRAL_OBJECTS ${objects} PARENT_SCOPE)

add_library(spectral SHARED ${objects})
add_library(spectral::spectral ALIAS spectral)
target_include_directories(spectral PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(spectral PRIVATE spectral_internal)
target_link_options(spectral PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/spectral.map)
# Unloading would take the code away from under OpenMP's idle threads.
target_link_options(spectral PRIVATE LINKER:-z,nodelete)
set_target_properties(spectral PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/spectral.map)

if(SPECTRAL_STATIC)
  # One object whose hidden names are made local, so that none can clash with the host's.
  add_custom_command(OUTPUT spectral.o DEPENDS ${objects} spectral COMMAND_EXPAND_LISTS VERBATIM
                     COMMAND ${CMAKE_LINKER} -r -o spectral.o ${objects}
                     COMMAND ${CMAKE_OBJCOPY} --localize-hidden spectral.o)
  add_library(spectral_static STATIC ${CMAKE_CURRENT_BINARY_DIR}/spectral.o)
  set_target_properties(spectral_static PROPERTIES OUTPUT_NAME spectral LINKER_LANGUAGE C)
endif()

if(SPECTRAL_MPI)
  add_subdirectory(mpi)
endif()

include(install.cmake)
