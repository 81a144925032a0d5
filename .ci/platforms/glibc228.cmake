# The programs name the old glibc's loader and folders, and so run on it.
set(platform glibc228)
include(${CMAKE_CURRENT_LIST_DIR}/root.cmake)
set(CMAKE_C_COMPILER ${root}/bin/x86_64-conda-linux-gnu-gcc)
set(glibc ${root}/x86_64-conda-linux-gnu/sysroot/lib64)
set(CMAKE_SHARED_LINKER_FLAGS_INIT "-Wl,--disable-new-dtags,-rpath,${glibc}:${root}/lib")
set(CMAKE_EXE_LINKER_FLAGS_INIT
    "${CMAKE_SHARED_LINKER_FLAGS_INIT} -Wl,-rpath-link,${root}/lib\
    -Wl,--dynamic-linker,${glibc}/ld-linux-x86-64.so.2")
