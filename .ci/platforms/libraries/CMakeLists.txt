# The small libraries that the project needs, from the sources that `prepare` unpacks into SOURCES.
# Their own builds do not all cross-compile, so each is listed here, as plain C and static.
cmake_minimum_required(VERSION 3.21)
project(libraries C)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-O2 -w)

function(add_dependency package)
  cmake_parse_arguments(its "" "LIBRARY;HEADER_FOLDER" "SOURCES;HEADERS" ${ARGN})
  list(TRANSFORM its_SOURCES PREPEND ${SOURCES}/)
  list(TRANSFORM its_HEADERS PREPEND ${SOURCES}/)
  add_library(${its_LIBRARY} STATIC ${its_SOURCES})
  install(TARGETS ${its_LIBRARY})
  install(FILES ${its_HEADERS} DESTINATION include/${its_HEADER_FOLDER})
  file(WRITE ${CMAKE_INSTALL_PREFIX}/lib/pkgconfig/${package}.pc
       "Name: ${package}\nDescription:\nVersion: 0\n"
       "Libs: -L${CMAKE_INSTALL_PREFIX}/lib -l${its_LIBRARY}\nCflags: ${${package}_flags}\n")
endfunction()

set(libutf8proc_flags -DUTF8PROC_STATIC)
add_dependency(libutf8proc LIBRARY utf8proc SOURCES utf8proc/utf8proc.c HEADERS utf8proc/utf8proc.h)
target_compile_definitions(utf8proc PRIVATE UTF8PROC_STATIC)

add_dependency(libxxhash LIBRARY xxhash SOURCES xxhash/xxhash.c HEADERS xxhash/xxhash.h)
add_dependency(libcsv LIBRARY csv SOURCES libcsv/libcsv.c HEADERS libcsv/csv.h)

set(igzip adler32_base encode_df flatten_ll huff_codes hufftables_c igzip igzip_base
          igzip_base_aliases igzip_icf_base igzip_icf_body igzip_inflate proc_heap_base)
list(TRANSFORM igzip REPLACE ".+" "libisal/igzip/\\0.c")
add_dependency(libisal LIBRARY isal HEADER_FOLDER isa-l
               SOURCES ${igzip} libisal/crc/crc_base.c libisal/crc/crc64_base.c
                       libisal/crc/crc_base_aliases.c
               HEADERS libisal/include/igzip_lib.h libisal/include/types.h)
target_include_directories(isal PRIVATE ${SOURCES}/libisal/include)

file(GLOB zlib RELATIVE ${SOURCES} ${SOURCES}/zlib/*.c)
add_dependency(zlib LIBRARY z SOURCES ${zlib} HEADERS zlib/zlib.h zlib/zconf.h)
target_compile_definitions(z PRIVATE HAVE_UNISTD_H fdopen=fdopen) # or zutil.h hides it on macOS

add_dependency(cmocka LIBRARY cmocka SOURCES cmocka/src/cmocka.c HEADERS cmocka/include/cmocka.h)
target_include_directories(cmocka PRIVATE ${SOURCES}/cmocka/include)
target_compile_definitions(cmocka PRIVATE _GNU_SOURCE HAVE_INTTYPES_H HAVE_SIGNAL_H HAVE_STRINGS_H
                           HAVE_STRUCT_TIMESPEC HAVE_GCC_THREAD_LOCAL_STORAGE HAVE_SNPRINTF
                           HAVE_VSNPRINTF)

# The SQLite extension needs only headers. Its tests need more, but a cross build leaves them out.
if(CMAKE_CROSSCOMPILING)
  install(FILES /usr/include/sqlite3.h /usr/include/sqlite3ext.h TYPE INCLUDE)
  file(WRITE ${CMAKE_INSTALL_PREFIX}/lib/pkgconfig/sqlite3.pc "Name: sqlite3\nDescription:\nVersion: 0\n")
endif()

if(WIN32)
  # Debian has win-iconv only as a file of GLib.
  add_dependency(iconv LIBRARY iconv SOURCES glib2.0/glib/win_iconv.c)
  install(FILES iconv.h TYPE INCLUDE)
elseif(APPLE)
  # Zig has the header of macOS's iconv, and not its library.
  install(FILES libiconv.tbd TYPE LIB)
  # Likewise for the routines of Accelerate that the library, the tests and CMake call.
  install(FILES Accelerate.tbd DESTINATION lib/Accelerate.framework)
endif()
