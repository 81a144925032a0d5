# For macos-arm64.cmake and macos-x86_64.cmake.
set(platform macos-${CMAKE_SYSTEM_PROCESSOR})
include(${CMAKE_CURRENT_LIST_DIR}/root.cmake)
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_VERSION 20)
set(CMAKE_C_COMPILER clang)
set(CMAKE_C_COMPILER_TARGET ${CMAKE_SYSTEM_PROCESSOR}-apple-macos11)
# Zig's distribution has the C headers of macOS, and the list of what its C library exports.
set(libc ${roots}/zig/ziglang/lib/libc)
# Its math.h declares functions of _Float16, which clang 14 lacks on x86 and nothing here calls.
set(CMAKE_C_FLAGS_INIT "-nostdlibinc -idirafter ${libc}/include/any-darwin-any -D_Float16=short")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-fuse-ld=lld -mlinker-version=609 -Qunused-arguments\
 -L${libc}/darwin -L${root}/lib")
set(CMAKE_SHARED_LINKER_FLAGS_INIT ${CMAKE_EXE_LINKER_FLAGS_INIT})
set(CMAKE_MODULE_LINKER_FLAGS_INIT ${CMAKE_EXE_LINKER_FLAGS_INIT})
set(Iconv_INCLUDE_DIR ${root}/include CACHE PATH "iconv.h is among Zig's headers")
set(CMAKE_AR llvm-ar-14 CACHE FILEPATH "")
set(CMAKE_RANLIB llvm-ranlib-14 CACHE FILEPATH "")
set(CMAKE_INSTALL_NAME_TOOL llvm-install-name-tool-14 CACHE FILEPATH "")
