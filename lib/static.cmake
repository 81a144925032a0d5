# libspectral.a, and what a program that links it needs beside it.

# Dependencies are listed by name, not by path. The list then also holds on another machine, and
# under -static.
set(static_libraries "")
set(static_folders ${UTF8PROC_LIBRARY_DIRS} ${XXHASH_LIBRARY_DIRS})
# A static LAPACK calls Fortran's runtime.
find_library(GFORTRAN_LIBRARY libgfortran.a HINTS ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES})
find_library(QUADMATH_LIBRARY libquadmath.a HINTS ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES})
mark_as_advanced(GFORTRAN_LIBRARY QUADMATH_LIBRARY)
set(dependencies ${LAPACK_LIBRARIES})
if(GFORTRAN_LIBRARY)
  list(APPEND dependencies ${GFORTRAN_LIBRARY} ${QUADMATH_LIBRARY})
  if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    # At exit that runtime calls this through a weak reference, which -static would leave null.
    list(APPEND dependencies -Wl,-u,pthread_mutex_destroy)
  endif()
endif()
if(SPECTRAL_OPENMP)
  list(APPEND dependencies ${OpenMP_C_LIBRARIES})
endif()
list(APPEND dependencies ${UTF8PROC_LIBRARIES} ${XXHASH_LIBRARIES} ${CMAKE_THREAD_LIBS_INIT}
     ${CMAKE_DL_LIBS} m)
list(FILTER dependencies EXCLUDE REGEX "-NOTFOUND$")
foreach(dependency ${dependencies})
  string(REGEX REPLACE "\\.dll\\.a$" ".a" dependency ${dependency})
  if(dependency MATCHES "^(.*)/lib([^/]+)\\.(a|so|dylib|tbd)$")
    list(APPEND static_folders ${CMAKE_MATCH_1})
    list(APPEND static_libraries -l${CMAKE_MATCH_2})
  elseif(dependency MATCHES "([^/]+)\\.framework$")
    list(APPEND static_libraries "-framework ${CMAKE_MATCH_1}")
  elseif(dependency MATCHES "^-|/")
    list(APPEND static_libraries ${dependency})
  else()
    list(APPEND static_libraries -l${dependency})
  endif()
endforeach()
# An archive must follow all that call it, so the last mention of each stays.
list(REVERSE static_libraries)
list(REMOVE_DUPLICATES static_libraries)
list(REVERSE static_libraries)
list(REMOVE_DUPLICATES static_folders)
list(REMOVE_ITEM static_folders ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES})

function(add_static_library name)
  # One object whose hidden names are made local, so that none can clash with the host's. COFF has
  # no hidden names, and Apple's linker makes them local by itself.
  set(localize COMMAND ${CMAKE_OBJCOPY} --localize-hidden spectral.o)
  if(WIN32)
    set(localize COMMAND ${CMAKE_OBJCOPY} --wildcard --localize-symbol=!spectral_*
                         --localize-symbol=[a-zA-Z]* spectral.o)
  elseif(APPLE)
    set(localize "")
  endif()
  add_custom_command(OUTPUT spectral.o DEPENDS ${objects} COMMAND_EXPAND_LISTS VERBATIM
                     COMMAND ${CMAKE_LINKER} -r -o spectral.o ${objects} ${localize})
  add_library(${name} STATIC ${CMAKE_CURRENT_BINARY_DIR}/spectral.o)
  add_dependencies(${name} ${object_libraries})
  set_target_properties(${name} PROPERTIES OUTPUT_NAME spectral LINKER_LANGUAGE C)
  # As flags, since CMake exports no link directory that lies inside the source tree.
  list(TRANSFORM static_folders PREPEND -L)
  target_link_libraries(${name} INTERFACE ${static_folders} ${static_libraries})

  # That step needs machine code, which link-time optimization would put off.
  set_target_properties(${object_libraries} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
  if(CMAKE_C_FLAGS MATCHES "-flto")
    target_compile_options(spectral_internal INTERFACE -fno-lto)
  endif()
endfunction()
