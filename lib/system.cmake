# What the build does differently on each system.
if(MSVC)
  message(FATAL_ERROR "libspectral needs GNU C: build it with the gcc or clang of mingw-w64")
elseif(WIN32)
  set(SPECTRAL_NATIVE_SYSTEM windows)
elseif(APPLE)
  set(SPECTRAL_NATIVE_SYSTEM macos)
else()
  set(SPECTRAL_NATIVE_SYSTEM linux)
endif()
set(SPECTRAL_SYSTEM ${SPECTRAL_NATIVE_SYSTEM}
    CACHE STRING "Whose files are built; macos also works on Linux")
mark_as_advanced(SPECTRAL_SYSTEM)

# In a folder named system, a file whose name starts with a system's is for that one alone.
function(keep_sources_of_system list system)
  set(others linux macos windows)
  list(REMOVE_ITEM others ${system})
  if(WIN32)
    list(APPEND others posix)
  endif()
  list(JOIN others "|" others)
  list(FILTER ${list} EXCLUDE REGEX "(^|/)system/(test_)?(${others})[^/]*$")
  set(${list} ${${list}} PARENT_SCOPE)
endfunction()

if(WIN32)
  add_compile_definitions(WIN32_LEAN_AND_MEAN NOGDI NOMINMAX
                          _FILE_OFFSET_BITS=64 __USE_MINGW_ANSI_STDIO=1)
endif()

set(SPECTRAL_AVX_OPTIONS "")
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  # It spills AVX registers with aligned moves, but on Windows aligns the stack to 16 bytes only.
  if(WIN32)
    list(APPEND SPECTRAL_AVX_OPTIONS -Wa,-muse-unaligned-vector-move)
  endif()
  # From version 13 it does not fuse a lone chain of multiply-adds. A kernel for one row would then
  # round otherwise than that for several.
  if(CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    list(APPEND SPECTRAL_AVX_OPTIONS --param=avoid-fma-max-bits=0)
  endif()
endif()

# How an installed program names its own folder.
if(APPLE)
  set(SPECTRAL_ORIGIN @loader_path)
else()
  set(SPECTRAL_ORIGIN $ORIGIN)
endif()

# Windows and macOS have no symbol versions, and take a plain list of the headers' functions.
function(write_export_list file heading prefix)
  file(GLOB headers ${PROJECT_SOURCE_DIR}/include/spectral/*.h)
  list(FILTER headers EXCLUDE REGEX "/mpi\\.h$")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
  set(lines ${heading})
  foreach(header ${headers})
    file(READ ${header} text)
    string(REGEX MATCHALL "\nSPECTRAL_API[^(]*" declarations "${text}")
    list(TRANSFORM declarations REPLACE "^.*[ *\n](spectral_[a-z0-9_]+)$" "${prefix}\\1")
    list(APPEND lines ${declarations})
  endforeach()
  list(JOIN lines "\n" text)
  file(CONFIGURE OUTPUT ${file} CONTENT "${text}\n")
endfunction()

# The shared library exports the public functions alone. It is never unloaded, which would take the
# code away from under OpenMP's idle threads: the DLL pins itself, and macOS keeps any library that
# has thread-local variables.
function(link_shared_for_this_system target)
  if(WIN32)
    set(exports ${CMAKE_CURRENT_BINARY_DIR}/spectral.def)
    write_export_list(${exports} EXPORTS "")
    target_sources(${target} PRIVATE ${exports})
    set_target_properties(${target} PROPERTIES SUFFIX -1.dll)
  elseif(APPLE)
    set(exports ${CMAKE_CURRENT_BINARY_DIR}/spectral.exports)
    write_export_list(${exports} "" _)
    target_link_options(${target} PRIVATE LINKER:-exported_symbols_list,${exports})
  else()
    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/spectral.map)
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
  endif()
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
endfunction()
