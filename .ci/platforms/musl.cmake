# The programs run as they are, on Debian's musl.
set(platform musl)
include(${CMAKE_CURRENT_LIST_DIR}/root.cmake)
set(CMAKE_C_COMPILER musl-gcc)
set(CMAKE_EXE_LINKER_FLAGS_INIT "-L${root}/lib -Wl,-rpath,${root}/lib")
set(CMAKE_SHARED_LINKER_FLAGS_INIT ${CMAKE_EXE_LINKER_FLAGS_INIT})
# The tests walk the stack, and gcc's own unwinder was built for glibc.
set(CMAKE_C_STANDARD_LIBRARIES_INIT "-Wl,--as-needed -lgcc_s")
